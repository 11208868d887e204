package threads

import (
	"context"
	"slices"
	"time"

	"parley/agents/router"
	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/internal/store"
)

// RunStatus is how far a run has come.
type RunStatus string

// The states of a run.
const (
	RunPending     RunStatus = "pending"
	RunRunning     RunStatus = "running"
	RunSucceeded   RunStatus = "success"
	RunFailed      RunStatus = "error"
	RunInterrupted RunStatus = "interrupted" // stopped, or waiting for an approval
)

// Run is an input and the turn that takes it. Nothing is stored of it but those.
type Run struct {
	ID               session.InputID
	Status           RunStatus
	Created, Updated time.Time
	// Reason is why its turn ended, and Failure the sentence for one that failed.
	Reason  session.Reason
	Failure string
}

// Active reports whether the run will go on by itself.
func (r Run) Active() bool { return r.Status == RunPending || r.Status == RunRunning }

// Runs returns the thread's runs, oldest first. One that was cancelled before it began leaves no trace.
func (s Snapshot) Runs() []Run {
	runs, open := s.loggedRuns()
	if open < len(runs) && s.asks(runs[open].ID) {
		for i := open; i < len(runs); i++ {
			runs[i].Status = RunInterrupted
		}
	}
	for _, item := range s.inbox {
		if input := item.Input; input.Status == session.Waiting && input.Kind != session.Inject && input.Kind != session.Decision {
			runs = append(runs, Run{ID: input.ID, Status: RunPending, Created: input.Time, Updated: input.Time})
		}
	}
	return runs
}

// loggedRuns also says where those of the open turn begin: its own, then the steers that joined it.
func (s Snapshot) loggedRuns() (runs []Run, open int) {
	for _, event := range s.Log {
		run := Run{Status: RunRunning, Created: event.Time, Updated: event.Time}
		switch data := event.Data.(type) {
		case session.TurnStart:
			run.ID, open = data.Input, len(runs)
			runs = append(runs, run)
		case session.UserMessage:
			if run.ID = data.Input; data.Kind == session.Steer && open < len(runs) && runs[open].ID != run.ID {
				runs = append(runs, run)
			}
		case session.TurnEnd:
			for ; open < len(runs); open++ {
				s.finish(&runs[open], data, event.Time)
			}
		}
	}
	return runs, open
}

func (s Snapshot) finish(run *Run, end session.TurnEnd, at time.Time) {
	run.Status, run.Reason, run.Updated = RunSucceeded, end.Reason, at
	if failed(end.Reason) {
		run.Status, run.Failure = RunFailed, router.Notice(s.service.Router.Composer(), session.Answer{Reason: end.Reason, Failure: end.Failure})
	} else if end.Reason == session.Stopped || end.Reason == session.Forked || end.Reason == session.AwaitingApproval {
		run.Status = RunInterrupted
	}
}

// Run returns one run. If it is not found, it is described as interrupted.
func (s Snapshot) Run(id session.InputID) (run Run, found bool) {
	runs := s.Runs()
	if i := slices.IndexFunc(runs, func(run Run) bool { return run.ID == id }); i >= 0 {
		return runs[i], true
	}
	return Run{ID: id, Status: RunInterrupted}, false
}

// Queued returns the messages that no turn has taken yet, oldest first.
func (s Summary) Queued() []state.Item {
	return slices.DeleteFunc(slices.Clone(s.inbox), func(item state.Item) bool {
		return item.Input.Status != session.Waiting || item.Input.Kind == session.Decision || item.Input.Kind == session.Compact
	})
}

// Cancel drops a run that waits, or stops its turn.
func (s *Service) Cancel(ctx context.Context, user User, id string, run session.InputID) error {
	return s.update(ctx, user, id, func(c Change, thread *store.Thread) error {
		items, err := c.Inbox().Of(thread.Session.ID)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(items, func(item state.Item) bool { return item.Input.ID == run })
		if at < 0 {
			return ErrEnded
		}
		if opener, runs := sessions.Running(items); runs && items[at].Input.Status == session.Joined {
			return sessions.Halt(c, opener)
		}
		return sessions.Halt(c, items[at])
	})
}

// StopRevoked stops the runs of users who have no token any more, until ctx ends. It has to look,
// since another process may revoke one.
func (s *Service) StopRevoked(ctx context.Context) {
	for txn.Sleep(ctx, time.Second/2) {
		items, err := txn.Read(ctx, s.Router.DB(), func(tx Tx) ([]state.Item, error) { return tx.Threads().Revoked() })
		if len(items) > 0 {
			err = txn.Update(ctx, s.Router.DB(), haltRevoked)
		}
		if err != nil && ctx.Err() == nil {
			s.Setup().Logger.Warn("could not stop the runs of revoked tokens", "error", err)
		}
	}
}

func haltRevoked(c Change) error {
	items, err := c.Threads().Revoked()
	if err != nil {
		return err
	}
	if err := sessions.Halt(c, items...); err != nil {
		return err
	}
	return sessions.CloseApprovals(c, func(a state.Approval) bool {
		return slices.ContainsFunc(items, func(item state.Item) bool { return item.Input.Speaker.ID == a.Item.Input.Speaker.ID })
	})
}
