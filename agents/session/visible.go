package session

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const (
	silence = "NO_REPLY"
	// Marks that a model may put round the token. An underscore is a word character, hence no \b.
	markedSilence = "[*_\"'\\[(<]*NO\\\\?_REPLY[*_\"'\\])>.!]*"
	// The last two take a fence that is still open, and code that is only indented.
	codePattern = "(?s:```.*?```|~~~.*?~~~)|`[^`\n]+`|(?s:(?:^|\n)```.*$)|\n\n(?:(?:    |\t)[^\n]*(?:\n|$))+"
	tagPattern  = `(?i:<(/?)\s*(think|thinking|thought|reasoning)(?:\s[^<>]*)?>)`
)

var (
	// Code comes first in an alternation, so that what is only quoted stays.
	codeOrTag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(codePattern + "|" + tagPattern)
	})
	codeOrSilence = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(codePattern + `|((?:^|\s)` + markedSilence + `[:,]?)(?:\s|$)`)
	})
	reasoningTag  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(tagPattern) })
	silentOpening = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[\s\pP\pS]*NO\\?_REPLY[ \t\r\pP\pS]*(?:\n|$)`)
	})
	// What may yet grow into a tag, the token, or the code that would make either harmless.
	undecidedEnd = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)</?\s*(?:[a-z]*|(?:think|thinking|thought|reasoning)\s[^<>]*)$|[^\pL\d]*(?:^|[^\pL\d])N(?:O(?:\\?(?:_[A-Z]*)?)?)?[^\pL\d]*$`)
	})
)

// Visible returns a model's text without what is internal: reasoning in tags, the token NO_REPLY, and the
// markup of a tool call. Silent says that the model chose to say nothing, by making that token its first line.
func Visible(text string) (visible string, silent bool) {
	visible, silent = withoutInternal(text)
	visible, _ = beforeCall(visible)
	return visible, silent
}

// withoutInternal is part of the format: old requests are rebuilt with it.
func withoutInternal(text string) (visible string, silent bool) {
	text = strings.TrimSpace(withoutReasoning(text))
	if silentOpening().MatchString(text) {
		return "", true
	}
	if !strings.Contains(text, "_REPLY") {
		return text, false
	}
	var kept strings.Builder
	for {
		at := codeOrSilence().FindStringSubmatchIndex(text)
		switch {
		case at == nil:
			text = strings.TrimSpace(kept.String() + text)
			return text, text == ""
		case at[2] < 0:
			kept.WriteString(text[:at[1]])
			text = text[at[1]:]
		default:
			kept.WriteString(text[:at[2]])
			text = text[at[3]:]
		}
	}
}

// VisibleSoFar is [Visible] for a text that is still being written. It holds back an end that may
// turn out to be internal.
func VisibleSoFar(text string) string {
	const longestUndecided = 200
	text, _ = Visible(text)
	for _, undecided := range []*regexp.Regexp{undecidedCall(), undecidedEnd()} {
		settled := max(len(text)-longestUndecided, 0)
		if at := undecided.FindStringIndex(text[settled:]); at != nil {
			text = text[:settled+at[0]]
		}
	}
	if mayBeJSON(text) || !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return "" // marks alone may be those round the token
	}
	return strings.TrimSpace(text)
}

// OpensInReasoning reports whether a text closes reasoning that it has not opened, as where a server puts
// the opening tag into the prompt.
func OpensInReasoning(text string) bool {
	if !strings.Contains(text, "</") {
		return false
	}
	for _, at := range codeOrTag().FindAllStringSubmatchIndex(text, -1) {
		if isCode, isClosing := at[2] < 0, at[3] > at[2]; !isCode {
			return isClosing && !isSpokenOf(text[:at[0]], text[at[4]:at[5]], text[at[1]:], true)
		}
	}
	return false
}

// postedText returns what a chat was shown of a model's text, or the token if it was shown nothing.
func postedText(text string) string {
	visible, silent := withoutInternal(text)
	if silent {
		return silence
	}
	return visible
}

func withoutReasoning(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	var kept strings.Builder
	sawBlock, mayClose := false, true
	for {
		at := codeOrTag().FindStringSubmatchIndex(text)
		if at == nil {
			return kept.String() + text
		}
		before, after := text[:at[0]], text[at[1]:]
		isCode, isClosing := at[2] < 0, at[3] > at[2]
		rest, closed := "", false
		if !isCode && !isClosing && mayClose {
			rest, closed = afterReasoning(after)
			mayClose = closed // or each further tag would search the rest again
		}
		switch {
		case isCode, !closed && isSpokenOf(before, text[at[4]:at[5]], after, isClosing):
			kept.WriteString(text[:at[1]])
		case isClosing && !sawBlock:
			kept.Reset() // some servers put the opening tag into the prompt
		case isClosing:
			kept.WriteString(before)
		default:
			kept.WriteString(before)
			after, sawBlock = rest, true
		}
		text = after
	}
}

// isSpokenOf tells a lone tag that the text is about, as in "wraps it in a <think> tag", from one that
// is used. Only "think" is used in the middle of a line, or without having been opened.
func isSpokenOf(before, name, after string, isClosing bool) bool {
	if strings.HasPrefix(strings.ToLower(name), "think") {
		return strings.HasSuffix(before, " ") && strings.HasPrefix(after, " tag")
	}
	return isClosing || before != "" && !strings.HasSuffix(before, "\n")
}

// afterReasoning returns what follows an opened block, which may hold others. If the tags do not
// pair up, the block ends at the last closing one; with none, it takes all the rest.
func afterReasoning(text string) (rest string, closed bool) {
	depth := 1
	for at := reasoningTag().FindStringSubmatchIndex(text); at != nil; at = reasoningTag().FindStringSubmatchIndex(text) {
		text = text[at[1]:]
		if isClosing := at[3] > at[2]; !isClosing {
			depth++
			continue
		}
		rest, closed = text, true
		if depth--; depth == 0 {
			break
		}
	}
	return rest, closed
}
