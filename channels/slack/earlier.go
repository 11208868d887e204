package slack

import (
	"context"
	"errors"

	"parley/channels"
)

// Earlier reads a thread from its start, since Slack cannot list one backwards.
func (a *adapter) Earlier(ctx context.Context, thread channels.Place, beforeID string, limit int) ([]channels.Quote, error) {
	if limit <= 0 || thread.Thread == "" || beforeID == thread.Thread {
		return nil, nil
	}
	doing := "reading a thread in " + thread.Chat
	self, err := a.knownSelf(ctx)
	if err != nil {
		return nil, a.classify(doing, err)
	}
	posts, skipped, err := a.lastPosts(ctx, listing{chat: thread.Chat, thread: thread.Thread, latest: beforeID}, limit)
	if err != nil {
		return nil, a.classify(doing, err)
	}
	lookups, cancel := context.WithTimeout(ctx, a.timeouts.lookups)
	defer cancel()
	var quotes []channels.Quote
	for _, p := range posts {
		quotes = append(quotes, translator{a, self}.quote(lookups, p))
	}
	if len(quotes) > 0 {
		quotes[0].Skipped = skipped
	}
	return quotes, nil
}

// lastPosts returns a thread's root and its last replies, limit in all, and counts the replies between
// them. The root is there even if it is a notice or a tombstone.
func (a *adapter) lastPosts(ctx context.Context, thread listing, limit int) (posts []post, skipped int, err error) {
	var root, replies []post
	err = thread.walk(ctx, a.api.Page, historyPages, func(posts []post) bool {
		for _, p := range posts {
			switch {
			case p.TS == thread.thread:
				root = []post{p}
			case p.written() && (thread.latest == "" || timeOf(p.TS).Before(timeOf(thread.latest))):
				replies = append(replies, p)
			}
		}
		replies = inOrder(replies)
		excess := max(len(replies)+len(root)-limit, 0)
		replies, skipped = replies[excess:], skipped+excess
		return true
	})
	if errors.Is(err, errTooManyMessages) && len(root) > 0 {
		// The replies that were read are not the last ones. The root's count includes the message that asks.
		return root, max(root[0].ReplyCount-1, skipped+len(replies)), nil
	}
	return append(root, replies...), skipped, err
}
