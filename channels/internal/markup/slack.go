package markup

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// softHyphen is invisible, and to Slack a part of a word, inside which nothing is markup.
const softHyphen = "\u00ad"

var (
	slackMarkers = map[style]string{bold: "*", italic: "_", struck: "~"}
	urlOrName    = regexp.MustCompile(bareURL.String() + `|[\w./\\*~:@%+#-]*[\w/\\*~]`)
	// styledName holds both ends of a style.
	styledName = regexp.MustCompile(`(?:^|[\W_])(?:_.+_|\*.+\*|~.+~)(?:[\W_]|$)`)
)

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
	for _, t := range tokenize(namesAsCode(spans), adaptToSlack) {
		// Emphasis and code work only at the edge of a word, so they are given one.
		starts, ended := t.opens > quoted || t.role == inlineCode, previous.closes > quoted || previous.role == inlineCode
		if starts && previous.opens == 0 && (ended || needsEdge(d.at(len(d.text)-1))) ||
			ended && t.role == prose && t.text != "" && needsEdge(t.text[0]) {
			d.add(zeroWidthSpace, marker, 0)
		}
		addToSlack(d, t)
		previous = t
	}
	return Message{Text: escapeSlack(d), Plain: writePlain(spans)}
}

func needsEdge(c byte) bool { return isAlphanumeric(c) || c >= utf8.RuneSelf }

// namesAsCode sets as code the names that Slack would style, such as "__init__.py". People copy
// them, and would copy the invisible characters that otherwise keep text from being markup.
func namesAsCode(spans []span) []span {
	out := make([]span, 0, len(spans))
	for _, s := range spans {
		done := 0
		if s.role == prose && strings.ContainsAny(s.text, "_*~") && !strings.Contains(s.text, "`") {
			for _, at := range urlOrName.FindAllStringIndex(s.text, -1) {
				name := s.text[at[0]:at[1]]
				if strings.Contains(name, "://") || !styledName.MatchString(name) || !strings.ContainsFunc(name, inWord) {
					continue
				}
				if at[0] > done {
					out = append(out, span{s.look, s.text[done:at[0]]})
				}
				out, done = append(out, span{look{style: s.style, role: inlineCode}, name}), at[1]
			}
		}
		if done < len(s.text) {
			out = append(out, span{s.look, s.text[done:]})
		}
	}
	return out
}

func inWord(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }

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
		before, _ := utf8.DecodeLastRune(d.text[:r.start])
		after, _ := utf8.DecodeRune(d.text[r.end:])
		opens := r.char == '`' || !inWord(before) && !isSpace(r.after)
		closes := r.char == '`' || !isSpace(r.before) && !inWord(after)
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
