package config

import (
	"reflect"
	"slices"
	"strings"

	"parley/channels"
	"parley/internal/webhook"
)

// A shape is what one key may hold: a section of keys, a list of items, or a single value.
type shape struct {
	name string
	// field finds the key in its section's struct, unless that is a map.
	field []int

	keys []*shape
	item *shape
	// variables says that it maps names of the user's choice to texts.
	variables bool
	// filter says that those names are paths in a payload, and each has a list of texts.
	filter bool
	// named says that its items are written under their names.
	named bool
	// secret says that its value is never shown.
	secret bool
	// parse reads a single value. A section that has one may be written as a single value too.
	parse parser
}

// newSchema returns the shape of the whole file.
func newSchema(platforms channels.Platforms) *shape {
	root := shapeOf("", reflect.TypeFor[document](), platforms)
	for _, p := range platforms {
		channel := root.key("channels").key(string(p.Name))
		for _, section := range []*shape{channel, channel.key("accounts").item} {
			at := slices.Index(section.keys, section.key("tokens"))
			var tokens []*shape
			for _, token := range p.Tokens {
				tokens = append(tokens, &shape{name: token.Key, field: section.keys[at].field, secret: true, parse: trimmed(parseToken)})
			}
			section.keys = slices.Replace(section.keys, at, at+1, tokens...)
		}
	}
	return root
}

func shapeOf(name string, t reflect.Type, platforms channels.Platforms) *shape {
	s := &shape{name: name, secret: isSecret(name), parse: parserFor(name, t, platforms)}
	if s.parse != nil {
		return s
	}
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(name, t.Elem(), platforms)
	case reflect.Slice:
		s.item, s.named = shapeOf(name, t.Elem(), platforms), t.Elem() == reflect.TypeFor[mcpEntry]()
	case reflect.Map:
		s.filter = t == reflect.TypeFor[webhook.Filter]()
		if s.variables = name != "perChannelPrefix" && name != "channels"; s.variables {
			break
		}
		for _, platform := range platforms.Names() {
			s.keys = append(s.keys, shapeOf(platform, t.Elem(), platforms))
		}
	case reflect.Struct:
		s.keys, s.parse = keysOf(t, platforms), shorthands[t]
	default:
		panic("config: no parser for the key " + name + " of type " + t.String())
	}
	return s
}

var initialisms = strings.NewReplacer("API", "Api", "URL", "Url", "ID", "Id", "DM", "Dm")

func keysOf(t reflect.Type, platforms channels.Platforms) []*shape {
	var keys []*shape
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && !field.Anonymous {
			name := initialisms.Replace(field.Name)
			key := shapeOf(strings.ToLower(name[:1])+name[1:], field.Type, platforms)
			key.field = field.Index
			keys = append(keys, key)
		}
	}
	return keys
}

var separators = strings.NewReplacer("_", "", "-", "")

// fold gives all spellings of a key the same form.
func fold(key string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(key))) }

// key returns the key that is spelled so, or nil.
func (s *shape) key(spelled string) *shape {
	folded := fold(spelled)
	for _, key := range s.keys {
		if fold(key.name) == folded {
			return key
		}
	}
	return nil
}

// section returns the shape that holds s's keys: for a list, that of its items.
func (s *shape) section() *shape {
	if s.item != nil {
		return s.item
	}
	return s
}

// at returns the shape at a path of keys that is known to exist.
func (s *shape) at(path string) *shape {
	for name := range strings.SplitSeq(path, ".") {
		s = s.section().key(name)
	}
	return s
}
