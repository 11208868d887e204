// Package store keeps the gateway's state in SQLite or Postgres. All of Parley's SQL is here.
package store

import (
	"context"
	"errors"

	"parley/agents/router/txn"
)

var errClosed = errors.New("the database is closed")

// writer commits changes.
type writer interface {
	// do ignores ctx once the change is taken, so that a cancelled caller still learns what became of it.
	do(ctx context.Context, change func(tx) error) error
	close() error
}

// Store is a database, which other processes may have open too.
type Store struct {
	writer writer
	// readers is nil in memory, where a reader would wait for the writer anyway.
	readers      executor
	closeReaders func() error
	postgres     *Postgres
	tails        tails
}

// Postgres returns what only that database can do, and nil on SQLite.
func (s *Store) Postgres() *Postgres { return s.postgres }

// Update runs change in a transaction, as [txn.Store] says. What change asks to follow the commit is
// left undone, since only a router's [txn.DB] can do it.
func (s *Store) Update(ctx context.Context, change func(Tx) error) error {
	return s.writer.do(ctx, func(t tx) error { return change(Tx{t, new(txn.Effects)}) })
}

// View runs read, which must not write, on what has been committed.
func (s *Store) View(ctx context.Context, read func(Tx) error) error {
	if s.readers == nil {
		return s.Update(ctx, read)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	t := tx{sql: s.readers, tails: &s.tails}
	if readers, inFile := s.readers.(*sqliteReaders); inFile {
		t.sql = &sqliteView{sqliteReaders: readers}
	} else {
		t.pipeline = &pipeline{postgres: s.postgres}
		t.sql = t.pipeline
		defer t.pipeline.close()
	}
	return read(Tx{tx: t})
}

// Read returns what one view of the store finds.
func Read[T any](ctx context.Context, s *Store, read func(Tx) (T, error)) (T, error) {
	return txn.Read(ctx, s.ForRouter(), read)
}

// ForRouter returns the store as the router takes it, which cannot name [Tx].
func (s *Store) ForRouter() txn.Store { return routerStore{s} }

type routerStore struct{ store *Store }

func (s routerStore) Update(ctx context.Context, change func(txn.Tx) error) error {
	return s.store.Update(ctx, func(t Tx) error { return change(t) })
}

func (s routerStore) View(ctx context.Context, read func(txn.Tx) error) error {
	return s.store.View(ctx, func(t Tx) error { return read(t) })
}

// Close waits for the write under way, and closes the database.
func (s *Store) Close() error {
	var err error
	if s.closeReaders != nil {
		err = s.closeReaders() // first, since only SQLite's last connection tidies up its log
	}
	return errors.Join(err, s.writer.close())
}

// AwaitNext implements [txn.Tx].
func (t Tx) AwaitNext() bool {
	after := t.tx.after
	after.waits, after.mayWait = after.mayWait, false
	return after.waits
}

// Together implements [txn.Change].
func (t Tx) Together(steps ...func() error) error {
	if sql, can := t.tx.sql.(interface{ together([]func() error) error }); can {
		return sql.together(steps)
	}
	return inTurn(steps)
}

func inTurn(steps []func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
