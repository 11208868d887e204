// Package cluster makes a process one of the nodes on a Postgres database. Postgres's locks say which
// nodes there are and which has a duty, River queues the turns that have to wait, and notifications carry the rest.
package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"parley/internal/store"
)

const (
	tickEvery   = time.Second
	rejoinEvery = 500 * time.Millisecond
)

// Node is this process in the cluster. It implements [setup.Cluster].
type Node struct {
	*Switchboard
	subscribers
	postgres *store.Postgres
	logger   *slog.Logger
	leave    context.CancelFunc
	running  sync.WaitGroup

	mu   sync.Mutex
	term *term
	// replaced is closed when there is a newer term.
	replaced chan struct{}
	// duties are those that it has, or had when it lost Postgres.
	duties map[string]bool
}

// Join returns a node that stays in the cluster, and joins again whenever it has lost Postgres, until Close.
func Join(ctx context.Context, postgres *store.Postgres, logger *slog.Logger) (*Node, error) {
	life, leave := context.WithCancel(context.WithoutCancel(ctx))
	n := &Node{postgres: postgres, logger: logger, leave: leave, replaced: make(chan struct{}), duties: map[string]bool{}}
	n.Switchboard = newSwitchboard(n)
	first, err := beginTerm(life, postgres)
	if err != nil {
		leave()
		return nil, err
	}
	n.term = first
	postgres.OnWake(n.hearWake)
	n.running.Go(func() { n.stay(life, first) })
	return n, nil
}

// Close leaves the cluster. The router must be closed first.
func (n *Node) Close() {
	n.leave()
	n.running.Wait()
}

// current returns the latest term, which may have ended, and what is closed when another begins.
func (n *Node) current() (*term, <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.term, n.replaced
}

// Alone implements [setup.Cluster].
func (n *Node) Alone(ctx context.Context) bool {
	nodes, err := n.postgres.Nodes(ctx)
	return err != nil || nodes <= 1
}

func (n *Node) stay(life context.Context, t *term) {
	for t != nil {
		if n.serve(t); life.Err() != nil {
			return
		}
		n.logger.Warn("lost Postgres, and with it this node's accounts and turns; joining again", "error", context.Cause(t.ctx))
		t = n.rejoin(life)
	}
}

// serve returns when a term is over.
func (n *Node) serve(t *term) {
	var parts sync.WaitGroup
	parts.Go(t.keepRenewed)
	parts.Go(func() { n.receive(t) })
	parts.Go(func() {
		n.offerAll(t)
		n.keepClearedUp(t)
	})
	<-t.ctx.Done()
	parts.Wait()
	t.close()
}

func (n *Node) rejoin(life context.Context) *term {
	for level := slog.LevelWarn; pause(life, rejoinEvery); level = slog.LevelDebug {
		t, err := beginTerm(life, n.postgres)
		if err != nil {
			n.logger.Log(life, level, "cannot join the cluster yet; trying again", "error", err)
			continue
		}
		t.patientUntil = time.Now().Add(headStart)
		n.mu.Lock()
		t.follows = n.term.ID
		close(n.replaced)
		n.term, n.replaced = t, make(chan struct{})
		n.mu.Unlock()
		n.logger.Info("joined the cluster again")
		return t
	}
	return nil
}

// receive ends the term if it fails, since whatever goes on in it would miss a signal, such as a /stop.
func (n *Node) receive(t *term) {
	for {
		signal, err := t.listener.Next(t.ctx)
		if err != nil {
			t.end(err)
			return
		}
		n.deliver(signal)
	}
}

func (n *Node) keepClearedUp(t *term) {
	for pause(t.ctx, tickEvery) {
		if err := n.postgres.ClearUp(t.ctx); err != nil && !errors.Is(err, context.Canceled) {
			n.logger.Debug("could not clear up after other nodes", "error", err)
		}
	}
}

// pause reports false if ctx has ended.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return ctx.Err() == nil
	}
}
