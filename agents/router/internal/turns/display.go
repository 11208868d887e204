package turns

import (
	"context"
	"time"

	"parley/agents/router/internal/delivery"
	"parley/agents/router/internal/preview"
	"parley/agents/session"
	"parley/channels"
)

// display is what a chat sees while an answer is on its way.
type display struct {
	typing  *delivery.Typing
	preview *preview.Preview
}

// show leaves out heartbeats, most of which say nothing.
func (h *host) show(ctx context.Context) {
	to := h.opener.ReplyTo
	account, reachable := h.Hub.Account(to.Account)
	if !reachable || h.opener.Unattended || h.opener.Input.Status == session.Halted {
		return
	}
	var humanDelay time.Duration
	if h.typing == nil {
		humanDelay = h.agent.Identity().HumanDelay.Pick()
	}
	h.display = display{typing: h.Hub.Courier.StartTyping(ctx, to, humanDelay)}
	// A person who types does not show half a sentence either.
	if _, canEdit := account.Channel.(channels.Editor); canEdit && account.Rules.Streaming && humanDelay == 0 {
		h.preview = preview.Start(ctx, h.Hub, account.Channel, h.opener, h.agent.Identity())
	}
}

// beforeAnswer waits out the human delay, and makes sure that nothing shows after the answer.
func (d *display) beforeAnswer(ctx context.Context, speaks bool) error {
	if d.typing == nil {
		return nil
	}
	if speaks {
		if err := d.typing.Linger(ctx); err != nil {
			return err
		}
	}
	d.hide()
	return nil
}

func (d *display) hide() {
	if d.typing != nil {
		d.typing.Stop()
		d.preview.Stop()
	}
}
