package delivery

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"parley/agents"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/router/txn"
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

// preview shows a reply while it is written: as a draft where the platform has those, and else as one
// message that is edited. That message goes through the outbox, so that the reply replaces it even after a crash.
type preview struct {
	composer    Composer
	channel     channels.Channel
	asked       state.Item
	from        identity.Identity
	unsubscribe func()
	begin       func()
	posted      bool

	mu sync.Mutex
	// earlier is what the turn's finished steps have shown, and written the present step's text.
	earlier string
	written strings.Builder
	tools   string
	showing *delayed
}

// start posts nothing before there is something to show.
func (p *preview) start(ctx context.Context, live *agents.Registry) {
	p.begin = sync.OnceFunc(func() { p.showing = p.composer.courier.after(ctx, firstWait, p.run) })
	p.unsubscribe = live.Subscribe(p.asked.Session, p.watch)
}

// stop returns when no further edit will be made. Nil is stopped already.
func (p *preview) stop() {
	if p == nil {
		return
	}
	p.unsubscribe()
	p.mu.Lock()
	showing := p.showing
	p.mu.Unlock()
	showing.stop()
}

func (p *preview) watch(event agents.LiveEvent) {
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

func (p *preview) current() (earlier, written, tools string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.earlier, p.written.String(), p.tools
}

// text returns the model's words so far, and those with the tools that are running.
func (p *preview) text() (words, all string) {
	earlier, written, tools := p.current()
	words = earlier + session.VisibleSoFar(written)
	words = strings.TrimSpace(strings.ToValidUTF8(words[:min(len(words), maxShownBytes)], ""))
	if tools == "" {
		return words, words
	}
	return words, strings.TrimSpace(words + "\n\n" + p.composer.Text(phrases.Using, phrases.Inline(tools)))
}

// fill gives a reply the text so far, and reports whether there is any.
func (p *preview) fill(reply *channels.Reply) bool {
	words, all := p.text()
	messages := p.composer.Compose(Draft{To: reply.To, Text: all, From: p.from, ByAgent: true})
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

func (p *preview) run(ctx context.Context) {
	message := Blank(p.asked.ReplyTo, p.from)
	if _, hasDrafts := p.channel.(channels.Drafter); hasDrafts && message.To.Direct {
		p.follow(ctx, "", message.Reply) // which returns early if this chat has no drafts
	}
	for wait := time.Duration(0); txn.Sleep(ctx, wait); {
		if wait = lookEvery; !p.fill(&message.Reply) {
			continue
		}
		if wait = editEvery; p.composer.courier.request(ctx, progressRequest{Kind: reserve, Reply: channels.Reply{To: message.To}}).Done {
			break
		}
	}
	if ctx.Err() != nil {
		return
	}
	message, err := p.post(ctx, message)
	var messageID string
	for err == nil && messageID == "" && txn.Sleep(ctx, lookEvery) {
		messageID, err = p.composer.courier.keptID(ctx, message.Key)
	}
	if err != nil && ctx.Err() == nil {
		p.turn().Mark(p.composer.courier.logger).Warn("could not show a reply while it is written", "error", err)
	}
	if messageID != "" {
		p.follow(ctx, messageID, message.Reply)
	}
}

// follow keeps a message, or a draft if there is no id, up to date until the platform rejects that.
func (p *preview) follow(ctx context.Context, messageID string, reply channels.Reply) {
	shown, shownAt := reply.Chunk, time.Now()
	for wait := time.Duration(0); txn.Sleep(ctx, wait); {
		fades := messageID == "" && time.Since(shownAt) > channels.DraftLasts/2
		if wait = editEvery / 4; !p.fill(&reply) || reply.Chunk == shown && !fades {
			continue
		}
		result := p.show(messageID, reply)
		if wait = max(editEvery, result.RetryAfter); result.Rejected {
			return
		} else if result.Done {
			shown, shownAt = reply.Chunk, time.Now()
		}
	}
}

// show edits a message into the preview or, given no id, shows that as a draft. It cannot be cancelled,
// or it might land after the finished reply.
func (p *preview) show(messageID string, reply channels.Reply) progressResult {
	ctx, cancel := context.WithTimeout(p.composer.courier.ctx, previewTimeout)
	defer cancel()
	request := progressRequest{Kind: showEdit, MessageID: messageID, Reply: reply}
	if messageID == "" {
		request.Kind = showDraft
	}
	return p.composer.courier.request(ctx, request)
}

func (p *preview) turn() state.TurnRef {
	return state.TurnRef{Session: p.asked.Session, Turn: p.asked.Input.ID}
}

// post returns the session's preview: this one, or one that a process has left when it crashed.
func (p *preview) post(ctx context.Context, first state.Outgoing) (message state.Outgoing, err error) {
	// Where a send cannot be looked up it may be repeated, and the copy would keep its words for good.
	if _, canLook := p.channel.(channels.Finder); !canLook {
		first.Chunk = channels.Chunk{Text: placeholder, Plain: placeholder}
	}
	first.Keep, first.Paced, p.posted = true, true, true
	err = txn.Update(ctx, p.composer.courier.db, func(c Change) error {
		c.SetTurn(p.turn())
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

// EndPreview makes the first of a reply's messages replace the session's preview, if it has one. With no
// message, the preview is deleted.
func EndPreview(tx Tx, id session.ID, messages []state.Outgoing) ([]state.Outgoing, error) {
	shown, err := tx.Previews().Get(id)
	if errors.Is(err, state.ErrNotFound) {
		return messages, nil
	} else if err != nil {
		return nil, err
	}
	// An edit notifies nobody.
	if len(messages) == 0 || messages[0].To.Place != shown.To.Place || len(messages[0].Mentions) > 0 {
		messages = append([]state.Outgoing{Blank(shown.To, identity.Identity{})}, messages...)
	}
	messages[0].To, messages[0].Replaces = shown.To, shown.Key
	return messages, tx.Previews().Remove(id)
}
