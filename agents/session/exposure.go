package session

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/scope"
)

// Exposure is what kinds of text a conversation has held. It only grows, since a model may have repeated
// what is now hidden or summarized.
type Exposure struct {
	// Private is files, memory, what was read of rooms, and the results of MCP tools.
	Private bool `json:"private,omitempty"`
	// Files is that part of it which not all in the conversation's room could read themselves.
	Files bool `json:"files,omitempty"`
	// Pages, Guests and Members are text that a turn may have no reason to trust.
	Pages   bool `json:"pages,omitempty"`
	Guests  bool `json:"guests,omitempty"`
	Members bool `json:"members,omitempty"`
	// Rewritten says that the model has written something while that was at risk, and can read it back.
	Rewritten bool `json:"rewritten,omitempty"`
}

// WordsOf returns the exposure to the words of someone of a rank.
func WordsOf(rank scope.Rank) Exposure {
	return Exposure{Guests: rank == scope.Guest, Members: rank == scope.Member}
}

// Plus returns the exposure to both.
func (e Exposure) Plus(more Exposure) Exposure {
	return Exposure{
		Private: e.Private || more.Private, Files: e.Files || more.Files, Pages: e.Pages || more.Pages,
		Guests: e.Guests || more.Guests, Members: e.Members || more.Members, Rewritten: e.Rewritten || more.Rewritten,
	}
}

// AtRisk reports whether untrusted text could talk a turn of that rank into giving something private away.
func (e Exposure) AtRisk(rank scope.Rank) bool {
	return e.Private && (e.Pages || e.Guests && rank > scope.Guest || e.Members && rank > scope.Member)
}

// Exposure returns the conversation's.
func (s *State) Exposure() Exposure { return s.exposure }

func (s *State) expose(call ToolCall) {
	rewrites := call.Writes && s.exposure.AtRisk(s.history.turnRank)
	s.exposure = s.exposure.Plus(call.Brings).Plus(Exposure{Rewritten: rewrites})
	// A page holds nothing that the model wrote, but for its own address.
	if last := len(s.history.exchanges) - 1; last >= 0 && s.exposure.Rewritten && call.Brings.Private {
		s.history.exchanges[last].doubted = true
	}
}

// Names reports whether an address stands word for word in the system prompt, in a result, or in a message if
// those count. Then it carries nothing of the model's. A result that only echoes the model does not count.
func (s *State) Names(address string, inMessages bool) bool {
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	address, _, _ = strings.Cut(strings.TrimSpace(address), "#") // which is never sent
	holds := func(text string) bool { return strings.Contains(text, strings.TrimSuffix(address, "/")) }
	written := false
	for _, e := range s.history.exchanges {
		if e.message.Role == llm.User && inMessages && !e.restated && !e.doubted && (holds(e.message.Text) || holds(e.message.Envelope)) {
			return true
		}
		written = written || slices.ContainsFunc(e.message.Calls, func(call llm.ToolCall) bool {
			var arguments any // as decoded, so that no escape hides it
			_ = json.Unmarshal([]byte(call.Arguments), &arguments)
			return holds(fmt.Sprint(arguments))
		})
		if !written && !e.doubted && slices.ContainsFunc(e.results, func(result llm.Message) bool { return holds(result.Text) }) {
			return true
		}
	}
	return holds(s.header.System)
}

// Quotes reports whether an earlier message has brought this text along already.
func (s *State) Quotes(text string) bool {
	return slices.ContainsFunc(s.history.exchanges, func(e exchange) bool { return !e.hidden && strings.Contains(e.message.Envelope, text) })
}
