package channels

import (
	"cmp"
	"fmt"
	"html"
	"strings"
)

// Mention is a person or a role to notify, or a room to link.
type Mention struct {
	Kind MentionKind `json:"kind"`
	ID   string      `json:"id"`
	// Name shows where the platform does not fill it in.
	Name string `json:"name,omitempty"`
}

// MentionKind is what a [Mention] names.
type MentionKind string

// The kinds of mention.
const (
	OfPerson MentionKind = "person"
	OfRole   MentionKind = "role"
	OfRoom   MentionKind = "room"
)

// MaxMentions is how many one text may have.
const MaxMentions = 20

const (
	firstMark      = '\U0010FF00' // for private use
	longestMention = 40
)

// MentionMark stands in Markdown for the mention with this index. Nothing else in a text can notify anyone.
func MentionMark(index int) string { return string(firstMark + rune(index)) }

func withMentions(chunk Chunk, markup Markup, mentions []Mention) Chunk {
	for i, m := range mentions {
		mark, name := MentionMark(i), fmt.Sprintf("%.19s", cmp.Or(m.Name, m.ID))
		plain := "@" + name
		if m.Kind == OfRoom {
			plain = "#" + name
		}
		chunk.Text = strings.ReplaceAll(strings.Replace(chunk.Text, mark, cmp.Or(m.spelled(markup, name), plain), 1), mark, "")
		chunk.Plain = strings.ReplaceAll(strings.Replace(chunk.Plain, mark, plain, 1), mark, "")
	}
	return chunk
}

func (m Mention) spelled(markup Markup, name string) string {
	switch {
	case markup == TelegramHTML && m.Kind == OfPerson:
		return fmt.Sprintf(`<a href="tg://user?id=%s">%s</a>`, html.EscapeString(m.ID), html.EscapeString(name))
	case markup == TelegramHTML:
		return html.EscapeString(name)
	case markup == Markdown:
		return ""
	case m.Kind == OfRoom:
		return "<#" + m.ID + ">"
	case m.Kind == OfPerson:
		return "<@" + m.ID + ">"
	case markup == DiscordMarkdown:
		return "<@&" + m.ID + ">"
	default:
		return "<!subteam^" + m.ID + ">"
	}
}
