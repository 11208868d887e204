package custom

import (
	"cmp"
	"slices"
	"strings"

	"parley/agents/router/state"
	"parley/agents/tools"
	"parley/heartbeat"
	"parley/internal/config"
)

// Operator is the user that the admin token acts as. Only their agents can be chosen in chat.
const Operator = state.Operator

// Blueprint is all that a custom agent is made from.
type Blueprint struct {
	config.Agent
	User, Name string
	// Soul is nil where the SOUL.md in the agentDir of agents.defaults applies.
	Soul *string
}

// blueprint lays a definition over agents.defaults. Skills and tools can only become fewer.
func blueprint(cfg *config.Config, user, name string, d Definition) (Blueprint, error) {
	b := Blueprint{Agent: cfg.Custom.Base, User: user, Name: name}
	if err := d.check(); err != nil {
		return b, err
	}
	b.ID, b.Identity.Name, b.Heartbeat = ID(user, name), cmp.Or(b.Identity.Name, name), heartbeat.Settings{}
	if d.Soul != "" || b.Scope.AgentDir == "" {
		b.Soul = &d.Soul
	}
	if user != Operator {
		b.Scope.Workspace = "" // or making an agent would be a way into other people's files
	}
	b.Scope.Skills = commonSkills(b.Scope.Skills, d.Skills)
	denied, err := groupsBesides(d.ToolGroups)
	if err != nil {
		return b, err
	}
	b.Tools.Deny = slices.Concat(b.Tools.Deny, denied)
	b.Model.Primary = cmp.Or(strings.TrimSpace(d.Model), b.Model.Primary)
	return b, checkModel(cfg, b.Model.Primary)
}

func checkModel(cfg *config.Config, name string) error {
	endpoint, err := cfg.Catalog.Resolve(name)
	if err != nil {
		return invalid("%v", err)
	}
	if endpoint.Spec.Price == nil && cfg.Limits.NeedsPrices() {
		return invalid("the price of %s is not known, so limits.dailyUsd could not hold; choose another model", endpoint.Spec.Name())
	}
	return nil
}

func commonSkills(allowed, chosen []string) []string {
	if chosen == nil {
		return allowed
	}
	key := func(name string) string {
		return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
	}
	return slices.DeleteFunc(slices.Clone(chosen), func(name string) bool {
		return allowed != nil && !slices.ContainsFunc(allowed, func(other string) bool { return key(other) == key(name) })
	})
}

var toolGroups = []tools.Group{
	tools.GroupRead, tools.GroupWrite, tools.GroupRuntime, tools.GroupMemory, tools.GroupWeb, tools.GroupAutomation, tools.GroupChat, tools.GroupMCP,
}

// groupAliases are "fs", and DeerFlow's names.
var groupAliases = map[string][]tools.Group{
	"fs":         {tools.GroupRead, tools.GroupWrite},
	"file:read":  {tools.GroupRead},
	"file:write": {tools.GroupWrite},
	"bash":       {tools.GroupRuntime},
}

// groupsBesides returns the patterns that deny all groups but the chosen ones.
func groupsBesides(chosen []string) (denied []string, err error) {
	if chosen == nil {
		return nil, nil
	}
	var kept []tools.Group
	for _, written := range chosen {
		name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(written)), "group:")
		if groupAliases[name] == nil && !slices.Contains(toolGroups, tools.Group(name)) {
			return nil, invalid("%q is not a group of tools; the groups are %v", written, toolGroups)
		}
		kept = append(append(kept, tools.Group(name)), groupAliases[name]...)
	}
	for _, group := range toolGroups {
		if !slices.Contains(kept, group) {
			denied = append(denied, "group:"+string(group))
		}
	}
	return denied, nil
}
