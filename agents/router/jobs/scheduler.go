package jobs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
)

const (
	// lookEvery is how soon another process's change is noticed, and a suspend, which stops timers.
	// A look is one read of an index.
	lookEvery = time.Second
	// maxAttempts bounds the checks and look-ups that run side by side.
	maxAttempts = 64
	retryAfter  = 10 * time.Second
)

// Run starts each job when it is due, until ctx ends.
func (j *Jobs) Run(ctx context.Context) {
	s := newScheduler(j)
	defer s.attempts.Wait()
	for {
		wait, err := s.look(ctx, now())
		if err != nil && ctx.Err() == nil {
			j.Logger.Error("could not look for jobs that are due", "error", err)
			wait = retryAfter
		}
		select {
		case <-ctx.Done():
			return
		case id := <-s.done:
			delete(s.attending, id)
		case <-time.After(wait):
		}
	}
}

type scheduler struct {
	jobs      *Jobs
	began     time.Time
	lastLook  time.Time
	attending map[string]bool
	done      chan string
	attempts  sync.WaitGroup
}

func newScheduler(j *Jobs) *scheduler {
	return &scheduler{jobs: j, attending: map[string]bool{}, done: make(chan string, maxAttempts)}
}

// look starts an attempt for each job that is due, and returns how long to wait.
func (s *scheduler) look(ctx context.Context, now time.Time) (time.Duration, error) {
	if first := s.lastLook.IsZero(); first || now.Before(s.lastLook) {
		if err := txn.Update(ctx, s.jobs.DB, func(c Change) error { return s.jobs.reconcile(c, now) }); err != nil {
			return 0, err
		}
		if s.began = now; first {
			s.jobs.reportObstacles(ctx)
		}
	}
	s.lastLook = now
	waking, err := txn.Read(ctx, s.jobs.DB, func(tx Tx) ([]state.Job, error) {
		return tx.Jobs().Waking(now.Add(lookEvery), maxAttempts+1)
	})
	for _, job := range waking {
		if wait := job.Wake().Sub(now); wait > 0 {
			return wait, nil
		}
		if !s.attending[job.ID] && len(s.attending) < maxAttempts {
			s.attending[job.ID] = true
			uptime := now.Sub(s.began)
			s.attempts.Go(func() { s.attend(ctx, job.ID, now, uptime) })
		}
	}
	return lookEvery, err
}

func (s *scheduler) attend(ctx context.Context, id string, now time.Time, uptime time.Duration) {
	if err := s.jobs.attend(ctx, id, now, uptime); err != nil && ctx.Err() == nil {
		s.jobs.Logger.Warn("could not start a job; trying again", "job", id, "error", err)
		txn.Sleep(ctx, retryAfter)
	}
	s.done <- id
}

// RunNow gives a job an extra run in a process that has no scheduler.
func (j *Jobs) RunNow(ctx context.Context, id string) error {
	if err := j.Request(ctx, id); err != nil {
		return err
	}
	return j.attend(ctx, id, now(), 0)
}

// reconcile brings the stored jobs into line with the config and the clock.
func (j *Jobs) reconcile(c Change, now time.Time) error {
	for _, job := range j.Configured { // List locks only those that are stored, and a request for a run stores one
		if _, err := c.Jobs().Get(job.ID); err != nil && !errors.Is(err, state.ErrNotFound) {
			return err
		}
	}
	stored, err := c.Jobs().List()
	if err != nil {
		return err
	}
	current, err := j.merge(stored, now)
	if err != nil {
		return err
	}
	for _, job := range stored {
		if !slices.ContainsFunc(current, withID(job.ID)) {
			if err := Remove(c, job); err != nil {
				return err
			}
		}
	}
	for _, job := range current {
		if schedule, err := scheduleOf(job); err == nil { // or else its next attempt says what is wrong
			moveTo(&job, schedule, schedule.Correct(job.Mark, now))
		}
		if job.RetryAt.After(now.Add(maxBackOff)) { // the clock has leapt back
			job.RetryAt = time.Time{}
		}
		if err := save(c, job); err != nil {
			return err
		}
	}
	return nil
}

// merge returns the config's jobs with their stored progress, and then all others.
func (j *Jobs) merge(stored []state.Job, now time.Time) ([]state.Job, error) {
	jobs := slices.Clone(j.Configured)
	for i, defined := range jobs {
		var known state.Job
		if at := slices.IndexFunc(stored, withID(defined.ID)); at >= 0 {
			known = stored[at]
		}
		schedule, err := scheduleOf(defined)
		if err != nil {
			return nil, err
		}
		if known.Agent == defined.Agent && target(known.Settings) == target(defined.Settings) {
			// Its readers have had that, whatever else was edited.
			jobs[i].Alert, jobs[i].Checked, jobs[i].Retargeted = known.Alert, known.Checked, known.Retargeted
		} else {
			jobs[i].Retargeted = known.Session != ""
		}
		switch {
		case known.Version == defined.Version:
			jobs[i] = known
			jobs[i].Settings = defined.Settings
		case timing(known.Settings) == timing(defined.Settings):
			// Changed settings may have mended it, so only its place in time is carried over.
			jobs[i].Session = known.Session
			moveTo(&jobs[i], schedule, known.Mark)
		default:
			jobs[i].Session = known.Session
			moveTo(&jobs[i], schedule, schedule.Begin(now))
		}
		if known.Held {
			hold(&jobs[i])
		}
	}
	for _, job := range stored {
		if !job.Origin.Configured() && !slices.ContainsFunc(jobs, withID(job.ID)) {
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

// reportObstacles tells the operator at the start of what would otherwise show only at a job's first slot.
func (j *Jobs) reportObstacles(ctx context.Context) {
	if err := txn.View(ctx, j.DB, func(tx Tx) error {
		jobs, err := j.list(tx)
		for _, job := range jobs {
			if job.Maker != nil || finished(job) {
				continue
			}
			_, obstacle := j.setUp(tx, job)
			if job.Paused && !job.Held {
				obstacle = skip("it is paused after failures: see `parley schedule history " + job.ID + "`")
			}
			if obstacle != nil {
				j.Logger.Warn("a job cannot run as things stand", "job", job.ID, "reason", obstacle)
			}
		}
		return err
	}); err != nil && ctx.Err() == nil {
		j.Logger.Warn("could not check the jobs' targets", "error", err)
	}
}

// setUp returns a job's agent, or what the job lacks of the gateway.
func (j *Jobs) setUp(tx Tx, job state.Job) (setup.Agent, error) {
	agent, known := j.Gate.Agents.Load(job.Agent)
	if !known {
		return agent, noAgent
	} else if job.Settings.Check != "" && agent.Runner() == nil {
		return agent, noSandbox
	}
	_, err := j.targetOf(tx, job)
	return agent, err
}

// Obstacle says why a job would not run as things stand, or returns "".
func (j *Jobs) Obstacle(ctx context.Context, job state.Job) (reason string, err error) {
	if finished(job) {
		return "", nil
	} else if job.Next.IsZero() && !job.Paused {
		return "its schedule has no time in the next year", nil
	}
	a := &attempt{jobs: j, job: job}
	err = a.take(txn.View(ctx, j.DB, func(c Change) (err error) {
		if a.agent, err = j.setUp(c, job); err == nil && job.Settings.Message == "" {
			err = a.writePrompt()
		}
		if err == nil && job.Maker != nil {
			err = (&entry{Change: c, jobs: j, job: job}).admitMaker(&state.Item{Sender: &job.Maker.Sender})
		}
		return err
	}))
	if a.verdict != nil {
		reason = a.verdict.Error()
	}
	return reason, err
}
