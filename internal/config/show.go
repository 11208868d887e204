package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Show writes the resolved settings as YAML, with secrets masked and empty keys left out.
func (c *Config) Show(w io.Writer) error {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(c.node(newSchema(c.Platforms), reflect.ValueOf(c.resolved))), encoder.Close()); err != nil {
		return fmt.Errorf("encode the settings: %w", err)
	}
	_, err := io.WriteString(w, escapedEmoji().ReplaceAllStringFunc(text.String(), func(escape string) string {
		emoji, _ := strconv.Unquote(`"` + escape + `"`)
		return emoji
	}))
	return err
}

// The encoder takes emoji for unprintable, and writes their numbers.
var escapedEmoji = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\U0001F[0-9A-F]{3}`) })

// node returns nil for a value that is not set.
func (c *Config) node(s *shape, value reflect.Value) *yaml.Node {
	switch {
	case !value.IsValid(), value.Kind() == reflect.Pointer && value.IsNil():
		return nil
	case s.filter:
		return filterNode(value)
	case s.variables:
		return variablesNode(value)
	case s.named:
		return c.namedNode(s, value)
	case s.item != nil:
		return c.listNode(s, value)
	case s.keys != nil:
		return c.sectionNode(s, reflect.Indirect(value))
	case value.Kind() == reflect.Pointer && value.Elem().Kind() == reflect.Bool:
		return c.node(s, value.Elem())
	}
	text := fmt.Sprint(value.Interface())
	switch {
	case text == "":
		return nil
	case value.Kind() == reflect.Bool, value.CanInt(), value.CanFloat():
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: literal(c.masked(s, text))}
}

// variablesNode masks every value, as a command's output does.
func variablesNode(values reflect.Value) *yaml.Node {
	named, _ := values.Interface().(map[string]string)
	if len(named) == 0 {
		return nil
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: mask})
	}
	return node
}

// namedNode relies on the name being an entry's first key.
func (c *Config) namedNode(s *shape, list reflect.Value) *yaml.Node {
	if list.Len() == 0 {
		return nil
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, entry := range c.listNode(s, list).Content {
		node.Content = append(node.Content, entry.Content[1], entry)
		entry.Content = entry.Content[2:]
	}
	return node
}

func (c *Config) listNode(s *shape, list reflect.Value) *yaml.Node {
	if list.IsNil() {
		return nil
	}
	node := &yaml.Node{Kind: yaml.SequenceNode}
	if s.item.keys == nil {
		node.Style = yaml.FlowStyle
	}
	for _, value := range list.Seq2() {
		if child := c.node(s.item, value); child != nil {
			node.Content = append(node.Content, child)
		}
	}
	return node
}

func (c *Config) sectionNode(s *shape, section reflect.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range s.keys {
		var value reflect.Value
		if section.Kind() == reflect.Map {
			value = section.MapIndex(reflect.ValueOf(key.name))
		} else if value = section.FieldByIndex(key.field); key.secret && value.Kind() == reflect.Map {
			value = value.MapIndex(reflect.ValueOf(strings.ToLower(key.name))) // one of an account's tokens
		}
		if child := c.node(key, value); child != nil {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key.name}, child)
		}
	}
	if len(node.Content) == 0 {
		return nil
	}
	return node
}

func (c *Config) masked(key *shape, text string) string {
	if key.secret {
		return mask
	}
	if address, err := url.Parse(text); err == nil && address.User != nil {
		// A user name can be a token too.
		address.User = nil
		text = strings.Replace(address.String(), "//", "//"+mask+"@", 1)
	}
	return withoutSecrets(text, c.secrets)
}
