// Package sessions finds, stops, copies and erases whole sessions. None is ever edited.
package sessions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/scope"
)

// Tx is what is stored of sessions.
type Tx interface {
	Conversations() state.Conversations
	Sessions() state.Sessions
	Inbox() state.Inbox
	Approvals() state.Approvals
	Artifacts() state.Artifacts
	Erasures() state.Erasures
	Questions() state.Questions
	Receipts() state.Receipts
}

// Change is a [Tx] that may post and wake.
type Change interface {
	Tx
	txn.Change
}

// Fork copies a session with its files, and its log up to an event, or all of it if at is 0. It also
// returns how far it has copied.
func Fork(ctx context.Context, db txn.Store, files scope.Storage, id session.ID, at int64) (fork state.Session, copied int64, err error) {
	var events []session.Event
	source, err := txn.Read(ctx, db, func(tx Tx) (source state.Session, err error) {
		if source, err = tx.Sessions().Get(id); err == nil {
			events, err = tx.Sessions().Events(id)
		}
		return source, err
	})
	if err != nil {
		return fork, 0, err
	} else if at < 0 || at > int64(len(events)) {
		return fork, 0, fmt.Errorf("%s has the events 1 to %d", id, len(events))
	} else if at > 0 {
		events = events[:at]
	}
	fork = source
	fork.ID, fork.Parent = session.NewID(), ""
	if fork.Folder, fork.Updated = fork.ID, time.Now(); fork.Room == "" { // a room's is as old as its words, for the retention
		fork.Created = fork.Updated
	}
	if err := txn.Update(ctx, db, func(tx Tx) error { return AddCopy(tx, fork, events) }); err != nil {
		return fork, 0, err
	}
	return fork, int64(len(events)), CopyFiles(ctx, db, files, source.Folder, fork)
}

// CopyFiles gives a stored fork its own files, and erases it if that fails. In this order a crash leaves
// no files that belong to nobody.
func CopyFiles(ctx context.Context, db txn.Store, files scope.Storage, from session.ID, fork state.Session) error {
	err := files.CopySession(ctx, string(from), string(fork.Folder))
	if err != nil {
		err = errors.Join(err, txn.Update(context.WithoutCancel(ctx), db, func(c Change) error { return Erase(c, fork) }))
	}
	return err
}

// AddCopy stores a session with a copy of a log, and ends a turn which that leaves open. The copy gets
// the artifacts that the log names, so that either can be erased alone.
func AddCopy(tx Tx, record state.Session, events []session.Event) error {
	events = slices.Clone(events)
	for _, payload := range session.Rebuild(events).Close(session.TurnEnd{Reason: session.Forked}) {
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
