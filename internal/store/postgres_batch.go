package store

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"parley/agents/router/txn"
)

// batch is statements that go to Postgres together.
type batch struct {
	statements []*statement
	last       []ending
}

// ending is statements that lock what many changes need. They go last, so that the locks are held for no
// round trip, and in the order of their keys, so that no two transactions wait for each other.
type ending struct {
	key        string
	statements []*statement
	// check says that it writes nothing, so that one will do for all of its key.
	check bool
}

// isSmall reports whether others can be asked to wait for it.
func (b batch) isSmall() bool {
	const maxStatements, maxBytes = 64, 256 << 10
	bytes := 0
	for _, s := range b.statements {
		for _, arg := range s.args {
			text, _ := arg.(string)
			content, _ := arg.([]byte)
			bytes += len(text) + len(content)
		}
	}
	return len(b.statements)+len(b.last) <= maxStatements && bytes <= maxBytes
}

func (b batch) hasFailed() bool {
	failed := func(s *statement) bool { return s.failed }
	return slices.ContainsFunc(b.statements, failed) || slices.ContainsFunc(b.last, func(e ending) bool { return slices.ContainsFunc(e.statements, failed) })
}

func merge(batches ...batch) (statements []*statement) {
	var last []ending
	for _, b := range batches {
		statements, last = append(statements, b.statements...), append(last, b.last...)
	}
	slices.SortStableFunc(last, func(a, b ending) int { return cmp.Compare(a.key, b.key) })
	for _, e := range slices.CompactFunc(last, func(a, b ending) bool { return a.check && a.key == b.key }) {
		statements = append(statements, e.statements...)
	}
	return statements
}

const batcherConnections = 2

// batcher sends batches over a few connections. Those that arrive while all are in use form the next
// group, which is one round trip and one transaction.
type batcher struct {
	groupSize int
	sendGroup func([]batch) error
	requests  chan *batchRequest
	closing   chan struct{}
	running   sync.WaitGroup
}

type batchRequest struct {
	batch
	done chan error
}

func startBatcher(groupSize int, sendGroup func([]batch) error) *batcher {
	b := &batcher{groupSize: groupSize, sendGroup: sendGroup, requests: make(chan *batchRequest), closing: make(chan struct{})}
	for range batcherConnections {
		b.running.Go(b.run)
	}
	return b
}

// send returns the error of the batch's whole group.
func (b *batcher) send(own batch) error {
	r := &batchRequest{own, make(chan error, 1)}
	select {
	case b.requests <- r:
		return <-r.done
	case <-b.closing:
		return txn.Unavailable(errClosed)
	}
}

func (b *batcher) run() {
	for {
		select {
		case first := <-b.requests:
			group := b.withWaiting(first)
			batches := make([]batch, len(group))
			for i, r := range group {
				batches[i] = r.batch
			}
			err := b.sendGroup(batches)
			for _, r := range group {
				r.done <- err
			}
		case <-b.closing:
			return
		}
	}
}

func (b *batcher) withWaiting(first *batchRequest) []*batchRequest {
	group := []*batchRequest{first}
	for len(group) < b.groupSize {
		select {
		case r := <-b.requests:
			group = append(group, r)
		default:
			return group
		}
	}
	return group
}

func (b *batcher) close() {
	close(b.closing)
	b.running.Wait()
}

// commitGroup gives up on a lock long before Postgres looks for deadlocks. So a session that is
// locked for long, as by a node that has fallen silent, holds up the others of its group only for a moment.
func (p *Postgres) commitGroup(batches []batch) error {
	impatient := &statement{sql: `SELECT set_config('lock_timeout', '200ms', true)`}
	return send(p.pool, append([]*statement{impatient}, merge(batches...)...))
}

// readGroup leaves a statement's refusal with that statement, and goes on with the next.
func (p *Postgres) readGroup(batches []batch) error {
	left := merge(batches...)
	err := send(p.pool, left)
	if _, refused := errors.AsType[refusal](err); !refused {
		return err
	}
	for _, s := range left {
		if !s.answered {
			err := send(p.pool, []*statement{s})
			s.unreadable = cmp.Or(s.unreadable, err)
		}
	}
	return nil
}
