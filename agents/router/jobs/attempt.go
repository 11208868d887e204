package jobs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/heartbeat"
	"parley/internal/textfile"
	"parley/scope"
)

// A skip is the reason why a slot is skipped, and a failure why it has failed. After any other
// error the slot stays unclaimed.
type (
	skip    string
	failure string
)

func (h skip) Error() string    { return string(h) }
func (f failure) Error() string { return string(f) }

const (
	noAgent      skip    = "its agent is not in the config"
	otherAgent   skip    = "its maker would reach another agent there now"
	stillRunning skip    = "the run before it had not ended"
	backingOff   skip    = "it waits after a failure"
	nothingToDo  skip    = "it has no prompt, and HEARTBEAT.md in agentDir is missing or lists nothing"
	noSandbox    failure = "its check needs a sandbox, and the agent has none"
)

// finishedKept is how long a job that runs once stays, for its history and as a hook's idempotency key.
const finishedKept = 7 * 24 * time.Hour

// attempt deals with what is due of one job.
type attempt struct {
	jobs     *Jobs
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
	// verdict is the skip or failure that has ended it early.
	verdict error
}

// attend does the slow work between two transactions, of which only the second changes anything.
func (j *Jobs) attend(ctx context.Context, id string, now time.Time, uptime time.Duration) error {
	a := &attempt{jobs: j, now: now, uptime: uptime}
	err := txn.View(ctx, j.DB, func(tx Tx) error { return a.plan(tx, id) })
	if errors.Is(err, state.ErrNotFound) || finished(a.job) && !a.requested && !a.job.Expires.After(now) {
		return txn.Update(ctx, j.DB, func(c Change) error { return Remove(c, a.job) })
	}
	if err == nil && !a.due.Run.IsZero() {
		err = a.prepare(ctx)
	}
	if err := a.take(err); err != nil {
		return err
	}
	return txn.Update(ctx, j.DB, a.commit)
}

// take keeps an error that is a verdict, and returns any other.
func (a *attempt) take(err error) error {
	_, skipped := errors.AsType[skip](err)
	if _, failed := errors.AsType[failure](err); skipped || failed {
		a.verdict = err
		return nil
	}
	return err
}

func (a *attempt) plan(tx Tx, id string) (err error) {
	if a.job, err = a.jobs.load(tx, id); err != nil {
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
	if a.agent, known = a.jobs.Gate.Agents.Load(a.job.Agent); !known {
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
	to, err := a.jobs.targetOf(tx, a.job)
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
	if maker := a.job.Maker; maker != nil {
		// This loads the agent that its place has now, for admitMaker.
		if _, err := a.jobs.Gate.Arrive(ctx, a.jobs.DB, channels.Message{Place: maker.ReplyTo.Place, Space: maker.Space, Sender: maker.Sender}); err != nil {
			return err
		}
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
	if a.job.Origin == state.FromHook {
		askAbout(a.job, input)
		return nil
	} else if a.job.Origin != state.FromHeartbeat {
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
func (a *attempt) commit(c Change) error {
	planned := a.job
	job, err := a.jobs.load(c, planned.ID)
	if errors.Is(err, state.ErrNotFound) {
		return nil
	} else if err != nil || !job.Mark.Equal(planned.Mark) || !job.Requested.Equal(planned.Requested) || job.Failures != planned.Failures ||
		job.Events != nil && job.Events.Count != planned.Events.Count {
		return err
	}
	e := &entry{Change: c, jobs: a.jobs, job: job, now: a.now}
	e.job.Requested = time.Time{}
	if moveTo(&e.job, a.schedule, a.due.Mark); once(job) && a.schedule.Next(a.due.Mark).IsZero() {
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
	return save(c, e.job)
}

func (a *attempt) claim(e *entry) error {
	run := newRun(e.job, a.due.Run)
	run.Requested = a.requested
	// The mark keeps a slot from coming twice, except after the clock has leapt back.
	runs, err := e.Runs().Of(run.Job)
	if err != nil || slices.ContainsFunc(runs, func(old state.Run) bool { return old.Slot.Equal(run.Slot) || old.LastSlot.Equal(run.Slot) }) {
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
		// Any other reason says that nothing may be posted.
		if !a.requested && slices.Contains([]error{otherAgent, noAgent, stillRunning}, a.verdict) {
			err = e.apologize()
		}
	case a.checked != "" && a.checked == e.job.Checked && !a.requested:
		run.Outcome = state.RunUnchanged
		err = e.succeed()
	case e.job.Settings.Message != "":
		run.Outcome, e.job.Checked = state.RunSent, a.checked
		err = errors.Join(e.succeed(), e.announce(a.item.ReplyTo, e.job.Settings.Message, nil))
	default:
		e.job.Checked = a.checked
		return e.start(run, a.item)
	}
	if err != nil {
		return err
	}
	return e.record(run)
}

// maxCheckBytes is how much of a check's output the model gets. All of it counts for a change.
const maxCheckBytes = 16 << 10

// check runs the job's command. An exit status is news like any output, since that is how many checks speak.
func (a *attempt) check(ctx context.Context) error {
	runner := a.agent.Runner()
	if runner == nil {
		return noSandbox
	}
	conversation := scope.Conversation{Session: string(folderOf(a.job)), Rank: scope.Member}
	var shown head
	whole := sha256.New()
	exit, err := a.agent.Scope().Run(ctx, runner, conversation, scope.Command{
		Script: a.job.Settings.Check, Network: a.job.Settings.Network, Output: io.MultiWriter(whole, &shown),
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return failure("its check could not start: " + err.Error())
	case exit.TimedOut:
		return failure("its check timed out")
	}
	name := fmt.Sprintf("the check command, with exit status %d", exit.Status)
	// With the prompt in the hash, a changed checklist is applied to an unchanged output once.
	a.checked = hash(a.item.Input.Text+a.job.Settings.Message, name, string(whole.Sum(nil)))
	a.item.Input.Context = []session.Quote{{Name: name, Text: strings.Join(append(exit.Notes, shown.String()), "\n")}}
	return nil
}

// head keeps the beginning of what is written to it.
type head struct {
	kept    []byte
	dropped int
}

func (h *head) Write(p []byte) (int, error) {
	n := min(len(p), maxCheckBytes-len(h.kept))
	h.kept, h.dropped = append(h.kept, p[:n]...), h.dropped+len(p)-n
	return len(p), nil
}

func (h *head) String() string {
	text := strings.ToValidUTF8(string(h.kept), "\uFFFD")
	if h.dropped > 0 {
		text += fmt.Sprintf("\n[%d more bytes are left out.]", h.dropped)
	}
	return text
}
