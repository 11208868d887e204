package config

import (
	"cmp"
	"slices"

	"parley/agents/router/rules"
	"parley/channels"
)

func (r *resolver) checkBindings(agents []Agent) {
	ids := idsOf(agents, func(a Agent) string { return a.ID })
	for i, binding := range r.doc.Bindings {
		path := item("bindings", i)
		switch id := binding.AgentID; {
		case id == "":
			r.fail(join(path, "agentId"), "is missing; write %s", oneOf(ids))
		// An agent that lacks its id has been reported, and may be the one that is meant.
		case !slices.Contains(ids, id) && !slices.Contains(ids, "") && !r.isRefused(agentList):
			r.fail(join(path, "agentId"), "there is no agent %s; %s", quote(id), suggestName(id, ids))
		}
		r.checkMatch(join(path, "match"), &r.doc.Bindings[i].Match)
	}
}

func (r *resolver) checkMatch(path string, match *rules.Match) {
	if match.AccountID != "*" {
		r.checkAccountID(join(path, "accountId"), match.Channel, match.AccountID)
	}
	only := func(key string, set bool) {
		var homes []string
		for _, p := range r.platforms {
			if slices.Contains(p.MatchKeys, key) {
				homes = append(homes, string(p.Name))
			}
		}
		if set && match.Channel != "" && !slices.Contains(homes, string(match.Channel)) {
			r.fail(join(path, key), "exists only on %s, so this binding would never match; remove it, or use peer", oneOf(homes))
		} else if set && key == "roles" && len(homes) > 0 { // only its adapter is told to look these roles up
			match.Channel = cmp.Or(match.Channel, channels.Platform(homes[0]))
		}
	}
	only("guildId", match.GuildID != "")
	only("roles", len(match.Roles) > 0)
	only("teamId", match.TeamID != "")
}
