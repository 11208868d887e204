package discord

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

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

// gateway keeps the bot's session between connections, and knows which intents a new one can have.
type gateway struct {
	api                         *rest
	route                       dial.Route
	logger                      *slog.Logger
	readyWithin, longestSilence time.Duration

	last atomic.Pointer[session]
	// contentRefused is about the Message Content intent, and warned says that the log has it.
	contentRefused, warned atomic.Bool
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

// newSession asks where to connect, and thereby tests the token without spending an identify.
func (g *gateway) newSession(ctx context.Context) (*session, error) {
	var answer discordgo.GatewayBotResponse
	if err := g.api.get(ctx, "/gateway/bot", &answer); err != nil {
		return nil, connectError(err, g.api.token)
	}
	if limit := answer.SessionStartLimit; limit.Total > 0 && limit.Remaining <= spareIdentifies {
		renewal := (time.Duration(limit.ResetAfter) * time.Millisecond).Round(time.Second)
		return nil, fmt.Errorf("the bot has nearly used up today's %d connections; Discord renews them in %v", limit.Total, renewal)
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
