package slack

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"time"
)

const (
	pageSize = 200
	// rateLimitAttempts spans several of the minutes by which Slack counts requests.
	rateLimitAttempts = 6

	errTooManyMessages finalError = "there are too many messages to read them all"
)

// listing is a run of messages: a thread, root first, or else a chat's top level, newest first.
type listing struct {
	chat, thread string
	// oldest and latest are left out themselves. A thread's root comes whatever they are.
	oldest, latest string
	cursor         string
	size           int
}

type page struct {
	posts []post
	// next is the following page's cursor, or "".
	next string
}

type pager func(context.Context, listing) (page, error)

func (l listing) arguments() url.Values {
	arguments := url.Values{"channel": {l.chat}, "limit": {strconv.Itoa(l.size)}, "include_all_metadata": {"1"}}
	for name, value := range map[string]string{"ts": l.thread, "oldest": l.oldest, "latest": l.latest, "cursor": l.cursor} {
		if value != "" {
			arguments.Set(name, value)
		}
	}
	return arguments
}

// walk shows visit each page, until it wants no more.
func (l listing) walk(ctx context.Context, fetch pager, pages int, visit func([]post) (more bool)) error {
	l.size = cmp.Or(l.size, pageSize)
	for range pages {
		page, err := fetch(ctx, l)
		if err != nil {
			return err
		}
		if l.cursor = page.next; !visit(page.posts) || l.cursor == "" {
			return nil
		}
	}
	return errTooManyMessages
}

// retrying returns a [pager] that waits out rate limits.
func (a *adapter) retrying(fetch pager) pager {
	return func(ctx context.Context, of listing) (page, error) {
		for attempt := 1; ; attempt++ {
			fetched, err := fetch(ctx, of)
			if !rateLimited(err) || attempt == rateLimitAttempts {
				return fetched, err
			}
			select {
			case <-time.After(cmp.Or(refusal(err).RetryAfter, a.timeouts.rateLimit)):
			case <-ctx.Done():
				return page{}, err
			}
		}
	}
}
