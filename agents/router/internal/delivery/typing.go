package delivery

import (
	"context"
	"time"

	"parley/channels"
)

// An answer that comes this soon needs no sign, which would cost a request and might outlast it.
const typingAfter = 250 * time.Millisecond

// Typing shows that an answer is on its way, until it is stopped.
type Typing struct {
	notBefore time.Time
	signs     *Delayed
}

// StartTyping begins to show the sign. With a human delay it shows at once, and for at least that long.
func (c *Courier) StartTyping(ctx context.Context, to channels.Address, humanDelay time.Duration) *Typing {
	typing := &Typing{notBefore: time.Now().Add(humanDelay)}
	account := c.account(to.Account)
	if account == nil || account.channel.Limits().TypingLasts == 0 {
		return typing
	}
	wait := typingAfter
	if humanDelay > 0 {
		wait = 0
	}
	typing.signs = After(ctx, wait, func(ctx context.Context) {
		for again := true; again; again = sleep(ctx, account.channel.Limits().TypingLasts*4/5) == nil {
			c.send(ctx, errand{Reply: channels.Reply{To: to}})
		}
	})
	return typing
}

// Linger waits out what is left of the human delay.
func (t *Typing) Linger(ctx context.Context) error { return sleep(ctx, time.Until(t.notBefore)) }

// Stop returns when no further sign will be sent.
func (t *Typing) Stop() { t.signs.Stop() }
