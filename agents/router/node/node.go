// Package node is what a router does differently as one of several: it takes its turns from the
// cluster's queue, and serves an account or does the timed work only while it has the lease.
package node

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
)

// tryEvery is how soon the lease of a node that is gone is taken.
const tryEvery = time.Second

// Node is a router's part in a cluster.
type Node struct {
	cluster  setup.Cluster
	db       *txn.DB
	courier  *delivery.Courier
	logger   *slog.Logger
	lifetime context.Context

	// Live has the live events of all nodes.
	Live *Relay

	drainTurns, stopHearing func()
	running                 sync.WaitGroup
}

// Start takes turns from the queue, at most limit at once, until the node is drained or its lifetime ends.
func Start(lifetime context.Context, cluster setup.Cluster, db *txn.DB, courier *delivery.Courier, limit int, logger *slog.Logger) *Node {
	n := &Node{cluster: cluster, db: db, courier: courier, logger: logger, lifetime: lifetime, Live: newRelay(cluster, db.Registry)}
	n.stopHearing = cluster.Subscribe(txn.BroadcastTopic, func(body []byte) {
		var broadcast txn.Broadcast
		if json.Unmarshal(body, &broadcast) != nil {
			return
		}
		db.Hear(broadcast)
		// Whoever has changed a thread follows it next, and its turn may begin before they say so.
		for _, event := range broadcast.Events {
			n.Live.expect(event.Session)
		}
	})
	n.running.Go(func() { n.Live.run(lifetime) })
	n.drainTurns = cluster.Work(lifetime, limit, db.Registry)
	return n
}

// Lead does the timed work whenever this node has the lease for it, until ctx ends.
func (n *Node) Lead(ctx context.Context, work func(context.Context)) {
	for ctx.Err() == nil {
		if lease, err := n.cluster.TryLease("timed work"); err == nil {
			leading, stop := during(ctx, lease)
			work(leading)
			stop()
			lease.Release()
		}
		txn.Sleep(ctx, tryEvery)
	}
}

// Drain lets the turns under way end, and leaves the rest of the queue to the other nodes. Meanwhile it
// sends the replies of the accounts that none of those has taken over.
func (n *Node) Drain(accounts setup.Accounts) {
	turnsRun, turnsEnded := context.WithCancel(n.lifetime)
	var sending sync.WaitGroup
	for _, account := range accounts {
		sending.Go(func() {
			n.account(account.Channel, state.Shard{Account: account.Channel.Account()}).sendLeftovers(turnsRun)
		})
	}
	n.drainTurns()
	turnsEnded()
	sending.Wait()
}

// Wait returns when all has stopped. The lifetime must have ended.
func (n *Node) Wait() {
	n.drainTurns()
	n.stopHearing()
	n.running.Wait()
}

// during returns a context that ends with ctx or with the lease.
func during(ctx context.Context, lease setup.Lease) (context.Context, func()) {
	both, cancel := context.WithCancel(lease.Held)
	stop := context.AfterFunc(ctx, cancel)
	return both, func() {
		stop()
		cancel()
	}
}
