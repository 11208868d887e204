package store

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"parley/agents/router/state"
	"parley/channels"
)

// BenchmarkSQLiteDriver is the reason for [sqliteConn]. It times a change of three statements in its
// savepoint. Nothing is committed, since a sync costs both the same.
func BenchmarkSQLiteDriver(b *testing.B) {
	ok := func(b *testing.B, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	for _, driver := range []string{"zombiezen", "database-sql"} {
		b.Run(driver, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "parley.db")
			s, err := Open(b.Context(), path)
			ok(b, err)
			ok(b, s.Close())
			var t tx
			if driver == "zombiezen" {
				conn, err := connectSQLite(fileURI(path), "foreign_keys(1)", "secure_delete(on)")
				ok(b, err)
				b.Cleanup(func() { ok(b, conn.close()) })
				t.sql = conn
			} else {
				db, err := openDriver(fileURI(path))
				ok(b, err)
				conn, err := db.Conn(b.Context())
				ok(b, err)
				b.Cleanup(func() { ok(b, errors.Join(conn.Close(), db.Close())) })
				t.sql = standardConn{conn, map[string]*sql.Stmt{}}
			}
			ok(b, errors.Join(t.exec("PRAGMA cache_size(-8192)"), t.exec("BEGIN IMMEDIATE")))
			for i := 0; b.Loop(); i++ {
				message := channels.Message{ID: strconv.Itoa(i)}
				ok(b, t.exec("SAVEPOINT change"))
				id, addErr := t.Decisions().Add(state.Decision{MessageID: message.ID, Time: time.Now()})
				_, readErr := t.Decisions().Of(message)
				ok(b, errors.Join(addErr, readErr, t.Decisions().SetEnding(id, "answered"), t.exec("RELEASE change")))
			}
			ok(b, t.exec("ROLLBACK"))
		})
	}
}

// standardConn is database/sql at its fastest: one connection, with every statement prepared once.
type standardConn struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

func (c standardConn) prepare(query string) (statement *sql.Stmt, err error) {
	if c.prepared[query] == nil {
		c.prepared[query], err = c.conn.PrepareContext(context.Background(), query)
	}
	return c.prepared[query], err
}

func (c standardConn) exec(query string, args []any) error {
	_, err := c.change(query, args)
	return err
}

func (c standardConn) change(query string, args []any) (bool, error) {
	statement, err := c.prepare(query)
	if err != nil {
		return false, err
	}
	result, err := statement.ExecContext(context.Background(), args...)
	if err != nil {
		return false, err
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}

func (c standardConn) query(query string, args []any, each func(row) error) error {
	statement, err := c.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(context.Background(), args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err has its failure
	for err == nil && rows.Next() {
		err = each(rows)
	}
	return errors.Join(err, rows.Err())
}
