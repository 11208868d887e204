package slack

import (
	"cmp"
	"sync"
	"time"

	slackapi "github.com/slack-go/slack"
	"golang.org/x/time/rate"
)

const (
	quotaBurst = 5
	// quotaPause follows a rate limit that names no pause.
	quotaPause = 5 * time.Second
)

// quota is the part of one method's rate that all previews of an account share, or all reads of its archive.
type quota struct {
	mu          sync.Mutex
	limiter     *rate.Limiter
	pausedUntil time.Time
}

func newQuota(perMinute, burst int) *quota {
	return &quota{limiter: rate.NewLimiter(rate.Limit(perMinute)/60, burst)}
}

// take never waits. With no room for a request it fails as Slack would, and says when there is some.
func (q *quota) take() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	wait := q.pausedUntil.Sub(now)
	if wait <= 0 {
		turn := q.limiter.ReserveN(now, 1)
		if wait = turn.DelayFrom(now); wait == 0 {
			return nil
		}
		turn.CancelAt(now)
	}
	return &slackapi.RateLimitedError{RetryAfter: wait}
}

func (q *quota) pause(length time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if until := time.Now().Add(length); until.After(q.pausedUntil) {
		q.pausedUntil = until
	}
}

// pauseIfLimited pauses for as long as a rate limit asks.
func (q *quota) pauseIfLimited(err error) {
	if rateLimited(err) {
		q.pause(cmp.Or(refusal(err).RetryAfter, quotaPause))
	}
}
