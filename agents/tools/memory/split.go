package memory

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// split cuts a text into pieces of at most limit characters.
func split(text string, limit int) (pieces []string) {
	for text != "" {
		end := cutAt(text, limit)
		pieces, text = append(pieces, strings.TrimRightFunc(text[:end], unicode.IsSpace)), strings.TrimLeft(text[end:], "\n")
	}
	return pieces
}

// cutAt prefers the end of a line, then of a sentence, then of a word, in the second half of the piece.
func cutAt(text string, limit int) int {
	end := 0
	for ; limit > 0 && end < len(text); limit-- {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	if end == len(text) {
		return end
	}
	for _, boundary := range []string{"\n", "。", ". ", "，", " "} {
		if i := strings.LastIndex(text[:end], boundary); i >= end/2 {
			return i + len(boundary)
		}
	}
	return end
}
