package threads

import (
	"slices"
	"time"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
)

// postponed returns the input whose turn waits for models that have failed.
func (s Summary) postponed() (item state.Item, found bool) {
	if at := slices.IndexFunc(s.inbox, func(item state.Item) bool { return !item.Retry.At.IsZero() && !item.Retry.Since.IsZero() }); at >= 0 {
		return s.inbox[at], true
	}
	return item, false
}

// RetryAt returns when a model that has failed is asked again, or the zero time.
func (s Summary) RetryAt() time.Time {
	item, _ := s.postponed()
	return item.Retry.At
}

// hasten ends the wait of a postponed turn.
func hasten(c txn.Change, item state.Item) error {
	item.Retry.At = time.Time{}
	c.Wake(item.Session, item.Input.Speaker.Rank)
	return c.Inbox().Replace(item)
}

// retry takes a failed turn back and asks again. One that has used a tool stays, so that the model knows
// what it has done.
func (s *starting) retry() error {
	if !s.Retries {
		return nil
	} else if s.before.Status != Failed {
		return ErrNoFailure
	}
	kept := s.before.Log.BeforeLastTurn()
	turn := s.before.Log[len(kept):]
	message, asked := last[session.UserMessage](turn)
	switch others := slices.ContainsFunc(turn, func(event session.Event) bool {
		other, isMessage := event.Data.(session.UserMessage)
		return isMessage && other.Input != message.Input || is[session.AssistantMessage](event)
	}); {
	case !asked:
		s.Kind = session.Compact
	case others || message.Kind == session.Decision:
		s.Text = "That did not finish. Try again, and do not repeat what is done already."
	default:
		s.Uploads, s.Text = splitFiles(message.Text)
		s.Checkpoint, s.thread.Uploads = kept.Checkpoint(), append(s.thread.Uploads, s.Uploads...)
	}
	return nil
}
