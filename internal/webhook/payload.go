package webhook

import (
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"parley/agents/session"
	"parley/channels"
)

// Payload is a delivery's JSON.
type Payload []byte

// IsJSON reports whether it can be read at all.
func (p Payload) IsJSON() bool { return json.Valid(p) }

// values yields what stands at a path of keys with dots between. In a list, a number picks one item, and
// any other key is looked up in each.
func (p Payload) values(path string) iter.Seq[string] {
	return func(yield func(string) bool) { walk(gjson.ParseBytes(p), strings.Split(path, "."), yield) }
}

// walk makes no slice of a list, which would take a hundred times the payload's size.
func walk(value gjson.Result, keys []string, yield func(string) bool) (more bool) {
	step := func(_, item gjson.Result) bool {
		if len(keys) > 0 {
			more = walk(item.Get(gjson.Escape(keys[0])), keys[1:], yield)
		} else {
			more = item.Type == gjson.Null || yield(item.String())
		}
		return more
	}
	if picks := len(keys) > 0 && strings.Trim(keys[0], "0123456789") == ""; picks || !value.IsArray() {
		return step(value, value)
	}
	more = true
	value.ForEach(step)
	return more
}

// Passes reports whether each of a filter's paths has one of its values, in any letter case.
func (p Payload) Passes(filter Filter) bool {
	for path, wanted := range filter {
		if !p.has(path, wanted) {
			return false
		}
	}
	return true
}

func (p Payload) has(path string, wanted []string) bool {
	for value := range p.values(path) {
		if slices.ContainsFunc(wanted, func(text string) bool { return strings.EqualFold(text, value) }) {
			return true
		}
	}
	return false
}

var (
	blank = regexp.MustCompile(`\{\{\s*([^{}\s]+)\s*\}\}`)
	// address is all that stays unescaped, so that a message can link to it.
	address = regexp.MustCompile(`^https?://[\w.:-]+(?:/[\w./?&=%#:+,;~-]*)?$`)
)

// Fill returns a message with what the payload has at each of its {{paths}}: as text on one line, and never as markup.
func (p Payload) Fill(message string) string {
	const maxValueBytes = 1000
	return blank.ReplaceAllStringFunc(message, func(written string) string {
		var values []string
		for value := range p.values(strings.Trim(written, "{} \t\n")) {
			if len(values) > maxValueBytes {
				break
			} else if len(values) == 0 || value != values[len(values)-1] {
				values = append(values, value)
			}
		}
		text := strings.Join(strings.Fields(session.Clip(strings.Join(values, ", "), maxValueBytes)), " ")
		if text == "" {
			return "–"
		} else if address.MatchString(text) {
			return text
		}
		return channels.Escape(text)
	})
}

// Lean returns the payload for a model, without what is empty and without the addresses of GitHub's API, which
// make up most of its payloads.
func (p Payload) Lean() string {
	const depth = 6
	return lean(gjson.ParseBytes(p), depth)
}

func lean(value gjson.Result, depth int) string {
	if value.Type != gjson.JSON || depth == 0 {
		return value.Raw
	}
	var kept []string
	value.ForEach(func(key, inner gjson.Result) bool {
		text := lean(inner, depth-1)
		if value.IsArray() {
			kept = append(kept, text)
		} else if !slices.Contains([]string{"null", `""`, "{}", "[]"}, text) && key.Str != "node_id" && !strings.HasPrefix(text, `"https://api.github.com/`) {
			kept = append(kept, key.Raw+":"+text)
		}
		return true
	})
	if value.IsArray() {
		return "[" + strings.Join(kept, ",") + "]"
	}
	return "{" + strings.Join(kept, ",") + "}"
}
