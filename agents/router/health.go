package router

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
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
	// Shards has the state of each, if there are several. State is then the worst of those that this node has.
	Shards []AccountState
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

// connections holds the latest connections of each account, one for each shard.
type connections struct {
	mu     sync.Mutex
	latest map[channels.Account]watched
}

type watched struct {
	adapter channels.Channel
	shards  []*connection
}

func (c *connections) watch(adapter channels.Channel, shards []*connection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest == nil {
		c.latest = map[channels.Account]watched{}
	}
	c.latest[adapter.Account()] = watched{adapter, shards}
}

var bestFirst = []AccountState{Standby, Connected, Connecting, Reconnecting, Stopped}

func (c *connections) of(adapter channels.Channel) AccountHealth {
	c.mu.Lock()
	latest := c.latest[adapter.Account()]
	c.mu.Unlock()
	if latest.adapter != adapter {
		return connecting(adapter)
	}
	var all []AccountHealth
	for _, shard := range latest.shards {
		shard.mu.Lock()
		all = append(all, shard.health)
		shard.mu.Unlock()
	}
	worst := slices.MaxFunc(all, func(a, b AccountHealth) int {
		return cmp.Or(slices.Index(bestFirst, a.State)-slices.Index(bestFirst, b.State), a.LastErrorAt.Compare(b.LastErrorAt), a.Since.Compare(b.Since))
	})
	for _, health := range all {
		if worst.BotName = cmp.Or(worst.BotName, health.BotName); len(all) > 1 {
			worst.Shards = append(worst.Shards, health.State)
		}
	}
	return worst
}

func connecting(channel channels.Channel) AccountHealth {
	return AccountHealth{Account: channel.Account(), State: Connecting, Since: time.Now()}
}

// connection is a channel that reports how its listening goes.
type connection struct {
	channels.Channel
	handler channels.Handler
	logger  *slog.Logger
	// connected belongs to Keep.
	connected func()

	mu     sync.Mutex
	health AccountHealth
}

func newConnection(channel channels.Channel, handler channels.Handler, logger *slog.Logger) *connection {
	return &connection{Channel: channel, handler: handler, logger: logger, health: connecting(channel)}
}

func (c *connection) Keep(ctx context.Context, connected func()) {
	c.connected = connected
	c.mu.Lock()
	c.enter(Connecting)
	c.mu.Unlock()
	_ = channels.Supervise(ctx, c, c.handler, c.logger) // it logs a fatal error, and the health shows it
}

// StandBy leaves a stopped account so, since its remedy is still needed.
func (c *connection) StandBy() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.health.State != Stopped {
		c.enter(Standby)
	}
}

// HasFailed goes by attempts that have ended, so a shard's wait for its turn to connect does not count.
func (c *connection) HasFailed() bool {
	const inVainFor = 10 * time.Second
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.health.State == Stopped || c.health.State == Reconnecting && c.health.LastErrorAt.Sub(c.health.Since) >= inVainFor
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
