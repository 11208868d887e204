package threads

import (
	"fmt"
	"slices"
	"time"

	"parley/agents/llm"
	"parley/agents/session"
)

// Outcome is what became of a tool call. The model is told only whether it failed.
type Outcome string

// The outcomes.
const (
	CallDone    Outcome = "done"
	CallFailed  Outcome = "failed"
	CallWaiting Outcome = "waiting" // for an approval, though its turn has ended
	// CallApproved was decided on after its turn, and runs as a later call.
	CallApproved Outcome = "approved"
	CallDenied   Outcome = "denied"
	CallExpired  Outcome = "expired"
	CallStopped  Outcome = "stopped"
	CallNotRun   Outcome = "not-run"
)

// call is what the log has said of one so far.
type call struct {
	tool            string
	started, denied bool
	// asked is the request for an approval, until that is decided.
	asked *session.ApprovalAsked
}

func (t *transcript) call(id string) *call {
	if t.calls[id] == nil {
		t.calls[id] = &call{}
	}
	return t.calls[id]
}

// result returns the message that is to be added next.
func (t *transcript) result(data session.ToolResult) Message {
	call := t.call(data.CallID)
	m := Message{Role: llm.Tool, Name: call.tool, Text: data.Text, CallID: data.CallID, Failed: data.Failed, Artifacts: data.Artifacts}
	if call.tool == "bash" {
		_, _ = fmt.Sscanf(data.Text, "[Exit status %d]", &m.ExitStatus) // one that did not end by itself has none
	}
	switch {
	case !data.Failed && m.ExitStatus == 0:
		m.Outcome = CallDone
	case call.denied:
		m.Outcome = CallDenied
	case call.asked != nil:
		m.Outcome, t.undecided[call.asked.ID] = CallNotRun, len(t.messages)
		if slices.ContainsFunc(t.Approvals, func(a Approval) bool { return a.ID == call.asked.ID }) {
			m.Outcome = CallWaiting
		}
	case call.started:
		m.Outcome = CallFailed
	default:
		m.Outcome = CallNotRun
	}
	if data.Failed && !call.denied {
		t.lastFailed = append(t.lastFailed, len(t.messages))
	}
	return m
}

func (t *transcript) decide(decision session.ApprovalDecided) {
	at, late := t.undecided[decision.ID]
	switch {
	case !late:
		call := t.call(decision.Call.ID)
		call.asked, call.denied = nil, !decision.Approved
	case decision.Approved:
		t.messages[at].Outcome = CallApproved
	default:
		t.messages[at].Outcome = CallDenied
	}
}

// cutOff gives an outcome to the calls that the turn's end has made fail.
func (t *transcript) cutOff(outcome Outcome) {
	for _, at := range t.lastFailed {
		t.messages[at].Outcome = outcome
	}
}

// expired returns the id of the request that has ended the turn by running out, or "".
func (t *transcript) expired(end time.Time) string {
	for _, call := range t.calls {
		if call.asked != nil && !end.Before(call.asked.Expires.Truncate(time.Millisecond)) { // as the log's times are
			return call.asked.ID
		}
	}
	return ""
}
