// Package store keeps the gateway's state in SQLite or Postgres. All of Parley's SQL is here.
package store

import (
	"context"
	"errors"

	"parley/agents/router/state"
)

// Store is a database with one writer and several readers. Other processes may have it open too.
type Store struct {
	writer *writer
	// readers is nil in memory, where a reader would wait for the writer anyway.
	readers      executor
	closeReaders func() error
	postgres     *Postgres
	tails        tails
}

// Postgres returns what only that database can do, and nil on SQLite.
func (s *Store) Postgres() *Postgres { return s.postgres }

// Update implements [state.Store].
func (s *Store) Update(ctx context.Context, change func(state.Tx) error) error {
	return s.writer.do(ctx, func(t tx) error { return change(t) })
}

// View implements [state.Store].
func (s *Store) View(ctx context.Context, read func(state.Tx) error) error {
	if s.readers == nil {
		return s.Update(ctx, read)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return read(tx{sql: s.readers, tails: &s.tails})
}

// Close waits for the write under way, and closes the database.
func (s *Store) Close() error {
	var err error
	if s.readers != nil {
		err = s.closeReaders() // first, since only SQLite's last connection tidies up its log
	}
	return errors.Join(err, s.writer.close())
}
