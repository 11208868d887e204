package store

import (
	"context"

	"parley/agents/session"
	"parley/scope"
)

// A session runs only on the node that owns it. Whichever node wakes a session that has no owner becomes
// that, until it releases the session or puts it into the queue. Waking one that has an owner marks it.

// Wake is a node's word that a session has work.
type Wake struct {
	Session session.ID
	Rank    scope.Rank
	Node    NodeID
	// Owns says that the session has become the node's by it.
	Owns bool
}

// OnWake has hear called after each commit of this process that wakes a session. It must return at once.
func (p *Postgres) OnWake(hear func(Wake)) { p.woken.Store(&hear) }

func (t peers) Wake(id session.ID, rank scope.Rank) (committed func(), err error) {
	w := &Wake{Session: id, Rank: rank, Node: t.node}
	return func() {
		if hear := t.pipeline.postgres.woken.Load(); hear != nil {
			(*hear)(*w)
		}
	}, t.wake(w)
}

// wake sets w.Owns by the time of the commit.
func (t tx) wake(w *Wake) error {
	return t.atEnd(owning, string(w.Session), func() error {
		s, err := t.pipeline.add(`INSERT INTO session_owners (session, node, rank) VALUES (?, ?, ?)
			ON CONFLICT (session) DO UPDATE SET woken = true, rank = greatest(session_owners.rank, excluded.rank) RETURNING NOT woken`, []any{w.Session, w.Node, w.Rank})
		if err == nil {
			s.each = func(r row) error { return r.Scan(&w.Owns) }
		}
		return err
	})
}

// Own wakes a session outside any change.
func (p *Postgres) Own(ctx context.Context, w Wake) (Wake, error) {
	err := p.do(ctx, func(t tx) error { return t.wake(&w) })
	return w, err
}

// Release ends a node's hold on a session, unless that has been woken meanwhile. Then it takes the mark off,
// and the node has to look at the session again.
func (p *Postgres) Release(id session.ID, node NodeID) (woken bool, err error) {
	t := tx{sql: p.store.readers}
	if released, err := t.change(`DELETE FROM session_owners WHERE session = ? AND node = ? AND NOT woken`, id, node); released || err != nil {
		return false, err
	}
	return t.change(`UPDATE session_owners SET woken = false WHERE session = ? AND node = ?`, id, node)
}

// Owned returns the sessions that a node has owned for some seconds.
func (p *Postgres) Owned(node NodeID) ([]session.ID, error) {
	return all(tx{sql: p.store.readers}, column[session.ID], `SELECT session FROM session_owners WHERE node = ? AND since < now() - interval '3 seconds'`, node)
}
