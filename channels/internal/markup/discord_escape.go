package markup

import (
	"regexp"
	"strings"
)

var (
	// discordBlock is a line's start that makes a heading, small print, a quote or a list item.
	discordBlock = regexp.MustCompile(`^(?:#{1,3}|-#|>|>>>|[-*]|\d{1,9}\.)[ \t]`)
	// discordTag is the start of a mention, an emoji, a time, a command or a link.
	discordTag = regexp.MustCompile(`^<(?:[@#]|a?:\w|(?:t|id|sound|tel|sms|mailto):[^:]|/[\w -]+:\d|[\w+.-]+:/)`)
	// discordEmoji are the names of emoji that occur in MAC and IPv6 addresses.
	discordEmoji = regexp.MustCompile(`^:(?:a|b|ab|abc|abcd|bed|bee|cd|100|1234):`)
)

// lookahead is as much text as the patterns above need.
const lookahead = 64

// escapeDiscord puts a backslash before the text that would otherwise be markup, and nowhere else,
// because "Copy Text" copies the backslashes too.
func escapeDiscord(d *draft) string {
	escaped := make([]bool, len(d.text))
	var later closers
	for r := range d.rowsBackwards("*_~|`") {
		if r.origin != literal || !later.wouldPair(r) {
			later.add(r)
			continue
		}
		for i := r.start; i < r.end; i++ {
			escaped[i] = true
		}
		later.backtick = later.backtick || r.char == '`' // an escaped one still ends code
	}
	var out strings.Builder
	out.Grow(len(d.text))
	for i, char := range d.text {
		if d.notes[i].origin == literal {
			if at, ok := markupAt(d, i); ok {
				escaped[at] = true
			}
		}
		if escaped[i] {
			out.WriteByte('\\')
		}
		out.WriteByte(char)
	}
	return out.String()
}

// markupAt says whether markup that needs no partner starts at i, and which byte to escape.
func markupAt(d *draft, i int) (int, bool) {
	ahead := d.text[i:min(i+lookahead, len(d.text))]
	switch char := d.text[i]; {
	case char == '\\':
		return i, !isAlphanumeric(d.at(i+1)) && !isSpace(d.at(i+1))
	case char == '<':
		return i, discordTag.Match(ahead)
	case char == ':':
		return i, (isAlphanumeric(d.at(i-1)) || d.at(i-1) == ':') && discordEmoji.Match(ahead)
	case char == '(':
		return i, d.at(i-1) == ']'
	case isDigit(char) && d.startsLine(i):
		return i + len(discordBlock.Find(ahead)) - len(". "), discordBlock.Match(ahead)
	case char == '#' || char == '-' || char == '>' || char == '*':
		return i, d.startsLine(i) && discordBlock.Match(ahead)
	}
	return i, false
}

// closers records what, further on in a message, could end markup that starts here. Discord pairs
// delimiters across lines, and even with those in code.
type closers struct {
	star, underscore, backtick bool
	doubles                    string
}

func (c *closers) add(r row) {
	if r.length() > 1 && strings.IndexByte(c.doubles, r.char) < 0 {
		c.doubles += string(r.char)
	}
	odd := r.length()%2 == 1
	switch r.char {
	case '*':
		c.star = c.star || odd && (r.length() > 1 || !isSpace(r.before))
	case '_':
		// Italics end at the next lone underscore or not at all, and only at the end of a word.
		if odd {
			c.underscore = !isAlphanumeric(r.after)
		}
	case '`':
		c.backtick = true
	}
}

func (c *closers) wouldPair(r row) bool {
	touchesMarker := r.before == r.char || r.after == r.char
	pairsAsDouble := r.length() > 1 && strings.IndexByte(c.doubles, r.char) >= 0
	if touchesMarker || pairsAsDouble || r.length() > 3 {
		return true
	}
	switch r.char {
	case '*':
		return r.style&italic != 0 || c.star && (r.length() > 1 || !isSpace(r.after))
	case '_':
		return c.underscore || r.before == '~' // an underscore keeps "~~" from closing
	case '`':
		return c.backtick || r.length() > 1
	}
	return false
}
