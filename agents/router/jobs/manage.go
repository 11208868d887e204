package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/heartbeat"
	"parley/scope"
)

const (
	idLength = 6
	// justPast is how long ago a job's only time may be, since asking for it takes a while.
	justPast = time.Minute
)

// Status is a job with its history, the newest run first.
type Status struct {
	state.Job
	// Timing is its cron line or interval, and empty if it runs once.
	Timing string
	Runs   []state.Run
}

func statusOf(tx Tx, job state.Job) (Status, error) {
	runs, err := History(tx, job.ID)
	return Status{Job: job, Timing: Timing(job), Runs: runs}, err
}

// List returns all jobs but the hooks, those of the config included before a gateway has seen them.
func (j *Jobs) List(ctx context.Context) ([]Status, error) {
	return txn.Read(ctx, j.DB, func(tx Tx) ([]Status, error) {
		all, err := j.list(tx)
		statuses := make([]Status, len(all))
		for i := 0; i < len(all) && err == nil; i++ {
			statuses[i], err = statusOf(tx, all[i])
		}
		return statuses, err
	})
}

func (j *Jobs) list(tx Tx) ([]state.Job, error) {
	stored, err := tx.Jobs().List()
	if err != nil {
		return nil, err
	}
	return j.merge(stored, now())
}

// Get returns one job. Here and below, an unknown id is [state.ErrNotFound].
func (j *Jobs) Get(ctx context.Context, id string) (Status, error) {
	return txn.Read(ctx, j.DB, func(tx Tx) (Status, error) {
		job, err := j.find(tx, id)
		if err != nil {
			return Status{}, err
		}
		return statusOf(tx, job)
	})
}

func (j *Jobs) find(tx Tx, id string) (state.Job, error) {
	stored, err := tx.Jobs().Get(id)
	if err != nil && !errors.Is(err, state.ErrNotFound) {
		return stored, err
	}
	jobs, err := j.merge([]state.Job{stored}, now())
	if at := slices.IndexFunc(jobs, withID(id)); at >= 0 && id != "" {
		return jobs[at], nil
	}
	return state.Job{}, cmp.Or(err, state.ErrNotFound)
}

// ErrBadJob is a mistake in what [Jobs.Add] was given.
var ErrBadJob = errors.New("the job is refused")

// Add stores the operator's job with the given Agent and Settings. It returns its id and its first few slots.
func (j *Jobs) Add(ctx context.Context, job state.Job, when When) (id string, slots []time.Time, err error) {
	job.Origin = state.FromOperator
	if err = when.Apply(&job, j.Timezone); err == nil {
		job, slots, err = j.draft(job)
	}
	if err != nil {
		return "", nil, fmt.Errorf("%w: %w", ErrBadJob, err)
	}
	return job.ID, slots, txn.Update(ctx, j.DB, func(tx Tx) error { return add(tx, job) })
}

// draft checks a new job's timing, and returns it ready for the store, with its first few slots.
func (j *Jobs) draft(job state.Job) (state.Job, []time.Time, error) {
	const slotsShown = 3
	agent, known := j.Gate.Agents.Load(job.Agent)
	switch {
	case !known:
		return job, nil, fmt.Errorf("there is no agent %q", job.Agent)
	case once(job) == job.Settings.Enabled(), job.Settings.Every != 0 && job.Settings.Cron != "":
		return job, nil, errors.New("give exactly one of at, every and cron")
	case once(job) && time.Since(job.At) > justPast:
		return job, nil, fmt.Errorf("that time has passed: it is %s now", Moment(now().In(job.At.Location())))
	}
	job.ID = strings.ToLower(rand.Text()[:idLength])
	job.Settings.Timezone, job.Settings.CatchUpAge = cmp.Or(job.Settings.Timezone, j.Timezone.String()), agent.Heartbeat.CatchUpAge
	schedule, err := scheduleOf(job)
	if err != nil {
		return job, nil, err
	}
	if moveTo(&job, schedule, schedule.Begin(now().Truncate(time.Second))); !once(job) {
		job.Settings.Timezone = schedule.Zone().String() // a cron line may name its own
	}
	return job, schedule.Coming(job.Mark, slotsShown), nil
}

func add(tx Tx, job state.Job) error {
	if _, err := tx.Jobs().Get(job.ID); !errors.Is(err, state.ErrNotFound) {
		return cmp.Or(err, errors.New("its random id is taken; try again"))
	}
	return save(tx, job)
}

// What a job that exists refuses with.
var (
	ErrInConfig = errors.New("it is set in the config file; remove it there")
	ErrFinished = errors.New("it has had its only run")
	ErrHook     = errors.New("a hook runs only when it is sent")
)

// Remove erases a job that is not the config's. A run under way ends at its next step.
func (j *Jobs) Remove(ctx context.Context, id string) error {
	return j.change(ctx, id, func(c Change, job state.Job) error {
		if job.Origin.Configured() {
			return ErrInConfig
		}
		return Remove(c, job)
	})
}

// Request asks the scheduler for an extra run, which also resumes a paused job if it succeeds.
func (j *Jobs) Request(ctx context.Context, id string) error {
	return j.change(ctx, id, func(c Change, job state.Job) error {
		if job.Origin == state.FromHook {
			return ErrHook
		}
		job.Requested = now()
		return save(c, job)
	})
}

// Pause keeps a job from running until it is resumed. A run under way goes on.
func (j *Jobs) Pause(ctx context.Context, id string) error {
	return j.change(ctx, id, func(c Change, job state.Job) error {
		if finished(job) {
			return ErrFinished
		}
		hold(&job)
		return save(c, job)
	})
}

func hold(job *state.Job) { job.Paused, job.Held, job.Next = true, true, time.Time{} }

// Resume ends a job's pause or its wait after a failure.
func (j *Jobs) Resume(ctx context.Context, id string) error { return j.change(ctx, id, Resume) }

func (j *Jobs) change(ctx context.Context, id string, change func(Change, state.Job) error) error {
	return txn.Update(ctx, j.DB, func(c Change) error {
		job, err := j.find(c, id)
		if err != nil {
			return err
		}
		return change(c, job)
	})
}

// Resume ends a job's pause or its wait after a failure.
func Resume(c Change, job state.Job) error {
	if schedule, err := scheduleOf(job); err == nil && job.Held && !once(job) {
		job.Mark = schedule.Due(job.Mark, now()).Mark // slots that were left out on purpose are not made up for
	}
	job.Held = false
	if err := resume(&job); err != nil {
		return err
	}
	return save(c, job)
}

// Viewer is someone who asks about jobs in a chat.
type Viewer struct {
	session.Speaker
	// Room is the audience of the room in which they ask, and empty in a DM.
	Room string
}

// sees reports whether they may see and change an active job: their own, or any for an admin. A room
// is shown none that was made elsewhere.
func (v Viewer) sees(job state.Job) bool {
	if maker := job.Maker; maker != nil {
		return !finished(job) && (v.Room == "" || v.Room == maker.Room) && (v.Rank == scope.Admin || v.ID == maker.Speaker.ID)
	}
	return !finished(job) && v.Rank == scope.Admin
}

// Visible returns the jobs that a viewer may see and change.
func (j *Jobs) Visible(ctx context.Context, v Viewer) ([]state.Job, error) {
	jobs, err := txn.Read(ctx, j.DB, j.list)
	return slices.DeleteFunc(jobs, func(job state.Job) bool { return !v.sees(job) }), err
}

// FindVisible returns the one of those that has this id, in any letter case, or [state.ErrNotFound].
func (j *Jobs) FindVisible(tx Tx, v Viewer, id string) (state.Job, error) {
	id = strings.ToLower(strings.Trim(id, "` "))
	if at := slices.IndexFunc(j.Configured, func(job state.Job) bool { return strings.EqualFold(job.ID, id) }); at >= 0 {
		id = j.Configured[at].ID
	}
	job, err := j.find(tx, id)
	if err == nil && !v.sees(job) {
		return state.Job{}, state.ErrNotFound
	}
	return job, err
}

// Subject returns what a viewer is shown of a job's task. The operator's texts stay out of chats, and
// what someone asked for in their DM is theirs alone.
func (v Viewer) Subject(job state.Job) string {
	switch maker := job.Maker; {
	case maker == nil:
		return job.Agent
	case maker.ReplyTo.Direct && maker.Speaker.ID != v.ID:
		return maker.Speaker.ID
	default:
		return job.Settings.Prompt
	}
}

// When is a job's timing as a person or a model writes it.
type When struct{ At, Every, Cron, Timezone string }

// Apply reads it into a job. A time without an offset is in its own zone, or else in the fallback.
func (w When) Apply(job *state.Job, fallback *time.Location) (err error) {
	zone, name := fallback, strings.TrimSpace(w.Timezone)
	if name != "" {
		if zone, err = time.LoadLocation(name); err != nil {
			return fmt.Errorf("%.60q is not a time zone; use a name such as Europe/Berlin or UTC", name)
		}
	}
	job.Settings.Timezone, job.Settings.Cron = zone.String(), strings.TrimSpace(w.Cron)
	if every := strings.TrimSpace(w.Every); every != "" {
		if job.Settings.Every, err = heartbeat.ParseDuration(every); err != nil || job.Settings.Every <= 0 {
			return fmt.Errorf("%.60q is not a length of time such as 30m, 2h or 1d", every)
		}
	}
	if at := strings.TrimSpace(w.At); at != "" {
		job.At, err = parseAt(at, zone, name != "")
	}
	return err
}

// parseAt keeps an offset other than UTC as the best hint of the person's zone, unless they have named one.
func parseAt(text string, zone *time.Location, named bool) (time.Time, error) {
	at, err := heartbeat.ParseTime(text, zone)
	if _, offset := at.Zone(); err == nil && (named || offset == 0) {
		at = at.In(zone)
	}
	return at, err
}
