package config

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"parley/agents/tools/mcp"
)

// LoadServers reads the mcpServers block of any client's file, or a file that is only that block.
// The Config has nothing but those servers, and its warnings and secrets. It leaves out a server
// with oauth, for which only a gateway can sign people in.
func LoadServers(path, stateDir string, getenv func(string) (string, bool)) (*Config, error) {
	src, err := locate(path, getenv)
	if err != nil {
		return nil, err
	}
	found := newReport(src.name)
	env := readEnvironment(src, getenv, found)
	root := src.parse(found)
	if err := found.err(); err != nil {
		return nil, err
	}
	// A mistake in a gateway's variables, such as PARLEY_LISTEN, does not matter here.
	doc, err := layer(newReader(env, found, nil).readFile(serversIn(root)), newReader(env, newReport(""), nil))
	if err != nil {
		return nil, err
	}
	doc.StateDir = stateDir
	servers := slices.DeleteFunc((&resolver{doc: doc, source: src, env: env, report: found}).mcpServers(), func(server mcp.Settings) bool {
		if server.OAuth != nil {
			found.warn(join("mcpServers", server.Name), "is left out, since oauth works only in a gateway's config")
		}
		return server.OAuth != nil
	})
	if len(servers) == 0 && found.err() == nil {
		found.fail("mcpServers", "has no server that a connector can offer; write NAME: {command: ...}, or NAME: {url: ...} without oauth")
	}
	if err := found.err(); err != nil {
		return nil, err
	}
	return &Config{MCPServers: servers, Warnings: inFileOrder(found.warnings), secrets: found.secrets}, nil
}

// serversIn returns a document that holds a file's servers and none of its other keys.
func serversIn(root *yaml.Node) *yaml.Node {
	if root == nil {
		return nil
	}
	block := root
	if root.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(root.Content, 2) {
			if isWrapper(pair[0], pair[1]) {
				block = pair[1]
			}
		}
	}
	key := &yaml.Node{Kind: yaml.ScalarNode, Value: "mcpServers", Line: block.Line}
	return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, block}, Line: block.Line}
}
