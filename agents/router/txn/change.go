// Package txn is how the router changes what is stored: in one short transaction, after whose commit,
// and never before, messages are sent and sessions woken.
package txn

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"parley/agents"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/scope"
)

// Store is the database.
type Store interface {
	// Update runs change in a transaction, and returns once that is on disk. If it returns an error,
	// nothing has changed, unless a server was lost during the commit. Other writers wait for change,
	// so it touches no file or network, and reads rows only through an index. Where another one gets in
	// its way it runs again, so what it does outside the transaction belongs in [Change.After].
	Update(ctx context.Context, change func(Tx) error) error
	// View runs read, which must not write, on what has been committed.
	View(ctx context.Context, read func(Tx) error) error
}

// Tx is a transaction of a [Store]. It also has every table that a part of the router declares, and
// [Update], [View] and [Read] hand it over as that part's own interface.
type Tx interface {
	Change
	Outbox() state.Outbox
	Peers() state.Peers
	Collected() *Effects
	// AwaitNext asks that the commit wait a moment for the next change, which then shares its sync.
	// Only a store that has nothing else to do agrees.
	AwaitNext() bool
}

// Change is a write transaction, with what is to follow its commit.
type Change interface {
	Inbox() state.Inbox
	// Together runs steps that do not depend on each other, and returns the first error. They take turns,
	// in such a way that a database at a distance answers them all in one round trip.
	Together(steps ...func() error) error
	// Post puts messages into the outbox.
	Post(...state.Outgoing)
	// SetTurn names the turn that posts the change's messages.
	SetTurn(state.TurnRef)
	// Wake has a session looked at, which has work for someone of that rank.
	Wake(session.ID, scope.Rank)
	// Interrupt has a session's turn cancelled if it is running, and the session looked at again.
	Interrupt(session.ID, session.InputID)
	// Announce tells those who follow a session.
	Announce(agents.LiveEvent)
	// Signal wakes those who wait for a signal, on every node.
	Signal(Signal)
	// After has something done once the change is committed.
	After(func())
}

// Into returns a step for [Change.Together] that keeps what it has read.
func Into[T any](found *T, read func() (T, error)) func() error {
	return func() (err error) {
		*found, err = read()
		return err
	}
}

// Enqueue adds an item to its session's inbox, and wakes the session unless it is an injection.
func Enqueue(c Change, item state.Item) error {
	if item.Input.Kind != session.Inject {
		c.Wake(item.Session, item.Input.Speaker.Rank)
	}
	return c.Inbox().Add(item)
}

// Update is [Store.Update] for a function that names the tables which it needs.
func Update[T any](ctx context.Context, store Store, change func(T) error) error {
	return store.Update(ctx, func(tx Tx) error { return With(tx, change) })
}

// View is [Store.View] for a function that names the tables which it needs.
func View[T any](ctx context.Context, store Store, read func(T) error) error {
	return store.View(ctx, func(tx Tx) error { return With(tx, read) })
}

// Read returns what one [View] finds.
func Read[T, V any](ctx context.Context, store Store, read func(T) (V, error)) (found V, err error) {
	err = View(ctx, store, func(tx T) error {
		found, err = read(tx)
		return err
	})
	return found, err
}

// With calls a function that names the tables which it needs.
func With[T any](tx Tx, use func(T) error) error {
	tables, ok := tx.(T)
	if !ok {
		return fmt.Errorf("the store lacks a table of %v", reflect.TypeFor[T]())
	}
	return use(tables)
}

type unavailableError struct{ error }

func (e unavailableError) Unwrap() error { return e.error }

// Unavailable marks an error as the database's, and not that of what was asked of it. Nil stays nil.
func Unavailable(err error) error {
	if err == nil {
		return nil
	}
	return unavailableError{err}
}

// IsUnavailable reports whether the same may work once the database does.
func IsUnavailable(err error) bool {
	_, is := errors.AsType[unavailableError](err)
	return is
}

// Effects collects what a [Change] asks for. A store's transaction embeds it.
type Effects struct {
	posts     []state.Outgoing
	turn      state.TurnRef
	wakes     []wake
	broadcast Broadcast
	after     []func()
}

type wake struct {
	session session.ID
	rank    scope.Rank
}

// Collected implements [Tx].
func (e *Effects) Collected() *Effects { return e }

// Post implements [Change].
func (e *Effects) Post(messages ...state.Outgoing) { e.posts = append(e.posts, messages...) }

// SetTurn implements [Change].
func (e *Effects) SetTurn(turn state.TurnRef) { e.turn = turn }

// Wake implements [Change].
func (e *Effects) Wake(id session.ID, rank scope.Rank) { e.wakes = append(e.wakes, wake{id, rank}) }

// Interrupt implements [Change].
func (e *Effects) Interrupt(id session.ID, turn session.InputID) {
	e.broadcast.Interrupts = append(e.broadcast.Interrupts, state.TurnRef{Session: id, Turn: turn})
	e.Wake(id, scope.Guest) // which promotes nobody
}

// Announce implements [Change].
func (e *Effects) Announce(event agents.LiveEvent) {
	e.broadcast.Events = append(e.broadcast.Events, event)
}

// Signal implements [Change].
func (e *Effects) Signal(signal Signal) {
	if !slices.Contains(e.broadcast.Signals, signal) {
		e.broadcast.Signals = append(e.broadcast.Signals, signal)
	}
}

// After implements [Change].
func (e *Effects) After(do func()) { e.after = append(e.after, do) }
