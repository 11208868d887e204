package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"parley/agents/router/txn"
)

// statement is one that is on its way to Postgres, and then what came of it.
type statement struct {
	sql  string
	args []any
	// each, unless it is nil, is given the rows.
	each func(row) error
	// unmet is the error of a statement that has to find a row: see [tx.require].
	unmet error

	answered, changed, failed bool
	// unreadable is the error of each.
	unreadable error
}

func newStatement(query string, args []any) (*statement, error) {
	values := make([]any, len(args))
	for i, arg := range args {
		var err error
		if values[i], err = plainValue(arg); err != nil {
			return nil, err
		}
	}
	return &statement{sql: withDollars(query), args: values}, nil
}

// batchSender is a connection, or the pool.
type batchSender interface {
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

// send runs statements in one round trip. Outside a transaction they are one of their own.
func send(to batchSender, statements []*statement) error {
	batch := &pgx.Batch{}
	for _, s := range statements {
		batch.Queue(s.sql, s.args...).Fn = s.read
	}
	ctx, cancel := context.WithTimeout(context.Background(), statementTimeout)
	defer cancel()
	return classify(to.SendBatch(ctx, batch).Close())
}

func (s *statement) read(results pgx.BatchResults) error {
	rows, _ := results.Query() // rows.Err has the error too
	for s.each != nil && s.unreadable == nil && rows.Next() {
		s.unreadable = txn.Guard(func() error { return s.each(rows) })
	}
	rows.Close()
	s.answered, s.failed, s.changed = rows.Err() == nil, rows.Err() != nil, rows.CommandTag().RowsAffected() > 0
	if refused, ok := errors.AsType[*pgconn.PgError](rows.Err()); ok && refused.Code == raised && s.unmet != nil {
		return refusal{s.unmet}
	} else if !ok && s.unreadable != nil { // which spares the statements behind it
		s.answered = true
		return nil
	}
	return rows.Err()
}

// refusal is an error of the statements themselves, and not of the database or the way to it.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// Postgres's codes of errors.
const (
	foreignKeyViolation = "23503"
	uniqueViolation     = "23505"
	deadlockDetected    = "40P01"
	undefinedTable      = "42P01"
	lockTimeout         = "55P03"
	raised              = "P0001"
)

func classify(err error) error {
	if _, known := errors.AsType[refusal](err); known {
		return err
	}
	refused, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return txn.Unavailable(err)
	}
	switch code := refused.Code; {
	case code == foreignKeyViolation, code == uniqueViolation:
		return refusal{errors.Join(errOvertaken, err)}
	case code == deadlockDetected, code == lockTimeout:
		return refusal{errors.Join(errOvertaken, txn.Unavailable(err))}
	case strings.Contains("22 23 42 54", code[:min(len(code), 2)]): // bad data, a constraint, bad SQL, a limit
		return refusal{err}
	default:
		return txn.Unavailable(err)
	}
}

// plainValue gives pgx what SQLite would get: the number of a rank, say, and not its String. Postgres
// refuses a text with a NUL or broken UTF-8, and one such name must not hold up a chat for good.
func plainValue(arg any) (any, error) {
	value, err := driver.DefaultParameterConverter.ConvertValue(arg)
	if text, isText := value.(string); isText && (!utf8.ValidString(text) || strings.Contains(text, "\x00")) {
		value = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	}
	return value, err
}

// translated is bounded, since queries are constants.
var translated sync.Map

// withDollars numbers a query's blanks as SQLite does: a bare one follows the highest so far.
func withDollars(query string) string {
	if known, ok := translated.Load(query); ok {
		text, _ := known.(string)
		return text
	}
	parts, highest := strings.Split(query, "?"), 0
	for i, part := range parts[1:] {
		rest := strings.TrimLeft(part, "0123456789")
		number, err := strconv.Atoi(part[:len(part)-len(rest)])
		if err != nil {
			number = highest + 1
		}
		highest, parts[i+1] = max(highest, number), strconv.Itoa(number)+rest
	}
	text := strings.Join(parts, "$")
	translated.Store(query, text)
	return text
}
