package discord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"parley/channels"
)

const (
	// Catching up leaves half of the 50 requests a second to replies.
	historyRate, historyBurst = 20, 5
	rateLimitsSatOut          = 5
	longestRateLimit          = 2 * time.Minute
)

var errNotAChat = errors.New("the id is not that of a Discord channel or server that the bot can see")

// historian reads what was written earlier.
type historian struct {
	api       *rest
	directory *directory
	guilds    *guilds
	facts     *facts
	pace      *rate.Limiter
}

func newHistorian(api *rest, guilds *guilds, facts *facts) *historian {
	return &historian{api: api, directory: guilds.directory, guilds: guilds, facts: facts, pace: rate.NewLimiter(historyRate, historyBurst)}
}

// missed covers a room with its active threads, and a guild with all its rooms, one channel after
// the other. A channel whose last message is known to be older costs no request. It leaves
// out what is another shard's.
func (h *historian) missed(ctx context.Context, s shard, place channels.Place, since time.Time, handler channels.Handler) error {
	after := idBefore(since)
	busy, err := retryRateLimited(ctx, func() ([]channel, error) { return h.busyChannels(ctx, s, place, after) })
	if err != nil {
		return err
	}
	var failure error
	for _, source := range busy {
		for post, err := range h.messagesAfter(ctx, source.ID, after) {
			// A guild lists its closed channels too, and a thread may have been deleted just now.
			if isHidden(err) {
				if source.ID == channelOf(place) {
					failure = err
				}
				break
			}
			if err == nil {
				err = h.report(ctx, source, post, handler)
			}
			if err != nil {
				return err
			}
		}
	}
	return failure
}

// busyChannels returns the channels of a place that may have a message above an id.
func (h *historian) busyChannels(ctx context.Context, s shard, place channels.Place, after uint64) ([]channel, error) {
	if idNumber(place.Chat) == 0 {
		return nil, rejected(errNotAChat)
	}
	if place.Direct {
		return []channel{{ID: channelOf(place)}}, nil
	}
	view := h.guilds.overviewOf(ctx, s)
	if view.hasArrived(place.Chat) {
		return h.busyIn(ctx, place.Chat, after, func(channel) bool { return true })
	}
	room, err := h.directory.channel(ctx, place.Chat)
	switch {
	case isHidden(err) && place.Thread == "":
		return h.busyInGuild(ctx, s, place.Chat, after)
	case err != nil:
		return nil, err
	case !s.has(room.GuildID):
		return nil, nil
	case room.isCategory():
		return nil, rejected(errNotAChat)
	case place.Thread != "" || room.isThread() || room.GuildID == "":
		// An archived thread is not listed, and may have been written in before it was archived.
		if known, listed := view.channel(room.GuildID, channelOf(place)); listed && !known.hasMessageAfter(after) {
			return nil, nil
		}
		return []channel{{ID: channelOf(place), GuildID: room.GuildID}}, nil
	}
	return h.busyIn(ctx, room.GuildID, after, func(c channel) bool { return c.ID == room.ID || c.ParentID == room.ID })
}

func (h *historian) busyInGuild(ctx context.Context, s shard, id string, after uint64) ([]channel, error) {
	if !s.has(id) {
		return nil, nil
	}
	if s.count() == 1 {
		if ours, err := h.guilds.ids(ctx); err != nil {
			return nil, err
		} else if !slices.Contains(ours, id) {
			return nil, rejected(errNotAChat)
		}
	}
	return h.busyIn(ctx, id, after, func(channel) bool { return true })
}

func (h *historian) busyIn(ctx context.Context, guildID string, after uint64, belongs func(channel) bool) ([]channel, error) {
	all, err := h.guilds.channels(ctx, guildID)
	return slices.DeleteFunc(all, func(c channel) bool { return !belongs(c) || !c.hasMessageAfter(after) }), err
}

func (h *historian) messagesAfter(ctx context.Context, channelID string, after uint64) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		for {
			page, err := h.page(ctx, channelID, following(after, historyPage))
			if err != nil {
				yield(message{}, err)
				return
			}
			for _, post := range page {
				if after = idNumber(post.ID); !yield(post, nil) {
					return
				}
			}
			if len(page) < historyPage {
				return
			}
		}
	}
}

func (h *historian) report(ctx context.Context, source channel, post message, handler channels.Handler) error {
	post.GuildID = source.GuildID
	self, err := retryRateLimited(ctx, func() (user, error) { return h.directory.bot(ctx) })
	if err != nil || !h.facts.isWorthReporting(self, post) || post.Author.ID == self.ID {
		return err
	}
	h.directory.heard.Add(post.ID, post.ChannelID)
	report, err := retryRateLimited(ctx, func() (channels.Message, error) { return h.describe(ctx, self, post) })
	if err != nil {
		return err
	}
	return handler.Handle(ctx, report)
}

// describe first learns what an event would have brought along. A crowd of authors runs into rate
// limits, and those must not cost anyone their rank.
func (h *historian) describe(ctx context.Context, self user, post message) (channels.Message, error) {
	if post.GuildID != "" {
		if err := h.guilds.learnRoles(ctx, post.GuildID); err != nil {
			return channels.Message{}, err
		}
	}
	if post.WebhookID == "" && !post.isJoin() {
		if _, err := h.facts.roles.held(ctx, post.Author.ID, "", membershipLasts); retryAfter(err) > 0 {
			return channels.Message{}, err
		}
	}
	return h.facts.ofMessage(ctx, self, post)
}

func (h *historian) page(ctx context.Context, channelID, query string) ([]message, error) {
	return retryRateLimited(ctx, func() ([]message, error) {
		if err := h.pace.Wait(ctx); err != nil {
			return nil, unavailable(err, 0)
		}
		return h.api.messages(ctx, channelID, query)
	})
}

// retryRateLimited repeats a read that a rate limit has refused.
func retryRateLimited[Result any](ctx context.Context, read func() (Result, error)) (Result, error) {
	for waits := 0; ; waits++ {
		result, err := read()
		wait := retryAfter(err)
		if wait <= 0 || wait > longestRateLimit || waits == rateLimitsSatOut {
			return result, err
		}
		if !pause(ctx, wait) {
			return result, unavailable(ctx.Err(), 0)
		}
	}
}

const (
	historyPage = 100
	// historyPages bounds a search. Catching up is bounded by time instead.
	historyPages = 20
)

func following(id uint64, limit int) string { return fmt.Sprintf("after=%d&limit=%d", id, limit) }

func preceding(id string, limit int) string {
	return fmt.Sprintf("before=%s&limit=%d", url.QueryEscape(id), limit)
}

// messages returns one page of a channel's history, oldest first.
func (r *rest) messages(ctx context.Context, channelID, query string) ([]message, error) {
	var page []message
	if err := r.get(ctx, channelPath(channelID)+"/messages?"+query, &page); err != nil {
		return nil, err
	}
	slices.SortFunc(page, func(a, b message) int { return compareIDs(a.ID, b.ID) })
	return page, nil
}

// channelOf returns the id of a place as Discord has it, for which a thread is a channel.
func channelOf(place channels.Place) string { return cmp.Or(place.Thread, place.Chat) }
