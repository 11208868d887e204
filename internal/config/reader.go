package config

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"parley/channels"
)

// A tree is one layer of settings, in the form that viper takes. Its keys are the schema's, and its
// values have their final types, so viper has no letter case to fold and no number to round.
type tree = map[string]any

// A reader turns YAML nodes into a tree. It reports what does not fit the schema, and leaves it out.
type reader struct {
	*report
	schema    *shape
	env       *environment
	platforms channels.Platforms
}

func newReader(env *environment, found *report, platforms channels.Platforms) *reader {
	return &reader{report: found, schema: newSchema(platforms), env: env, platforms: platforms}
}

func (r *reader) readFile(root *yaml.Node) tree {
	if root == nil {
		return tree{}
	}
	if at, problem := new(extent).excess(root, 0); at != nil {
		r.failAt(place{file: r.file, line: at.Line}, "%s", problem)
		r.refused[""] = true
		return tree{}
	}
	settings, _ := r.read(root, r.schema, "", root.Line).(tree)
	return settings
}

// read returns nil if the key is not set, or is refused.
func (r *reader) read(node *yaml.Node, s *shape, path string, line int) any {
	if node = follow(node); node == nil {
		return nil
	}
	r.places[path] = place{file: r.file, line: line, key: path}
	switch {
	case !strings.HasPrefix(node.ShortTag(), "!!"):
		r.fail(path, "YAML tags are not supported; put a value that starts with ! in quotes, and write a variable as ${VAR}")
	case s.filter:
		return r.readFilter(node, path)
	case s.variables:
		return r.readVariables(node, s, path)
	case s.named:
		return r.readServers(node, s, path)
	case s.item != nil:
		return r.readList(node, s, path)
	case s.keys != nil && node.Kind == yaml.MappingNode:
		return r.readSection(node, s, path)
	case s.parse != nil && node.Kind == yaml.ScalarNode:
		return r.readScalar(node, s, path)
	default:
		r.fail(path, "%s", explainKind(node, s))
	}
	return nil
}

// follow returns the node that an alias stands for, or nil for null.
func follow(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if isNull(node) {
		return nil
	}
	return node
}

func (r *reader) readSection(node *yaml.Node, s *shape, path string) tree {
	section := tree{}
	for _, e := range r.entries(node, s, path) {
		if value := r.read(e.value, e.shape, join(path, e.shape.name), e.line); value != nil {
			section[e.shape.name] = value
		}
	}
	return section
}

func (r *reader) readList(node *yaml.Node, s *shape, path string) []any {
	list, nodes := []any{}, node.Content
	if node.Kind != yaml.SequenceNode {
		nodes = []*yaml.Node{node}
	}
	if isKeyedByID(node, s.item) {
		r.fail(path, `expected a list; start each entry with "- id: NAME"`)
		return list
	}
	for _, node := range nodes {
		at := item(path, len(list))
		value := r.read(node, s.item, at, node.Line)
		// A refused item keeps its position, so that paths still lead to those after it.
		if value != nil && (value != "" || s.name == "args") || r.refused[at] {
			list = append(list, value)
		}
	}
	return list
}

func (r *reader) readScalar(node *yaml.Node, s *shape, path string) any {
	v, ok := r.scalar(node, path)
	if !ok {
		return nil
	}
	value := r.parse(v, s, path)
	if short, ok := value.(tree); ok {
		for key := range short {
			r.places[join(path, key)] = r.places[path]
		}
	}
	return value
}

// Tokens and keys are longer than this, so one that is pasted under the wrong key is not shown.
const longestQuoted = 30

func (r *reader) scalar(node *yaml.Node, path string) (scalar, bool) {
	text, err := r.env.expand(node.Value)
	if err != nil {
		r.fail(path, "%v", err)
		return scalar{}, false
	}
	v := scalar{text: text, quoted: quote(text), bare: node.Style == 0}
	if text != node.Value && len(node.Value) <= longestQuoted {
		v.quoted = "the value of " + node.Value
	}
	return v, true
}

func quote(text string) string {
	if len(text) > longestQuoted {
		return "this value"
	}
	return strconv.Quote(text)
}

func (r *reader) parse(v scalar, s *shape, path string) any {
	if s.secret {
		r.secrets = append(r.secrets, strings.TrimSpace(v.text))
	}
	value, err := s.parse(v)
	if err != nil {
		r.fail(path, "%v", err)
		return nil
	}
	return value
}

// readVariable reads the setting at path from a variable. It returns nil if that is empty or refused.
func (r *reader) readVariable(path, name string) any {
	text, _ := r.env.lookup(name)
	if strings.TrimSpace(text) == "" {
		return nil
	}
	r.places[path] = r.env.placeOf(name)
	return r.parse(scalar{text: text, quoted: quote(text)}, r.schema.at(path), path)
}
