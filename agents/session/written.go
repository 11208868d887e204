package session

import (
	"regexp"
	"strings"
	"sync"
)

// A local model's server may fail to parse a tool call, and pass its markup on as text.
var (
	// Code comes first in the alternation, so that what is only quoted stays.
	codeOrCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(codePattern + `|(<(?:\w+:)?(?:tool_calls?|function_calls?|tool_use)>\s*(?:[{<\[]|[\w.-]+\s*(?:[<({\n]|$)|$)` +
			`|<function=[\w.-]|<invoke name="|\[TOOL_CALLS\]|\[TOOL_REQUEST\]|<[|｜](?:tool[_▁]call|python_tag|DSML))`)
	})
	// What may yet grow into one: an open tag at the end.
	undecidedCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<[^<>\s]*$|<invoke [^<>]*$|\[[A-Z_]*$`)
	})
	callAsJSON = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^(?:```(?:json)?\\s*)?\\[?\\s*\\{\\s*(?:\"type\"\\s*:\\s*\"function\"\\s*,\\s*)?" +
			`"name"\s*:\s*"([\w-]+)"\s*,\s*"(?:arguments|parameters)"\s*:(?s:.*)[}\]]\s*(?:` + "```)?$")
	})
)

// beforeCall returns a text up to the markup of a tool call in it, and whether it has any.
func beforeCall(text string) (before string, found bool) {
	if !strings.Contains(text, "<") && !strings.Contains(text, "[TOOL_") {
		return text, false
	}
	for _, at := range codeOrCall().FindAllStringSubmatchIndex(text, -1) {
		if at[2] >= 0 {
			return strings.TrimSpace(text[:at[2]]), true
		}
	}
	return text, false
}

// WritesCall reports whether a model's text holds a tool call: in a chat template's markup, or as
// nothing but the JSON of a call of an offered tool.
func WritesCall(text string, offered func(tool string) bool) bool {
	text, _ = withoutInternal(text)
	if _, found := beforeCall(text); found || !strings.Contains(text, `"name"`) {
		return found
	}
	match := callAsJSON().FindStringSubmatch(text)
	return match != nil && offered(match[1])
}

// mayBeJSON reports whether a text that is still being written has begun as a JSON object.
func mayBeJSON(text string) bool {
	start := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text, "`"), "json"), "[ \n")
	return strings.HasPrefix(start, "{") || strings.HasPrefix("```json", strings.TrimSpace(text))
}
