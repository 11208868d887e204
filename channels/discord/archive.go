package discord

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"parley/channels"
	"parley/channels/internal/window"
)

// A thread is archived at most a week after its last message.
const archivedWithin = 8 * 24 * time.Hour

var errNoHistory = errors.New("the bot may not read this channel's past: give its role Read Message History there")

func (a *adapter) Before(ctx context.Context, place channels.Place, since, until time.Time) ([]channels.Posted, time.Time, error) {
	at, err := a.audiences.locate(ctx, place.Chat, place.Thread)
	if err != nil {
		return nil, time.Time{}, err
	}
	self, err := a.directory.bot(ctx)
	if err != nil {
		return nil, time.Time{}, err
	}
	within := window.New(since, until, time.Millisecond)
	posts, err := a.history.within(ctx, at, within)
	if err != nil {
		return nil, time.Time{}, err
	}
	slices.SortFunc(posts, func(a, b message) int { return compareIDs(a.ID, b.ID) })
	posts = slices.CompactFunc(posts, func(a, b message) bool { return a.ID == b.ID })
	if err := a.checkShown(ctx, at, self, posts); err != nil {
		return nil, time.Time{}, err
	}
	var found []channels.Posted
	for _, post := range window.Newest(within, posts, func(m message) time.Time { return idTime(m.ID) }) {
		if post.GuildID = at.room.GuildID; !post.isSpoken() {
			continue
		}
		posted := channels.Posted{Time: idTime(post.ID)}
		if posted.Quote, err = a.facts.read(ctx, self, post); err != nil {
			return nil, time.Time{}, err
		}
		if post.ChannelID != at.room.ID {
			posted.Thread = post.ChannelID
		}
		found = append(found, posted)
	}
	return found, within.Reached, nil
}

// checkShown tells a quiet room from one whose messages Discord leaves out, or empties, without a word.
func (a *adapter) checkShown(ctx context.Context, at location, self user, posts []message) error {
	switch {
	case at.room.GuildID == "":
	case len(posts) == 0:
		if rights, err := a.audiences.rights(ctx, at, self.ID); err == nil && !rights.Read {
			return rejected(errNoHistory)
		}
	case slices.ContainsFunc(posts, func(post message) bool {
		post.GuildID = at.room.GuildID
		return !post.isNotice() && a.facts.isWithheld(post)
	}):
		var app application
		if err := a.api.get(ctx, "/applications/@me", &app); err != nil || app.hasContent() {
			return err
		}
		return rejected(fmt.Errorf("%s: %s", intentProblem, intentRemedy))
	}
	return nil
}

// within returns at least the messages that lie in the window as it is afterwards.
func (h *historian) within(ctx context.Context, at location, w *window.Window) (posts []message, err error) {
	if at.thread.ID != "" {
		return h.threadWithin(ctx, at, w)
	}
	if !at.room.isForum() {
		if posts, err = h.lastWithin(ctx, at.room.ID, w); err != nil || !at.room.holdsThreads() {
			return posts, err
		}
	}
	threads, err := h.publicThreads(ctx, at.room.channel, w)
	if err != nil {
		return nil, err
	}
	for _, id := range w.Choose(threads) {
		replies, err := h.lastWithin(ctx, id, w)
		if err != nil && !isGone(err) {
			return nil, err
		}
		posts = append(posts, replies...)
	}
	return posts, nil
}

// threadWithin includes the message in the room that the thread began with.
func (h *historian) threadWithin(ctx context.Context, at location, w *window.Window) ([]message, error) {
	posts, err := h.lastWithin(ctx, at.thread.ID, w)
	if err != nil && !isGone(err) { // a thread that is yet to be opened has only that message
		return nil, err
	}
	if at.room.isForum() || !w.Has(idTime(at.thread.ID)) {
		return posts, nil
	}
	var starter message
	if err := h.api.get(ctx, messagePath(at.room.ID, at.thread.ID), &starter); isGone(err) {
		return posts, nil
	} else if err != nil {
		return nil, err
	}
	return append(posts, starter), nil
}

func (h *historian) lastWithin(ctx context.Context, channelID string, w *window.Window) ([]message, error) {
	page, err := h.page(ctx, channelID, preceding(strconv.FormatUint(idBefore(w.Until)+1, 10), historyPage))
	if len(page) == historyPage {
		w.Leave(idTime(page[0].ID))
	}
	return page, err
}

func (h *historian) publicThreads(ctx context.Context, room channel, w *window.Window) (threads []window.Thread, _ error) {
	active, err := retryRateLimited(ctx, func() ([]channel, error) { return h.guilds.channels(ctx, room.GuildID) })
	if err != nil {
		return nil, err
	}
	archived, err := h.archivedThreads(ctx, room.ID, w)
	seen := map[string]bool{}
	for _, c := range append(active, archived...) {
		if c.ParentID == room.ID && c.isThread() && !c.isPrivateThread() && c.LastMessageID != "" && !seen[c.ID] {
			seen[c.ID] = true
			h.directory.addChannel(c) // for a forum post's title
			threads = append(threads, window.Thread{ID: c.ID, First: idTime(c.ID), Last: idTime(c.LastMessageID)})
		}
	}
	return threads, err
}

// archivedThreads are listed by when they were archived, latest first. After the first page it skips to those
// that ended soon after the window, and then to those that ended within it.
func (h *historian) archivedThreads(ctx context.Context, roomID string, w *window.Window) (all []channel, _ error) {
	var last time.Time
	for _, skipTo := range []time.Time{{}, w.Until.Add(archivedWithin), w.Until} {
		query := url.Values{"limit": {strconv.Itoa(historyPage)}}
		if !skipTo.IsZero() {
			query.Set("before", slices.MinFunc([]time.Time{last, skipTo}, time.Time.Compare).UTC().Format(time.RFC3339Nano))
		}
		page, err := retryRateLimited(ctx, func() (page threadList, err error) {
			err = h.api.get(ctx, channelPath(roomID)+"/threads/archived/public?"+query.Encode(), &page)
			return page, err
		})
		if err != nil && !isHidden(err) {
			return nil, err
		}
		if all = append(all, page.Threads...); !page.HasMore || len(page.Threads) == 0 {
			return all, nil
		}
		if last, err = time.Parse(time.RFC3339, all[len(all)-1].Thread.ArchivedAt); err != nil || last.Before(w.Since) {
			return all, err
		}
	}
	w.Leave(last)
	return all, nil
}
