package channels

import (
	"time"

	"parley/channels/internal/markup"
)

// Address says where a reply goes. It is stored, so it never holds a token.
type Address struct {
	Place
	// User stands in for an empty Chat, and means the DM with that person.
	User string `json:"user,omitempty"`
	// ReplyTo is the message to quote, on platforms that have such replies.
	ReplyTo string `json:"replyTo,omitempty"`
	// NewThread is the title under which Thread is opened, on the message of the same id, unless
	// it exists by now. Where it cannot be opened, the reply goes to Chat and quotes that message.
	NewThread string `json:"newThread,omitempty"`
	// Invocation is the id of the native command that this answers. An adapter that can no longer
	// answer it natively, as after a restart, posts an ordinary message.
	Invocation string `json:"invocation,omitempty"`
}

// Chunk is text that fits one message.
type Chunk struct {
	// Text is in the platform's markup.
	Text string `json:"text"`
	// Plain says the same with no markup and no escapes, for a platform that refuses Text.
	Plain string `json:"plain"`
}

// Persona is how a message's author is shown, on platforms that allow it per message.
type Persona struct {
	Name      string `json:"name,omitempty"`
	AvatarURL string `json:"avatarUrl,omitempty"`
}

// Reply is one message to send.
type Reply struct {
	// Key tells this message from every other, and is the same on each attempt to send it.
	// It has at most 25 ASCII letters and digits.
	Key     string  `json:"key"`
	To      Address `json:"to"`
	Chunk   Chunk   `json:"chunk"`
	Persona Persona `json:"persona,omitzero"`
	// Buttons stand under the text, five at most.
	Buttons []Button `json:"buttons,omitempty"`
	// Mentions are all that its text may notify.
	Mentions []Mention `json:"mentions,omitempty"`
	// File is uploaded in place of any text.
	File *File `json:"file,omitempty"`
	// Preview is set while the reply is still being written. Edits follow, and the last has no Preview.
	Preview *Preview `json:"preview,omitempty"`
	// AsPlain asks for Chunk.Plain to be sent in place of Chunk.Text.
	AsPlain bool `json:"asPlain,omitempty"`
	// Created precedes every attempt, and so bounds the search of a [Finder].
	Created time.Time `json:"created"`
}

// Preview is what a platform's own streaming needs, beside the rendered [Chunk].
type Preview struct {
	// Markdown is what the model has written so far. It mostly extends that of the preview before.
	Markdown string `json:"markdown"`
	// For is the id of the person who asked, and Space the [Message.Space] of their message.
	For   string `json:"for,omitempty"`
	Space string `json:"space,omitempty"`
}

// Button runs a command. A press arrives as a [Message] from whoever pressed it, in the place where
// the button stands, with an id of its own and a native [Command].
type Button struct {
	Label string `json:"label"`
	// Command is a line such as "/approve K7Q2", of at most 64 bytes.
	Command string `json:"command"`
	// Primary and Danger colour it, where the platform can.
	Primary bool `json:"primary,omitempty"`
	Danger  bool `json:"danger,omitempty"`
}

// File is a file to upload. A picture shows as a picture.
type File struct {
	Name    string `json:"name"`
	Content []byte `json:"-"`
}

// Escape makes [Render] show a text exactly. The result is for Render alone: it has private
// characters in place of punctuation, since a reply's backslashes are often no escapes.
func Escape(text string) string { return markup.Escape(text) }

// Unescape undoes Escape, for a text that is kept and not rendered.
func Unescape(text string) string { return markup.Unescape(text) }

// Render turns a model's Markdown into messages in the platform's markup, each within its limits.
// The prefix is inline Markdown; it and a space lead the first message. Blank Markdown gives no
// messages, and any other gives at least one. The mentions take the places of their [MentionMark].
func Render(markdown, prefix string, limits Limits, mentions ...Mention) []Chunk {
	if limits.MaxLength > 0 {
		limits.MaxLength -= len(mentions) * longestMention
	}
	render := markup.Verbatim
	switch limits.Markup {
	case TelegramHTML:
		render = markup.Telegram
	case DiscordMarkdown:
		render = markup.Discord
	case SlackMrkdwn:
		render = markup.Slack
	}
	var chunks []Chunk
	for _, message := range render(markdown, prefix, limits.MaxLength) {
		chunks = append(chunks, withMentions(Chunk(message), limits.Markup, mentions))
	}
	return chunks
}
