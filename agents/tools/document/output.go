package document

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxTextBytes = 4 << 20
	// maxLineBytes keeps a long paragraph within reach of a reader who pages by lines.
	maxLineBytes = 4 << 10
)

const tooLong = "[The document is too long, and the rest is left out.]\n"

// output collects a document's text, up to limit bytes.
type output struct {
	limit int
	text  strings.Builder
	// ending says why the text stops before the document does.
	ending string
}

func (o *output) stopped() bool { return o.ending != "" }

func (o *output) stop(ending string) { o.ending = cmp.Or(o.ending, ending) }

// add appends text as one or more whole lines.
func (o *output) add(text string) {
	for line := range strings.SplitSeq(strings.Map(dropControl, text), "\n") {
		for len(line) > maxLineBytes {
			end := breakPoint(line)
			o.addLine(line[:end])
			line = line[end:]
		}
		o.addLine(line)
	}
}

func (o *output) addLine(line string) {
	if o.text.Len()+len(line) > o.limit {
		o.stop(tooLong)
	}
	if !o.stopped() {
		o.text.WriteString(strings.TrimRight(line, " \t"))
		o.text.WriteByte('\n')
	}
}

func (o *output) String() string { return o.text.String() + o.ending }

func breakPoint(line string) int {
	if space := strings.LastIndexByte(line[:maxLineBytes], ' '); space > maxLineBytes/2 {
		return space + 1
	}
	end := maxLineBytes
	for !utf8.RuneStart(line[end]) {
		end--
	}
	return end
}

func dropControl(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return -1
	}
	return r
}
