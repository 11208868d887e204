package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"parley/agents"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
	"parley/identity"
)

const (
	// An answer that comes this soon needs no sign of typing, which would cost a request and might outlast it.
	typingAfter    = 250 * time.Millisecond
	previewTimeout = 10 * time.Second
)

// Progress is what a chat sees while an answer is on its way: a sign of typing, and a preview. A nil
// Progress shows nothing.
type Progress struct {
	notBefore time.Time
	typing    *delayed
	preview   *preview
}

// ShowProgress follows the turn that an item opens. With a human delay it shows typing at once, for at
// least that long, and no preview, since a person who types shows no half sentence either.
func (c Composer) ShowProgress(ctx context.Context, live *agents.Registry, via setup.Account, asked state.Item, from identity.Identity, humanDelay time.Duration) *Progress {
	p := &Progress{notBefore: time.Now().Add(humanDelay)}
	wait := typingAfter
	if humanDelay > 0 {
		wait = 0
	}
	if lasts := via.Channel.Limits().TypingLasts; lasts > 0 {
		p.typing = c.courier.after(ctx, wait, func(ctx context.Context) {
			for again := true; again; again = txn.Sleep(ctx, lasts*4/5) {
				c.courier.request(ctx, progressRequest{Kind: showTyping, Reply: channels.Reply{To: asked.ReplyTo}})
			}
		})
	}
	if _, canEdit := via.Channel.(channels.Editor); canEdit && via.Rules.Streaming && humanDelay == 0 {
		p.preview = &preview{composer: c.For(asked.Sender), channel: via.Channel, asked: asked, from: from}
		p.preview.start(ctx, live)
	}
	return p
}

// Linger waits out what is left of the human delay.
func (p *Progress) Linger(ctx context.Context) error {
	if p != nil && !txn.Sleep(ctx, time.Until(p.notBefore)) {
		return ctx.Err()
	}
	return nil
}

// Stop returns when nothing more will be shown.
func (p *Progress) Stop() {
	if p != nil {
		p.typing.stop()
		p.preview.stop()
	}
}

// Previewed reports, once it has stopped, whether it may have left a preview for [EndPreview].
func (p *Progress) Previewed() bool { return p != nil && p.preview != nil && p.preview.posted }

// progressRequest is one that nothing depends on, and that is made only if the platform's rates have
// room for it now. In a cluster it goes to the node that has the account, and with it the pace.
type progressRequest struct {
	Kind  progressKind   `json:"kind"`
	Reply channels.Reply `json:"reply"`
	// MessageID is that of an edit.
	MessageID string `json:"messageId,omitempty"`
}

type progressKind string

const (
	showTyping progressKind = "typing"
	showDraft  progressKind = "draft"
	showEdit   progressKind = "edit"
	// reserve only takes a turn, for a preview's first message, which goes through the outbox.
	reserve progressKind = "reserve"
)

// progressResult is zero for a request that was not made this time.
type progressResult struct {
	Done bool `json:"done,omitempty"`
	// Rejected says that another try is of no use.
	Rejected   bool          `json:"rejected,omitempty"`
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
}

func progressCalls(account channels.Account) string { return "progress of " + account.String() }

func (c *Courier) request(ctx context.Context, r progressRequest) (result progressResult) {
	if c.cluster == nil {
		return c.requestHere(ctx, r)
	}
	request, _ := json.Marshal(r) // plain fields cannot fail
	answer, err := c.cluster.Call(ctx, progressCalls(r.Reply.To.Account), request)
	if err != nil || json.Unmarshal(answer, &result) != nil {
		return progressResult{}
	}
	return result
}

// answerProgress answers with nothing if it has not tried.
func (q *queue) answerProgress(ctx context.Context, request []byte) []byte {
	var r progressRequest
	if json.Unmarshal(request, &r) != nil || !q.leased() {
		return nil
	}
	answer, _ := json.Marshal(q.courier.requestHere(ctx, r)) // plain fields cannot fail
	return answer
}

// requestHere leaves a wait that the platform asks for to the caller, so that it holds up no finished reply.
func (c *Courier) requestHere(ctx context.Context, r progressRequest) progressResult {
	to := r.Reply.To
	account := c.account(to.Account)
	if account == nil {
		return progressResult{}
	}
	editor, canEdit := account.channel.(channels.Editor)
	drafter, canDraft := account.channel.(channels.Drafter)
	var err error
	switch {
	case r.Kind == reserve && account.pacer.spare(to):
	case r.Kind == showEdit && canEdit && account.pacer.spare(to):
		err = editor.Edit(ctx, r.MessageID, r.Reply)
	case r.Kind == showDraft && canDraft && account.pacer.spare(to):
		err = drafter.Draft(ctx, r.Reply)
	// Typing has no pace of its own, so it gives way when replies have used up the account's.
	case r.Kind == showTyping && account.pacer.overall.spare():
		err = account.channel.Typing(ctx, to)
	default:
		return progressResult{}
	}
	if err != nil && ctx.Err() == nil {
		c.logger.Debug("could not show typing or a preview", "account", to.Account.String(), "error", err)
	}
	if refused, ok := errors.AsType[*channels.SendError](err); ok {
		return progressResult{Rejected: refused.Refusal == channels.Rejected, RetryAfter: refused.RetryAfter}
	}
	return progressResult{Done: err == nil}
}

// delayed is work that is not needed if an answer comes soon. It takes no goroutine until it begins.
type delayed struct {
	timer   *time.Timer
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// after has work begin when the wait is over. Its context ends with ctx, or with stop.
func (c *Courier) after(ctx context.Context, wait time.Duration, work func(context.Context)) *delayed {
	ctx, cancel := context.WithCancel(ctx)
	d := &delayed{cancel: cancel}
	d.running.Add(1)
	d.timer = time.AfterFunc(wait, func() {
		defer d.running.Done()
		if err := txn.Guard(func() error {
			if ctx.Err() == nil {
				work(ctx)
			}
			return nil
		}); err != nil {
			c.logger.Error("could not show typing or a preview", "error", err)
		}
	})
	return d
}

// stop returns when the work has ended, or will never begin. Nil is stopped already.
func (d *delayed) stop() {
	if d == nil {
		return
	}
	if d.cancel(); d.timer.Stop() {
		d.running.Done()
	}
	d.running.Wait()
}
