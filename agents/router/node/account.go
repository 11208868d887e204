package node

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
)

const (
	// lingerFor is how long a node without the lease stays connected to a platform that delivers only once,
	// while no other has connected. If it has lost its database, it holds what it hears until it can store it.
	lingerFor = 2 * time.Minute
	// handOverFor is how long a node that stops waits for another to connect to such a platform.
	handOverFor = 5 * time.Second
	// handOverShardFor is longer, since the platform lets shards connect only one after the other.
	handOverShardFor = 15 * time.Second
	// recheckEvery is how often a node that could not connect asks the platform whether it is worth another try.
	recheckEvery, recheckWithin = time.Minute, 10 * time.Second
)

// ErrResharded is the cause with which a context of [Node.Serve] ends if no other node will take that shard over.
var ErrResharded = errors.New("the account has other shards now")

// Listener is an account's connection.
type Listener interface {
	// Keep keeps it up until ctx ends, and calls connected whenever the platform has accepted it.
	Keep(ctx context.Context, connected func())
	// StandBy says that this node leaves it to another.
	StandBy()
	// HasFailed reports whether it has given up, or has been trying in vain for a while.
	HasFailed() bool
}

// account is one bot account, which one node at a time listens on and sends through. That node's
// pacer is thereby the whole cluster's. Each shard after the first is one of these too, which only listens.
type account struct {
	*Node
	shard state.Shard
	duty  string
	// lingers says that what the platform delivers to nobody is lost.
	lingers bool
	holds   atomic.Bool
	// failedAt is when this node was last seen not to reach the platform, and zero while it is fit for the lease.
	failedAt time.Time
	// hangUp is nil unless this node is listening.
	hangUp func()
}

func (n *Node) account(channel channels.Channel, shard state.Shard) *account {
	a := &account{Node: n, shard: shard, duty: "account " + shard.Account.String(), lingers: channel.Limits().DeliversOnce}
	if shard.ID > 0 {
		a.duty = fmt.Sprintf("shard %d of %s", shard.ID, a.duty)
	}
	return a
}

func (a *account) freed() txn.Signal     { return txn.Signal(a.duty + " is free") }
func (a *account) connected() txn.Signal { return txn.Signal(a.duty + " is connected") }

// Serve listens on a shard, and with the first sends the account's messages, whenever this node has the lease
// for it, until ctx ends. It leaves the lease to a node that has fewer, and to any other while it cannot connect.
func (n *Node) Serve(ctx context.Context, channel channels.Channel, shard state.Shard, listener Listener) {
	a := n.account(channel, shard)
	candidate := n.cluster.Candidate(a.duty)
	defer a.stopListening()
	var successor <-chan struct{}
	for lastHeld := time.Now(); ctx.Err() == nil; {
		a.recheck(ctx, channel, listener)
		candidate.SetFit(a.failedAt.IsZero())
		freed := a.db.Next(a.freed())
		switch lease, err := candidate.TryLease(ctx, func() { a.signal(a.freed()) }); {
		case err == nil:
			a.listen(listener)
			successor, lastHeld = a.hold(ctx, lease, candidate, listener), time.Now()
		case errors.Is(err, setup.ErrTaken) && a.hangUp != nil && successor == nil:
			txn.Await(a.lifetime, a.db.Next(a.connected()), handOverFor) // having the lease, it may not be connected yet
			a.stopListening()
		case hasCome(successor) || time.Since(lastHeld) > lingerFor:
			a.stopListening()
		}
		next := freed
		if a.hangUp == nil {
			listener.StandBy()
		} else if successor != nil { // or it might connect anew beside the other
			next = successor
		}
		txn.Await(ctx, next, tryEvery)
	}
	candidate.Withdraw()
	if successor != nil && a.hangUp != nil && !errors.Is(context.Cause(ctx), ErrResharded) && !a.cluster.Alone(a.lifetime) {
		wait := handOverFor
		if shard.Count > 1 {
			wait = handOverShardFor
		}
		txn.Await(a.lifetime, successor, wait)
	}
}

// recheck has a node that could not connect stand for the lease again once the platform accepts its token.
func (a *account) recheck(ctx context.Context, channel channels.Channel, listener Listener) {
	if a.failedAt.IsZero() || time.Since(a.failedAt) < recheckEvery || listener.HasFailed() {
		return
	}
	a.failedAt = time.Time{}
	if checker, ok := channel.(channels.Checker); ok {
		ctx, cancel := context.WithTimeout(ctx, recheckWithin)
		defer cancel()
		if _, err := checker.Check(ctx); err != nil {
			a.failedAt = time.Now()
		}
	}
}

func hasCome(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (a *account) listen(listener Listener) {
	if a.holds.Store(true); a.hangUp != nil {
		return
	}
	listening, cancel := context.WithCancel(a.lifetime)
	var running sync.WaitGroup
	running.Go(func() {
		listener.Keep(listening, func() {
			if a.holds.Load() { // or it would take itself for its successor
				a.signal(a.connected())
			}
		})
	})
	a.hangUp = func() {
		cancel()
		running.Wait()
	}
}

// hold returns nil when the lease is lost. If it is handed over, to a better node or because ctx has
// ended, successor is closed once another node has connected.
func (a *account) hold(ctx context.Context, lease setup.Lease, candidate setup.Candidate, listener Listener) (successor <-chan struct{}) {
	holding, stop := during(ctx, lease)
	var sending sync.WaitGroup
	if a.shard.ID == 0 {
		sending.Go(func() { a.send(holding, lease) })
	}
	for txn.Sleep(holding, tryEvery) {
		failed, reason := listener.HasFailed(), "another node has less to do"
		if a.failedAt = (time.Time{}); failed {
			a.failedAt, reason = time.Now(), "this node cannot connect"
		}
		if candidate.SetFit(!failed); candidate.ShouldYield() {
			a.logger.Info("handing over", "lease", a.duty, "reason", reason)
			break
		}
	}
	if stop(); ctx.Err() != nil {
		candidate.Withdraw() // first, or the others might leave the lease to this node
	}
	sending.Wait()
	a.holds.Store(false)
	if lease.Valid() {
		successor = a.db.Next(a.connected())
		defer a.signal(a.freed())
	}
	lease.Release()
	return successor
}

// send returns once ctx has ended and the sends under way are recorded.
func (a *account) send(ctx context.Context, lease setup.Lease) {
	takeover := a.courier.TakeOver(ctx, a.shard.Account, lease.Valid)
	defer takeover.Close()
	for ctx.Err() == nil {
		posted := a.db.Next(txn.Posted(a.shard.Account))
		if err := takeover.Collect(); err != nil && ctx.Err() == nil {
			a.logger.Warn("could not read the outbox", "account", a.shard.Account.String(), "error", err)
		}
		txn.Await(ctx, posted, tryEvery)
	}
	if !a.lingers {
		a.stopListening()
	}
}

func (a *account) stopListening() {
	if a.hangUp != nil {
		a.hangUp()
		a.hangUp = nil
	}
}

func (a *account) signal(signal txn.Signal) {
	// At worst the other nodes find out by their next look.
	_ = txn.Update(a.lifetime, a.db, func(c txn.Change) error {
		c.Signal(signal)
		return nil
	})
}

// sendLeftovers sends the account's messages if no other node does, until turnsRun has ended.
func (a *account) sendLeftovers(turnsRun context.Context) {
	// This node no longer listens, so it must not win the race for a lease that it has just handed over.
	giveWay := sync.OnceFunc(func() {
		if !a.cluster.Alone(a.lifetime) {
			txn.Sleep(a.lifetime, tryEvery)
		}
	})
	for last := false; !last && a.lifetime.Err() == nil; {
		last = turnsRun.Err() != nil
		posted := a.db.Next(txn.Posted(a.shard.Account))
		left, err := txn.Read(a.lifetime, a.db, func(tx delivery.Tx) ([]state.Outgoing, error) { return tx.Outbox().Of(a.shard.Account, nil, 1) })
		if err == nil && len(left) > 0 {
			giveWay()
			a.sendOnce()
		}
		txn.Await(turnsRun, posted, tryEvery)
	}
}

func (a *account) sendOnce() {
	lease, err := a.cluster.TryLease(a.duty)
	if err != nil {
		return
	}
	defer lease.Release()
	holding, stop := during(a.lifetime, lease)
	defer stop()
	takeover := a.courier.TakeOver(holding, a.shard.Account, lease.Valid)
	defer takeover.Close()
	_ = takeover.Collect() // what it cannot read stays for the next start
}
