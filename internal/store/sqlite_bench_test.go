package store

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strconv"
	"testing"
)

// BenchmarkSQLiteDriver is the reason for [sqliteConn]. It times a change of three statements in its
// savepoint. Nothing is committed, since a sync costs both the same.
func BenchmarkSQLiteDriver(b *testing.B) {
	b.Run("zombiezen", func(b *testing.B) {
		conn, err := connectSQLite(fileURI(filepath.Join(b.TempDir(), "db")), "foreign_keys(1)", "secure_delete(on)")
		if err == nil {
			err = errors.Join(timeChanges(b, conn), conn.close())
		}
		if err != nil {
			b.Fatal(err)
		}
	})
	b.Run("database-sql", func(b *testing.B) {
		db, err := openDriver(fileURI(filepath.Join(b.TempDir(), "db")))
		if err != nil {
			b.Fatal(err)
		}
		conn, err := db.Conn(b.Context())
		if err == nil {
			err = errors.Join(timeChanges(b, standardConn{conn, map[string]*sql.Stmt{}}), conn.Close(), db.Close())
		}
		if err != nil {
			b.Fatal(err)
		}
	})
}

func timeChanges(b *testing.B, conn executor) error {
	err := errors.Join(conn.exec("PRAGMA cache_size(-8192)", nil), conn.exec("BEGIN IMMEDIATE", nil),
		conn.exec("CREATE TABLE messages (id INTEGER PRIMARY KEY, message TEXT UNIQUE, sender TEXT, at INTEGER, ending TEXT)", nil))
	for i := 0; err == nil && b.Loop(); i++ {
		var id, at int64
		var sender, ending string
		message := strconv.Itoa(i)
		err = errors.Join(
			conn.exec("SAVEPOINT change", nil),
			conn.query("INSERT INTO messages VALUES (NULL, ?, ?, ?, '') RETURNING id", []any{message, "telegram:1", i}, func(r row) error { return r.Scan(&id) }),
			conn.query("SELECT sender, at, ending FROM messages WHERE message = ?", []any{message}, func(r row) error { return r.Scan(&sender, &at, &ending) }),
			conn.exec("UPDATE messages SET ending = ? WHERE id = ?", []any{"answered", i + 1}),
			conn.exec("RELEASE change", nil))
	}
	return errors.Join(err, conn.exec("ROLLBACK", nil))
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
