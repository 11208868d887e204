package config

import "go.yaml.in/yaml/v3"

// The bounds of a document whose aliases are written out, since those can repeat a few lines without end.
const (
	maxNodes = 200_000
	maxDepth = 64
)

// An extent is how much of a document has been walked.
type extent struct{ nodes, bytes int }

// excess returns the node at which the document passes a bound, and what is wrong. Aliases are blamed
// where they are written, and not where they lead.
func (e *extent) excess(node *yaml.Node, depth int) (*yaml.Node, string) {
	e.nodes, e.bytes = e.nodes+1, e.bytes+len(node.Value)
	switch {
	case depth > maxDepth:
		return node, "this is nested more than 64 levels deep; check its indentation and brackets"
	case e.nodes > maxNodes || e.bytes > maxFileSize:
		return node, "the file has more than 200,000 keys and values, or 4 MiB of them; shorten its lists"
	case node.Kind == yaml.AliasNode:
		if at, _ := e.excess(node.Alias, depth+1); at != nil {
			return node, "the YAML aliases (*name) expand to too much; write the settings out"
		}
	}
	for _, child := range node.Content {
		if at, problem := e.excess(child, depth+1); at != nil {
			return at, problem
		}
	}
	return nil, ""
}
