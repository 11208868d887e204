package store

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"parley/agents/router/txn"
)

// These bound how long the first change of a group waits for the others, and other nodes for them all.
const (
	maxGroup     = 256
	longestGroup = 100 * time.Millisecond
)

// quietAfter is longer than the gaps between one turn's commits, unless it waits for a model.
const quietAfter = 20 * time.Millisecond

var (
	errClosed      = errors.New("the database is closed")
	errUnreachable = errors.New("the database cannot be reached")
)

// transactor is the connection that writes. From begin to its end no other process writes, so
// changes see each other one after another, on either database.
type transactor interface {
	executor
	begin() (NodeID, error)
	// undo goes back to the savepoint of the change under way.
	undo() error
	commit(commitActions) error
	rollback()
	// tidy does what would otherwise hold up a later commit.
	tidy()
	close() error
}

// commitActions are what changes ask of their commit.
type commitActions struct {
	// erased is set when something is removed of which no trace may stay.
	erased  bool
	wakes   []wake
	signals []Signal
}

// writer owns the one writing connection. Changes that arrive during a commit form the next group,
// which costs a single sync to disk; a savepoint keeps each from failing its neighbours.
type writer struct {
	conn     transactor
	requests chan *request
	closing  chan struct{}
	running  sync.WaitGroup
}

type request struct {
	change func(tx) error
	err    error
	done   chan struct{}
}

func startWriter(conn transactor) *writer {
	w := &writer{conn: conn, requests: make(chan *request), closing: make(chan struct{})}
	w.running.Go(w.run)
	return w
}

// do ignores ctx once the change is taken, so that a cancelled caller still learns what became of it.
func (w *writer) do(ctx context.Context, change func(tx) error) error {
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

func (w *writer) close() error {
	close(w.closing)
	w.running.Wait()
	return w.conn.close()
}

func (w *writer) run() {
	quiet := time.NewTimer(quietAfter)
	defer quiet.Stop()
	for {
		select {
		case first := <-w.requests:
			w.commitGroup(first)
			quiet.Reset(quietAfter)
		case <-quiet.C:
			w.conn.tidy()
		case <-w.closing:
			return
		}
	}
}

func (w *writer) commitGroup(first *request) {
	group := []*request{first}
	node, err := w.conn.begin()
	if errors.Is(err, errUnreachable) {
		group = w.addWaiting(group) // or each would wait out a time-out of its own, after all those before it
	}
	t, began := tx{sql: w.conn, node: node, after: &commitActions{}}, time.Now()
	for next := 0; err == nil && next < len(group); next++ {
		err = w.apply(t, group[next])
		if len(group) < maxGroup && time.Since(began) < longestGroup {
			select {
			case r := <-w.requests:
				group = append(group, r)
			default:
			}
		}
	}
	if err == nil {
		err = w.conn.commit(*t.after)
	}
	if err != nil {
		w.conn.rollback()
	}
	for _, r := range group {
		if err != nil {
			r.err = txn.Unavailable(cmp.Or(r.err, err))
		}
		close(r.done)
	}
}

func (w *writer) addWaiting(group []*request) []*request {
	for {
		select {
		case r := <-w.requests:
			group = append(group, r)
		default:
			return group
		}
	}
}

// apply returns an error only if the whole transaction is lost, as it is on a full disk.
func (w *writer) apply(t tx, r *request) error {
	before := *t.after
	if err := t.exec("SAVEPOINT change"); err != nil {
		return err
	}
	if r.err = txn.Guard(func() error { return r.change(t) }); r.err == nil {
		_, r.err = t.change("RELEASE change")
	}
	if r.err == nil {
		return nil
	}
	if *t.after = before; w.conn.undo() != nil {
		// Not wrapped: the neighbours must not take this change's error for their own.
		return errors.New("another write ended the transaction: " + r.err.Error())
	}
	return nil
}
