package store

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// Lease is how long Postgres keeps the locks of a node that has fallen silent. Those of one that
// has died go at once, with its connection.
const Lease = 15 * time.Second

// NodeID names one stay of a node in the cluster. It is also the advisory lock that the node holds
// meanwhile, so Postgres itself knows which nodes there are.
type NodeID int64

// isGone is the SQL that asks whether a node's lock is free.
func isGone(node string) string { return `pg_try_advisory_xact_lock_shared(` + node + `)` }

// Nodes share the gateway lock. A process that must be alone on the database takes it for itself.
const gatewayLock = "gateway"

// Presence is the connection on which a node holds its locks. After any error it is to be closed.
type Presence struct {
	ID       NodeID
	postgres *Postgres

	mu   sync.Mutex
	conn *pgx.Conn
}

// Join makes this process a node, whose name its writes bear from now on. It fails with [ErrClaimed]
// while another process has the database to itself.
func (p *Postgres) Join(ctx context.Context) (*Presence, error) {
	conn, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	var random [8]byte
	_, _ = rand.Read(random[:]) // documented never to fail
	n := &Presence{ID: NodeID(binary.BigEndian.Uint64(random[:]) >> 1), postgres: p, conn: conn}
	var admitted bool
	err = conn.QueryRow(ctx, `SELECT pg_try_advisory_lock_shared($1), pg_advisory_lock($2), set_config('idle_session_timeout', $3, false)`,
		p.lockKey(gatewayLock), int64(n.ID), fmt.Sprint(Lease.Milliseconds())).Scan(&admitted, nil, nil)
	if err == nil && !admitted {
		err = fmt.Errorf("%w, and has this database to itself: wait until that command has ended", ErrClaimed)
	}
	if err != nil {
		hangUp(conn)
		return nil, err
	}
	if p.node.Swap(int64(n.ID)) != 0 {
		p.pool.Reset() // whatever ended the last stay may have silenced these connections too
	}
	return n, nil
}

// Close gives up all of the node's locks.
func (n *Presence) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	hangUp(n.conn)
}

func (n *Presence) ask(ctx context.Context, query string, args ...any) (yes bool, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	err = n.conn.QueryRow(ctx, query, args...).Scan(&yes)
	return yes, err
}

// Renew starts the [Lease] anew.
func (n *Presence) Renew(ctx context.Context) error {
	_, err := n.ask(ctx, `SELECT true`)
	return err
}

// TryLock takes a named lock unless another node has it.
func (n *Presence) TryLock(ctx context.Context, name string) (bool, error) {
	return n.ask(ctx, `SELECT pg_try_advisory_lock($1)`, n.postgres.lockKey("duty "+name))
}

// Unlock gives a named lock up.
func (n *Presence) Unlock(ctx context.Context, name string) error {
	_, err := n.ask(ctx, `SELECT pg_advisory_unlock($1)`, n.postgres.lockKey("duty "+name))
	return err
}

// Claim makes this process the only gateway on the database, until it calls release or dies.
func (p *Postgres) Claim(ctx context.Context) (release func(), err error) {
	conn, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	var alone bool
	if err = conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1)`, p.lockKey(gatewayLock)).Scan(&alone); err == nil && !alone {
		err = fmt.Errorf("%w on this Postgres database: stop its nodes first", ErrClaimed)
	}
	if err != nil {
		hangUp(conn)
		return nil, err
	}
	return func() {
		// Closing alone would return before the server has let go.
		_, _ = conn.Exec(context.WithoutCancel(ctx), `SELECT pg_advisory_unlock_all()`)
		hangUp(conn)
	}, nil
}

const holdersOfLock = ` FROM pg_locks l WHERE locktype = 'advisory' AND granted AND objsubid = 1
	AND (classid::bigint << 32 | objid::bigint) = ?1 AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`

// Nodes counts those that are present.
func (p *Postgres) Nodes(ctx context.Context) (int, error) {
	return lookUp(ctx, p.store, func(t tx) (int, error) {
		return one(t, column[int], `SELECT count(*)`+holdersOfLock, p.lockKey(gatewayLock))
	})
}

// Gone reports whether a node is no longer present.
func (p *Postgres) Gone(node NodeID) (bool, error) {
	return one(tx{sql: p.store.readers}, column[bool], `SELECT `+isGone("?"), node)
}

// ClearUp deals with what nodes that are gone have left, but for their turns: see [Queue.Rescue].
// Their model calls are charged in full.
func (p *Postgres) ClearUp(ctx context.Context) error {
	reader := tx{sql: p.store.readers}
	// No time-out of Postgres's own ends a writer that fell silent in the middle of a message.
	_, stuck := all(reader, column[bool], `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND application_name = current_setting('application_name') AND wait_event_type = 'Client'
		AND xact_start IS NOT NULL AND state_change < now() - make_interval(secs => ?)
		AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity WHERE wait_event_type = 'Lock')`, silentWriter.Seconds())
	gone, err := all(reader, column[NodeID], `SELECT node FROM (SELECT DISTINCT node FROM holds) AS holders WHERE `+isGone("node"))
	if len(gone) > 0 {
		err = p.store.writer.do(ctx, func(t tx) error { return spending{t}.forfeit(gone) })
	}
	return errors.Join(stuck, err)
}

// Offer makes a node the one that answers a name's calls, in place of any other.
func (p *Postgres) Offer(name string, node NodeID) error {
	return tx{sql: p.store.readers}.exec(`INSERT INTO node_services (name, node) VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET node = ?2`, name, node)
}

// Withdraw ends a node's offer.
func (p *Postgres) Withdraw(name string, node NodeID) error {
	return tx{sql: p.store.readers}.exec(`DELETE FROM node_services WHERE name = ? AND node = ?`, name, node)
}

// Offering returns the node that answers a name's calls, or 0 if none that is present does.
func (p *Postgres) Offering(name string) (NodeID, error) {
	return orZero(one(tx{sql: p.store.readers}, column[NodeID], `SELECT node FROM node_services WHERE name = ? AND NOT `+isGone("node"), name))
}
