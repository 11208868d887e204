// Package delivery takes what an agent or the gateway has to say to a chat. It renders,
// paces and sends, and it is the only place that ever repeats a send.
package delivery

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/channels"
)

// maxSendsInFlight bounds one account's open connections.
const maxSendsInFlight = 64

// Courier sends the outbox: in order within a place, and side by side across places.
type Courier struct {
	// Reported, if it is set before the first send, is told what became of each job's report.
	Reported func(ctx context.Context, job string, failure error)

	ctx     context.Context
	store   state.Store
	logger  *slog.Logger
	cluster setup.Cluster
	tally   tally
	// own sends for all accounts, unless there is a cluster.
	own *round

	mu       sync.Mutex
	accounts map[channels.Account]*account
	limits   map[channels.Account]channels.Limits
}

// Outlet is an account that the courier can send through.
type Outlet struct {
	// Channel must be comparable, as a pointer is.
	Channel channels.Channel
	Paced   bool
}

type account struct {
	outlet   Outlet
	channel  channels.Channel
	pacer    *pacer
	inFlight chan struct{}
}

// New returns a courier that stops when ctx ends. What it has not sent by then stays in the outbox.
func New(ctx context.Context, store state.Store, outlets []Outlet, logger *slog.Logger) *Courier {
	c := &Courier{ctx: ctx, store: store, logger: logger, limits: map[channels.Account]channels.Limits{}}
	c.own = c.newRound(ctx)
	c.SetOutlets(outlets)
	return c
}

// SetOutlets replaces the accounts. An unchanged one keeps its pace, and what was parked is tried again.
func (c *Courier) SetOutlets(outlets []Outlet) {
	accounts := map[channels.Account]*account{}
	for _, outlet := range outlets {
		id := outlet.Channel.Account()
		if accounts[id] = c.account(id); accounts[id] != nil && accounts[id].outlet == outlet {
			continue
		}
		var rates channels.Limits
		if outlet.Paced {
			rates = outlet.Channel.Limits()
		}
		accounts[id] = &account{outlet: outlet, channel: outlet.Channel, pacer: newPacer(rates), inFlight: make(chan struct{}, maxSendsInFlight)}
	}
	c.mu.Lock()
	c.accounts = accounts
	for id, account := range accounts {
		c.limits[id] = account.channel.Limits()
	}
	c.mu.Unlock()
	c.own.unpark()
}

// Join has the courier send only what it takes over from a cluster. It must be called before any other use.
func (c *Courier) Join(cluster setup.Cluster) { c.cluster = cluster }

// account returns nil for one that is not set up.
func (c *Courier) account(id channels.Account) *account {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.accounts[id]
}

var errNoAccount = &channels.SendError{Refusal: channels.Unauthorized, Err: errors.New("the account is not set up")}

// Resume sends what an earlier process left in the outbox. It must be called before Dispatch.
func (c *Courier) Resume(ctx context.Context) error {
	left, err := state.Read(ctx, c.store, func(tx state.Tx) ([]state.Outgoing, error) { return tx.Outbox().List() })
	c.own.resume(left)
	return err
}

// Post adds messages to the outbox. Once the transaction is committed, hand them to Dispatch.
func Post(tx state.Tx, messages []state.Outgoing) error {
	for _, message := range messages {
		if err := tx.Outbox().Add(message); err != nil {
			return err
		}
	}
	return nil
}

// Dispatch starts sending messages that are in the outbox.
func (c *Courier) Dispatch(messages []state.Outgoing) { c.own.dispatch(messages) }

// Wait returns when all is sent, or the courier's context has ended and its sends with it. It must
// not be called beside Dispatch.
func (c *Courier) Wait() { c.own.running.Wait() }
