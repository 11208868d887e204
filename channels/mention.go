package channels

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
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
	case m.ID == "":
		return "@" + html.EscapeString(m.Name)
	case markup == TelegramHTML && m.Kind == OfPerson:
		return fmt.Sprintf(`<a href="tg://user?id=%s">%s</a>`, html.EscapeString(m.ID), html.EscapeString(name))
	case markup == TelegramHTML && m.Kind == OfRoom:
		return "#" + html.EscapeString(name)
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

// maxNotified is how many people one reply may notify.
const maxNotified = 5

// Addressees are those whom a model's text may notify.
type Addressees struct {
	// Known may be written by name. Anyone else needs their id.
	Known []Mention
	// Only, unless it is empty, is the id of the one person who may be notified. No room is linked then.
	Only string
}

// writtenMention matches code too, so that nothing in it is taken. An id has a digit, which "<@here>" has not.
// No label holds another's opening, or each of those would have the rest of its line searched again.
var writtenMention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s:```.*?(?:```|$))|`[^`\n]*`|https?://\\S+|" +
		`<([@#])!?(?:([a-z]+):)?(-?[A-Z\d]*\d[A-Z\d]*)(?:\|[^<>\n]*)?>|\[[^[\]\n]*\]\(tg://user\?id=(\d+)\)|\B[@#]`)
})

// Mark puts a [MentionMark] in the place of each mention that a model has written and may make.
func (a Addressees) Mark(markdown string, on Platform, markup Markup) (marked string, mentions []Mention) {
	var out strings.Builder
	done, people := 0, 0
	for _, at := range writtenMention().FindAllStringSubmatchIndex(markdown, -1) {
		m, end := a.read(markdown, at, on, markup)
		isPerson := m.Kind == OfPerson
		isNew := isPerson && !slices.Contains(mentions, m)
		if m.Kind == "" || at[0] < done || len(mentions) == MaxMentions || isNew && people == maxNotified || a.Only != "" && (!isPerson || m.ID != a.Only) {
			continue
		} else if isNew {
			people++
		}
		out.WriteString(markdown[done:at[0]] + MentionMark(len(mentions)))
		done, mentions = end, append(mentions, m)
	}
	return out.String() + markdown[done:], mentions
}

var username = regexp.MustCompile(`^[A-Za-z]\w{3,31}\b`)

// read returns the mention that a match stands for, if any, and where it ends.
func (a Addressees) read(text string, at []int, on Platform, markup Markup) (m Mention, end int) {
	group := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
	kinds := map[string]MentionKind{"@": OfPerson, "#": OfRoom}
	if m = (Mention{Kind: kinds[cmp.Or(group(1), "@")], ID: group(3) + group(4)}); m.ID != "" {
		isGroup := markup == SlackMrkdwn && m.Kind == OfPerson && m.ID[0] != 'U' && m.ID[0] != 'W'
		if isGroup || group(2) != "" && group(2) != string(on) {
			return Mention{}, 0
		} else if i := slices.IndexFunc(a.Known, func(known Mention) bool { return known.ID == m.ID }); i >= 0 {
			m.Name = a.Known[i].Name
		}
		return m, at[1]
	}
	kind, rest := kinds[group(0)], text[at[1]:]
	if m = a.named(kind, rest); m.Name == "" && kind == OfPerson && markup == TelegramHTML {
		m = Mention{Kind: OfPerson, Name: username.FindString(rest)} // Telegram finds that person itself
	}
	if m.Name == "" {
		return Mention{}, 0
	}
	return m, at[1] + len(m.Name)
}

// named returns the one whose name a text begins with. A name that two have is nobody's.
func (a Addressees) named(kind MentionKind, text string) (found Mention) {
	ambiguous := false
	for _, m := range a.Known {
		n := len(m.Name)
		if m.Kind != kind || n < max(len(found.Name), 1) || n > len(text) || !strings.EqualFold(text[:n], m.Name) {
			continue
		}
		if next, _ := utf8.DecodeRuneInString(text[n:]); !unicode.IsLetter(next) && !unicode.IsDigit(next) && next != '_' && next != '-' {
			found, ambiguous = m, n == len(found.Name) && (ambiguous || m.ID != found.ID)
		}
	}
	if ambiguous {
		return Mention{}
	}
	return found
}
