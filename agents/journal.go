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
	return j.try(ctx, session.Batch{Answer: answer})
}

// try commits further events after those that are staged. If that fails, they leave no trace.
func (j *journal) try(ctx context.Context, batch session.Batch, payloads ...session.Payload) error {
	batch.Events, batch.Claims = slices.Clip(j.staged), j.claims
	for i, payload := range payloads {
		event := j.next(payload)
		event.Seq += int64(i)
		batch.Events = append(batch.Events, event)
	}
	if err := j.log.Append(ctx, batch); err != nil {
		return storageError{err}
	}
	for _, event := range batch.Events[len(j.staged):] {
		j.state.Apply(event)
	}
	j.staged, j.claims = nil, nil
	return nil
}

// turn returns the open turn.
func (j *journal) turn() session.Turn {
	turn, _ := j.state.Turn()
	return turn
}
