package agents

import (
	"context"
	"slices"
	"time"

	"parley/agents/session"
)

// journal collects a turn's events, and stores them together just before the turn next touches the
// outside world. That makes a plain turn two commits. After a failed commit its state is ahead of
// the log, and it must be thrown away.
type journal struct {
	log    session.Log
	state  *session.State
	staged []session.Event
	claims []session.InputID
}

func (j *journal) stage(payloads ...session.Payload) {
	for _, payload := range payloads {
		event := j.next(payload)
		j.state.Apply(event)
		j.staged = append(j.staged, event)
	}
}

func (j *journal) next(payload session.Payload) session.Event {
	return session.Event{Seq: j.state.Seq() + 1, Time: time.Now(), Data: payload}
}

func (j *journal) claim(input session.InputID) {
	if !slices.Contains(j.claims, input) {
		j.claims = append(j.claims, input)
	}
}

// storageError marks a failure of the log, after which the turn can only be opened anew.
type storageError struct{ error }

func (e storageError) Unwrap() error { return e.error }

func (j *journal) commit(ctx context.Context, answer *session.Answer) error {
	if len(j.staged) == 0 {
		return nil
	}
	if err := j.log.Append(ctx, session.Batch{Events: j.staged, Claims: j.claims, Answer: answer}); err != nil {
		return storageError{err}
	}
	j.staged, j.claims = nil, nil
	return nil
}

// commitStep commits a step's start after what is staged. If that fails, the step leaves no trace.
func (j *journal) commitStep(ctx context.Context, step session.StepStart) error {
	event := j.next(step)
	if err := j.log.Append(ctx, session.Batch{Events: append(slices.Clip(j.staged), event), Claims: j.claims}); err != nil {
		return storageError{err}
	}
	j.state.Apply(event)
	j.staged, j.claims = nil, nil
	return nil
}

// turn returns the open turn.
func (j *journal) turn() session.Turn {
	turn, _ := j.state.Turn()
	return turn
}
