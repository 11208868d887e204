package router

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"parley/agents/llm"
	"parley/agents/router/budget"
	"parley/agents/router/delivery"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
)

const (
	firstRetryWait, longestRetryWait = 3 * time.Second, 30 * time.Second
	// outageEnds is how long no turn must have waited before the next that does is news to the admins.
	outageEnds = time.Hour
	// longestBacklog is how long an answer may have to wait for the platform's rates. A turn that is put
	// off for that starts leadTime before its answer's slot.
	longestBacklog, leadTime = 2 * time.Minute, 105 * time.Second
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
	h.models.answered = false // an earlier step's answer ends no wait that begins now
	if retry.Since.IsZero() {
		retry.Since = now
	}
	var again bool
	retry.At, again = nextRetry(retry.Since, now, h.router.setup.OutageWait, outage)
	retry.Model = h.agent.ModelFor(h.opener.Input.Options).Name()
	return again && !h.runsInParent() // a sub-agent's parent holds its worker
}

// postpone stores when the turn goes on, and tells each person who waits in the session, once.
func (h *host) postpone(c Change) error {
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
	notices, err := delivery.EndPreview(c, h.record.ID, nil)
	if err != nil {
		return err
	}
	for _, item := range items {
		if asker := item.Input.Speaker.ID; !item.Unattended && item.Input.Kind != session.Inject {
			if item.Retry.Told = true; !slices.Contains(told, asker) && !isOverheard(item) {
				told = append(told, asker)
				text := h.router.composer.For(item.Sender).Text(phrases.ModelAway, int(h.router.setup.OutageWait.Minutes()), h.router.composer.Prefix(item.ReplyTo))
				notices = append(notices, h.router.composer.Compose(delivery.Draft{To: item.ReplyTo, From: h.agent.Identity(), Text: text})...)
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
	return nil
}

// recovered ends an item's wait once a model has answered, so that a later outage gets a wait of its own.
func (h *host) recovered(c Change) error {
	if !h.models.answered || h.opener.Retry.Since.IsZero() {
		return nil
	}
	item := h.opener
	item.Retry = state.Retry{Told: true}
	c.After(func() { h.opener.Retry = item.Retry })
	return c.Inbox().Replace(item)
}

// awaitBacklog puts off a turn whose answer could not be posted for long, and tells its room of the queue.
func (h *host) awaitBacklog(c Change) error {
	items, err := c.Inbox().From(h.opener.Input.Speaker.ID, h.record.ID) // as edits have left it by now
	at := slices.IndexFunc(items, func(item state.Item) bool { return item.Input.ID == h.opener.Input.ID })
	if at < 0 {
		return cmp.Or(err, session.ErrConflict)
	}
	// The estimate can be too high, as when questions are deleted, so it is made anew each minute.
	items[at].Retry.At = time.Now().Add(min(h.backlog-leadTime, time.Minute))
	room := channels.Address{Place: h.opener.ReplyTo.Place}
	room.Thread = ""
	if err := c.Inbox().Replace(items[at]); err != nil || room.Direct {
		return err
	}
	first, err := c.Notices().First(budget.Today(h.router.setup.Timezone), fmt.Sprint("queue ", room.Account, " ", room.Chat))
	if first {
		blank := delivery.Blank(room, h.agent.Identity())
		blank.Lane, blank.Urgent = "queue", true
		c.Post(h.router.composer.Fill(blank, h.router.composer.Text(phrases.Queue))...)
	}
	return err
}

// retryTurns wakes each turn that was put off when its time has come, and tells the admins of an
// outage, until ctx ends.
func (r *routing) retryTurns(ctx context.Context) {
	var lastOutage time.Time
	for txn.Sleep(ctx, time.Second/2) {
		due, _ := txn.Read(ctx, r.db, func(tx Tx) ([]state.Item, error) { return tx.Inbox().Due(time.Now()) }) // after an error none is
		if len(due) == 0 {
			continue
		}
		at := slices.IndexFunc(due, func(item state.Item) bool { return !item.Retry.Since.IsZero() })
		err := txn.Update(ctx, r.db, func(c Change) error {
			if at >= 0 && time.Since(lastOutage) > outageEnds {
				retry := due[at].Retry // whose hour in the subject keeps a restart from saying it again
				if err := r.admins.Tell(c, budget.Today(r.setup.Timezone), fmt.Sprint("outage ", retry.Since.Truncate(outageEnds).Unix()),
					r.composer.Text(phrases.ModelsDown, phrases.Inline(retry.Model), int(r.setup.OutageWait.Minutes()))); err != nil {
					return err
				}
			}
			return wakeDue(c)
		})
		if err == nil && at >= 0 {
			lastOutage = time.Now()
		}
	}
}

func wakeDue(c Change) error {
	due, err := c.Inbox().Due(time.Now())
	for i := 0; i < len(due) && err == nil; i++ {
		c.Wake(due[i].Session, due[i].Input.Speaker.Rank)
		due[i].Retry.At = time.Time{}
		err = c.Inbox().Replace(due[i])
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

// watchModels returns the step that tells the admins what these events have shown, once for each model.
func (h *host) watchModels(events []session.Event) func(Change) error {
	w := &h.models
	var (
		notices []string
		thinker string
	)
	for _, event := range events {
		if step, starts := event.Data.(session.StepStart); starts {
			w.current = step.Model.Name()
		} else if message, says := event.Data.(session.AssistantMessage); says && session.OpensInReasoning(message.Text) {
			thinker = w.current
		}
		switch step, ends := event.Data.(session.StepEnd); {
		case !ends:
		case step.Failure == llm.NoTools:
			notices = append(notices, h.router.composer.Text(phrases.ModelTakesNoTools, phrases.Inline(w.current)))
		case step.Failure.Retires():
			w.retired = cmp.Or(w.retired, w.current)
		case step.Failure == "":
			if w.retired != "" && w.retired != w.current {
				notices = append(notices, h.router.composer.Text(phrases.ModelRetired, phrases.Inline(w.retired), phrases.Inline(w.current)))
			}
			w.retired, w.answered = "", true
		}
	}
	return func(c Change) error {
		for _, text := range notices {
			if err := h.router.admins.Tell(c, delivery.Ever, text, text); err != nil {
				return err
			}
		}
		if thinker != "" {
			return noteThinker(c, thinker)
		}
		return nil
	}
}
