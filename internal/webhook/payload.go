package webhook

import (
	"encoding/json"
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

// values returns what stands at a path of keys with dots between. In a list, a number picks one item, and
// any other key is looked up in each.
func (p Payload) values(path string) (texts []string) {
	found := []gjson.Result{gjson.ParseBytes(p)}
	for key := range strings.SplitSeq(path, ".") {
		if strings.Trim(key, "0123456789") != "" {
			found = items(found)
		}
		for i := range found {
			found[i] = found[i].Get(gjson.Escape(key))
		}
	}
	for _, value := range items(found) {
		if value.Type != gjson.Null {
			texts = append(texts, value.String())
		}
	}
	return texts
}

func items(values []gjson.Result) (all []gjson.Result) {
	for _, value := range values {
		all = append(all, value.Array()...)
	}
	return all
}

// Passes reports whether each of a filter's paths has one of its values, in any letter case.
func (p Payload) Passes(filter Filter) bool {
	for path, wanted := range filter {
		if !slices.ContainsFunc(p.values(path), func(value string) bool {
			return slices.ContainsFunc(wanted, func(text string) bool { return strings.EqualFold(text, value) })
		}) {
			return false
		}
	}
	return true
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
		values := slices.Compact(p.values(strings.Trim(written, "{} \t\n")))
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
