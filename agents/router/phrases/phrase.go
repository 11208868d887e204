// Package phrases holds every sentence that the gateway itself says in a chat, as Markdown.
package phrases

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"parley/agents/router/rules"
)

// Phrase is one sentence in English and Chinese. Both have the same blanks.
type Phrase struct{ en, zh string }

// In returns the phrase in a language, with its blanks filled.
func (p Phrase) In(locale rules.Locale, blanks ...any) string {
	text := p.en
	if locale == rules.Chinese {
		text = p.zh
	}
	if len(blanks) == 0 {
		return text
	}
	return fmt.Sprintf(text, blanks...)
}

// Inline shows a short text that someone else wrote, such as a name, so that it cannot pass for markup.
func Inline(text string) string {
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, "`", "'")), " ")
	return fmt.Sprintf("`%.200s`", text+strings.Repeat("?", max(1-len(text), 0)))
}

// Block shows a text exactly. If it has characters that a chat would hide or reorder, all of it is
// shown as one quoted string with escapes, and escaped is true.
func Block(text string) (block string, escaped bool) {
	escaped = strings.Contains(text, "```") ||
		strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' })
	if escaped {
		text = strings.ReplaceAll(strconv.Quote(text), "`", `\x60`)
	}
	return "```\n" + text + "\n```", escaped
}

// List joins lines into a Markdown list.
func List(lines []string) string { return "- " + strings.Join(lines, "\n- ") }
