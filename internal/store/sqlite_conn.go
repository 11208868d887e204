package store

import (
	"errors"
	"net/url"

	"zombiezen.com/go/sqlite"
)

// sqliteConn is SQLite's [executor], for one goroutine at a time. It calls modernc's SQLite through
// zombiezen's wrapper, because every turn waits for the one writer. In BenchmarkSQLiteDriver a change
// takes 13 µs and 15 allocations this way, and 29 µs and 72 through database/sql.
type sqliteConn struct {
	conn *sqlite.Conn
	// prepared is bounded, since queries are constants.
	prepared map[string]*sqliteStatement
}

func connectSQLite(uri url.URL, pragmas ...string) (*sqliteConn, error) {
	conn, err := sqlite.OpenConn(uri.String(), sqlite.OpenReadWrite|sqlite.OpenCreate|sqlite.OpenURI)
	if err != nil {
		return nil, err
	}
	conn.SetBusyTimeout(busyTimeout)
	c := &sqliteConn{conn: conn, prepared: map[string]*sqliteStatement{}}
	for _, pragma := range pragmas {
		if err := c.exec("PRAGMA "+pragma, nil); err != nil {
			return nil, errors.Join(err, c.close())
		}
	}
	return c, nil
}

func (c *sqliteConn) close() error { return c.conn.Close() }

func (c *sqliteConn) exec(query string, args []any) error {
	return c.query(query, args, func(row) error { return nil })
}

func (c *sqliteConn) change(query string, args []any) (bool, error) {
	err := c.exec(query, args)
	return err == nil && c.conn.Changes() > 0, err
}

func (c *sqliteConn) query(query string, args []any, each func(row) error) (err error) {
	statement, err := c.prepare(query)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, statement.reset(args)) }()
	if err := statement.bind(args); err != nil {
		return err
	}
	for {
		if found, err := statement.Step(); !found {
			return err
		}
		if err := each(statement); err != nil {
			return err
		}
	}
}

func (c *sqliteConn) prepare(query string) (*sqliteStatement, error) {
	if statement, ok := c.prepared[query]; ok {
		return statement, nil
	}
	prepared, err := c.conn.Prepare(query)
	if err != nil {
		return nil, err
	}
	c.prepared[query] = &sqliteStatement{prepared}
	return c.prepared[query], nil
}
