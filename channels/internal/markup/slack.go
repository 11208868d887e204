package markup

import (
	"strings"
	"unicode/utf8"
)

// softHyphen is invisible, and to Slack a part of a word, inside which nothing is markup.
const softHyphen = "\u00ad"

var slackMarkers = map[style]string{bold: "*", italic: "_", struck: "~"}

// Slack renders Markdown as mrkdwn. The limit is on the bytes that are sent; 0 is none.
func Slack(markdown, prefix string, limit int) []Message {
	return dialect{write: writeSlack, fits: slackFits}.render(markdown, prefix, limit)
}

// slackFits counts bytes, as chat.update does, since any message may be sent as an edit.
func slackFits(message Message, limit int) bool {
	return len(message.Text) <= limit && len(angleEscaper.Replace(message.Plain)) <= limit
}

func writeSlack(spans []span) Message {
	d := newDraft(spans)
	var previous token
	for _, t := range tokenize(spans, adaptToSlack) {
		// Emphasis works only at the edge of a word, so it is given one.
		if t.opens > quoted && previous.opens == 0 && (previous.closes > quoted || joinsWord(d.at(len(d.text)-1))) ||
			previous.closes > quoted && t.role == prose && t.text != "" && joinsWord(t.text[0]) ||
			previous.role == inlineCode && t.role == inlineCode {
			d.add(zeroWidthSpace, marker, 0)
		}
		addToSlack(d, t)
		previous = t
	}
	return Message{Text: escapeSlack(d), Plain: writePlain(spans)}
}

func joinsWord(c byte) bool { return isAlphanumeric(c) || c >= utf8.RuneSelf }

func addToSlack(d *draft, t token) {
	switch {
	case t.opens == quoted:
		d.add(quoteMark, lead, 0)
	case t.opens|t.closes != 0:
		d.add(slackMarkers[t.opens|t.closes], marker, 0)
	case t.role == codeBlock:
		// Slack would show a language as the first line of the code.
		d.add(fence+"\n"+breakBackticks(t.text, fence)+"\n"+fence, exact, 0)
	case t.role == inlineCode:
		d.add("`"+t.text+"`", exact, 0)
	case t.role == link:
		d.add("<", marker, 0)
		d.add(t.target, exact, 0)
		if t.text != t.target {
			d.add("|", marker, 0)
			d.add(t.text, literal, t.style)
		}
		d.add(">", marker, 0)
	default:
		d.addProse(t.text, t.style)
	}
}

// adaptToSlack shows inline code as text if it holds a backtick, which nothing can escape.
func adaptToSlack(s span) span {
	if s.role == inlineCode && strings.Contains(s.text, "`") {
		s.role = prose
	}
	return s
}

// escapeSlack escapes &, < and > everywhere, which disarms every mention. mrkdwn has no other
// escapes, so text that would be markup gets invisible characters beside it.
func escapeSlack(d *draft) string {
	disarmed := slackDelimiters(d)
	var out strings.Builder
	out.Grow(len(d.text))
	for i, char := range d.text {
		from := d.notes[i].origin
		switch {
		case disarmed[i]:
			out.WriteString(softHyphen + string(char) + softHyphen)
		case from == marker || from == lead || char != '&' && char != '<' && char != '>':
			out.WriteByte(char)
		case char == '>' && from == literal && d.startsLine(i):
			out.WriteString(zeroWidthSpace + "&gt;") // even escaped, it would start a quote
		default:
			out.WriteString(angleEscaper.Replace(string(char)))
		}
	}
	return out.String()
}

// slackDelimiters finds the text that would open or close a style. Styles end with their line.
func slackDelimiters(d *draft) []bool {
	found := make([]bool, len(d.text))
	var closedLater [utf8.RuneSelf]bool
	for r := range d.rowsBackwards("*_~`\n") {
		if r.char == '\n' {
			clear(closedLater[:])
			continue
		}
		opens := r.char == '`' || !joinsWord(r.before) && !isSpace(r.after)
		closes := r.char == '`' || !isSpace(r.before) && !joinsWord(r.after)
		breaksOut := closes && closesOwnStyle(r) || r.char == '`' && (r.length() > 1 || r.before == '`')
		if r.origin != literal || !breaksOut && (!opens || !closedLater[r.char]) {
			closedLater[r.char] = closedLater[r.char] || closes
			continue
		}
		for i := r.start; i < r.end; i++ {
			found[i] = true
		}
		closedLater['`'] = closedLater['`'] || r.char == '`' // code needs no edge of a word to end
	}
	return found
}

func closesOwnStyle(r row) bool {
	for within, delimiter := range slackMarkers {
		if r.style&within != 0 && delimiter[0] == r.char {
			return true
		}
	}
	return false
}
