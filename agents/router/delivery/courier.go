// Package delivery takes what an agent or the gateway has to say to a chat. It renders, paces and
// sends, and it is the only place that ever repeats a send.
package delivery

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
	"parley/scope"
)

const (
	// maxSendsInFlight bounds one account's open connections.
	maxSendsInFlight = 64
	// unsentKept is how long a message waits for its account to come back into the config, or to get a token.
	unsentKept = 7 * 24 * time.Hour
)

// Tx is what delivery stores.
type Tx interface {
	Outbox() state.Outbox
	Previews() state.Previews
	Receipts() state.Receipts
	Inbox() state.Inbox
}

// Change is a [Tx] that may post.
type Change interface {
	Tx
	txn.Change
}

// Courier sends the outbox: in order within a place, and side by side across places.
type Courier struct {
	// Reported, if it is set before the first send, is told what became of each job's report.
	Reported func(ctx context.Context, job string, failure error)

	ctx context.Context
	db  txn.Store
	// cluster, unless it is nil, has the courier send only what it takes over.
	cluster setup.Cluster
	logger  *slog.Logger
	running sync.WaitGroup

	mu       sync.Mutex
	accounts map[channels.Account]*account
	// queues are, in a cluster, those of the accounts that it has taken over.
	queues map[channels.Account]*queue
	// limits remember an account that has left the config, so that a turn under way can still store its answer.
	limits       map[channels.Account]channels.Limits
	sent, failed map[channels.Account]int
}

// account is one that the courier can send through.
type account struct {
	channel  channels.Channel
	paced    bool
	pacer    *pacer
	inFlight chan struct{}
	// replaced is closed when a reload has changed or removed the account.
	replaced chan struct{}
}

// New returns a courier that stops when ctx ends. What it has not sent by then stays in the outbox.
func New(ctx context.Context, db txn.Store, cluster setup.Cluster, logger *slog.Logger) *Courier {
	return &Courier{
		ctx: ctx, db: db, cluster: cluster, logger: logger, queues: map[channels.Account]*queue{},
		limits: map[channels.Account]channels.Limits{}, sent: map[channels.Account]int{}, failed: map[channels.Account]int{},
	}
}

// SetAccounts replaces the accounts. An unchanged one keeps its pace, and what was parked is tried again.
func (c *Courier) SetAccounts(accounts setup.Accounts) {
	c.mu.Lock()
	before := c.accounts
	c.accounts = map[channels.Account]*account{}
	for _, next := range accounts {
		id, limits := next.Channel.Account(), next.Channel.Limits()
		if c.limits[id] = limits; before[id] != nil && before[id].channel == next.Channel && before[id].paced == next.Rules.Pacing {
			c.accounts[id] = before[id]
			delete(before, id)
			continue
		}
		if !next.Rules.Pacing {
			limits = channels.Limits{ThreadsAreChats: limits.ThreadsAreChats}
		}
		c.accounts[id] = &account{
			channel: next.Channel, paced: next.Rules.Pacing, pacer: newPacer(limits),
			inFlight: make(chan struct{}, maxSendsInFlight), replaced: make(chan struct{}),
		}
	}
	queues := slices.Collect(maps.Values(c.queues))
	c.mu.Unlock()
	for _, gone := range before {
		close(gone.replaced)
	}
	for _, q := range queues {
		q.unpark()
	}
}

// account returns nil for one that is not set up.
func (c *Courier) account(id channels.Account) *account {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.accounts[id]
}

// queueOf returns nil for an account that another node has to serve.
func (c *Courier) queueOf(id channels.Account) *queue {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.queues[id] == nil && c.cluster == nil {
		c.queues[id] = c.newQueue(c.ctx, id, &c.running)
	}
	return c.queues[id]
}

// Resume sends what an earlier process left in the outbox. It must be called before Dispatch.
func (c *Courier) Resume(ctx context.Context) error {
	oldest, err := txn.Read(ctx, c.db, func(tx Tx) ([]state.Outgoing, error) { return tx.Outbox().Oldest() })
	for i := 0; i < len(oldest) && err == nil; i++ {
		err = c.queueOf(oldest[i].To.Account).collect()
	}
	return err
}

// Dispatch implements [txn.Courier].
func (c *Courier) Dispatch(messages []state.Outgoing) {
	for _, message := range messages {
		if q := c.queueOf(message.To.Account); q != nil {
			q.offer(message)
		}
	}
}

// Serves implements [txn.Courier].
func (c *Courier) Serves(account channels.Account) bool { return c.queueOf(account) != nil }

// Wait returns when all is sent, or the courier's context has ended and its sends with it. It must
// not be called beside Dispatch.
func (c *Courier) Wait() { c.running.Wait() }

// Sends returns how many of an account's messages were delivered, and how many were not.
func (c *Courier) Sends(account channels.Account) (sent, failed int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sent[account], c.failed[account]
}

// Backlog estimates how long an item's answer would wait for the platform's rates, were it ready now.
// The questions that staff ask go before those of guests, so only a guest's counts those before it.
func (c *Courier) Backlog(tx Tx, item state.Item) (time.Duration, error) {
	// Where nothing is paced, these keep answers from piling up behind a platform that is down.
	const leastPerChat, leastPerAccount = 100 * time.Millisecond, 15 * time.Millisecond
	to := item.ReplyTo
	account := c.account(to.Account)
	if account == nil {
		return 0, nil
	}
	limits := account.pacer.limits
	ofAccount, ofChat, err := tx.Outbox().Count(to)
	if limits.ThreadsAreChats && to.Thread != "" {
		ofChat = 0
	} else if err == nil && account.paced && !to.Direct && item.Input.Speaker.Rank == scope.Guest {
		var ahead int
		ahead, err = tx.Inbox().Ahead(item)
		ofChat += ahead
	}
	return max(time.Duration(ofChat)*max(chatRate(limits, to).Every, leastPerChat), time.Duration(ofAccount)*max(limits.AccountRate.Every, leastPerAccount)), err
}

var errTooOld = errors.New("its account has had no token that works for a week")

// Prune gives up the messages that have waited too long, until ctx ends.
func (c *Courier) Prune(ctx context.Context) {
	for wait := time.Minute; txn.Sleep(ctx, wait); wait = time.Hour {
		if err := c.prune(ctx, time.Now().Add(-unsentKept)); err != nil && ctx.Err() == nil {
			c.logger.Warn("could not look for messages that are too old to send", "error", err)
		}
	}
}

func (c *Courier) prune(ctx context.Context, before time.Time) error {
	for {
		oldest, err := txn.Read(ctx, c.db, func(tx Tx) ([]state.Outgoing, error) { return tx.Outbox().Oldest() })
		if oldest = slices.DeleteFunc(oldest, func(m state.Outgoing) bool { return m.Created.After(before) }); len(oldest) == 0 {
			return err
		}
		for _, message := range oldest {
			c.record(message, "", errTooOld)
		}
	}
}

func (c *Courier) loggerFor(message state.Outgoing) *slog.Logger {
	return message.Turn.Mark(c.logger).With("account", message.To.Account.String(), "chat", message.To.Chat+message.To.User)
}

// record takes a message out of the outbox. It returns only once that is stored, since a restart doubts
// only a lane's first message, and it outlasts a lease, or the next node would send the message again.
func (c *Courier) record(message state.Outgoing, messageID string, failure error) {
	count := c.sent
	if failure != nil {
		count = c.failed
		c.loggerFor(message).Error("a message could not be delivered", "error", failure)
	}
	c.mu.Lock()
	count[message.To.Account]++
	c.mu.Unlock()
	for level := slog.LevelError; ; level = slog.LevelDebug {
		err := txn.Update(context.WithoutCancel(c.ctx), c.db, func(tx Tx) error {
			if failure != nil && message.Answers != 0 {
				if err := tx.Receipts().SetEnding(message.Answers, state.Undelivered); err != nil {
					return err
				}
			}
			return tx.Outbox().Done(message, messageID)
		})
		if err == nil {
			break
		}
		if c.loggerFor(message).Log(c.ctx, level, "could not record a send", "error", err); !txn.Sleep(c.ctx, storeAgainAfter) {
			return
		}
	}
	if message.Job != "" && c.Reported != nil {
		c.Reported(c.ctx, message.Job, failure)
	}
}
