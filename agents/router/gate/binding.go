package gate

import (
	"slices"

	"parley/agents/router/rules"
	"parley/channels"
)

const wildcard = "*"

// specificity orders the bindings that match one message.
type specificity int

const (
	noMatch specificity = iota
	byChannel
	byAccount
	byTeam
	byGuild
	byRole
	byPeerKind
	byParent
	byPeer
)

// pick returns the agent of the most specific binding that matches. The first listed wins a tie.
// Home is the message's place under the first id that its chat had, by which a binding may name it too.
func pick(bindings []rules.Binding, on channels.Limits, message channels.Message, home channels.Place) (agentID string, found bool) {
	best, atHome := noMatch, message
	atHome.Place = home
	for _, binding := range bindings {
		if fit := max(fit(binding.Match, message, on), fit(binding.Match, atHome, on)); fit > best {
			agentID, best = binding.AgentID, fit
		}
	}
	return agentID, best != noMatch
}

// pickForAccount returns the agent of the most specific binding that takes all of an account's messages.
func pickForAccount(bindings []rules.Binding, account channels.Account) (agentID string, found bool) {
	broad := slices.DeleteFunc(slices.Clone(bindings), func(b rules.Binding) bool { return b.Match.Peer != rules.Peer{} })
	nowhere := channels.Place{Account: account}
	return pick(broad, channels.Limits{}, channels.Message{Place: nowhere}, nowhere)
}

func fit(match rules.Match, m channels.Message, on channels.Limits) specificity {
	account := m.Place.Account
	if match.Channel != "" && match.Channel != account.Platform {
		return noMatch
	}
	peer := peerFit(match.Peer, m, on)
	holdsRole := slices.ContainsFunc(match.Roles, func(role string) bool { return slices.Contains(m.Sender.Roles, role) })
	best := byChannel
	for _, field := range []struct {
		given, holds bool
		worth        specificity
	}{
		{match.AccountID != "" && match.AccountID != wildcard, match.AccountID == account.ID, byAccount},
		{match.TeamID != "", match.TeamID == m.Space, byTeam},
		{match.GuildID != "", match.GuildID == m.Space, byGuild},
		{len(match.Roles) > 0, holdsRole, byRole},
		{match.Peer != rules.Peer{}, peer != noMatch, peer},
	} {
		if field.given && !field.holds {
			return noMatch
		} else if field.given {
			best = max(best, field.worth)
		}
	}
	return best
}

func peerFit(peer rules.Peer, m channels.Message, on channels.Limits) specificity {
	place := m.Place
	switch {
	case peer.Kind != "" && (peer.Kind == rules.DirectPeer) != place.Direct:
		return noMatch
	case peer.ID == "" || peer.ID == wildcard:
		return byPeerKind
	case rules.NamesThread(peer.ID, place, on):
		return byPeer
	case peer.ID != place.Chat && (!place.Direct || peer.ID != m.Sender.ID):
		return noMatch
	case place.Thread != "":
		return byParent
	default:
		return byPeer
	}
}
