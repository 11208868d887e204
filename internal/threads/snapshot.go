package threads

import (
	"context"
	"slices"
	"strconv"

	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/internal/store"
	"parley/scope"
)

// Snapshot is a thread with its log.
type Snapshot struct {
	Summary
	Log     Log
	service *Service
}

// Get reads a thread.
func (s *Service) Get(ctx context.Context, user User, id string) (Snapshot, error) {
	return s.GetAt(ctx, user, id, Point{})
}

// GetAt reads a thread whose log is cut off at a point.
func (s *Service) GetAt(ctx context.Context, user User, id string, at Point) (Snapshot, error) {
	return txn.Read(ctx, s.Router.DB(), func(tx Tx) (Snapshot, error) {
		thread, err := find(tx, user, id)
		if err != nil {
			return Snapshot{}, err
		}
		s.Setup().Agents.Load(thread.Session.Agent)
		snapshot, err := s.read(tx, thread)
		if err != nil || at == (Point{}) {
			return snapshot, err
		}
		log, length, err := snapshot.locate(tx, at)
		return snapshot.With(log[:length]), err
	})
}

func (s *Service) read(tx Tx, thread store.Thread) (Snapshot, error) {
	snapshot := Snapshot{service: s}
	err := snapshot.catchUp(tx, thread)
	return snapshot, err
}

// catchUp reads until the log stands still, since a turn may commit between a view's statements. If
// it never does, the log is ahead of the inbox and not behind it, so that no run goes missing.
func (s *Snapshot) catchUp(tx Tx, thread store.Thread) (err error) {
	const tries = 5
	for range tries {
		if s.Summary, err = s.service.summarize(tx, thread); err != nil {
			return err
		}
		events, err := tx.Sessions().EventsAfter(thread.Session.ID, int64(len(s.Log)))
		if s.Log = append(s.Log, events...); err != nil || len(events) == 0 {
			return err
		}
	}
	return nil
}

// With returns the thread as it was when it had this log. Only the present has anything waiting.
func (s Snapshot) With(log Log) Snapshot {
	if log.Checkpoint() != s.Log.Checkpoint() {
		s.Log, s.Approvals, s.inbox = log, nil, nil
	}
	return s
}

// Point is a place in a thread's past. The first field that is set counts, and none is the present.
type Point struct {
	Checkpoint string
	// Message stands for the end of its turn.
	Message string
	Seq     int64
}

// locate returns the log that holds a point, and its length up to there.
func (s Snapshot) locate(tx Tx, at Point) (log Log, length int, err error) {
	switch log = s.Log; {
	case at.Checkpoint != "":
		return s.locateCheckpoint(tx, at.Checkpoint)
	case at.Message != "":
		seq, err := strconv.Atoi(at.Message)
		if err != nil || seq < 1 || seq > len(log) {
			return nil, 0, ErrNoCheckpoint
		}
		return log, log.endOfTurn(seq), nil
	case at.Seq < 0 || at.Seq > int64(len(log)):
		return nil, 0, ErrNoCheckpoint
	case at.Seq > 0:
		return log, int(at.Seq), nil
	default:
		return log, len(log), nil
	}
}

func (s Snapshot) locateCheckpoint(tx Tx, checkpoint string) (Log, int, error) {
	if length, found := s.Log.Find(checkpoint); found {
		return s.Log, length, nil
	}
	for _, id := range slices.Backward(s.Earlier) {
		events, err := tx.Sessions().Events(id)
		if err != nil {
			return nil, 0, err
		}
		if length, found := Log(events).Find(checkpoint); found {
			return events, length, nil
		}
	}
	return nil, 0, ErrNoCheckpoint
}

// Fill is how many tokens of its model's context window a thread takes.
type Fill struct {
	Model          string
	Used, Capacity int
}

// Fill is zero if the agent is gone.
func (s Snapshot) Fill() Fill {
	agent, known := s.service.Setup().Agents.Load(s.Session.Agent)
	if !known {
		return Fill{}
	}
	log, model := session.Rebuild(s.Log), agent.ModelFor(s.Options)
	if step, found := last[session.StepStart](s.Log); found && s.User == "" {
		model = step.Model // a chat may have chosen another
	}
	return Fill{Model: model.Name(), Used: log.Window(model).Tokens, Capacity: log.Capacity(model)}
}

// PlanReady reports whether the thread is in plan mode, and a finished turn in that mode has given a plan, as todos or as text.
func (s Snapshot) PlanReady() bool {
	if s.NextMode != scope.PlanMode || s.User == "" || s.Log.Open() || s.ActiveRun() != 0 {
		return false
	}
	var listed, told, planning bool
	for _, event := range s.Log {
		switch data := event.Data.(type) {
		case session.ModeSet:
			listed, told, planning = false, false, data.Mode == scope.PlanMode
		case session.TodosSet:
			listed = planning && len(data.Todos) > 0
		case session.TurnEnd:
			told = planning && data.Reason == session.Answered || told && data.Reason == session.Compacted
		}
	}
	return listed || told
}
