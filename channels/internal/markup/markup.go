// Package markup turns Markdown into chat messages.
//
// The Markdown is parsed once and flattened into a document: the text that a reader will see, and
// how each run of it looks. A message is a range of that text, written out on its own, so no cut
// can land in a tag or an escape, and every style that a message opens it also closes.
package markup

import (
	"math"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Message is one message's text, with and without markup.
type Message struct {
	Text, Plain string
}

// dialect is one platform's markup.
type dialect struct {
	write func(spans []span) Message
	// fits measures a message as the platform does.
	fits func(message Message, limit int) bool
	// nativeBlocks says that the platform draws Markdown's list and heading markers itself.
	nativeBlocks bool
}

func (d dialect) render(markdown, prefix string, limit int) []Message {
	markdown = clean(markdown)
	if isBlank(markdown) {
		return nil
	}
	limit = orUnlimited(limit)
	return split(build(markdown, oneLine(clean(prefix)), d.nativeBlocks, limit), d, limit)
}

// Verbatim leaves the Markdown as it is, for a terminal, but for its control characters.
func Verbatim(markdown, prefix string, limit int) []Message {
	markdown, prefix = clean(markdown), oneLine(clean(prefix))
	if isBlank(markdown) {
		return nil
	}
	var doc document
	if !isBlank(prefix) {
		doc.add(prefix+" ", look{})
		if !startsWithParagraph(parse([]byte(markdown))) {
			doc.add("\n", look{})
		}
	}
	doc.bodyStart = len(doc.text)
	doc.add(unmask(markdown), look{role: codeBlock})
	return split(&doc, dialect{write: writeVerbatim, fits: textFits}, orUnlimited(limit))
}

func writeVerbatim(spans []span) Message {
	text := joinText(spans)
	return Message{Text: text, Plain: text}
}

func startsWithParagraph(root ast.Node) bool {
	return root.HasChildren() && ast.IsParagraph(root.FirstChild())
}

func textFits(message Message, limit int) bool {
	return units(message.Text) <= limit && units(message.Plain) <= limit
}

func orUnlimited(limit int) int {
	if limit <= 0 {
		return math.MaxInt
	}
	return limit
}

// writePlain writes spans with no markup and no escapes. Bullets and quote marks stay, since they
// carry meaning and read well as they are.
func writePlain(spans []span) string {
	var out strings.Builder
	for i, s := range spans {
		if s.style&quoted != 0 && (i == 0 || spans[i-1].style&quoted == 0) {
			out.WriteString(quoteMark)
		}
		switch {
		case s.role == headingMark:
		case s.role == link && s.text != s.target:
			out.WriteString(s.text + " (" + s.target + ")")
		default:
			out.WriteString(s.withQuoteMarks())
		}
	}
	return out.String()
}
