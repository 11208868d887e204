package store

import (
	"errors"
	"net/url"
	"sync"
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
	r.inUse <- struct{}{}
	defer func() { <-r.inUse }()
	conn, err := r.take()
	if err != nil {
		return err
	}
	defer r.giveBack(conn)
	return conn.query(query, args, each)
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
