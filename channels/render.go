package channels

import "parley/channels/internal/markup"

// Escape makes [Render] show a text exactly. The result is for Render alone: it has private
// characters in place of punctuation, since a reply's backslashes are often no escapes.
func Escape(text string) string { return markup.Escape(text) }

// Render turns a model's Markdown into messages in the platform's markup, each within its limits.
// The prefix is inline Markdown; it and a space lead the first message. Blank Markdown gives no
// messages, and any other gives at least one.
func Render(markdown, prefix string, limits Limits) []Chunk {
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
		chunks = append(chunks, Chunk(message))
	}
	return chunks
}
