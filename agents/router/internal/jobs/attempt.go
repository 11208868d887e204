package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"parley/agents/router/internal/hub"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/heartbeat"
	"parley/internal/textfile"
	"parley/scope"
)

// A hindrance is the reason why a slot is skipped, and a failure why it has failed. After any other
// error the slot stays unclaimed.
type (
	hindrance string
	failure   string
)

func (h hindrance) Error() string { return string(h) }
func (f failure) Error() string   { return string(f) }

const (
	noAgent      hindrance = "its agent is not in the config"
	otherAgent   hindrance = "its maker would reach another agent there now"
	stillRunning hindrance = "the run before it had not ended"
	backingOff   hindrance = "it waits after a failure"
	nothingToDo  hindrance = "it has no prompt, and HEARTBEAT.md in agentDir is missing or lists nothing"
	noSandbox    failure   = "its check needs a sandbox, and the agent has none"
)

// finishedKept is how long a job that runs once stays, for its history and as a hook's idempotency key.
const finishedKept = 7 * 24 * time.Hour

// attempt deals with what is due of one job.
type attempt struct {
	hub      *hub.Hub
	now      time.Time
	job      state.Job
	schedule *heartbeat.Schedule
	due      heartbeat.Due
	// requested says that due.Run is not a slot of the schedule.
	requested bool
	// uptime is how long the scheduler has been at work, and so able to try.
	uptime time.Duration

	agent setup.Agent
	item  state.Item
	// checked is the hash of what the check has shown.
	checked string
	// verdict is the hindrance or failure that has ended it early.
	verdict error
}

// attend does the slow work between two transactions, of which only the second changes anything.
func attend(ctx context.Context, h *hub.Hub, id string, now time.Time, uptime time.Duration) error {
	a := &attempt{hub: h, now: now, uptime: uptime}
	err := h.Store.View(ctx, func(tx state.Tx) error { return a.plan(tx, id) })
	if errors.Is(err, state.ErrNotFound) || finished(a.job) && !a.requested && !a.job.Expires.After(now) {
		return h.Update(ctx, func(c *hub.Change) error { return Remove(c, a.job) })
	}
	if err == nil && !a.due.Run.IsZero() {
		err = a.prepare(ctx)
	}
	if err := a.take(err); err != nil {
		return err
	}
	return h.Update(ctx, a.commit)
}

// take keeps an error that is a verdict, and returns any other.
func (a *attempt) take(err error) error {
	_, hindered := errors.AsType[hindrance](err)
	if _, failed := errors.AsType[failure](err); hindered || failed {
		a.verdict = err
		return nil
	}
	return err
}

func (a *attempt) plan(tx state.Tx, id string) (err error) {
	if a.job, err = load(tx, a.hub.Gateway, id); err != nil {
		return err
	}
	if a.schedule, err = scheduleOf(a.job); err != nil {
		return err
	}
	if a.requested = !a.job.Requested.IsZero(); a.requested {
		a.due = heartbeat.Due{Run: a.job.Requested, Mark: a.job.Mark}
	} else {
		a.due = a.schedule.Due(a.job.Mark, a.now)
	}
	var known bool
	if a.agent, known = a.hub.Agent(a.job.Agent); !known {
		return noAgent
	}
	if running, err := isRunning(tx, a.job.Session); err != nil {
		return err
	} else if running {
		return stillRunning
	}
	if !a.requested && a.now.Before(a.job.RetryAt) {
		return backingOff
	}
	to, err := targetOf(tx, a.hub, a.job)
	a.item = newItem(a.job, to, a.now)
	return err
}

// newItem gives a job that no person made a member's rights.
func newItem(job state.Job, to channels.Address, now time.Time) state.Item {
	input := session.Input{
		Kind: session.Followup, Speaker: session.Speaker{ID: job.ID, Name: "scheduler", Rank: scope.Member}, Time: now,
		Options: session.Options{Model: job.Settings.Model, Network: job.Settings.Network},
	}
	if job.Settings.AutoRun {
		input.Options.AutoRun = new(true)
	}
	return state.Item{ReplyTo: to, Unattended: true, Input: input}
}

func (a *attempt) prepare(ctx context.Context) error {
	if a.job.Maker != nil {
		if err := a.readRoles(ctx); err != nil {
			return err
		}
	}
	if a.job.Settings.Message == "" {
		if err := a.writePrompt(); err != nil {
			return err
		}
	}
	if a.job.Settings.Check != "" {
		return a.check(ctx)
	}
	return nil
}

func (a *attempt) writePrompt() error {
	input := &a.item.Input
	if a.job.Origin != state.FromHeartbeat {
		input.Text = heartbeat.Task(a.job.Settings.Prompt)
		return nil
	}
	checklist, err := a.agent.Scope().AgentFile("HEARTBEAT.md")
	if err != nil {
		return failure(err.Error())
	}
	if wrong, ok := errors.AsType[*textfile.EncodingError](checklist.Problem); ok {
		return failure("HEARTBEAT.md: " + wrong.Error())
	}
	var hasWork bool
	if input.Text, hasWork = heartbeat.Prompt(a.job.Settings.Prompt, checklist.Text); !hasWork {
		return nothingToDo
	}
	// A model that cannot see its last report words it anew, and it would pass for news.
	if a.job.Alert != "" && a.job.Settings.Check == "" {
		input.Options.Instructions = "Your last report is quoted. If it still says all that there is to say, repeat it word for word."
		input.Context = []session.Quote{{Name: a.agent.Identity().Name, Text: a.job.Alert}}
	}
	return nil
}

// commit claims the slots, unless the job has changed since the plan.
func (a *attempt) commit(c *hub.Change) error {
	planned := a.job
	job, err := load(c.Tx, c.Gateway, planned.ID)
	if errors.Is(err, state.ErrNotFound) {
		return nil
	} else if err != nil || !job.Mark.Equal(planned.Mark) || !job.Requested.Equal(planned.Requested) || job.Failures != planned.Failures {
		return err
	}
	e := &entry{Change: c, job: job, now: a.now}
	e.job.Requested = time.Time{}
	if moveTo(&e.job, a.schedule, a.due.Mark); once(job) && e.job.Next.IsZero() {
		e.job.Expires = a.now.Add(finishedKept)
	}
	if err := e.miss(a.due.Missed); err != nil {
		return err
	}
	if !a.due.Run.IsZero() {
		if err := a.claim(e); err != nil {
			return err
		}
	}
	return save(c.Tx, e.job)
}

func (a *attempt) claim(e *entry) error {
	run := newRun(e.job, a.due.Run)
	run.Requested = a.requested
	// The mark keeps a slot from coming twice, except after the clock has leapt back.
	history, err := e.Runs().Of(run.Job)
	if err != nil || slices.ContainsFunc(history, func(old state.Run) bool { return old.Slot.Equal(run.Slot) || old.LastSlot.Equal(run.Slot) }) {
		return err
	}
	if a.verdict == nil && e.job.Maker != nil {
		if err := a.take(e.admitMaker(&a.item)); err != nil {
			return err
		}
	}
	_, failed := errors.AsType[failure](a.verdict)
	switch {
	case failed:
		run.Outcome, run.Detail = state.RunFailed, a.verdict.Error()
		if err = e.fail(run.Detail); err == nil && !a.requested {
			err = e.apologize()
		}
	case a.verdict != nil:
		run.Outcome, run.Detail = state.RunSkipped, a.verdict.Error()
		// Any other hindrance says that nothing may be posted.
		if !a.requested && slices.Contains([]error{otherAgent, noAgent, stillRunning}, a.verdict) {
			err = e.apologize()
		}
	case a.checked != "" && a.checked == e.job.Checked && !a.requested:
		run.Outcome = state.RunUnchanged
		err = e.succeed()
	case e.job.Settings.Message != "":
		run.Outcome, e.job.Checked = state.RunSent, a.checked
		err = errors.Join(e.succeed(), e.announce(a.item.ReplyTo, e.job.Settings.Message))
	default:
		e.job.Checked = a.checked
		return e.start(run, a.item)
	}
	if err != nil {
		return err
	}
	return e.record(run)
}
