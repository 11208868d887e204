package history

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
)

const (
	// overlap covers a socket that died before anyone noticed, and a difference of clocks.
	overlap     = 5 * time.Minute
	noteEvery   = time.Minute
	maxPlaces   = 1000
	threadsKept = 7 * 24 * time.Hour
	maxRounds   = 6
)

// CatchUp returns the channel, made to fetch after each connect what was written while it was away, if
// its platform has a history. It goes by a stored span of time and not by the last message seen, which a
// live message would move past the gap.
func CatchUp(channel channels.Channel, shard state.Shard, store txn.Store, current func() rules.Account, logger *slog.Logger) channels.Channel {
	historian, ok := channel.(channels.Historian)
	if !ok {
		return channel
	}
	return &catching{Channel: channel, historian: historian, shard: shard, rules: current, store: store, logger: logger.With("account", channel.Account().String())}
}

type listeningTx interface{ Listening() state.Listening }

type catching struct {
	channels.Channel
	historian channels.Historian
	shard     state.Shard
	rules     func() rules.Account
	store     txn.Store
	logger    *slog.Logger
}

type onConnect struct {
	channels.Receiver
	then func()
}

func (r onConnect) Connected(botName string) {
	r.Receiver.Connected(botName)
	r.then()
}

func (c *catching) Listen(ctx context.Context, receiver channels.Receiver) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Stored before the first connection, so that no crash can come between the two.
	coverage, err := c.coverage(ctx)
	if err != nil {
		return err
	}
	return c.Channel.Listen(ctx, onConnect{receiver, sync.OnceFunc(func() {
		running.Go(func() { c.keepCovered(ctx, coverage, receiver) })
	})})
}

func (c *catching) coverage(ctx context.Context) (coverage state.Coverage, err error) {
	err = txn.Update(ctx, c.store, func(tx listeningTx) error {
		if coverage, err = tx.Listening().Coverage(c.shard); err != nil || !coverage.From.IsZero() {
			return err
		}
		coverage = state.Coverage{From: time.Now(), Until: time.Now()}
		return tx.Listening().SetCoverage(c.shard, coverage)
	})
	return coverage, err
}

// keepCovered moves the span's end only once the gap is filled, so a crash meanwhile leaves it open.
func (c *catching) keepCovered(ctx context.Context, coverage state.Coverage, handler channels.Handler) {
	since := slices.MaxFunc([]time.Time{coverage.From, coverage.Until.Add(-overlap), time.Now().Add(-c.rules().CatchUpAge)}, time.Time.Compare)
	left, err := backoff.Retry(ctx, func() ([]channels.Place, error) { return c.places(ctx) }, backoff.WithMaxElapsedTime(0))
	if err != nil {
		return // it outlasts a store that is away, so the connection has ended
	}
	for warned := false; ; warned = warned || err != nil {
		if left, err = c.fill(ctx, left, since, handler); err == nil {
			coverage.Until = time.Now()
			err = txn.Update(ctx, c.store, func(tx listeningTx) error { return tx.Listening().SetCoverage(c.shard, coverage) })
		}
		if err != nil && !warned && ctx.Err() == nil {
			c.logger.Warn("could not catch up on all missed messages; trying again", "error", err)
		}
		if !txn.Sleep(ctx, noteEvery) {
			return
		}
	}
}

// fill returns the places that it could not read.
func (c *catching) fill(ctx context.Context, places []channels.Place, since time.Time, handler channels.Handler) ([]channels.Place, error) {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		var failure error
		places = slices.DeleteFunc(places, func(place channels.Place) (done bool) {
			err := c.historian.Missed(ctx, place, since, replay{handler, since})
			if refused, ok := errors.AsType[*channels.SendError](err); ok && refused.Refusal == channels.Rejected {
				c.logger.Debug("a chat's history cannot be read", "chat", place.Chat, "error", err)
			} else if err != nil {
				failure = err
				return false
			}
			return true
		})
		return struct{}{}, failure
	}, backoff.WithMaxTries(maxRounds), backoff.WithMaxElapsedTime(0))
	return places, err
}

// replay hands over a message that was posted and edited within the gap as both. An edit alone would get no answer.
type replay struct {
	channels.Handler
	since time.Time
}

func (r replay) Handle(ctx context.Context, message channels.Message) error {
	if posted := message; !message.Edited.IsZero() && !message.Time.Before(r.since) {
		posted.Edited = time.Time{}
		if err := r.Handler.Handle(ctx, posted); err != nil {
			return err
		}
	}
	return r.Handler.Handle(ctx, message)
}

func (c *catching) places(ctx context.Context) ([]channels.Place, error) {
	if c.rules().CatchUpAge == 0 {
		return nil, nil
	}
	known, err := txn.Read(ctx, c.store, func(tx listeningTx) ([]state.KnownPlace, error) {
		return tx.Listening().Known(c.Account(), time.Now().Add(-threadsKept), maxPlaces*c.shard.Count)
	})
	var places []channels.Place
	shard, _ := c.Channel.(channels.Shard)
	for _, place := range known {
		// Of a room whose space is not known, only the adapter can find out whose it is.
		if shard == nil || place.Space == "" && !place.Direct || shard.Hears(place.Space) {
			places = append(places, place.Place)
		}
	}
	for _, room := range c.rules().Rooms {
		place := channels.Place{Account: c.Account()}
		if place.Chat, place.Thread, _ = strings.Cut(room.ID, ":"); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	// What an adapter learns of a room can spare it the requests for that room's threads.
	slices.SortStableFunc(places, func(a, b channels.Place) int { return cmp.Compare(min(len(a.Thread), 1), min(len(b.Thread), 1)) })
	return places, err
}
