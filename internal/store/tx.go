package store

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"math"

	"parley/agents/router/state"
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

// tx is the [state.Tx] of both databases, which get the same statements.
type tx struct {
	sql executor
	// node is the one that writes, and 0 outside a cluster.
	node NodeID
	// after is nil for a reader.
	after *aftermath
	// tails is nil for the writer, which sees what may yet be rolled back.
	tails *tails
}

func (t tx) Decisions() state.Decisions         { return decisions{t} }
func (t tx) Chatter() state.Chatter             { return chatter{t} }
func (t tx) People() state.People               { return people{t} }
func (t tx) Pairings() state.Pairings           { return pairings{t} }
func (t tx) Places() state.Places               { return places{t} }
func (t tx) Conversations() state.Conversations { return conversations{t} }
func (t tx) Sessions() state.Sessions           { return sessions{t} }
func (t tx) Inbox() state.Inbox                 { return inbox{t} }
func (t tx) Outbox() state.Outbox               { return outbox{t} }
func (t tx) Previews() state.Previews           { return previews{t} }
func (t tx) Approvals() state.Approvals         { return approvals{t} }
func (t tx) Standing() state.Standing           { return standing{t} }
func (t tx) Spending() state.Spending           { return spending{t} }
func (t tx) Listening() state.Listening         { return listening{t} }
func (t tx) Jobs() state.Jobs                   { return jobs{t} }
func (t tx) Runs() state.Runs                   { return runs{t} }
func (t tx) Peers() state.Peers                 { return peers{t} }
func (t tx) Alerts() state.Alerts               { return alerts{t} }

func (t tx) exec(query string, args ...any) error { return t.sql.exec(query, args) }

// change runs a statement, and reports whether it changed a row.
func (t tx) change(query string, args ...any) (bool, error) { return t.sql.change(query, args) }

// all returns a query's rows, each read by scan.
func all[T any](t tx, scan func(row) (T, error), query string, args ...any) (found []T, err error) {
	if err := t.sql.query(query, args, func(r row) error {
		record, err := scan(r)
		found = append(found, record)
		return err
	}); err != nil {
		return nil, err
	}
	return found, nil
}

// one returns a query's first row, or [state.ErrNotFound].
func one[T any](t tx, scan func(row) (T, error), query string, args ...any) (record T, err error) {
	found, err := all(t, scan, query, args...)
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
