// Package sessions finds, stops, copies and erases whole sessions. None is ever edited.
package sessions

import (
	"fmt"
	"slices"
	"time"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
)

// Tx is what is stored of sessions.
type Tx interface {
	Conversations() state.Conversations
	Sessions() state.Sessions
	Inbox() state.Inbox
	Approvals() state.Approvals
	Artifacts() state.Artifacts
	Erasures() state.Erasures
}

// Change is a [Tx] that may post and wake.
type Change interface {
	Tx
	txn.Change
}

// Fork copies a session up to an event, or all of it if at is 0. The copy works on the same files.
func Fork(tx Tx, id session.ID, at int64) (state.Session, error) {
	record, err := tx.Sessions().Get(id)
	if err != nil {
		return record, err
	}
	events, err := tx.Sessions().Events(id)
	if err != nil {
		return record, err
	}
	if at < 0 || at > int64(len(events)) {
		return record, fmt.Errorf("%s has the events 1 to %d", id, len(events))
	} else if at > 0 {
		events = events[:at]
	}
	record.ID, record.Parent, record.Created = session.NewID(), "", time.Now()
	return record, AddCopy(tx, record, events)
}

// AddCopy stores a session with a copy of a log, and ends a turn which that leaves open. The copy gets
// the artifacts that the log names, so that either can be erased alone.
func AddCopy(tx Tx, record state.Session, events []session.Event) error {
	events = slices.Clone(events)
	for _, payload := range session.Rebuild(events).Close(session.TurnEnd{Reason: session.Stopped}) {
		events = append(events, session.Event{Seq: int64(len(events)) + 1, Time: time.Now(), Data: payload})
	}
	if err := tx.Sessions().Add(record); err != nil {
		return err
	}
	for _, artifact := range session.ArtifactsIn(events) {
		if err := tx.Artifacts().Copy(record.ID, artifact.Path); err != nil {
			return err
		}
	}
	return tx.Sessions().Append(record.ID, events)
}
