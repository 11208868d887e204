package jobs

import (
	"errors"
	"slices"
	"time"

	"parley/agents"
	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/heartbeat"
)

// runsKept is the length of a job's history. A run's session goes with its entry.
const runsKept = 20

// entry is one job within a transaction. Whoever makes it saves the job.
type entry struct {
	Change
	jobs *Jobs
	job  state.Job
	now  time.Time
}

func newRun(job state.Job, slot time.Time) state.Run {
	return state.Run{Job: job.ID, Slot: slot, LastSlot: slot, Slots: 1}
}

// record adds to the last entry if that ended alike, so that idle slots do not push out the others.
func (e *entry) record(run state.Run) error {
	runs, err := e.Runs().Of(run.Job)
	if err != nil || slices.ContainsFunc(runs, func(old state.Run) bool { return old.Slot.Equal(run.Slot) }) {
		return err
	}
	if len(runs) > 0 && continues(runs[0], run) {
		runs[0].LastSlot, runs[0].Slots = run.LastSlot, runs[0].Slots+run.Slots
		return e.Runs().Update(runs[0])
	}
	if run.Detail != "" || run.Outcome == state.RunMissed {
		e.After(func() { e.warn(run) })
	}
	for _, old := range runs[min(len(runs), runsKept-1):] {
		// The last turn may still go on.
		if old.Session != "" && old.Session == e.job.Session {
			continue
		}
		if err := errors.Join(eraseSession(e.Change, old.Session), e.Runs().Remove(old)); err != nil {
			return err
		}
	}
	return e.Runs().Add(run)
}

func continues(last, run state.Run) bool {
	return last.Outcome == run.Outcome && last.Detail == run.Detail && last.Session+run.Session == "" && !last.Requested && !run.Requested
}

func (e *entry) warn(run state.Run) {
	e.jobs.Logger.Warn("job "+string(run.Outcome), "job", run.Job, "slot", run.Slot, "slots", run.Slots, "reason", run.Detail)
}

func (e *entry) miss(slots heartbeat.Slots) error {
	if slots.Count == 0 {
		return nil
	}
	if err := e.apologize(); err != nil {
		return err
	}
	return e.record(state.Run{Job: e.job.ID, Slot: slots.First, LastSlot: slots.Last, Slots: slots.Count, Outcome: state.RunMissed})
}

// start gives each run a fresh session, so that its cost does not grow with the ones before.
func (e *entry) start(run state.Run, item state.Item) error {
	record := state.Session{ID: session.NewID(), Agent: e.job.Agent, Folder: folderOf(e.job), Created: e.now}
	if maker := e.job.Maker; maker != nil {
		if record.Place, record.Room = maker.ReplyTo.Place, maker.Room; record.Place.Direct {
			record.Owner = item.Input.Speaker.ID
		}
	}
	if err := e.Sessions().Add(record); err != nil {
		return err
	}
	e.job.Session, e.job.Retargeted = record.ID, false
	item.Session, run.Session, run.Outcome = record.ID, record.ID, state.RunUnderWay
	if err := e.record(run); err != nil {
		return err
	}
	return txn.Enqueue(e, item)
}

func isRunning(tx Tx, id session.ID) (bool, error) {
	if id == "" {
		return false, nil
	}
	return tx.Inbox().Has(id)
}

// History returns a job's ledger, the newest entry first.
func History(tx Tx, id string) ([]state.Run, error) {
	runs, err := tx.Runs().Of(id)
	for i, run := range runs {
		if run.Outcome != state.RunUnderWay {
			continue
		}
		// An input that is dropped before its turn has no end that could be recorded.
		running, err := isRunning(tx, run.Session)
		if err == nil && !running {
			if runs[i], err = tx.Runs().In(run.Session); runs[i].Outcome == state.RunUnderWay {
				runs[i].Outcome = state.RunStopped
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return runs, err
}

// Remove stops a job's run, and erases the job with its history and sessions.
func Remove(c Change, job state.Job) error {
	if job.Session != "" {
		c.Interrupt(job.Session, agents.AnyTurn)
		if err := sessions.CloseApprovals(c, func(a state.Approval) bool { return a.Session == job.Session }); err != nil {
			return err
		}
	}
	runs, err := c.Runs().Of(job.ID)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if err := eraseSession(c, run.Session); err != nil {
			return err
		}
	}
	if err := c.Jobs().Remove(job.ID); err != nil {
		return err
	}
	// The folder may be that of its maker's chat, where other jobs may have been made.
	if job.Maker != nil {
		others, err := c.Jobs().InFolder(job.Maker.Folder)
		if err != nil || slices.ContainsFunc(others, func(other state.Job) bool { return !finished(other) }) {
			return err
		}
	}
	return sessions.EraseFiles(c, state.Erasure{Folders: []session.ID{folderOf(job)}})
}

// eraseSession leaves the folder, which goes with the job.
func eraseSession(c Change, id session.ID) error {
	record, err := c.Sessions().Get(id)
	if errors.Is(err, state.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return sessions.EraseLogs(c, record)
}
