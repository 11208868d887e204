package delivery

import (
	"cmp"
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"parley/agents/router/txn"
	"parley/channels"
)

// chatsPaced is far more than can be sent to within the seconds for which a chat's pace matters.
const chatsPaced = 4096

// pacer keeps one account's sends under the platform's rates, and out of the waits that it asks for.
// Urgent messages go first, then the others in order, and previews only if nothing waits.
type pacer struct {
	limits  channels.Limits
	overall *limiter

	mu    sync.Mutex
	chats *lru.Cache[string, *limiter]
}

func newPacer(limits channels.Limits) *pacer {
	chats, _ := lru.New[string, *limiter](chatsPaced) // fails only on a size below 1
	return &pacer{limits: limits, overall: newLimiter(limits.AccountRate), chats: chats}
}

// wait takes the chat's turn before the account's, so that a busy room holds up no other.
func (p *pacer) wait(ctx context.Context, to channels.Address, urgent bool) error {
	if err := p.chat(to).wait(ctx, urgent); err != nil {
		return err
	}
	return p.overall.wait(ctx, urgent)
}

// spare takes a turn only if nothing is waiting for one.
func (p *pacer) spare(to channels.Address) bool {
	return len(p.overall.next) == 0 && p.chat(to).spare() && p.overall.spare()
}

func (p *pacer) chat(to channels.Address) *limiter {
	key := to.Chat + to.User
	if p.limits.ThreadsAreChats {
		key = cmp.Or(to.Thread, key)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	chat, known := p.chats.Get(key)
	if !known {
		chat = newLimiter(chatRate(p.limits, to))
		p.chats.Add(key, chat)
	}
	return chat
}

func chatRate(limits channels.Limits, to channels.Address) channels.Rate {
	if to.Direct {
		return limits.DirectRate
	}
	return limits.RoomRate
}

// limiter is one rate. Of the messages that are not urgent, only the next reserves a slot in it, so an
// urgent one waits for one slot at most.
type limiter struct {
	rate *rate.Limiter
	next chan struct{}

	mu        sync.Mutex
	heldUntil time.Time
}

func newLimiter(r channels.Rate) *limiter {
	return &limiter{rate: rate.NewLimiter(rate.Every(r.Every), max(r.Burst, 1)), next: make(chan struct{}, 1)}
}

func (l *limiter) wait(ctx context.Context, urgent bool) error {
	if !urgent {
		select {
		case l.next <- struct{}{}:
			defer func() { <-l.next }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := l.rate.Wait(ctx); err != nil {
		return err
	}
	return l.waitOutHold(ctx)
}

func (l *limiter) spare() bool { return len(l.next) == 0 && l.hold(0) <= 0 && l.rate.Allow() }

// hold stops all sends for at least the given time, and returns for how long they are stopped.
func (l *limiter) hold(wait time.Duration) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if until := time.Now().Add(wait); until.After(l.heldUntil) {
		l.heldUntil = until
	}
	return time.Until(l.heldUntil)
}

func (l *limiter) waitOutHold(ctx context.Context) error {
	txn.Sleep(ctx, l.hold(0))
	return ctx.Err()
}
