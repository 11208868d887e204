package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Duty is the key of a named lock.
type Duty int64

// Duty returns the key of the lock that [Presence.TryLock] takes.
func (n *Presence) Duty(name string) Duty { return Duty(n.postgres.lockKey("duty " + name)) }

// A node stands for a duty with a shared lock of the same key in two halves, which Postgres keeps apart from the duty's own.
const halves = `(($1::bigint >> 32)::int, $1::bigint::bit(32)::int)`

// Stand tells the other nodes that this one could do a duty.
func (n *Presence) Stand(ctx context.Context, duty Duty) error {
	_, err := n.ask(ctx, `SELECT pg_try_advisory_lock_shared`+halves, int64(duty))
	return err
}

// StandDown undoes one Stand.
func (n *Presence) StandDown(ctx context.Context, duty Duty) error {
	_, err := n.ask(ctx, `SELECT pg_advisory_unlock_shared`+halves, int64(duty))
	return err
}

// Candidacy is that of one node for one duty.
type Candidacy struct {
	Duty Duty
	// Node tells the nodes of one roster apart, and Own marks the one that asks.
	Node int
	Own  bool
	// Holds says that this node has the duty, and Taken that any has.
	Holds, Taken bool
}

// Roster returns who stands for what, in order. It leaves out a node that has been silent for so long.
func (n *Presence) Roster(ctx context.Context, silence time.Duration) ([]Candidacy, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	rows, _ := n.conn.Query(ctx, `WITH locks AS MATERIALIZED (
			SELECT classid::bigint << 32 | objid::bigint AS duty, pid, objsubid = 2 AS stands FROM pg_locks
			WHERE locktype = 'advisory' AND granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
		SELECT c.duty, c.pid, c.pid = pg_backend_pid(), coalesce(bool_or(h.pid = c.pid), false), count(h.pid) > 0
		FROM locks c LEFT JOIN locks h ON h.duty = c.duty AND NOT h.stands
		WHERE c.stands AND c.pid NOT IN (SELECT pid FROM pg_stat_activity WHERE state_change < now() - make_interval(secs => $1))
		GROUP BY c.duty, c.pid ORDER BY c.duty, c.pid`, silence.Seconds()) // CollectRows reports the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Candidacy])
}
