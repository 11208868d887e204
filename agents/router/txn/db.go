package txn

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"parley/agents"
	"parley/agents/router/state"
	"parley/channels"
)

// DB is a [Store] whose updates are followed by what they have asked for.
type DB struct {
	Store
	// Registry runs this process's turns, and Courier sends its messages. Both are nil in a process that
	// only changes records.
	Registry *agents.Registry
	Courier  Courier
	// Clustered says that any of several nodes may have to act, so the database has to tell them.
	Clustered bool

	mu      sync.Mutex
	waiting map[Signal]chan struct{}
}

// Courier sends what has come into the outbox.
type Courier interface {
	// Dispatch takes on the messages of those accounts for which Serves reports true.
	Dispatch([]state.Outgoing)
	Serves(channels.Account) bool
}

// Update implements [Store].
func (db *DB) Update(ctx context.Context, change func(Tx) error) error {
	var e *Effects
	if err := db.Store.Update(ctx, func(tx Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		e = tx.Collected()
		for i := range e.posts {
			e.posts[i].Turn = e.turn
			if err := tx.Outbox().Add(e.posts[i]); err != nil {
				return err
			}
		}
		if db.Clustered {
			return db.tell(tx.Peers(), e)
		}
		return nil
	}); err != nil {
		return err
	}
	for _, do := range e.after {
		do()
	}
	if db.Courier != nil && len(e.posts) > 0 {
		db.Courier.Dispatch(e.posts)
		defer runtime.Gosched() // people wait for those, and not for what the caller has left to do
	}
	if !db.Clustered && db.Registry != nil {
		db.Hear(e.broadcast)
		for _, w := range e.wakes {
			db.Registry.Wake(w.session, w.rank)
		}
	}
	return nil
}

// BroadcastTopic is the cluster's topic for each [Broadcast].
const BroadcastTopic = "news"

// Broadcast is what every node has to hear of a change. None of it is needed to go on after a crash.
type Broadcast struct {
	// Interrupts are the turns that are to be cancelled.
	Interrupts []state.TurnRef    `json:"interrupts,omitempty"`
	Events     []agents.LiveEvent `json:"events,omitempty"`
	Signals    []Signal           `json:"signals,omitempty"`
}

// tell sends no signal that it can do without, since Postgres has the commits with one take turns.
func (db *DB) tell(peers state.Peers, e *Effects) error {
	for _, message := range e.posts {
		if !db.Courier.Serves(message.To.Account) {
			e.Signal(Posted(message.To.Account))
		}
	}
	for _, w := range e.wakes {
		committed, err := peers.Wake(w.session, w.rank)
		if e.After(committed); err != nil {
			return err
		}
	}
	if b := e.broadcast; len(b.Interrupts)+len(b.Events)+len(b.Signals) == 0 {
		return nil
	}
	body, err := json.Marshal(e.broadcast)
	return cmp.Or(err, peers.Tell(BroadcastTopic, body))
}

// Hear acts on a broadcast in this process.
func (db *DB) Hear(b Broadcast) {
	for _, turn := range b.Interrupts {
		db.Registry.Interrupt(turn.Session, turn.Turn)
	}
	for _, event := range b.Events {
		db.Registry.Emit(event)
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, signal := range b.Signals {
		if next := db.waiting[signal]; next != nil {
			close(next)
			delete(db.waiting, signal)
		}
	}
}

// Signal names a kind of change that a part of the router waits for. A node that has lost its
// database misses signals, so each wait also has a time limit.
type Signal string

// Posted is given in a cluster when a node has posted for an account that it does not serve itself.
func Posted(account channels.Account) Signal { return Signal("outbox " + account.String()) }

// Next returns a channel that is closed at the next signal. Take it before looking at the store.
func (db *DB) Next(signal Signal) <-chan struct{} {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.waiting == nil {
		db.waiting = map[Signal]chan struct{}{}
	}
	if db.waiting[signal] == nil {
		db.waiting[signal] = make(chan struct{})
	}
	return db.waiting[signal]
}

// Repeat does work until ctx ends: at once, and again after each signal or the wait that work returns.
func (db *DB) Repeat(ctx context.Context, signal Signal, work func() (wait time.Duration)) {
	for ctx.Err() == nil {
		next := db.Next(signal)
		Await(ctx, next, work())
	}
}

// Await returns at a signal, after the time limit or when ctx ends, and reports whether ctx goes on.
func Await(ctx context.Context, signal <-chan struct{}, limit time.Duration) bool {
	if limit > 0 {
		select {
		case <-ctx.Done():
		case <-signal:
		case <-time.After(limit):
		}
	}
	return ctx.Err() == nil
}

// Sleep is [Await] for no signal.
func Sleep(ctx context.Context, wait time.Duration) bool { return Await(ctx, nil, wait) }

// Guard turns a panic into an error, so that it ends one piece of work and not the process.
func Guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
