package agents

import (
	"context"
	"fmt"
	"slices"
	"time"

	"parley/agents/session"
	"parley/agents/tools"
)

// consentWait covers the life of a link and a sign-in after it. A shorter approval timeout wins.
const consentWait = 30 * time.Minute

// lackingConsent returns those of the calls that can wait for their service to be connected, and
// the first one's service. None waits twice, and none of a job or a sub-agent waits at all.
func (t *Turn) lackingConsent(calls []session.OpenCall, results []tools.Result) (waiting []session.OpenCall, service string) {
	for i, call := range calls {
		if results[i].Lacks == "" || t.lineage.task != nil || t.session.Unattended || call.Consented() {
			continue
		}
		if waiting = append(waiting, call); service == "" {
			service = results[i].Lacks
		}
	}
	return waiting, service
}

// askConsent parks the turn as for an approval, which the speaker gives by connecting the service.
func (t *Turn) askConsent(ctx context.Context, waiting []session.OpenCall, service string) error {
	consent := session.Consent{Service: service, Approved: waiting[0].Approved()}
	for _, call := range waiting[1:] {
		consent.Beside = append(consent.Beside, call.ID)
	}
	return t.wait(ctx, session.ApprovalAsked{
		Call: waiting[0].ToolCall, Consent: &consent,
		Expires: time.Now().Add(min(consentWait, t.agent.settings.Tools.ApprovalTimeout)),
	})
}

// withoutRunning returns the result of a call that may not or need not run.
func (t *Turn) withoutRunning(call session.OpenCall) (result session.ToolResult, settled bool) {
	result = session.ToolResult{CallID: call.ID, Failed: true}
	switch decision := call.Decision; {
	case decision != nil && decision.Answer != "":
		result.Text, result.Failed = choiceNews(*decision), false
	case decision != nil && !decision.Approved && decision.Consent != nil:
		result.Text = "Not run: " + quoteName(decision.By.Name) + " chose not to connect " + decision.Consent.Service + ". Do not ask again unless they wish it."
	case decision != nil && !decision.Approved:
		result.Text = "Not run: " + quoteName(decision.By.Name) + " denied it. Do not try to reach the same end another way."
	case t.journal.turn().Steered && t.toolbox.actsAsSpeaker(call.Name):
		result.Text = "Not run: it would act as the person who started this turn, and someone else has steered the turn since. They have to ask again."
	case call.Consented() && !t.toolbox.offered.Takes(call.Name):
		result.Text, result.Failed = decision.Consent.Service+" is connected now, and this call did no more than that. Go on with its tools.", false
	default:
		return result, false
	}
	return result, true
}

// hasNewTools reports whether the turn goes on because a service has been connected.
func (t *Turn) hasNewTools() bool {
	return slices.ContainsFunc(t.journal.turn().Calls, session.OpenCall.Consented)
}

// consentNews tells the model of a consent whose own turn has ended.
func consentNews(decision session.ApprovalDecided) string {
	if !decision.Approved {
		return fmt.Sprintf("%s chose not to connect %s.", quoteName(decision.By.Name), decision.Consent.Service)
	}
	return fmt.Sprintf("%s has connected %s. Take up again their request that was waiting for it.", quoteName(decision.By.Name), decision.Consent.Service)
}
