package openclaw

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/titanous/json5"
)

const (
	maxSourceBytes = 4 << 20
	// maxValues also bounds the decoder's recursion, which has no bound of its own.
	maxValues = 100_000
	// maxPathBytes bounds nesting and long keys, which every path below them repeats.
	maxPathBytes = 512
	// includeKey names a file with more settings.
	includeKey = "$include"
)

// A node is a value of openclaw.json. It remembers whether it was carried over, so that all else can
// be listed. Every method works on a nil node, which stands for a key that is not set.
type node struct {
	path string
	// text is a string, or a number or boolean exactly as it was written.
	text   string
	fields map[string]*node
	items  []*node
	// taken says that it has been dealt with, and reason why it was not carried over.
	taken  bool
	reason string
}

func parse(text string) (*node, error) {
	if strings.Count(text, ",")+strings.Count(text, "[")+strings.Count(text, "{") > maxValues {
		return nil, errors.New("the file has over 100,000 values, which is too many for an OpenClaw config")
	}
	decoder := json5.NewDecoder(strings.NewReader(text + "\n"))
	decoder.UseNumber() // ids have more digits than a float holds
	var value any
	if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if err != nil {
		if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"), err)
		}
		return nil, fmt.Errorf("the file is not valid JSON5, the format of openclaw.json: %w", err)
	}
	if root := newNode("", value); root != nil && root.fields != nil {
		return root, nil
	}
	return nil, errors.New("the file holds no settings; an openclaw.json has them between { and }")
}

func newNode(path string, value any) *node {
	if len(path) > maxPathBytes && value != nil {
		return &node{path: strings.ToValidUTF8(path[:maxPathBytes], ""), reason: "This setting was skipped, because it is nested too deeply."}
	}
	n := &node{path: path}
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		n.fields = map[string]*node{}
		for key, field := range value {
			if child := newNode(strings.TrimPrefix(path+"."+key, "."), field); child != nil {
				n.fields[key] = child
			}
		}
	case []any:
		n.items = []*node{}
		for i, item := range value {
			if child := newNode(path+"["+strconv.Itoa(i)+"]", item); child != nil {
				n.items = append(n.items, child)
			}
		}
	case json5.Number:
		n.text = strings.TrimSuffix(string(value), ".0") // as a script may write an id
	default:
		n.text = fmt.Sprint(value)
	}
	return n
}

// at follows a dotted path of fixed keys.
func (n *node) at(path string) *node {
	for key := range strings.SplitSeq(path, ".") {
		n = n.field(key)
	}
	return n
}

// field takes a key that may have dots in it.
func (n *node) field(key string) *node {
	if n == nil {
		return nil
	}
	return n.fields[key]
}

func (n *node) isScalar() bool { return n != nil && n.fields == nil && n.items == nil }

// take returns a single value, or "" for anything else.
func (n *node) take() string {
	if !n.isScalar() {
		return ""
	}
	n.taken = true
	return n.text
}

// list takes a single value for a list of one.
func (n *node) list() []*node {
	switch {
	case n == nil:
		return nil
	case n.isScalar():
		return []*node{n}
	default:
		return n.items
	}
}

func (n *node) keys() []string {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n.fields)), func(key string) bool { return key == includeKey })
}

// leave says, in whole sentences, what changes because a value is not carried over.
func (n *node) leave(reason string) {
	if n != nil {
		n.taken, n.reason = false, reason
	}
}

func (n *node) children() (all []*node) {
	for _, key := range n.keys() {
		all = append(all, n.fields[key])
	}
	return append(all, n.items...)
}

func (n *node) hasUnused() bool {
	return !n.taken && (n.isScalar() || n.reason != "" || n.field(includeKey) != nil || slices.ContainsFunc(n.children(), (*node).hasUnused))
}
