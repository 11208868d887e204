package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// readServers reads mcpServers, which is written by name, as a list whose entries have their names in them.
func (r *reader) readServers(node *yaml.Node, s *shape, path string) any {
	if node.Kind != yaml.MappingNode {
		r.fail(path, "expected servers by name; write NAME: {command: ...} or NAME: {url: ...}")
		return nil
	}
	if len(node.Content) == 2 && isWrapper(node.Content[0], node.Content[1]) {
		node = node.Content[1]
	}
	list, lines := []any{}, map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		name, entry := pair[0], follow(pair[1])
		at := place{file: r.file, line: name.Line, key: join(path, name.Value)}
		switch first, repeated := lines[name.Value]; {
		case repeated:
			r.failAt(at, "is already set on line %d; keep one of the two", first)
		case entry == nil || strings.TrimSpace(name.Value) == "":
			r.failAt(at, "a server needs a name, and a command or a url")
		case !r.isSwitchedOff(entry): // so that its variables need not be set
			if server, ok := r.read(r.naturalized(entry, s.item, at.key), s.item, at.key, at.line).(tree); ok {
				server["name"] = name.Value
				list = append(list, server)
			}
		}
		lines[name.Value] = name.Line
	}
	return list
}

// isWrapper spots a whole file of another client that was pasted under the key.
func isWrapper(key, value *yaml.Node) bool {
	return (key.Value == "mcpServers" || key.Value == "servers") && value.Kind == yaml.MappingNode &&
		!hasKey(value, "command") && !hasKey(value, "url")
}

func (r *reader) isSwitchedOff(entry *yaml.Node) bool {
	for pair := range slices.Chunk(entry.Content, 2) {
		if key := fold(pair[0].Value); entry.Kind == yaml.MappingNode && (key == "disabled" || key == "enabled") {
			text, _ := r.env.expand(pair[1].Value) // a mistake is reported with the rest of the entry
			if on, err := parseBool(scalar{text: text}); err == nil && on == (key == "disabled") {
				return true
			}
		}
	}
	return false
}

// naturalized returns an entry without the keys that only other clients have, and with its variables
// as this file spells them. A key that looks like a slip stays, to be reported as one.
func (r *reader) naturalized(entry *yaml.Node, s *shape, path string) *yaml.Node {
	if entry.Kind != yaml.MappingNode {
		return entry
	}
	kept := *entry
	kept.Content = nil
	for pair := range slices.Chunk(entry.Content, 2) {
		key := pair[0]
		_, ranOn := cutRunOn(key.Value)
		isForeign := slices.Contains(foreignKeys, fold(key.Value)) || s.key(key.Value) == nil && nearest(key.Value, s.names()) == ""
		if isForeign && !ranOn && key.ShortTag() != "!!merge" {
			r.warnings = append(r.warnings, r.keyPlace(key, path).problem("is not a key that Parley has, and has no effect"))
		} else {
			kept.Content = append(kept.Content, key, r.respelled(pair[1]))
		}
	}
	return &kept
}

// foreignKeys are other clients' keys that would pass for slips.
var foreignKeys = strings.Fields("dev envfile inittimeout connecttimeout requesttimeout startuptimeout")

// The variables of Cursor, VS Code and Windsurf.
var editorVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\$\{|\$\{(?:env:|userHome\}|workspaceFolder\})`) })

// secretVariable finds the keys that stand where nothing else marks them, as in a URL's path.
var secretVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\$\{?(\w*(?:key|token|secret|password)\w*)`) })

func (r *reader) respelled(node *yaml.Node) *yaml.Node {
	copied := *node
	copied.Value = editorVariable().ReplaceAllStringFunc(node.Value, func(written string) string {
		switch written {
		case "${env:":
			return "${"
		case "${userHome}":
			return "${HOME}"
		case "${workspaceFolder}":
			folder, _ := filepath.Abs(filepath.Dir(r.file)) // there is one, or the file could not have been read
			return literal(folder)
		}
		return written
	})
	for _, name := range secretVariable().FindAllStringSubmatch(copied.Value, -1) {
		value, _ := r.env.lookup(name[1])
		r.secrets = append(r.secrets, value)
	}
	copied.Content = nil
	for _, child := range node.Content {
		copied.Content = append(copied.Content, r.respelled(child))
	}
	return &copied
}
