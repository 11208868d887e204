package markup

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	telegramMaxBytes = 32768
	// Telegram shows the text of any further entities without their style or link.
	telegramMaxEntities = 100
)

var (
	telegramTags = map[style]string{quoted: "blockquote", bold: "b", italic: "i", struck: "s"}
	// angleEscaper escapes text for Telegram's HTML and for Slack.
	angleEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// Telegram renders Markdown as Telegram's HTML. The limit is on the visible text; 0 is none.
func Telegram(markdown, prefix string, limit int) []Message {
	return dialect{write: writeTelegram, fits: telegramFits}.render(markdown, prefix, min(orUnlimited(limit), telegramMaxBytes))
}

// telegramFits need not measure the visible text, which is never longer than the plain text.
func telegramFits(message Message, limit int) bool {
	entities := strings.Count(message.Text, "</") - strings.Count(message.Text, "</code></pre>")
	return units(message.Plain) <= limit && entities <= telegramMaxEntities &&
		max(len(message.Text), len(message.Plain)) <= telegramMaxBytes
}

func writeTelegram(spans []span) Message {
	var out strings.Builder
	for _, t := range tokenize(usernamesAsCode(spans), adaptToTelegram) {
		text := angleEscaper.Replace(t.text)
		switch {
		case t.opens != 0:
			out.WriteString("<" + telegramTags[t.opens] + ">")
		case t.closes != 0:
			out.WriteString("</" + telegramTags[t.closes] + ">")
		case t.role == link:
			out.WriteString(`<a href="` + angleEscaper.Replace(t.target) + `">` + text + "</a>")
		case t.role == inlineCode:
			out.WriteString("<code>" + text + "</code>")
		case t.role == codeBlock && t.target != "":
			out.WriteString(`<pre><code class="language-` + t.target + `">` + text + "</code></pre>")
		case t.role == codeBlock:
			out.WriteString("<pre>" + text + "</pre>")
		default:
			out.WriteString(text)
		}
	}
	return Message{Text: out.String(), Plain: writePlain(spans)}
}

// adaptToTelegram takes the emphasis off code, since those entities may not overlap.
func adaptToTelegram(s span) span {
	if s.role == inlineCode {
		s.style &= quoted
	}
	return s
}

var username = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^\w/])(@[A-Za-z]\w{3,31})\b`) })

// usernamesAsCode keeps Telegram from notifying whomever a text names.
func usernamesAsCode(spans []span) (split []span) {
	for _, s := range spans {
		text, done := s.text, 0
		if s.role != link && s.role != inlineCode && s.role != codeBlock && strings.Contains(text, "@") {
			for _, at := range username().FindAllStringSubmatchIndex(text, -1) {
				if slices.Contains([]string{"@everyone", "@here", "@channel"}, text[at[2]:at[3]]) { // which are nobody there
					continue
				} else if at[2] > done {
					split = append(split, span{s.look, text[done:at[2]]})
				}
				split, done = append(split, span{look{style: s.style, role: inlineCode}, text[at[2]:at[3]]}), at[3]
			}
		}
		if done == 0 || done < len(text) {
			split = append(split, span{s.look, text[done:]})
		}
	}
	return split
}
