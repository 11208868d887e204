package turns

import (
	"parley/agents/llm"
	"parley/agents/router/internal/budget"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/phrases"
	"parley/agents/session"
)

// Notice returns the sentence for a logged turn that ended with no text to show.
func Notice(h *hub.Hub, answer session.Answer) string {
	return notice(h, &budget.Meter{}, answer, "/")
}

// notice says why a turn has no text to show.
func notice(h *hub.Hub, meter *budget.Meter, answer session.Answer, commandPrefix string) string {
	phrase := phrases.EmptyAnswer
	switch answer.Reason {
	case session.Stopped, session.AwaitingApproval:
		return "" // the chat knows already
	case session.ModelFailed:
		if answer.BlamesHistory {
			return h.Text(phrases.HistoryRefused, commandPrefix)
		}
		return h.Text(phrases.ModelFailure(answer.Failure), commandPrefix)
	case session.Compacted:
		phrase = phrases.Compacted
	case session.OutOfSteps:
		phrase = phrases.OutOfSteps
	case session.Repeating:
		phrase = phrases.Repeating
	case session.Broken:
		phrase = phrases.Broken
	case session.OverBudget:
		if phrase = phrases.BudgetSpent; meter.TooLarge {
			phrase = phrases.TooLargeForBudget
		} else if meter.OwnLimit {
			phrase = phrases.YourBudgetSpent
		}
	case session.Answered:
		if answer.Finish == llm.Declined {
			phrase = phrases.Declined
		}
	}
	return h.Text(phrase)
}
