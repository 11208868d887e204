package playground

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/channels"
	"parley/internal/store"
	"parley/scope"
)

// ErrUnsayable is the cause of an error that lies in a [Saying].
var ErrUnsayable = errors.New("this cannot be said")

// Saying is a message as the operator describes it.
type Saying struct {
	// Text is a button's command if Press is set.
	Text     string            `json:"text"`
	Platform channels.Platform `json:"platform"`
	// Account is the platform's first if it is empty.
	Account string `json:"account"`
	// Rank chooses one of the playground's three people.
	Rank    scope.Rank `json:"-"`
	Roles   []string   `json:"roles"`
	Direct  bool       `json:"direct"`
	Mention bool       `json:"mention"`
	Press   bool       `json:"press"`
	// Chat is the playground's own room if it is empty.
	Chat    string `json:"chat"`
	Space   string `json:"space"`
	Thread  string `json:"thread"`
	ReplyTo string `json:"reply_to"`
	// Key, unless it is empty, makes a second saying with it return the entry of the first.
	Key string `json:"-"`
}

// Say hands a message to the router, and returns it with the verdict. The bot's posts follow.
func (p *Playground) Say(ctx context.Context, saying Saying) (Entry, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	ctx = context.WithoutCancel(ctx) // so that no entry is left without its verdict
	if err := p.prepare(ctx); err != nil {
		return Entry{}, err
	}
	if earlier, repeats := p.board.find(func(e Entry) bool { return e.key != "" && e.key == saying.Key }); repeats {
		return earlier, nil
	}
	message, err := p.compose(saying)
	if err == nil {
		err = p.standIn(ctx, &message)
	}
	if err != nil {
		return Entry{}, err
	}
	// The entry comes first, or the answer might stand before it.
	entry := p.board.add(Entry{
		Place: message.Place, Name: message.Sender.Name, Text: message.Text, ReplyTo: saying.ReplyTo, Mention: message.Mentioned, Press: saying.Press,
		key: saying.Key,
	})
	message.ID = entry.ID
	decision, err := p.handle(ctx, message)
	if err != nil {
		p.board.remove(entry.ID)
		return Entry{}, err
	}
	entry.Rank, entry.Agent = decision.Sender.Rank.String(), decision.Agent
	entry.Rule, entry.Explanation = decision.Rule, phrases.Outcome(decision.Rule, decision.Ending).In(p.setup.Locale)
	p.board.edit(entry.ID, func(shown *Entry) { *shown = entry })
	return entry, nil
}

func (p *Playground) handle(ctx context.Context, message channels.Message) (state.Receipt, error) {
	if err := p.router.Handle(ctx, message); err != nil {
		return state.Receipt{}, err
	}
	return store.Read(ctx, p.db, func(tx store.Tx) (state.Receipt, error) {
		found, err := tx.Receipts().Recent(state.ReceiptFilter{MessageID: message.ID, Limit: 1})
		if err != nil || len(found) == 0 {
			return state.Receipt{}, cmp.Or(err, state.ErrNotFound)
		}
		return found[0], nil
	})
}

// compose reports the facts that the platform's adapter would.
func (p *Playground) compose(s Saying) (m channels.Message, err error) {
	platform, _ := p.applied.Platforms.Find(cmp.Or(s.Platform, p.applied.Platforms[0].Name))
	account, known := p.setup.Accounts.On(platform.Name, s.Account)
	if !known {
		return m, fmt.Errorf("%w: there is no account %s/%s", ErrUnsayable, cmp.Or(s.Platform, platform.Name), cmp.Or(s.Account, channels.DefaultAccount))
	}
	m = channels.Message{
		Place:  channels.Place{Account: account.Channel.Account(), Chat: cmp.Or(s.Chat, homeRoom), Thread: s.Thread, Direct: s.Direct},
		Sender: channels.Sender{ID: personID(s.Rank), Name: "Playground " + s.Rank.String(), Roles: s.Roles},
		Space:  s.Space, Text: strings.TrimSpace(s.Text), Time: time.Now(), Mentioned: s.Mention,
		CanStartThread: platform.StartsThreads && !s.Direct && s.Thread == "",
	}
	if s.Direct {
		m.Place.Chat = m.Sender.ID
	}
	readMention(&m, strings.TrimPrefix(p.source.BotName(m.Place.Account), "@"))
	if m.Command = command(m.Text, cmp.Or(account.Channel.Limits().CommandPrefix, "/"), s.Press); m.Command != nil {
		m.Command.ForOtherBot = m.Command.Addressee != "" && !m.Mentioned
	}
	switch {
	case strings.TrimSpace(s.Text) == "":
		return m, fmt.Errorf("%w: the text is empty", ErrUnsayable)
	case s.Press && m.Command == nil:
		return m, fmt.Errorf("%w: a press needs its button's command as the text", ErrUnsayable)
	case m.Command != nil && m.Command.Native:
		m.CanStartThread = false // there is no message to open one on
	}
	if s.ReplyTo != "" {
		quoted, found := p.board.find(func(e Entry) bool { return e.ID == s.ReplyTo })
		if !found {
			return m, fmt.Errorf("%w: there is no entry %q to reply to", ErrUnsayable, s.ReplyTo)
		}
		m.Quoted = &channels.Quote{ID: quoted.ID, Sender: channels.Sender{Name: quoted.Name, Bot: quoted.Bot}, ByUs: quoted.Bot, Text: quoted.Text}
		m.RepliesToUs, m.AddressesOthers = quoted.Bot, !quoted.Bot && quoted.Name != m.Sender.Name
	}
	return m, nil
}

// readMention takes "@bot", or the bot's real name, for a mention. Like an adapter, it cuts off one that leads the text.
func readMention(m *channels.Message, name string) {
	bot := `@(?:bot|` + regexp.QuoteMeta(cmp.Or(name, "bot")) + `)`
	at := regexp.MustCompile(`(?i)(?:^|\W|^/[\w-]+)` + bot + `(?:[\s,:]+|$|[^\w-])`).FindStringIndex(m.Text)
	if m.Mentioned = m.Mentioned || at != nil; at != nil && at[0] == 0 && m.Text[0] == '@' {
		m.Text = m.Text[at[1]:]
	}
}

// command also reads the form of a platform that has one slash command for all, as in "/parley help".
func command(text, prefix string, pressed bool) *channels.Command {
	rest, prefixed := strings.CutPrefix(text, prefix)
	if prefixed = prefixed && prefix != "/"; prefixed {
		text = "/" + rest
	}
	parsed := channels.ParseCommand(text)
	if parsed != nil {
		parsed.Native = pressed || prefixed
	}
	return parsed
}
