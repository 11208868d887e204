package agents

import (
	"encoding/json"

	"parley/agents/llm"
	"parley/agents/session"
	"parley/agents/tools"
)

// started returns the event that says what a call is about to do.
func (t *Turn) started(call llm.ToolCall) session.ToolCall {
	tool := t.toolbox.offered.Definition(call.Name)
	event := session.ToolCall{CallID: call.ID, Personal: tool.Personal, Writes: !tool.ReadOnly}
	switch tool.Group {
	case tools.GroupWeb:
		intranet := t.toolbox.offered.Private(call)
		event.Brings = session.Exposure{Pages: true, Private: intranet, Files: intranet}
	case tools.GroupRead, tools.GroupRuntime, tools.GroupMCP:
		event.Brings = session.Exposure{Private: true, Files: true}
	case tools.GroupChat:
		event.Brings = session.Exposure{Private: tool.ReadOnly, Guests: tool.ReadOnly, Members: tool.ReadOnly}
	case tools.GroupMemory:
		event.Brings = session.Exposure{Private: tool.ReadOnly, Members: tool.ReadOnly && t.session.Conversation.Owner == ""}
	case tools.GroupAutomation: // a sub-agent's answer may come of anything
		event.Brings = session.Exposure{Private: tool.Concurrent, Files: tool.Concurrent, Pages: tool.Concurrent, Rewritten: tool.Concurrent}
	}
	return event
}

// mayLeak reports whether a call would fetch an address that the model has made up, in a conversation where
// untrusted text could have had it put something private there.
func (t *Turn) mayLeak(call llm.ToolCall) bool {
	if t.toolbox.offered.Definition(call.Name).Group != tools.GroupWeb || *t.options.AutoRun {
		return false
	}
	var args struct{ URL string }
	exact, _ := t.toolbox.offered.Arguments(call)
	if json.Unmarshal([]byte(exact), &args) != nil || args.URL == "" {
		return false
	}
	exposure := t.journal.state.Exposure()
	if t.lineage.parent == nil {
		return exposure.AtRisk(t.opener.Speaker.Rank) && !t.journal.state.Names(args.URL, true)
	}
	// A sub-agent's task was written by a model, so only its results count, and what those above it were told.
	for turn := t; turn != nil; turn = turn.lineage.parent {
		if turn.journal.state.Names(args.URL, turn.lineage.parent == nil) {
			return false
		}
	}
	return exposure.AtRisk(t.opener.Speaker.Rank)
}
