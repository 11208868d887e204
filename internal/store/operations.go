package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/pressly/goose/v3"
)

// Backlog is the work that the database holds.
type Backlog struct {
	// Inbox counts the inputs whose turn has not ended, and Outbox the messages not yet sent.
	Inbox, Outbox int
}

// Backlog counts the work that is left.
func (s *Store) Backlog(ctx context.Context) (Backlog, error) {
	return lookUp(ctx, s, func(t tx) (Backlog, error) {
		return one(t, func(r row) (b Backlog, err error) {
			err = r.Scan(&b.Inbox, &b.Outbox)
			return b, err
		}, `SELECT (SELECT count(*) FROM inbox WHERE kind != 'inject'), (SELECT count(*) FROM outbox)`)
	})
}

// Ping returns an error unless the writer can begin and commit a transaction. That costs no sync.
func (s *Store) Ping(ctx context.Context) error {
	return s.writer.do(ctx, func(tx) error { return nil })
}

// Check returns an error unless the file is an undamaged database of a format that Open accepts.
// It migrates an older one.
func Check(ctx context.Context, path string) (err error) {
	db, err := openDriver(fileURI(path))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil {
		return err
	} else if verdict != "ok" {
		return fmt.Errorf("it is damaged: %s", verdict)
	}
	// An empty file is a sound database too.
	if err := db.QueryRowContext(ctx, `SELECT count(*) FROM sessions`).Scan(new(int)); err != nil {
		return fmt.Errorf("it is not Parley's: %w", err)
	}
	return migrate(ctx, db, goose.DialectSQLite3)
}
