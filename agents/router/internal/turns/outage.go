package turns

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"parley/agents/llm"
	"parley/agents/router/internal/budget"
	"parley/agents/router/internal/delivery"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/internal/preview"
	"parley/agents/router/state"
	"parley/agents/session"
)

const (
	firstRetryWait, longestRetryWait = 3 * time.Second, 30 * time.Second
	// outageEnds is how long no turn must have waited before the next that does is news to the admins.
	outageEnds = time.Hour

	postponed hub.Bell = "turn postponed"
)

// nextRetry returns when a turn is to be tried again, or false if it has waited long enough.
func nextRetry(since, now time.Time, limit time.Duration, outage *llm.Outage) (at time.Time, again bool) {
	waited := now.Sub(since)
	wait := min(waited/3, longestRetryWait)
	if !outage.Unbilled { // a call that breaks off may be paid for, so it is repeated only a few times
		wait = 2 * waited
	}
	left := limit - waited
	return now.Add(min(max(wait, firstRetryWait, outage.RetryAfter), left)), left > outage.RetryAfter
}

// Postpone implements [agents.Host].
func (h *host) Postpone(outage *llm.Outage) bool {
	now, retry := time.Now(), &h.opener.Retry
	if retry.Since.IsZero() {
		retry.Since = now
	}
	var again bool
	retry.At, again = nextRetry(retry.Since, now, h.Hub.OutageWait, outage)
	retry.Model = h.agent.ModelFor(h.opener.Input.Options).Name()
	return again && h.record.Parent == "" // a sub-agent's parent holds its worker
}

// postpone stores when the turn goes on, and tells each person who waits in the session, once.
func (h *host) postpone(c *hub.Change) error {
	items, err := c.Inbox().Of(h.record.ID)
	if err != nil {
		return err
	}
	var told []string
	for _, item := range items {
		if item.Retry.Told {
			told = append(told, item.Input.Speaker.ID)
		}
	}
	notices, err := preview.Finish(c.Tx, h.record.ID, nil)
	if err != nil {
		return err
	}
	for _, item := range items {
		if asker := item.Input.Speaker.ID; !item.Unattended && item.Input.Kind != session.Inject {
			if item.Retry.Told = true; !slices.Contains(told, asker) {
				told = append(told, asker)
				text := c.Text(phrases.ModelAway, int(c.OutageWait.Minutes()), c.Prefix(item.ReplyTo))
				notices = append(notices, c.Courier.Compose(delivery.Draft{To: item.ReplyTo, From: h.agent.Identity(), Text: text})...)
			}
		}
		if item.Input.ID == h.opener.Input.ID {
			item.Retry.Since, item.Retry.At, item.Retry.Model = h.opener.Retry.Since, h.opener.Retry.At, h.opener.Retry.Model
		}
		if err := c.Inbox().Replace(item); err != nil {
			return err
		}
	}
	c.Post(notices...)
	c.Ring(postponed)
	return nil
}

// recovered ends an item's wait once a model has answered, so that a later outage gets a wait of its own.
func (h *host) recovered(c *hub.Change) error {
	if !h.models.answered || h.opener.Retry.Since.IsZero() {
		return nil
	}
	h.opener.Retry = state.Retry{Told: true}
	return c.Inbox().Replace(h.opener)
}

// Retry wakes each postponed turn when its time has come, and tells the admins of an outage, until ctx ends.
func Retry(ctx context.Context, h *hub.Hub) {
	var lastWait time.Time
	for ctx.Err() == nil {
		rung, wait := h.Bells.Next(postponed), time.Minute
		waiting, err := state.Read(ctx, h.Store, postponedItems)
		if len(waiting) > 0 {
			isNews := time.Since(lastWait) > outageEnds
			if isNews || slices.ContainsFunc(waiting, isDue) {
				err = h.Update(ctx, func(c *hub.Change) error { return retryDue(c, isNews) })
			}
			if err == nil {
				lastWait = time.Now()
			}
		}
		if len(waiting) > 0 || err != nil {
			rung, wait = nil, time.Second // or each of many turns would cause a look at all
		}
		select {
		case <-ctx.Done():
		case <-rung:
		case <-time.After(wait):
		}
	}
}

func postponedItems(tx state.Tx) ([]state.Item, error) {
	open, err := tx.Inbox().Claimed()
	return slices.DeleteFunc(open, func(item state.Item) bool { return item.Retry.At.IsZero() }), err
}

func isDue(item state.Item) bool { return !item.Retry.At.After(time.Now()) }

func retryDue(c *hub.Change, tellAdmins bool) error {
	waiting, err := postponedItems(c.Tx)
	if err == nil && tellAdmins && len(waiting) > 0 {
		first := waiting[0].Retry // whose time in the key keeps a restart from saying it again
		err = budget.TellAdmins(c, budget.Today(c.Timezone), fmt.Sprint("outage ", first.Since.UnixMilli()),
			c.Text(phrases.ModelsDown, phrases.Inline(first.Model), int(c.OutageWait.Minutes())))
	}
	for _, item := range waiting {
		if err == nil && isDue(item) {
			c.Wake(item.Session, item.Input.Speaker.Rank)
			item.Retry.At = time.Time{}
			err = c.Inbox().Replace(item)
		}
	}
	return err
}

// modelWatch follows a turn's steps for what the admins should know of its models.
type modelWatch struct {
	current string
	// retired is the first model since the last answer that the key could not use.
	retired  string
	answered bool
}

// note returns the step that tells the admins what these events have shown, once for each model.
func (w *modelWatch) note(h *hub.Hub, events []session.Event) func(*hub.Change) error {
	var notices []string
	for _, event := range events {
		if step, starts := event.Data.(session.StepStart); starts {
			w.current = step.Model.Name()
		}
		switch step, ends := event.Data.(session.StepEnd); {
		case !ends:
		case step.Failure == llm.NoTools:
			notices = append(notices, h.Text(phrases.ModelTakesNoTools, phrases.Inline(w.current)))
		case step.Failure.Retires():
			w.retired = cmp.Or(w.retired, w.current)
		case step.Failure == "":
			if w.retired != "" && w.retired != w.current {
				notices = append(notices, h.Text(phrases.ModelRetired, phrases.Inline(w.retired), phrases.Inline(w.current)))
			}
			w.retired, w.answered = "", true
		}
	}
	return func(c *hub.Change) error {
		for _, text := range notices {
			if err := budget.TellAdmins(c, budget.Ever, text, text); err != nil {
				return err
			}
		}
		return nil
	}
}
