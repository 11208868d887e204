package discord

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
	"parley/channels/dial"
)

const (
	basicIntents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages |
		discordgo.IntentGuildMessageReactions | discordgo.IntentDirectMessageReactions

	readyWithin = 10 * time.Second
	// Discord acknowledges a heartbeat about every 41 s.
	longestSilence = 90 * time.Second
	// Discord resets the token of a bot that uses up its identifies. The supervisor's backoff
	// prevents that within one process; this reserve does so across restarts.
	spareIdentifies = 25
)

// session is one stream of events. It outlives a connection by some minutes, and replays to the
// next one what has happened since.
type session struct {
	// id is empty until Discord has confirmed the session, and again once it has ended.
	id      string
	address string
	intents discordgo.Intent
	// sequence is that of the last event which needs no replay.
	sequence int64

	self          user
	applicationID string
	overview      *overview
}

func (s *session) canResume() bool { return s != nil && s.id != "" }

func (s *session) hasContent() bool { return s.intents&discordgo.IntentMessageContent != 0 }

// gateway keeps a shard's session between connections, and knows which intents a new one can have.
type gateway struct {
	api                         *rest
	route                       dial.Route
	logger                      *slog.Logger
	readyWithin, longestSilence time.Duration
	// Both are zero for a bot without shards.
	shard shard
	fleet *fleet

	last atomic.Pointer[session]
	// contentRefused is about the Message Content intent, and warned says that the log has it.
	contentRefused, warned atomic.Bool
}

func newGateway(api *rest, route dial.Route, logger *slog.Logger) *gateway {
	return &gateway{api: api, route: route, logger: logger, readyWithin: readyWithin, longestSilence: longestSilence}
}

// takeSession returns the last session, or nil. One that lacks the Message Content intent is given up
// once the application has it, since a session keeps the intents that it began with.
func (g *gateway) takeSession(ctx context.Context) *session {
	last := g.last.Swap(nil)
	switch {
	case last == nil:
	case !g.contentRefused.Load():
		g.warned.Store(false)
	default:
		var app application
		if g.api.get(ctx, "/applications/@me", &app) == nil && app.hasContent() {
			g.contentRefused.Store(false)
			return nil
		}
	}
	return last
}

// ask finds out where to connect, and thereby tests the token without spending an identify.
func (g *gateway) ask(ctx context.Context) (answer discordgo.GatewayBotResponse, err error) {
	if err := g.api.get(ctx, "/gateway/bot", &answer); err != nil {
		return answer, connectError(err, g.api.token)
	}
	if answer.Shards = max(answer.Shards, 1); answer.Shards > mostShards {
		return answer, fmt.Errorf("the gateway recommends %d shards, which cannot be right", answer.Shards)
	}
	return answer, nil
}

// locate is ask, but makes do with the address alone if Discord, or a proxy before it, gives no advice.
func (g *gateway) locate(ctx context.Context) (discordgo.GatewayBotResponse, error) {
	answer, err := g.ask(ctx)
	if _, fatal := errors.AsType[*channels.FatalError](err); err == nil || fatal {
		return answer, err
	}
	plain := discordgo.GatewayBotResponse{Shards: g.shard.count()}
	if g.api.get(ctx, "/gateway", &plain) != nil {
		return answer, err
	}
	g.logger.Warn("connecting without Discord's advice on shards and on the day's connections", "error", err)
	return plain, nil
}

// ended classifies the reason why a connection has ended.
func (g *gateway) ended(ctx context.Context, reason error) error {
	if code := closeCode(reason); code == closeInvalidShard || code == closeShardingRequired {
		if answer, err := g.ask(ctx); err != nil {
			return err
		} else if answer.Shards != g.shard.count() {
			return &channels.ReshardError{Count: answer.Shards}
		}
	}
	return connectError(reason, g.api.token)
}

// newSession returns when the shard may identify.
func (g *gateway) newSession(ctx context.Context) (*session, error) {
	answer, err := g.fleet.recall(func() (discordgo.GatewayBotResponse, error) { return g.locate(ctx) })
	if err != nil {
		return nil, err
	}
	count, limit := g.shard.count(), answer.SessionStartLimit
	// Discord recommends a shard for about 1,000 guilds and allows 2,500. New shards cost each its session, so a small change is left.
	if answer.Shards >= 2*count || 2*answer.Shards <= count {
		return nil, &channels.ReshardError{Count: answer.Shards}
	}
	if others := count - 1; limit.Total > 0 && limit.Remaining <= spareIdentifies+others {
		renewal := (time.Duration(limit.ResetAfter) * time.Millisecond).Round(time.Second)
		return nil, fmt.Errorf("the bot has nearly used up today's %d connections; Discord renews them in %v", limit.Total, renewal)
	}
	if g.fleet != nil {
		if err := g.fleet.awaitBucket(ctx, g.shard, max(limit.MaxConcurrency, 1)); err != nil {
			return nil, err
		}
	}
	fresh := &session{address: answer.URL, intents: basicIntents, overview: newOverview(nil)}
	if !g.contentRefused.Load() {
		fresh.intents |= discordgo.IntentMessageContent
	}
	return fresh, nil
}

// doWithoutContent makes new sessions leave the Message Content intent out.
func (g *gateway) doWithoutContent() {
	if g.contentRefused.Store(true); !g.warned.Swap(true) {
		g.logger.Warn(intentProblem, "remedy", intentRemedy)
	}
}
