package agents

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"parley/agents/llm"
	"parley/agents/session"
	"parley/agents/tools"
)

const approvalIDLength = 6

// needsApproval reports whether a call must wait for a decision, and if so its exact arguments.
// A call that would be refused anyway is not worth anyone's attention.
func (t *Turn) needsApproval(ctx context.Context, call session.OpenCall) (exact llm.ToolCall, needed bool, err error) {
	exact = call.ToolCall
	asks := t.asks(exact)
	if call.Approved() || !asks && (*t.options.AutoRun || t.toolbox.offered.Definition(call.Name).Group != tools.GroupChat) {
		return exact, false, nil
	}
	exact.Arguments, needed = t.toolbox.offered.Arguments(exact)
	if !needed || !asks && !t.session.Host.Discloses(ctx, exact, t.journal.state.Exposure()) {
		return exact, false, nil
	}
	preapproved, err := t.session.Host.Preapproved(ctx, exact)
	if err != nil {
		return exact, false, storageError{err}
	}
	return exact, !preapproved, nil
}

func (t *Turn) asks(call llm.ToolCall) bool {
	return t.toolbox.asking.Has(call.Name) || t.mayLeak(call)
}

// park logs the request for an approval. Waiting is data: the decision comes through the inbox.
func (t *Turn) park(ctx context.Context, call llm.ToolCall) error {
	return t.wait(ctx, session.ApprovalAsked{Call: call, Expires: time.Now().Add(t.agent.settings.Tools.ApprovalTimeout)})
}

func (t *Turn) wait(ctx context.Context, asked session.ApprovalAsked) error {
	asked.ID = rand.Text()[:approvalIDLength]
	asked.Personal = slices.ContainsFunc(t.journal.turn().Calls, func(open session.OpenCall) bool { return t.toolbox.offered.Personal(open.Name) })
	answer := session.Answer{To: t.journal.turn().ReplyTo, Approval: &asked}
	if !t.session.Unattended { // a job says all at its end
		answer.Asides = t.journal.turn().Asides
	}
	asked.WithAsides = len(answer.Asides) > 0
	t.journal.stage(asked)
	if err := t.journal.commit(ctx, &answer); err != nil {
		return err
	}
	return errParked
}

// takeDecision reports whether the open turn can go on: it waits for nothing, or its decision has come.
func (t *Turn) takeDecision() bool {
	awaited := t.journal.turn().Awaits()
	if awaited == "" {
		return true
	}
	input, decided := t.inbox.DecisionOn(awaited)
	if decided {
		t.journal.claim(input.ID)
		t.journal.stage(*input.Decision)
	}
	return decided
}

// beginWithDecision opens a turn for a decision whose own turn has ended. The approved call is made
// again in the model's name, so that it runs, and is hidden from lower ranks, like any other.
func (t *Turn) beginWithDecision(ctx context.Context) error {
	decision := *t.opener.Decision
	verdict := "denied"
	if decision.Approved {
		verdict = "approved"
	}
	news := fmt.Sprintf("The call of %s that was awaiting approval, for %s, is %s.", decision.Call.Name, quoteName(t.opener.Speaker.Name), verdict)
	if decision.Consent != nil {
		news = consentNews(decision)
	} else if decision.Answer != "" {
		news = "Your question " + unforgeable(decision.Call.Arguments) + " has an answer. " + choiceNews(decision)
	}
	t.journal.stage(session.UserMessage{Input: t.opener.ID, Kind: session.Decision, Speaker: t.opener.Speaker, Envelope: session.GatewayEnvelope, Text: news})
	if !decision.Approved || decision.Answer != "" {
		t.journal.stage(decision)
		return nil
	}
	decision.Call.ID = "approved_" + decision.ID
	t.journal.stage(session.AssistantMessage{Message: llm.Message{Role: llm.Assistant, Calls: []llm.ToolCall{decision.Call}}}, decision)
	return t.useTools(ctx)
}
