package delivery

import (
	"cmp"
	"crypto/rand"
	"strings"
	"time"

	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
	"parley/identity"
	"parley/internal/mask"
)

const keyLength = 25

// Draft is something to say, as Markdown that holds no internal text.
type Draft struct {
	To   channels.Address
	Text string
	From identity.Identity
	// ByAgent says that the words are the agent's, and so are led by its prefix.
	ByAgent bool
	// Buttons go under the last chunk.
	Buttons []channels.Button
	// Mentions belong to the marks in Text: see [channels.MentionMark].
	Mentions []channels.Mention
	// Addressees, in place of Mentions, lets a model's text notify those whom it names.
	Addressees *channels.Addressees
	// Lane is set for the answer to a command: see [state.Outgoing].
	Lane string
	// Answers is the message that it answers, if any.
	Answers state.ReceiptID
}

// Composer words and renders messages, in one language.
type Composer struct {
	Locale rules.Locale
	// Secrets are masked in all that it renders.
	Secrets []string
	courier *Courier
}

// Composer returns one for the courier's accounts.
func (c *Courier) Composer(locale rules.Locale) Composer { return Composer{Locale: locale, courier: c} }

// For returns one for sentences that are addressed to a person, who may be nil.
func (c Composer) For(person *channels.Sender) Composer {
	if person != nil {
		c.Locale = c.Locale.For(person.Language)
	}
	return c
}

// Text returns one of the gateway's own sentences.
func (c Composer) Text(phrase phrases.Phrase, blanks ...any) string {
	return phrase.In(c.Locale, blanks...)
}

// Prefix returns what a person types before a command's name at an address.
func (c Composer) Prefix(to channels.Address) string {
	limits, _ := c.limitsOf(to.Account)
	return cmp.Or(limits.CommandPrefix, "/")
}

func (c Composer) limitsOf(id channels.Account) (channels.Limits, bool) {
	c.courier.mu.Lock()
	defer c.courier.mu.Unlock()
	limits, known := c.courier.limits[id]
	return limits, known
}

// Fill returns copies of a blank message that say a text of the gateway's own.
func (c Composer) Fill(blank state.Outgoing, text string) []state.Outgoing {
	messages := c.Compose(Draft{To: blank.To, Text: text})
	for i, rendered := range messages {
		blank.Key, blank.Created, blank.Chunk = rendered.Key, rendered.Created, rendered.Chunk
		messages[i] = blank
	}
	return messages
}

// Say renders a draft and posts it.
func (c Composer) Say(change txn.Change, draft Draft) { change.Post(c.Compose(draft)...) }

// Compose renders a draft into messages for the outbox. They are stored as rendered, so that no change
// of config between two starts can move the point at which a half-sent reply goes on.
func (c Composer) Compose(draft Draft) []state.Outgoing {
	limits, known := c.limitsOf(draft.To.Account)
	if !known {
		return nil
	}
	var prefix string
	if draft.ByAgent {
		prefix = draft.From.PerChannelPrefix[string(draft.To.Account.Platform)]
	}
	if draft.Addressees != nil && strings.ContainsAny(draft.Text, "@#=") {
		draft.Text, draft.Mentions = draft.Addressees.Mark(draft.Text, draft.To.Account.Platform, limits.Markup)
	}
	var messages []state.Outgoing
	for _, chunk := range channels.Render(mask.Text(draft.Text, c.Secrets), prefix, limits, draft.Mentions...) {
		message := Blank(draft.To, draft.From)
		message.Chunk, message.Lane, message.Answers, message.Mentions = chunk, draft.Lane, draft.Answers, draft.Mentions
		messages = append(messages, message)
	}
	if len(messages) > 0 {
		messages[len(messages)-1].Buttons = draft.Buttons
	}
	return messages
}

// Blank returns a new message that says nothing yet.
func Blank(to channels.Address, from identity.Identity) state.Outgoing {
	return state.Outgoing{Reply: channels.Reply{
		Key: rand.Text()[:keyLength], To: to, Created: time.Now(), Persona: channels.Persona{Name: from.Name, AvatarURL: from.AvatarURL},
	}}
}

// WithoutButtons returns the edit that takes the buttons from a kept message.
func WithoutButtons(kept state.Outgoing) state.Outgoing {
	edit := Blank(kept.To, identity.Identity{})
	edit.Chunk, edit.Replaces, edit.OnlyEdit = kept.Chunk, kept.Key, true
	return edit
}
