package jobs

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/session"
)

// A hook's events run one by one up to these rates. The rest are summed up: soon at first, and seldom in a long storm.
const (
	eventsPerMinute, eventsPerHour = 5, 60
	quickSummariesPerHour          = 6
	quickSummary, slowSummary      = 15 * time.Second, 10 * time.Minute
	eventsPerSummary               = 5
	bytesPerEvent                  = maxHookBytes / eventsPerSummary
)

// passes reports whether a hook's next event runs by itself.
func (e *entry) passes(name string) (bool, error) {
	if taken, err := e.take(name, time.Minute, eventsPerMinute); !taken {
		return false, err
	}
	return e.take(name, time.Hour, eventsPerHour)
}

// take uses up one of so many places that a subject has in each period. They are stored, so they hold for a cluster too.
func (e *entry) take(subject string, period time.Duration, places int) (taken bool, err error) {
	day := e.now.Format(time.DateOnly)
	place := func(n int) string {
		return fmt.Sprint("hook ", subject, " ", period, " ", e.now.Truncate(period).Unix(), " ", n)
	}
	if full, err := e.Notices().Given(day, place(places-1)); full || err != nil {
		return false, err
	}
	for n := 0; n < places && !taken && err == nil; n++ {
		taken, err = e.Notices().First(day, place(n))
	}
	return taken, err
}

// holdBack adds an event to its hook's next summary, which is a job of its own.
func (e *entry) holdBack(hook Hook, text string) error {
	summary, err := e.summaryAfter(e.now, hook, quickSummary)
	if err == nil && summary.Events.Count == 0 {
		var quick bool
		if quick, err = e.take(hook.Name+" summary", time.Hour, quickSummariesPerHour); err == nil && !quick {
			summary, err = e.summaryAfter(e.now, hook, slowSummary)
		}
	}
	if err != nil {
		return err
	}
	events := summary.Events
	events.Count, events.Texts = events.Count+1, append(events.Texts, session.Clip(text, bytesPerEvent))
	if events.Texts = events.Texts[max(len(events.Texts)-eventsPerSummary, 0):]; events.Prompt == "" {
		summary.Settings.Message = e.jobs.Composer.Text(phrases.HookStorm, phrases.Inline(hook.Name), events.Count) + "\n\n" + strings.Join(events.Texts, "\n\n")
	}
	return save(e, summary)
}

func (e *entry) summaryAfter(moment time.Time, hook Hook, period time.Duration) (state.Job, error) {
	due := moment.Truncate(period).Add(period)
	id := "hook:" + hash("", hook.Name, "summary", period.String(), due.UTC().String())
	summary, err := e.Jobs().Get(id)
	if err == nil && finished(summary) { // while this event was on its way
		return e.summaryAfter(due, hook, period)
	} else if !errors.Is(err, state.ErrNotFound) {
		return summary, err
	}
	summary = state.Job{ID: id, Origin: state.FromHook, Agent: e.job.Agent, Settings: e.job.Settings, At: due}
	summary.Settings.CatchUpAge, summary.Events = 24*time.Hour, &state.HookEvents{Hook: hook.Name, Prompt: hook.Prompt}
	schedule, err := scheduleOf(summary)
	if err == nil {
		moveTo(&summary, schedule, schedule.Begin(e.now))
	}
	return summary, err
}
