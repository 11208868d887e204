// Package preview shows a reply while it is written: as a draft where the platform has those, and else as
// one message that is edited. That message goes through the outbox, so that the reply replaces it even after a crash.
package preview

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"parley/agents"
	"parley/agents/router/internal/delivery"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/identity"
)

const (
	placeholder = "…"
	// A reply that is complete this soon is better sent whole.
	firstWait = 500 * time.Millisecond
	lookEvery = 100 * time.Millisecond
	editEvery = 1100 * time.Millisecond
	// Only the first message of a reply is previewed.
	maxShownBytes = 16 << 10
)

// Preview follows one session's live events.
type Preview struct {
	hub         *hub.Hub
	channel     channels.Channel
	asked       state.Item
	from        identity.Identity
	unsubscribe func()
	begin       func()

	mu sync.Mutex
	// earlier is what the turn's finished steps have shown, and written the present step's text.
	earlier string
	written strings.Builder
	tools   string
	showing *delivery.Delayed
}

// Start begins to follow the turn that an item opens. Nothing is posted before there is something to show.
func Start(ctx context.Context, h *hub.Hub, channel channels.Channel, asked state.Item, from identity.Identity) *Preview {
	p := &Preview{hub: h, channel: channel, asked: asked, from: from}
	p.begin = sync.OnceFunc(func() { p.showing = delivery.After(ctx, firstWait, p.run) })
	p.unsubscribe = h.Registry.Subscribe(asked.Session, p.watch)
	return p
}

// Stop returns when no further edit will be made. A nil Preview is stopped already.
func (p *Preview) Stop() {
	if p == nil {
		return
	}
	p.unsubscribe()
	p.mu.Lock()
	showing := p.showing
	p.mu.Unlock()
	showing.Stop()
}

func (p *Preview) watch(event agents.LiveEvent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event.Type {
	case agents.AgentPreStep:
		p.written.Reset()
		p.tools = ""
	case agents.TextDelta:
		p.written.WriteString(event.Text)
		p.begin()
	case agents.ToolsRunning:
		if said, _ := session.Visible(p.written.String()); said != "" && len(p.earlier) < maxShownBytes {
			p.earlier += said + "\n\n"
		}
		p.written.Reset()
		p.tools = event.Text
		p.begin()
	}
}

func (p *Preview) current() (earlier, written, tools string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.earlier, p.written.String(), p.tools
}

// text returns the model's words so far, and those with the tools that are running.
func (p *Preview) text() (words, all string) {
	earlier, written, tools := p.current()
	words = earlier + session.VisibleSoFar(written)
	words = strings.TrimSpace(strings.ToValidUTF8(words[:min(len(words), maxShownBytes)], ""))
	if tools == "" {
		return words, words
	}
	return words, strings.TrimSpace(words + "\n\n" + p.hub.Text(phrases.Using, phrases.Inline(tools)))
}

// fill gives a reply the text so far, and reports whether there is any.
func (p *Preview) fill(reply *channels.Reply) bool {
	words, all := p.text()
	messages := p.hub.Courier.Compose(delivery.Draft{To: reply.To, Text: all, From: p.from, ByAgent: true})
	if len(messages) == 0 {
		return false
	}
	if prefix := p.from.PerChannelPrefix[string(reply.To.Account.Platform)]; prefix != "" && words != "" {
		words = prefix + " " + words
	}
	reply.Chunk, reply.Preview = messages[0].Chunk, &channels.Preview{Markdown: words, Space: p.asked.Space}
	if sender := p.asked.Sender; sender != nil {
		reply.Preview.For = sender.ID
	}
	return true
}

func (p *Preview) run(ctx context.Context) {
	message := delivery.Blank(p.asked.ReplyTo, p.from)
	if _, hasDrafts := p.channel.(channels.Drafter); hasDrafts && message.To.Direct {
		p.follow(ctx, "", message.Reply) // which returns early if this chat has no drafts
	}
	for ctx.Err() == nil && !p.fill(&message.Reply) {
		pause(ctx, lookEvery)
	}
	if ctx.Err() != nil {
		return
	}
	message, err := p.post(ctx, message)
	var messageID string
	for err == nil && messageID == "" && pause(ctx, lookEvery) {
		messageID, err = p.hub.Courier.KeptID(ctx, message.Key)
	}
	if err != nil && ctx.Err() == nil {
		p.hub.Logger.Warn("could not show a reply while it is written", "error", err)
	}
	if messageID != "" {
		p.follow(ctx, messageID, message.Reply)
	}
}

// follow keeps a message, or a draft if there is no id, up to date until the platform rejects that.
func (p *Preview) follow(ctx context.Context, messageID string, reply channels.Reply) {
	shown, shownAt := reply.Chunk, time.Now()
	for wait := time.Duration(0); pause(ctx, wait); {
		fades := messageID == "" && time.Since(shownAt) > channels.DraftLasts/2
		if wait = editEvery / 4; !p.fill(&reply) || reply.Chunk == shown && !fades {
			continue
		}
		outcome := p.hub.Courier.Show(messageID, reply)
		if wait = max(editEvery, outcome.RetryAfter); outcome.Rejected {
			return
		} else if outcome.Shown {
			shown, shownAt = reply.Chunk, time.Now()
		}
	}
}

// pause reports whether ctx is still going on after the wait.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err() == nil
}

// post returns the session's preview: this one, or one that a process has left when it crashed.
func (p *Preview) post(ctx context.Context, first state.Outgoing) (message state.Outgoing, err error) {
	// Where a send cannot be looked up it may be repeated, and the copy would keep its words for good.
	if _, canLook := p.channel.(channels.Finder); !canLook {
		first.Chunk = channels.Chunk{Text: placeholder, Plain: placeholder}
	}
	first.Keep = true
	err = p.hub.Update(ctx, func(c *hub.Change) error {
		if message, err = c.Previews().Get(p.asked.Session); !errors.Is(err, state.ErrNotFound) {
			message.Chunk = channels.Chunk{} // it may show anything by now
			return err
		}
		message = first
		c.Post(message)
		return c.Previews().Put(p.asked.Session, message)
	})
	return message, err
}

// Finish makes the first of a reply's messages replace the session's preview, if it has one. With no
// message, the preview is deleted.
func Finish(tx state.Tx, id session.ID, messages []state.Outgoing) ([]state.Outgoing, error) {
	shown, err := tx.Previews().Get(id)
	if errors.Is(err, state.ErrNotFound) {
		return messages, nil
	} else if err != nil {
		return nil, err
	}
	if len(messages) == 0 || messages[0].To.Place != shown.To.Place {
		messages = append([]state.Outgoing{delivery.Blank(shown.To, identity.Identity{})}, messages...)
	}
	messages[0].To, messages[0].Replaces = shown.To, shown.Key
	return messages, tx.Previews().Remove(id)
}
