package discord

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

const (
	// Discord takes one identify of a bucket in 5 s. The rest is for the time that it takes to connect.
	identifyEvery = 6 * time.Second
	// Of the shards that wait for a bucket, the first in order asks first.
	identifyStagger = 25 * time.Millisecond
	// Discord limits how often it is asked where to connect, so shards that start together ask once.
	gatewayAnswerLasts = 5 * time.Second
	// Far beyond the largest bot. It bounds what a wrong answer can start.
	mostShards = 1 << 14
)

// shard is its id and the number of shards, as an identify has them. The zero value is a bot without shards.
type shard [2]int

func (s shard) id() int    { return s[0] }
func (s shard) count() int { return max(s[1], 1) }

// has takes "" for the DMs, which go to shard 0.
func (s shard) has(guildID string) bool {
	return (idNumber(guildID)>>22)%uint64(s.count()) == uint64(s.id())
}

// Split implements [channels.Sharder]. The shards share all but their sessions.
func (a *adapter) Split(count int, notes channels.Notes) []channels.Shard {
	if count == 1 {
		a.sharding.Store(nil)
		return []channels.Shard{a}
	}
	all := &fleet{count: count, notes: notes}
	a.sharding.Store(all)
	shards := make([]channels.Shard, count)
	for id := range shards {
		part := *a
		part.logger = a.logger.With("shard", id)
		part.gateway = newGateway(a.api, a.gateway.route, part.logger)
		part.gateway.shard, part.gateway.fleet = shard{id, count}, all
		shards[id] = &part
	}
	return shards
}

func (a *adapter) Hears(space string) bool { return a.gateway.shard.has(space) }

// sharding holds nil for a bot without shards.
type sharding = atomic.Pointer[fleet]

// fleet is all of a bot's shards, some of which may listen in other processes.
type fleet struct {
	count int
	notes channels.Notes

	mu       sync.Mutex
	answer   discordgo.GatewayBotResponse
	answered time.Time
}

// recall asks where to connect, unless another shard has just done so.
func (f *fleet) recall(ask func() (discordgo.GatewayBotResponse, error)) (discordgo.GatewayBotResponse, error) {
	if f == nil {
		return ask()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.answered) >= gatewayAnswerLasts {
		answer, err := ask()
		if err != nil {
			return answer, err
		}
		f.answer, f.answered = answer, time.Now()
	}
	return f.answer, nil
}

// awaitBucket returns when a shard may identify.
func (f *fleet) awaitBucket(ctx context.Context, s shard, buckets int) error {
	name, stagger := fmt.Sprint("identify ", s.id()%buckets), time.Duration(s.id()/buckets)*identifyStagger
	for wait := time.Duration(0); pause(ctx, wait+stagger); {
		var err error
		if wait, err = f.notes.Claim(ctx, name, identifyEvery); err != nil || wait == 0 {
			return err
		}
	}
	return ctx.Err()
}

// pause reports false if ctx has ended.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err() == nil
}
