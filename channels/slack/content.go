package slack

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// card is what Slack calls an attachment: an app's notice, a pasted table, a forwarded message or a
// link's preview.
type card struct {
	Pretext, Text, Fallback, Footer string
	Title                           phrase
	TitleLink                       string `json:"title_link"`
	ImageURL                        string `json:"image_url"`
	Fields                          []struct{ Title, Value phrase }
	Actions                         []block
	Blocks                          json.RawMessage
	Files                           []sharedFile
	// Originals and Cards belong to a forwarded message.
	Originals []struct{ Message post } `json:"message_blocks"`
	Cards     []card                   `json:"attachments"`

	Shared      bool   `json:"is_share"`
	OfMessage   bool   `json:"is_msg_unfurl"`
	FromURL     string `json:"from_url"`
	OriginalURL string `json:"original_url"`
	AppURL      string `json:"app_unfurl_url"`
	AuthorID    string `json:"author_id"`
	AuthorName  string `json:"author_name"`
	ChannelID   string `json:"channel_id"`
	ChannelName string `json:"channel_name"`
	ServiceName string `json:"service_name"`
}

// content is all that a message holds. Its texts are mrkdwn.
type content struct {
	text     string
	forwards []forward
	files    []sharedFile
}

type forward struct{ origin, text string }

// content is the one place where a message is read.
func (p post) content() content {
	all := content{files: slices.Clone(p.Files)}
	own := []string{bodyOf(p.Text, p.Blocks)}
	if !slices.Contains(writtenSubtypes, p.Subtype) && (!p.notice() || own[0] == "") {
		own = append(own, unknownKind(p.Subtype))
	}
	for _, c := range p.Cards {
		all.files = append(all.files, c.Files...)
		// The only card that a person can make is a pasted table.
		if !c.borrowed() && (p.byApp() || c.isTable()) {
			own = append(own, bracketEscaper.Replace(c.AuthorName), c.read(0))
		} else if text := c.read(0); text != "" || len(c.Files) > 0 {
			all.forwards = append(all.forwards, forward{origin: c.origin(), text: text})
		}
	}
	all.text = lines(own...)
	return all
}

// bodyOf reads blocks and the text beside them, which is for notifications and mostly repeats them.
func bodyOf(text string, blocks json.RawMessage) string {
	if len(blocks) == 0 {
		return text
	}
	shown := blockReader{labels: labelsIn(text)}.lines(lenient[[]block](blocks))
	if shown != "" && repeats(text, shown) {
		return shown
	}
	return lines(text, shown)
}

// repeats reports whether at least half of a text's words are among those shown. Slack makes the text
// of a typed message from its blocks, but not letter for letter.
func repeats(text, shown string) bool {
	known := map[string]bool{}
	for _, word := range wordsIn(shown) {
		known[word] = true
	}
	words := wordsIn(entityPattern.ReplaceAllString(text, " "))
	return len(words) >= 2*len(slices.DeleteFunc(words, func(word string) bool { return known[word] }))
}

func wordsIn(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) })
}

func (c card) isMessage() bool { return c.Shared || c.OfMessage }

func (c card) source() string { return cmp.Or(c.FromURL, c.OriginalURL, c.AppURL) }

func (c card) borrowed() bool { return c.isMessage() || c.source() != "" }

func (c card) isTable() bool {
	return slices.ContainsFunc(lenient[[]struct{ Type string }](c.Blocks), func(b struct{ Type string }) bool { return b.Type == "table" })
}

func (c card) origin() string {
	author := bracketEscaper.Replace(c.AuthorName)
	if !c.isMessage() {
		return cmp.Or(joined(", ", author, bracketEscaper.Replace(c.ServiceName)), link(c.source(), ""))
	}
	if author == "" && c.AuthorID != "" {
		author = entity("@"+c.AuthorID, "")
	}
	if c.ChannelID == "" || strings.HasPrefix(c.ChannelID, "D") {
		return author
	}
	return joined(" in ", author, entity("#"+c.ChannelID, bracketEscaper.Replace(c.ChannelName)))
}

func (c card) read(depth int) string {
	if depth > deepestBlock {
		return ""
	}
	if len(c.Originals) > 0 {
		original := c.Originals[0].Message
		if c.Cards = slices.Concat(c.Cards, original.Cards); len(original.Blocks) > 0 {
			c.Blocks = original.Blocks
		}
	}
	parts := []string{c.Pretext, link(c.TitleLink, c.Title.Text), bodyOf(c.Text, c.Blocks)}
	for _, field := range c.Fields {
		parts = append(parts, joined(": ", field.Title.Text, field.Value.Text))
	}
	for _, inner := range c.Cards {
		parts = append(parts, inner.read(depth+1))
	}
	if lines(parts...) == "" && len(c.Files) == 0 {
		parts = []string{c.Fallback}
	}
	if c.ImageURL != "" && !c.borrowed() {
		parts = append(parts, note("image", link(c.ImageURL, "")))
	}
	for _, action := range c.Actions {
		parts = append(parts, note(cmp.Or(bracketEscaper.Replace(action.Type), "button"), link(action.URL, action.Text.String())))
	}
	if !c.isMessage() { // whose footer only says that it is one
		parts = append(parts, c.Footer)
	}
	return lines(parts...)
}
