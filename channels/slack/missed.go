package slack

import (
	"context"
	"errors"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/channels"
)

const (
	historyPages = 50
	mostMissed   = historyPages * pageSize

	errNoChat finalError = "the place names no chat"
)

// Missed reads all before it hands over any, since Slack lists a chat newest first.
func (a *adapter) Missed(ctx context.Context, place channels.Place, since time.Time, handler channels.Handler) error {
	doing := "reading the history of " + place.Chat
	self, err := a.knownSelf(ctx)
	if err != nil {
		return a.classify(doing, err)
	}
	missed := &backlog{translator: translator{a, self}, chat: place.Chat, since: since, survey: a.activity.Load()}
	if err := missed.read(ctx, place.Thread); err != nil {
		return a.classify(doing, err)
	}
	for _, p := range missed.posts {
		lookups, cancel := context.WithTimeout(ctx, a.timeouts.lookups)
		message := missed.message(lookups, self.teamID, place.Chat, p)
		cancel()
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := handler.Handle(ctx, message); err != nil {
			return err
		}
	}
	return nil
}

// backlog gathers what others wrote in one chat after a moment, and who joined it.
type backlog struct {
	translator
	chat   string
	since  time.Time
	survey *threadActivity
	// posts are in order.
	posts []post
}

func (b *backlog) read(ctx context.Context, thread string) error {
	switch {
	case b.chat == "":
		return errNoChat
	case thread == "":
		return b.readChat(ctx)
	case b.survey.quietSince(b.chat, thread, b.since):
		return nil
	}
	return b.readThread(ctx, thread)
}

// readChat sets no lower bound, because the older roots on the last page cost no further request,
// and each tells when its thread was last written in.
func (b *backlog) readChat(ctx context.Context) error {
	var active []string
	err := b.gather(ctx, listing{chat: b.chat}, func(posts []post) (more bool) {
		more = true
		for _, p := range posts {
			more = more && b.isNew(p.TS)
			if p.LatestReply == "" {
				continue
			}
			b.survey.note(b.chat, p.TS, timeOf(p.LatestReply))
			if b.isNew(p.LatestReply) {
				active = append(active, p.TS)
			}
		}
		return more
	})
	if err != nil {
		return err
	}
	for _, thread := range active {
		if err := b.readThread(ctx, thread); err != nil && !hasCode(err, "thread_not_found") {
			return err
		}
	}
	return nil
}

func (b *backlog) readThread(ctx context.Context, thread string) error {
	return b.gather(ctx, listing{chat: b.chat, thread: thread, oldest: timestamp(b.since)}, func(posts []post) bool {
		if len(posts) > 0 && posts[0].TS == thread {
			b.directory.noteRoot(b.chat, thread, b.self.wrote(posts[0]))
		}
		return true
	})
}

// gather keeps what was missed of each page that visit is shown, edits of older messages included.
func (b *backlog) gather(ctx context.Context, from listing, visit func([]post) (more bool)) error {
	err := from.walk(ctx, b.retrying(b.api.Page), historyPages, func(posts []post) bool {
		for _, p := range posts {
			// A root is a message of the chat, and not of its thread.
			if (p.written() || p.isJoin()) && !b.self.wrote(p) && p.TS != from.thread && (b.isNew(p.TS) || p.editedAt().After(b.since)) {
				b.posts = append(b.posts, p)
			}
		}
		return visit(posts)
	})
	b.posts = inOrder(b.posts)
	if excess := max(len(b.posts)-mostMissed, 0); excess > 0 || errors.Is(err, errTooManyMessages) {
		b.logger.Warn("too much was missed to catch up on it all", "chat", b.chat, "limit", mostMissed)
		b.posts = b.posts[excess:]
	}
	if errors.Is(err, errTooManyMessages) {
		return nil
	}
	return err
}

func (b *backlog) isNew(ts string) bool { return timeOf(ts).After(b.since) }

// threadActivity has the time of the last reply in threads, as read while one connection stood. That
// connection brings every later reply, so a thread that was quiet needs no request of its own.
// A nil one knows nothing.
type threadActivity struct {
	lastReply *lru.Cache[messageRef, time.Time]
}

func newThreadActivity() *threadActivity {
	return &threadActivity{lastReply: newCache[messageRef, time.Time]()}
}

func (t *threadActivity) note(chat, thread string, lastReply time.Time) {
	if t != nil {
		t.lastReply.Add(messageRef{chat, thread}, lastReply)
	}
}

func (t *threadActivity) forget(chat, thread string) {
	if t != nil {
		t.lastReply.Remove(messageRef{chat, thread})
	}
}

func (t *threadActivity) quietSince(chat, thread string, since time.Time) bool {
	if t == nil {
		return false
	}
	lastReply, known := t.lastReply.Get(messageRef{chat, thread})
	return known && !lastReply.After(since)
}
