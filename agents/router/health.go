package router

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"parley/channels"
)

// AccountState is how an account's connection stands.
type AccountState string

// The states of an account.
const (
	Connecting   AccountState = "connecting" // for the first time
	Connected    AccountState = "connected"
	Reconnecting AccountState = "reconnecting"
	Stopped      AccountState = "stopped" // by a failure that reconnecting cannot mend
	Standby      AccountState = "standby" // it is left to another node of the cluster
)

// AccountHealth is what has become of an account since the router started.
type AccountHealth struct {
	Account channels.Account
	State   AccountState
	Since   time.Time
	BotName string
	// LastError outlasts a reconnect. For a stopped account it is a [*channels.FatalError].
	LastError   error
	LastErrorAt time.Time
	// Sent and Failed count the messages that have left the outbox.
	Sent, Failed int
}

// Health reports on each account, in the set-up's order.
func (r *Router) Health() []AccountHealth {
	var all []AccountHealth
	for _, account := range r.current.Load().setup.Accounts {
		health := r.connections.of(account.Channel)
		health.Sent, health.Failed = r.courier.Sends(health.Account)
		all = append(all, health)
	}
	return all
}

// connections holds the latest connection of each account.
type connections struct {
	mu     sync.Mutex
	latest map[channels.Account]*connection
}

// watch returns listener, which listens for adapter, made to report how that goes.
func (c *connections) watch(adapter, listener channels.Channel, handler channels.Handler, logger *slog.Logger) *connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest == nil {
		c.latest = map[channels.Account]*connection{}
	}
	watched := &connection{Channel: listener, adapter: adapter, handler: handler, logger: logger, health: connecting(adapter)}
	c.latest[adapter.Account()] = watched
	return watched
}

func (c *connections) of(adapter channels.Channel) AccountHealth {
	c.mu.Lock()
	watched := c.latest[adapter.Account()]
	c.mu.Unlock()
	if watched == nil || watched.adapter != adapter {
		return connecting(adapter)
	}
	watched.mu.Lock()
	defer watched.mu.Unlock()
	return watched.health
}

func connecting(adapter channels.Channel) AccountHealth {
	return AccountHealth{Account: adapter.Account(), State: Connecting, Since: time.Now()}
}

type connection struct {
	channels.Channel
	adapter channels.Channel
	handler channels.Handler
	logger  *slog.Logger
	// connected belongs to Keep.
	connected func()

	mu     sync.Mutex
	health AccountHealth
}

func (c *connection) Keep(ctx context.Context, connected func()) {
	c.connected = connected
	c.mu.Lock()
	c.enter(Connecting)
	c.mu.Unlock()
	_ = channels.Supervise(ctx, c, c.handler, c.logger) // it logs a fatal error, and the health shows it
}

func (c *connection) StandBy() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.enter(Standby)
}

func (c *connection) Listen(ctx context.Context, receiver channels.Receiver) (err error) {
	defer func() { // after a panic too
		if ctx.Err() == nil {
			c.lost(err)
		}
	}()
	return c.Channel.Listen(ctx, reporting{receiver, c})
}

func (c *connection) lost(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, fatal := errors.AsType[*channels.FatalError](err); fatal {
		c.enter(Stopped)
	} else {
		c.enter(Reconnecting)
	}
	if err != nil {
		c.health.LastError, c.health.LastErrorAt = err, time.Now()
	}
}

func (c *connection) enter(state AccountState) {
	if c.health.State != state {
		c.health.State, c.health.Since = state, time.Now()
	}
}

type reporting struct {
	channels.Receiver
	to *connection
}

func (r reporting) Connected(botName string) {
	r.to.mu.Lock()
	r.to.enter(Connected)
	r.to.health.BotName = botName
	r.to.mu.Unlock()
	r.Receiver.Connected(botName)
	r.to.connected()
}
