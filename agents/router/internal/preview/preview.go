// Package preview shows a reply while it is written, as one message that is edited. That message is
// first sent as a neutral placeholder through the outbox, so that the reply replaces it even after a crash.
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
	session     session.ID
	to          channels.Address
	from        identity.Identity
	unsubscribe func()
	begin       func()

	mu      sync.Mutex
	written strings.Builder
	tools   string
	showing *delivery.Delayed
}

// Start begins to follow a session. Nothing is posted before there is something to show.
func Start(ctx context.Context, h *hub.Hub, id session.ID, to channels.Address, from identity.Identity) *Preview {
	p := &Preview{hub: h, session: id, to: to, from: from}
	p.begin = sync.OnceFunc(func() { p.showing = delivery.After(ctx, firstWait, p.run) })
	p.unsubscribe = h.Registry.Subscribe(id, p.watch)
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
		p.tools = event.Text
		p.begin()
	}
}

func (p *Preview) current() (written, tools string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.written.String(), p.tools
}

func (p *Preview) text() string {
	written, tools := p.current()
	text := session.VisibleSoFar(written)
	text = strings.ToValidUTF8(text[:min(len(text), maxShownBytes)], "")
	if tools != "" {
		text += "\n\n" + p.hub.Text(phrases.Using, phrases.Inline(tools))
	}
	return strings.TrimSpace(text)
}

func (p *Preview) run(ctx context.Context) {
	var (
		message   state.Outgoing
		messageID string
		shown     channels.Chunk
		err       error
	)
	for wait := time.Duration(0); err == nil; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		wait = lookEvery
		switch text := p.text(); {
		case text == "":
		case message.Key == "":
			message, err = p.post(ctx)
		case messageID == "":
			messageID, err = p.hub.Courier.KeptID(ctx, message.Key)
		default:
			chunks := p.hub.Courier.Compose(delivery.Draft{To: message.To, Text: text, From: p.from, ByAgent: true})
			if wait = editEvery; len(chunks) == 0 || chunks[0].Chunk == shown {
				continue
			}
			if message.Chunk = chunks[0].Chunk; p.hub.Courier.Revise(messageID, message.Reply) {
				shown = message.Chunk
			} else {
				wait = editEvery / 4
			}
		}
	}
	if ctx.Err() == nil {
		p.hub.Logger.Warn("could not show a reply while it is written", "error", err)
	}
}

// post returns the session's placeholder, which a process that crashed may have left.
func (p *Preview) post(ctx context.Context) (message state.Outgoing, err error) {
	err = p.hub.Update(ctx, func(c *hub.Change) error {
		if message, err = c.Previews().Get(p.session); !errors.Is(err, state.ErrNotFound) {
			return err
		}
		message = delivery.Blank(p.to, p.from)
		message.Chunk, message.Keep = channels.Chunk{Text: placeholder, Plain: placeholder}, true
		c.Post(message)
		return c.Previews().Put(p.session, message)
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
