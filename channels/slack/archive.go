package slack

import (
	"context"
	"errors"
	"time"

	"parley/channels"
	"parley/channels/internal/window"
)

const (
	// The rest of Slack's 50 requests a minute is for catching up and for finding replies.
	// That rate is an internal app's. A distributed one outside the Marketplace gets one request a minute.
	archivePerMinute, archiveBurst = 30, 20
	// Slack lists a thread only from its start, so a long one takes the largest pages.
	threadPages = 3
)

func (a *adapter) Before(ctx context.Context, place channels.Place, since, until time.Time) ([]channels.Posted, time.Time, error) {
	doing, within := "reading the history of "+place.Chat, window.New(since, until, time.Microsecond)
	self, err := a.knownSelf(ctx)
	var posts []post
	if err == nil && place.Thread != "" {
		posts, err = a.threadWithin(ctx, place.Chat, place.Thread, within)
	} else if err == nil {
		posts, err = a.chatWithin(ctx, place.Chat, within)
	}
	if err != nil {
		return nil, time.Time{}, a.classify(doing, err)
	}
	lookups, cancel := context.WithTimeout(ctx, a.timeouts.lookups)
	defer cancel()
	var found []channels.Posted
	for _, p := range window.Newest(within, inOrder(posts), func(p post) time.Time { return timeOf(p.TS) }) {
		if p.written() {
			found = append(found, channels.Posted{Quote: translator{a, self}.quote(lookups, p), Time: timeOf(p.TS), Thread: p.thread()})
		}
	}
	return found, within.Reached, nil
}

// chatWithin takes only the newer half of a page. The older half shows which earlier threads were written in since.
func (a *adapter) chatWithin(ctx context.Context, chat string, within *window.Window) ([]post, error) {
	top, err := a.retrying(a.archivePage)(ctx, listing{chat: chat, latest: timestamp(within.Until), size: pageSize})
	if err != nil {
		return nil, err
	}
	posts := top.posts
	if len(posts) > pageSize/2 || len(posts) > 0 && top.next != "" {
		within.Leave(timeOf(posts[min(pageSize/2, len(posts)-1)].TS))
	}
	var threads []window.Thread
	for _, p := range posts {
		if p.LatestReply != "" {
			threads = append(threads, window.Thread{ID: p.TS, First: timeOf(p.TS), Last: timeOf(p.LatestReply)})
		}
	}
	for _, thread := range within.Choose(threads) {
		replies, err := a.threadWithin(ctx, chat, thread, within)
		if err != nil && !hasCode(err, "thread_not_found") && !errors.Is(err, errTooManyMessages) {
			return nil, err
		}
		posts = append(posts, replies...)
	}
	return posts, nil
}

func (a *adapter) threadWithin(ctx context.Context, chat, thread string, within *window.Window) (all []post, err error) {
	replies := listing{chat: chat, thread: thread, latest: timestamp(within.Until), size: listSize}
	if !within.Since.IsZero() {
		replies.oldest = timestamp(within.Since.Add(-time.Microsecond))
	}
	err = replies.walk(ctx, a.retrying(a.archivePage), threadPages, func(posts []post) bool {
		all = append(all, posts...)
		return true
	})
	return all, err
}

func (a *adapter) archivePage(ctx context.Context, of listing) (page, error) {
	if err := a.archiveReads.take(); err != nil {
		return page{}, err
	}
	fetched, err := a.api.Page(ctx, of)
	a.archiveReads.pauseIfLimited(err)
	return fetched, err
}
