package store

import (
	"cmp"
	"errors"
	"net/url"
	"sync"

	"parley/agents/router/txn"
)

const readerConnections = 4

// sqliteReaders gives each statement a connection for as long as it runs. It opens them as they are
// needed, and uses the latest again, whose pages are the likeliest to be cached.
type sqliteReaders struct {
	uri   url.URL
	inUse chan struct{}

	mu     sync.Mutex
	idle   []*sqliteConn
	closed bool
}

func newSQLiteReaders(uri url.URL) *sqliteReaders {
	return &sqliteReaders{uri: uri, inUse: make(chan struct{}, readerConnections)}
}

var errReadOnly = errors.New("a reader cannot write")

func (*sqliteReaders) exec(string, []any) error           { return errReadOnly }
func (*sqliteReaders) change(string, []any) (bool, error) { return false, errReadOnly }

func (r *sqliteReaders) query(query string, args []any, each func(row) error) error {
	return r.use(func(conn *sqliteConn) error { return conn.query(query, args, each) })
}

func (r *sqliteReaders) use(read func(*sqliteConn) error) error {
	r.inUse <- struct{}{}
	defer func() { <-r.inUse }()
	conn, err := r.take()
	if err != nil {
		return txn.Unavailable(err)
	}
	defer r.giveBack(conn)
	return read(conn)
}

// sqliteView is the [executor] of one view.
type sqliteView struct {
	*sqliteReaders
	// conn is set within together.
	conn *sqliteConn
}

func (v *sqliteView) query(query string, args []any, each func(row) error) error {
	if v.conn != nil {
		return v.conn.query(query, args, each)
	}
	return v.sqliteReaders.query(query, args, each)
}

// together reads in one transaction. Each statement would otherwise lock the log anew, and drop its cache if that has grown.
func (v *sqliteView) together(steps []func() error) error {
	if v.conn != nil {
		return inTurn(steps)
	}
	return v.use(func(conn *sqliteConn) error {
		v.conn = conn
		defer func() { v.conn, _ = nil, conn.exec("ROLLBACK", nil) }() // it has written nothing
		return cmp.Or(txn.Unavailable(conn.exec("BEGIN", nil)), inTurn(steps))
	})
}

func (r *sqliteReaders) take() (*sqliteConn, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, errClosed
	} else if len(r.idle) == 0 {
		return connectSQLite(r.uri, "query_only(1)")
	}
	conn := r.idle[len(r.idle)-1]
	r.idle = r.idle[:len(r.idle)-1]
	return conn, nil
}

func (r *sqliteReaders) giveBack(conn *sqliteConn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, conn)
}

// close waits for the statements under way.
func (r *sqliteReaders) close() (err error) {
	for range readerConnections {
		r.inUse <- struct{}{}
		defer func() { <-r.inUse }()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.idle {
		err = errors.Join(err, conn.close())
	}
	r.idle, r.closed = nil, true
	return err
}
