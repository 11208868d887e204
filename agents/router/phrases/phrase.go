// Package phrases holds every sentence that the gateway itself says in a chat, as Markdown. The texts
// are in messages/, in one file for each language.
package phrases

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"parley/agents/llm"
	"parley/scope"
)

// Phrase is the id of a sentence in the message files.
type Phrase string

// In returns the phrase in a language, or else in English, with its blanks filled. One that has
// no blanks ignores those that it is given.
func (p Phrase) In(locale Locale, blanks ...any) string {
	text := locale.text(p)
	if !strings.Contains(text, "%") {
		return text
	}
	return fmt.Sprintf(text, blanks...)
}

// Outcome explains what became of a message: how its turn ended if that posted no answer, or else its rule.
func Outcome(rule, ending string) Phrase {
	for _, explanation := range []Phrase{Phrase("ending." + ending), Phrase("rule." + rule)} {
		if english.text(explanation) != "" {
			return explanation
		}
	}
	return unknownRule
}

// Rank names one.
func Rank(rank scope.Rank) Phrase { return Phrase("rank." + rank.String()) }

// Setting names what a command sets.
func Setting(command string) Phrase { return Phrase("setting." + command) }

// Meaning explains a value of a setting. Its text is empty if the value speaks for itself.
func Meaning(command, value string) Phrase { return Setting(command + "." + value) }

// ModelFailure is the one sentence that a failed turn shows. The provider's words go to the log only.
// Its blank is the command prefix, which some leave out.
func ModelFailure(failure llm.Failure) Phrase {
	switch failure {
	case llm.RateLimited:
		return ModelBusy
	case llm.Unavailable:
		return ModelUnreachable
	case llm.Unauthorized:
		return ModelKeyRefused
	case llm.OutOfCredit:
		return ModelOutOfCredit
	case llm.UnknownModel:
		return ModelUnknown
	case llm.NoQuota:
		return ModelNoQuota
	case llm.NoAnswer, llm.CallAsText:
		return ModelSilent
	case llm.Overflow:
		return ModelOverflow
	default:
		return ModelRefusedRequest
	}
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
