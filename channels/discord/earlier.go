package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

const (
	// A thread may open with a few notices, such as who was added to it.
	openingWithin = 10
	// An answer waits for these pages, so what lies beyond them is not counted but estimated.
	countedPages = 3
)

func (h *historian) earlier(ctx context.Context, thread channels.Place, beforeID string, limit int) ([]channels.Quote, error) {
	if limit <= 0 || beforeID == thread.Thread { // nothing precedes the message that starts a thread
		return nil, nil
	}
	beforeID = cmp.Or(beforeID, strconv.FormatUint(math.MaxInt64, 10))
	self, err := h.directory.bot(ctx)
	if err != nil {
		return nil, err
	}
	posts, unread, err := h.latest(ctx, channelOf(thread), beforeID, limit)
	if err != nil {
		return nil, err
	}
	opening, err := h.opening(ctx, thread)
	if err != nil {
		return nil, err
	}
	if opening.ID != "" && compareIDs(opening.ID, beforeID) < 0 && (len(posts) == 0 || posts[0].ID != opening.ID) {
		posts = slices.Insert(posts, 0, opening)
	}
	if len(posts) == 0 {
		return nil, nil
	}
	cut := max(len(posts)-limit, 0)
	posts = slices.Delete(posts, 1, 1+cut)
	room, _ := h.directory.channels.Get(thread.Chat)
	quotes := make([]channels.Quote, len(posts))
	for i, post := range posts {
		post.GuildID = room.GuildID
		if quotes[i], err = h.facts.read(ctx, self, post); err != nil {
			return nil, err
		}
	}
	quotes[0].Skipped = cut + unread
	return quotes, nil
}

// latest returns the spoken messages before an id, oldest first: at least limit if there are so many.
// It also says about how many precede them.
func (h *historian) latest(ctx context.Context, channelID, beforeID string, limit int) (spoken []message, unread int, err error) {
	for pages := 0; pages < historyPages && (len(spoken) < limit || pages < countedPages); pages++ {
		page, err := h.api.messages(ctx, channelID, preceding(beforeID, historyPage))
		if err != nil && len(spoken) < limit {
			return nil, 0, err
		} else if err != nil { // the page was only to be counted
			break
		}
		more := len(page) == historyPage
		if more {
			beforeID, unread = page[0].ID, page[0].Position
		}
		spoken = append(slices.DeleteFunc(page, func(post message) bool { return !post.isSpoken() }), spoken...)
		if !more {
			return spoken, 0, nil
		}
	}
	return spoken, unread, nil
}

// opening returns the message that a thread began with, or an empty one. It stands in the room, under
// the thread's id, unless the thread is a forum post or was started without a message.
func (h *historian) opening(ctx context.Context, thread channels.Place) (message, error) {
	if thread.Thread == "" {
		return message{}, nil
	}
	room, err := h.directory.channel(ctx, thread.Chat)
	if err != nil && !isRejected(err) {
		return message{}, err
	}
	if room.isForum() {
		return h.forumPost(ctx, thread.Thread)
	}
	var starter message
	if err := h.api.get(ctx, messagePath(thread.Chat, thread.Thread), &starter); starter.isSpoken() || err != nil && !isRejected(err) {
		return starter, err
	}
	first, err := h.api.messages(ctx, thread.Thread, following(idNumber(thread.Thread)-1, openingWithin))
	for _, post := range first {
		if post.Type == discordgo.MessageTypeThreadStarterMessage && json.Unmarshal(post.Quoted, &starter) == nil {
			post = starter
		}
		if post.isSpoken() {
			return post, nil
		}
	}
	return message{}, err
}

// forumPost returns a post's first message. The title outlasts it, so one that was deleted is made up.
func (h *historian) forumPost(ctx context.Context, id string) (message, error) {
	var first message
	if err := h.api.get(ctx, messagePath(id, id), &first); !isRejected(err) {
		return first, err
	}
	thread, err := h.directory.channel(ctx, id)
	return message{ID: id, ChannelID: id, Author: user{ID: thread.OwnerID}, body: body{Content: note("its first message was deleted", "")}}, err
}
