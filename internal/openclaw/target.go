package openclaw

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// A section is a part of the config that is being written. It keeps its keys in order.
type section struct{ *yaml.Node }

func newSection() section { return section{&yaml.Node{Kind: yaml.MappingNode}} }

func (s section) get(key string) *yaml.Node {
	for i := 0; i < len(s.Content); i += 2 {
		if s.Content[i].Value == key {
			return s.Content[i+1]
		}
	}
	return nil
}

// text returns "" for a key that is not set.
func (s section) text(key string) string {
	if value := s.get(key); value != nil {
		return value.Value
	}
	return ""
}

// put sets a dotted path, unless it is set already, and returns what stands there.
func (s section) put(path string, value *yaml.Node) *yaml.Node {
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		return section{s.put(key, newSection().Node)}.put(rest, value)
	}
	if existing := s.get(key); existing != nil {
		return existing
	}
	s.Content = append(s.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}

var plainValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:true|false|\d{1,7}(?:\.\d+)?)$`) })

// scalar quotes whatever YAML could take for something other than the text, as it could a long id.
func scalar(text string) *yaml.Node {
	if plainValue().MatchString(text) {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func (s section) set(path, text string) {
	if text != "" {
		s.put(path, scalar(text))
	}
}

func (s section) setList(path string, texts []string) {
	list := s.put(path, &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle})
	for _, text := range texts {
		list.Content = append(list.Content, scalar(text))
	}
}

// add appends a new section to a list.
func (s section) add(path string) section {
	entry, list := newSection(), s.put(path, &yaml.Node{Kind: yaml.SequenceNode})
	list.Content = append(list.Content, entry.Node)
	return entry
}

// merge sets a path to a section, unless that is empty.
func (s section) merge(path string, part section) {
	if len(part.Content) > 0 {
		s.put(path, part.Node)
	}
}

// carry copies the keys that mean the same in both. Each is "key", or "theirs>ours".
func (s section) carry(from *node, keys ...string) {
	for _, key := range keys {
		theirs, ours, renamed := strings.Cut(key, ">")
		if !renamed {
			ours = theirs
		}
		if value := from.at(theirs); value != nil && value.items != nil {
			s.setList(ours, takeAll(value))
		} else {
			s.set(ours, value.take())
		}
	}
}

// choose copies a value if it is one of those that Parley has.
func (s section) choose(path string, value *node, choices []string) {
	if text := value.take(); slices.Contains(choices, text) {
		s.set(path, text)
	} else {
		value.leave("Parley does not have this choice, so its default applies. You can choose from " + strings.Join(choices, ", ") + ".")
	}
}

func takeAll(list *node) (texts []string) {
	for _, item := range list.list() {
		if text := item.take(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
