package markup

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	zeroWidthSpace = "\u200b"
	quoteMark      = "> "
	fence          = "```"
)

// clean makes text safe to send and to print: valid UTF-8, with no control characters but \n and \t.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\n', '\t':
			return r
		case '\r', '\v', '\f', '\u0085', '\u2028', '\u2029':
			return '\n'
		case '\ufeff', '\ufffe', '\uffff':
			return -1
		}
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// isBlank says that text shows nothing. Platforms refuse such a message as empty.
func isBlank(text string) bool {
	const blankBraille, objectReplacement = '\u2800', '\ufffc'
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) && r != blankBraille && r != objectReplacement
	})
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// units counts UTF-16 code units.
func units(text string) int {
	count := 0
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

func isAlphanumeric(c byte) bool {
	return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' }

// breakBackticks puts zero-width spaces into each row of backticks as long as the delimiter.
// Neither Discord nor Slack has longer fences, or escapes that work inside code.
func breakBackticks(code, delimiter string) string {
	var out strings.Builder
	for {
		start := strings.Index(code, delimiter)
		if start < 0 {
			return out.String() + code
		}
		rest := strings.TrimLeft(code[start:], "`")
		out.WriteString(code[:start+1])
		out.WriteString(strings.Repeat(zeroWidthSpace+"`", len(code)-len(rest)-start-1))
		code = rest
	}
}
