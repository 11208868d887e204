package store

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"math"

	"parley/agents/router/state"
	"parley/agents/router/txn"
)

// noLimit is a LIMIT that both databases take.
const noLimit = math.MaxInt

// executor runs statements, whose blanks are written as SQLite's: ? or ?1. They take no context: each
// is short, and interrupting one would end the transaction of every change in its group.
type executor interface {
	// exec may put its statement off until the next that needs an answer, which then reports its failure.
	exec(query string, args []any) error
	change(query string, args []any) (changedRows bool, err error)
	query(query string, args []any, each func(row) error) error
}

// row is one row of a query's result.
type row interface{ Scan(into ...any) error }

// tx runs statements on either database, since both get the same ones.
type tx struct {
	sql executor
	// pipeline is sql as well, in a view or a change on Postgres.
	pipeline *pipeline
	// node is the one that writes, and 0 outside a cluster.
	node NodeID
	// after is nil for a reader.
	after *commitActions
	// tails is nil for the writer, which sees what may yet be rolled back.
	tails *tails
}

// commitActions are what changes ask of their commit.
type commitActions struct {
	// erased is set when something is removed of which no trace may stay.
	erased bool
	// mayWait says that the writer has been idle, and waits that a change has asked it to wait for the next.
	mayWait, waits bool
}

func (t tx) exec(query string, args ...any) error { return t.sql.exec(query, args) }

// change runs a statement, and reports whether it changed a row.
func (t tx) change(query string, args ...any) (bool, error) { return t.sql.change(query, args) }

// all returns a query's rows, each read by scan.
func all[T any](t tx, scan func(row) (T, error), query string, args ...any) (found []T, _ error) {
	var unreadable error
	err := t.sql.query(query, args, func(r row) error {
		var record T
		record, unreadable = scan(r)
		found = append(found, record)
		return unreadable
	})
	switch {
	case err == nil:
		return found, nil
	case unreadable == nil && t.after == nil: // for the writer, the commit tells whether the database works
		return nil, txn.Unavailable(err)
	default:
		return nil, err
	}
}

// one returns a query's first row, or [state.ErrNotFound].
func one[T any](t tx, scan func(row) (T, error), query string, args ...any) (T, error) {
	return first(all(t, scan, query, args...))
}

func first[T any](found []T, err error) (record T, _ error) {
	if err != nil {
		return record, err
	}
	if len(found) == 0 {
		return record, state.ErrNotFound
	}
	return found[0], nil
}

// column scans a row of one value.
func column[T any](r row) (value T, err error) {
	err = r.Scan(&value)
	return value, err
}

// document scans a row of one JSON value.
func document[T any](r row) (value T, err error) {
	err = r.Scan(jsonColumn{&value})
	return value, err
}

// jsonColumn reads and writes a Go value as JSON text.
type jsonColumn struct{ value any }

func (c jsonColumn) Value() (driver.Value, error) {
	data, err := json.Marshal(c.value)
	return string(data), err
}

func (c jsonColumn) Scan(stored any) error {
	text, _ := stored.(string) // the columns are text
	return c.decode([]byte(text))
}

func (c jsonColumn) decode(data []byte) error { return json.Unmarshal(data, c.value) }

// orZero turns a missing record into a zero one.
func orZero[T any](record T, err error) (T, error) {
	if errors.Is(err, state.ErrNotFound) {
		return record, nil
	}
	return record, err
}

// lookUp is [Store.View] for the tables that the router does not know.
func lookUp[T any](ctx context.Context, s *Store, read func(tx) (T, error)) (found T, err error) {
	if s.readers != nil {
		return read(tx{sql: s.readers})
	}
	err = s.writer.do(ctx, func(t tx) error {
		found, err = read(t)
		return err
	})
	return found, err
}

func orNotFound(changed bool, err error) error {
	if err == nil && !changed {
		return state.ErrNotFound
	}
	return err
}
