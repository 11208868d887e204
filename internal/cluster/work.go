package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"parley/agents/router/setup"
	"parley/agents/session"
	"parley/internal/store"
)

const (
	lookEvery = 50 * time.Millisecond
	// joinedTopic tells the other nodes at once that they are no longer alone.
	joinedTopic = "joined"
)

// Work implements [setup.Cluster].
func (n *Node) Work(ctx context.Context, limit int, workers setup.Workers) (drain func()) {
	taking, stopTaking := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for taking.Err() == nil {
			t, replaced := n.current()
			n.workDuring(ctx, taking, t, limit, workers)
			select {
			case <-replaced:
			case <-taking.Done():
			}
		}
	})
	return func() {
		// The last node has nobody to leave the queue to.
		for ctx.Err() == nil && n.Alone(ctx) && n.postgres.HasWork(ctx) && pause(ctx, lookEvery) {
			continue
		}
		stopTaking()
		running.Wait()
	}
}

// workDuring returns when the term has ended, or when taking has and the node owns no session.
func (n *Node) workDuring(ctx, taking context.Context, t *term, limit int, workers setup.Workers) {
	working, cutOff := context.WithCancel(t.ctx)
	defer cutOff()
	defer context.AfterFunc(ctx, cutOff)()
	queue, err := n.postgres.StartQueue(working, t.ID, limit, t.sessions.takeQueued, slog.New(demoted{n.logger.Handler()}))
	if err != nil {
		t.end(err)
		return
	}
	var beside sync.WaitGroup
	defer beside.Wait()
	defer cutOff()
	defer n.Subscribe(joinedTopic, func(node []byte) {
		if string(node) != fmt.Sprint(t.ID) {
			t.sessions.setAlone(false)
		}
	})()
	_ = n.Publish(joinedTopic, fmt.Append(nil, t.ID)) // or they find out within a second
	t.sessions.setAlone(n.Alone(working))
	t.sessions.begin(queue, limit, workers)
	beside.Go(func() { n.keepRescuing(working, t, queue) })
	beside.Go(func() { t.sessions.keepEnqueuing(working) })
	select {
	case <-working.Done():
	case <-taking.Done():
		t.sessions.drain()
		queue.Stop()
		for len(t.sessions.ids()) > 0 && pause(working, lookEvery) {
			continue
		}
	}
	t.sessions.interrupt()
	queue.Stop()
}

func (n *Node) keepRescuing(ctx context.Context, t *term, queue *store.Queue) {
	for again := true; again; again = pause(ctx, tickEvery) {
		rescuing, cancel := context.WithTimeout(ctx, trustedFor/2)
		rescued, err := queue.Rescue(rescuing)
		err = errors.Join(err, t.sessions.findStrays())
		alone := n.Alone(rescuing)
		if t.sessions.setAlone(alone); !alone {
			t.sessions.giveBack(rescuing)
		}
		if cancel(); err != nil {
			n.logger.Debug("could not look for the turns of nodes that are gone", "error", err)
		} else if rescued > 0 {
			n.logger.Info("took up the turns of a node that is gone", "sessions", rescued)
		}
	}
}

// Remind implements [setup.Cluster].
func (n *Node) Remind(ctx context.Context, sessions []session.ID) error {
	return n.postgres.Remind(ctx, sessions)
}

// WhileOwned implements [setup.Cluster].
func (n *Node) WhileOwned(turn setup.Turn) setup.Turn {
	return func(ctx context.Context, id session.ID) (more bool, err error) {
		if t, _ := n.current(); t.valid() {
			return t.sessions.run(ctx, id, turn)
		}
		return false, nil
	}
}

// hearWake passes over one from an earlier term, whose sessions are rescued like any other node's.
func (n *Node) hearWake(w store.Wake) {
	if t, _ := n.current(); t.ID == w.Node {
		t.sessions.admit(w)
	}
}

// demoted logs River's lines as debugging. It repeats an outage many times a second, which the node reports once.
type demoted struct{ slog.Handler }

func (d demoted) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && d.Handler.Enabled(ctx, slog.LevelDebug)
}

func (d demoted) Handle(ctx context.Context, record slog.Record) error {
	record.Level = slog.LevelDebug
	return d.Handler.Handle(ctx, record)
}
