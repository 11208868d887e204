package telegram

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"parley/channels"
)

// body is text, in the UTF-16 units that its entities count.
type body struct {
	units    []uint16
	entities []entity // in order, the outer first, and all within units
}

type entity struct {
	tgbotapi.MessageEntity
	UnixTime int64 `json:"unix_time"`
}

func (e entity) end() int { return e.Offset + e.Length }

// add appends a text. Its entities count from its own start.
func (b *body) add(text string, entities ...entity) {
	start, first := len(b.units), len(b.entities)
	b.units = append(b.units, utf16.Encode([]rune(text))...)
	for _, e := range entities {
		if e.Offset >= 0 && e.Length > 0 && e.Length <= len(b.units)-start-e.Offset {
			e.Offset += start
			b.entities = append(b.entities, e)
		}
	}
	slices.SortStableFunc(b.entities[first:], func(a, b entity) int { return cmp.Or(a.Offset-b.Offset, b.Length-a.Length) })
}

func (b *body) addLine(text string, entities ...entity) {
	if text != "" && len(b.units) > 0 {
		b.add("\n")
	}
	b.add(text, entities...)
}

func (b *body) between(start, end int) string { return string(utf16.Decode(b.units[start:end])) }

func (b *body) covered(e entity) string { return b.between(e.Offset, e.end()) }

// mentions reports whether the bot is named anywhere, be it in a command.
func (b *body) mentions(bot tgbotapi.User) bool {
	return slices.ContainsFunc(b.entities, func(e entity) bool {
		if e.IsCommand() {
			_, addressee, addressed := strings.Cut(b.covered(e), "@")
			return addressed && strings.EqualFold(addressee, bot.UserName)
		}
		return b.isMention(e, bot)
	})
}

func (b *body) isMention(e entity, bot tgbotapi.User) bool {
	if e.Type == "text_mention" {
		return e.User != nil && e.User.ID == bot.ID
	}
	return e.IsMention() && strings.EqualFold(b.covered(e), "@"+bot.UserName)
}

func (b *body) mentionsOthers(bot tgbotapi.User) bool {
	return slices.ContainsFunc(b.entities, func(e entity) bool {
		return (e.IsMention() || e.Type == "text_mention") && !b.isMention(e, bot)
	})
}

// names returns the others whom it mentions. One who is mentioned by user name has an id only if they wrote lately.
func (b *body) names(bot tgbotapi.User, people directory) (all []channels.Mention) {
	for _, e := range b.entities {
		if b.isMention(e, bot) || !e.IsMention() && (e.Type != "text_mention" || e.User == nil) {
			continue
		}
		named := channels.Mention{Kind: channels.OfPerson, Name: strings.TrimPrefix(b.covered(e), "@")}
		if e.User != nil {
			named.ID = formatID(e.User.ID)
		} else if id := people.lookUp(named.Name); id != 0 {
			named.ID = formatID(id)
		}
		if !slices.Contains(all, named) {
			all = append(all, named)
		}
	}
	return all
}

func (b *body) hasLink() bool {
	return slices.ContainsFunc(b.entities, func(e entity) bool { return e.IsURL() || e.IsTextLink() })
}

// afterName is the punctuation of "@bot, hello" and "@bot: hello".
var afterName = regexp.MustCompile(`^(?:[,:](?:\s|$))?[\s\p{Zs}]*`)

// afterMention returns where the text goes on after a mention of the bot that leads it, or else 0.
func (b *body) afterMention(bot tgbotapi.User) int {
	i := slices.IndexFunc(b.entities, func(e entity) bool { return b.isMention(e, bot) })
	if i < 0 || strings.TrimSpace(b.between(0, b.entities[i].Offset)) != "" {
		return 0
	}
	end := b.entities[i].end()
	return end + len([]rune(afterName.FindString(b.between(end, len(b.units)))))
}

// splice puts text in place of the units from start to end.
type splice struct {
	start, end int
	text       string
}

func insertion(at int, text string) splice { return splice{start: at, end: at, text: text} }

// readable returns the text from start on, with Markdown for the formatting that changes what it means.
func (b *body) readable(start int) string {
	var opening, closing []splice
	for _, e := range b.entities {
		if e.end() <= max(start, e.Offset) {
			continue
		}
		e.Offset, e.Length = max(start, e.Offset), e.end()-max(start, e.Offset)
		before, after := b.marks(e)
		opening, closing = append(opening, insertion(e.Offset, before)), append(closing, insertion(e.end(), after))
		if before != quoteMark {
			continue
		}
		for i := e.Offset; i < e.end()-1; i++ {
			if b.units[i] == '\n' {
				opening = append(opening, insertion(i+1, quoteMark))
			}
		}
	}
	slices.Reverse(closing)
	return strings.TrimPrefix(b.spliced(start, append(closing, opening...)), "\n") // the break before a leading fence
}

const quoteMark = "> "

// marks returns what stands before and after an entity. Mere emphasis gets nothing.
func (b *body) marks(e entity) (before, after string) {
	switch e.Type {
	case "code":
		fence := fenceFor(b.covered(e), 1)
		return fence, fence
	case "pre":
		fence := fenceFor(b.covered(e), 3)
		return b.breakAt(e.Offset-1) + fence + e.Language + "\n", b.breakAt(e.end()-1) + fence + b.breakAt(e.end())
	case "strikethrough":
		return "~~", "~~"
	case "blockquote", "expandable_blockquote":
		return quoteMark, ""
	case "date_time":
		return "", " (" + formatTime(e.UnixTime) + ")"
	}
	return "", b.target(e)
}

// breakAt returns a line break, unless one stands at i or that is outside the text.
func (b *body) breakAt(i int) string {
	if i < 0 || i >= len(b.units) || b.units[i] == '\n' {
		return ""
	}
	return "\n"
}

// target spells the address of a link that hides behind other words.
func (b *body) target(e entity) string {
	if !e.IsTextLink() || e.URL == "" || e.URL == b.covered(e) {
		return ""
	}
	return " (" + e.URL + ")"
}

// commandLine returns the text as a command's arguments need it: with no formatting, and with "@id"
// for each other person whose id is known.
func (b *body) commandLine(bot tgbotapi.User, people directory) string {
	var splices []splice
	for _, e := range b.entities {
		var id int64
		switch {
		case b.isMention(e, bot):
		case e.IsMention():
			id = people.lookUp(strings.TrimPrefix(b.covered(e), "@"))
		case e.Type == "text_mention" && e.User != nil:
			id = e.User.ID
		}
		if id == 0 {
			splices = append(splices, insertion(e.end(), b.target(e)))
		} else {
			splices = append(splices, splice{start: e.Offset, end: e.end(), text: "@" + formatID(id)})
		}
	}
	return b.spliced(b.afterMention(bot), splices)
}

// spliced returns the text from start on. Splices at the same place keep their order.
func (b *body) spliced(start int, splices []splice) string {
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	var text strings.Builder
	for _, s := range splices {
		if s.text != "" && s.start >= start {
			text.WriteString(b.between(start, s.start) + s.text)
			start = s.end
		}
	}
	return text.String() + b.between(start, len(b.units))
}

var backticks = regexp.MustCompile("`+")

// fenceFor returns more backticks than the code has in a row.
func fenceFor(code string, least int) string {
	for _, run := range backticks.FindAllString(code, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func formatTime(unix int64) string { return time.Unix(unix, 0).UTC().Format("2006-01-02 15:04 MST") }
