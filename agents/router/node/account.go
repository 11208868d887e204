package node

import (
	"context"
	"errors"
	"sync"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
)

const (
	// lingerFor is how long a node that has lost its database stays connected to a platform that delivers
	// only once. It holds what it hears until it can store it.
	lingerFor = 2 * time.Minute
	// handOverFor is how long a node that stops waits for another to connect to such a platform.
	handOverFor = 5 * time.Second
)

// Listener is an account's connection.
type Listener interface {
	// Keep keeps it up until ctx ends, and calls connected whenever the platform has accepted it.
	Keep(ctx context.Context, connected func())
	// StandBy says that this node leaves it to another.
	StandBy()
}

// account is one bot account, which one node at a time listens on and sends through. That node's
// pacer is thereby the whole cluster's.
type account struct {
	*Node
	id   channels.Account
	duty string
	// lingers says that what the platform delivers to nobody is lost.
	lingers bool
	// hangUp is nil unless this node is listening.
	hangUp func()
}

func (n *Node) account(channel channels.Channel) *account {
	return &account{Node: n, id: channel.Account(), duty: "account " + channel.Account().String(), lingers: channel.Limits().DeliversOnce}
}

func (a *account) freed() txn.Signal     { return txn.Signal(a.duty + " is free") }
func (a *account) connected() txn.Signal { return txn.Signal(a.duty + " is connected") }

// Serve listens on an account and sends its messages whenever this node has the lease for it, until ctx ends.
func (n *Node) Serve(ctx context.Context, channel channels.Channel, listener Listener) {
	a := n.account(channel)
	defer a.stopListening()
	for lastHeld := time.Now(); ctx.Err() == nil; {
		freed := a.db.Next(a.freed())
		lease, err := n.cluster.TryLease(a.duty)
		if err == nil {
			a.hold(ctx, lease, listener)
			lastHeld = time.Now()
		} else if errors.Is(err, setup.ErrTaken) && a.hangUp != nil {
			txn.Await(a.lifetime, a.db.Next(a.connected()), handOverFor) // having the lease, it may not be connected yet
			a.stopListening()
		} else if time.Since(lastHeld) > lingerFor {
			a.stopListening()
		}
		if a.hangUp == nil {
			listener.StandBy()
		}
		txn.Await(ctx, freed, tryEvery)
	}
}

// hold returns when the lease is lost, or has been handed over because ctx has ended.
func (a *account) hold(ctx context.Context, lease setup.Lease, listener Listener) {
	if a.hangUp == nil {
		listening, cancel := context.WithCancel(a.lifetime)
		var running sync.WaitGroup
		running.Go(func() { listener.Keep(listening, func() { a.signal(a.connected()) }) })
		a.hangUp = func() {
			cancel()
			running.Wait()
		}
	}
	holding, stop := during(ctx, lease)
	defer stop()
	a.send(holding, lease)
	successor := a.db.Next(a.connected())
	handingOver := lease.Valid()
	if lease.Release(); handingOver {
		a.signal(a.freed())
		if a.lingers && !a.cluster.Alone(a.lifetime) {
			txn.Await(a.lifetime, successor, handOverFor)
		}
	}
}

// send returns once ctx has ended and the sends under way are recorded.
func (a *account) send(ctx context.Context, lease setup.Lease) {
	takeover := a.courier.TakeOver(ctx, a.id, lease.Valid)
	defer takeover.Close()
	for ctx.Err() == nil {
		posted := a.db.Next(txn.Posted(a.id))
		if err := takeover.Collect(); err != nil && ctx.Err() == nil {
			a.logger.Warn("could not read the outbox", "account", a.id.String(), "error", err)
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
		posted := a.db.Next(txn.Posted(a.id))
		left, err := txn.Read(a.lifetime, a.db, func(tx delivery.Tx) ([]state.Outgoing, error) { return tx.Outbox().Of(a.id, nil, 1) })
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
	takeover := a.courier.TakeOver(holding, a.id, lease.Valid)
	defer takeover.Close()
	_ = takeover.Collect() // what it cannot read stays for the next start
}
