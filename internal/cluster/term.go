package cluster

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"parley/internal/store"
)

// trustedFor is how long a node acts on a renewal. It gives up well before Postgres lets others take over.
const trustedFor = store.Lease * 2 / 3

var errSilent = errors.New("its lease ran out: Postgres did not answer, or this process was paused")

// term is one unbroken stay in the cluster. All that a node holds ends with it.
type term struct {
	*store.Presence
	listener *store.Listener
	sessions *sessions
	ctx      context.Context
	end      context.CancelCauseFunc
	renewed  atomic.Pointer[time.Time]
	roster   lastRoster
	// patientUntil is when it may take duties that it did not have before.
	patientUntil time.Time
	// follows is this node's term before, or 0.
	follows store.NodeID
}

func beginTerm(life context.Context, postgres *store.Postgres) (t *term, err error) {
	ctx, cancel := context.WithTimeout(life, trustedFor)
	defer cancel()
	t = &term{}
	t.renewed.Store(new(time.Now()))
	if t.Presence, err = postgres.Join(ctx); err != nil {
		return nil, err
	}
	if t.listener, err = postgres.Listen(ctx, t.ID); err != nil {
		t.Close()
		return nil, err
	}
	t.sessions = newSessions(postgres, t.ID)
	t.ctx, t.end = context.WithCancelCause(life)
	return t, nil
}

func (t *term) close() {
	t.listener.Close()
	t.Close()
}

func (t *term) expiry() time.Time { return t.renewed.Load().Add(trustedFor) }

// valid also reads the wall clock, since the other stands still while a machine sleeps.
func (t *term) valid() bool {
	if expiry, now := t.expiry(), time.Now(); now.After(expiry) || now.Round(0).After(expiry) {
		t.end(errSilent)
	}
	return t.ctx.Err() == nil
}

// use runs something on the connection that holds the locks. A failure leaves them in doubt, and ends the term.
func (t *term) use(do func(context.Context) error) error {
	if !t.valid() {
		return context.Cause(t.ctx)
	}
	ctx, cancel := context.WithDeadline(t.ctx, t.expiry())
	defer cancel()
	err := do(ctx)
	if err != nil {
		t.end(err)
	}
	return err
}

func (t *term) keepRenewed() {
	for pause(t.ctx, tickEvery) {
		// The lease counts from no earlier than the moment at which it was asked for.
		if asked := time.Now(); t.use(t.Renew) == nil {
			t.renewed.Store(&asked)
		}
	}
}
