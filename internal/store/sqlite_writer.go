package store

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"parley/agents/router/txn"
)

// These bound how long the first change of a group waits for the others.
const (
	maxGroup     = 256
	longestGroup = 100 * time.Millisecond
	// longestWait is for a change that is only expected: see [Tx.AwaitNext].
	longestWait = 3 * time.Millisecond
)

// quietAfter is longer than the gaps between one turn's commits, unless it waits for a model.
const quietAfter = 20 * time.Millisecond

// sqliteWriter owns the one connection that writes to a SQLite database. Changes that arrive during a commit
// form the next group, which costs a single sync to disk; a savepoint keeps each from failing its neighbours.
type sqliteWriter struct {
	*sqliteConn
	// holdsErased says that the write-ahead log still has pages of which no trace may stay.
	holdsErased bool
	// commits counts those since the last tidying.
	commits int

	requests chan *request
	closing  chan struct{}
	running  sync.WaitGroup
}

type request struct {
	change func(tx) error
	err    error
	done   chan struct{}
}

func startWriter(w *sqliteWriter) *sqliteWriter {
	w.requests, w.closing = make(chan *request), make(chan struct{})
	w.running.Go(w.run)
	return w
}

func (w *sqliteWriter) do(ctx context.Context, change func(tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r := &request{change: change, done: make(chan struct{})}
	select {
	case w.requests <- r:
		<-r.done
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	case <-w.closing:
		return txn.Unavailable(errClosed)
	}
}

func (w *sqliteWriter) close() error {
	close(w.closing)
	w.running.Wait()
	return w.sqliteConn.close()
}

func (w *sqliteWriter) run() {
	quiet := time.NewTimer(quietAfter)
	defer quiet.Stop()
	for idle := false; ; {
		select {
		case first := <-w.requests:
			w.commitGroup(first, idle)
			idle = false
			quiet.Reset(quietAfter)
		case <-quiet.C:
			idle = true
			w.tidy()
		case <-w.closing:
			return
		}
	}
}

func (w *sqliteWriter) commitGroup(first *request, idle bool) {
	group := []*request{first}
	err := w.exec("BEGIN IMMEDIATE", nil)
	t, began := tx{sql: w, after: &commitActions{mayWait: idle}}, time.Now()
	for next := 0; err == nil && next < len(group); next++ {
		err = w.apply(t, group[next])
		if len(group) < maxGroup && time.Since(began) < longestGroup {
			group = w.addNext(group, t.after.waits)
		}
		t.after.mayWait, t.after.waits = false, false
	}
	if err == nil {
		err = w.commit(*t.after)
	}
	if err != nil {
		_ = w.exec("ROLLBACK", nil) // fails where SQLite has rolled back by itself
	}
	for _, r := range group {
		if err != nil {
			r.err = txn.Unavailable(cmp.Or(r.err, err))
		}
		close(r.done)
	}
}

func (w *sqliteWriter) addNext(group []*request, wait bool) []*request {
	if wait {
		select {
		case r := <-w.requests:
			return append(group, r)
		case <-time.After(longestWait):
		}
	}
	select {
	case r := <-w.requests:
		return append(group, r)
	default:
		return group
	}
}

// apply returns an error only if the whole transaction is lost, as it is on a full disk.
func (w *sqliteWriter) apply(t tx, r *request) error {
	if err := t.exec("SAVEPOINT change"); err != nil {
		return err
	}
	if r.err = txn.Guard(func() error { return r.change(t) }); r.err == nil {
		r.err = t.exec("RELEASE change")
	}
	if r.err != nil && (t.exec("ROLLBACK TO change") != nil || t.exec("RELEASE change") != nil) {
		// Not wrapped: the neighbours must not take this change's error for their own.
		return errors.New("another write ended the transaction: " + r.err.Error())
	}
	return nil
}

func (w *sqliteWriter) commit(after commitActions) error {
	if err := w.exec("COMMIT", nil); err != nil {
		return err
	}
	if w.commits++; w.holdsErased || after.erased {
		// If a reader is in the way, the next commit tries again.
		busy, err := one(tx{sql: w}, checkpointBusy, "PRAGMA wal_checkpoint(TRUNCATE)")
		w.holdsErased = busy || err != nil
	}
	return nil
}

// tidy lets the write-ahead log begin again. A sync is quicker where the file need not
// grow, and SQLite's own checkpoint, which a commit has to wait for, is left for bursts.
func (w *sqliteWriter) tidy() {
	const worthwhile = 20
	if w.commits >= worthwhile {
		w.commits = 0
		_ = w.exec("PRAGMA wal_checkpoint(PASSIVE)", nil) // what fails stays in the log
	}
}

func checkpointBusy(r row) (busy bool, err error) {
	err = r.Scan(&busy, new(int), new(int))
	return busy, err
}
