package router

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"parley/agents/router/history"
	"parley/agents/router/node"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
)

// recountEvery is how soon a node that has missed the signal learns of new shards.
const recountEvery = 15 * time.Second

// accountListener keeps an account connected, on as many shards as its platform wants.
type accountListener struct {
	router  *Router
	channel channels.Channel
	logger  *slog.Logger
}

func (l accountListener) resharded() txn.Signal {
	return txn.Signal("shards of " + l.channel.Account().String())
}

func (l accountListener) run(ctx context.Context) {
	sharder, canShard := l.channel.(channels.Sharder)
	if !canShard {
		l.start(ctx, l.channel).wait()
		return
	}
	for count := l.awaitOtherCount(ctx, 0); ctx.Err() == nil; {
		var shards []channels.Channel
		for _, shard := range sharder.Split(count, shardNotes{l.router.db, l.channel.Account()}) {
			shards = append(shards, shard)
		}
		current, replace := context.WithCancelCause(ctx)
		listening := l.start(current, shards...)
		count = l.awaitOtherCount(ctx, count)
		replace(node.ErrResharded)
		listening.wait()
	}
}

// awaitOtherCount returns the stored number of shards once that differs from known.
func (l accountListener) awaitOtherCount(ctx context.Context, known int) int {
	for ctx.Err() == nil {
		changed, wait := l.router.db.Next(l.resharded()), recountEvery
		count, err := txn.Read(ctx, l.router.db, func(tx Tx) (int, error) { return tx.Listening().Shards(l.channel.Account()) })
		if err != nil {
			wait = time.Second
		} else if count != known {
			return count
		}
		txn.Await(ctx, changed, wait)
	}
	return known
}

func (l accountListener) start(ctx context.Context, shards ...channels.Channel) *task {
	r := l.router
	rulesNow := func() rules.Account {
		now, _ := r.current.Load().setup.Accounts.Get(l.channel.Account())
		return now.Rules
	}
	var links []*connection
	var parts []func(context.Context)
	for id, channel := range shards {
		shard, logger := state.Shard{Account: channel.Account(), ID: id, Count: len(shards)}, l.logger
		if shard.Count > 1 {
			logger = logger.With("shard", id)
		}
		link := newConnection(resharding{history.CatchUp(channel, shard, r.db, rulesNow, logger), l, shard.Count}, r, logger)
		links, parts = append(links, link), append(parts, func(ctx context.Context) {
			if r.node == nil {
				link.Keep(ctx, func() {})
			} else {
				r.node.Serve(ctx, channel, shard, link)
			}
		})
	}
	r.connections.watch(l.channel, links)
	return start(ctx, parts...)
}

// resharding is one of count shards, which passes the platform's wish for another number on to all of them.
type resharding struct {
	channels.Channel
	of    accountListener
	count int
}

func (s resharding) Listen(ctx context.Context, receiver channels.Receiver) error {
	err := s.Channel.Listen(ctx, receiver)
	wanted, asks := errors.AsType[*channels.ReshardError](err)
	if !asks {
		return err
	}
	if err := txn.Update(ctx, s.of.router.db, func(c Change) error {
		c.Signal(s.of.resharded())
		return c.Listening().Reshard(s.Account(), s.count, wanted.Count)
	}); err != nil {
		return err
	}
	s.of.logger.Info("account resharded", "account", s.Account().String(), "shards", wanted.Count)
	txn.Sleep(ctx, recountEvery) // until it is replaced
	return wanted
}

// shardNotes implements [channels.Notes].
type shardNotes struct {
	db      txn.Store
	account channels.Account
}

func (n shardNotes) Get(ctx context.Context, name string) (string, error) {
	return txn.Read(ctx, n.db, func(tx Tx) (string, error) { return tx.Listening().Note(n.account, name) })
}

func (n shardNotes) Set(ctx context.Context, name, value string, lasts time.Duration) error {
	return txn.Update(ctx, n.db, func(tx Tx) error { return tx.Listening().SetNote(n.account, name, value, time.Now().Add(lasts)) })
}

func (n shardNotes) Claim(ctx context.Context, name string, lasts time.Duration) (wait time.Duration, _ error) {
	var takenUntil time.Time
	err := txn.Update(ctx, n.db, func(tx Tx) (err error) {
		takenUntil, err = tx.Listening().Claim(n.account, name, time.Now().Add(lasts))
		return err
	})
	if !takenUntil.IsZero() {
		wait = max(time.Until(takenUntil), time.Millisecond)
	}
	return wait, err
}
