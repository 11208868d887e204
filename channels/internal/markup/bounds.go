package markup

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// goldmark takes quadratic time over deep nesting, sparse tables, and brackets, backticks and
// emphasis that never close. The wrappers here hold it to linear time.
// What they keep from the parser shows as it was typed.
const (
	maxDepth     = 24 // a quote is one level, a list two
	baseSteps    = 16 << 20
	stepsPerByte = 64
)

// shallow opens no block beyond maxDepth.
type shallow struct{ parser.BlockParser }

func (p shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	// Under a list, the parser only resets its state for the next item.
	if depth > maxDepth && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// isSparseTable says that padding each line to the widest would make more cells than there are bytes.
func isSparseTable(lines *text.Segments, source []byte) bool {
	size, widest := 0, 0
	for i := range lines.Len() {
		line := lines.At(i)
		size += line.Len()
		widest = max(widest, bytes.Count(source[line.Start:line.Stop], []byte("|")))
	}
	return widest*lines.Len() > size
}

// meter is a parser's context with a budget for searching, which well-formed text hardly touches.
type meter struct {
	parser.Context
	steps int
	// unmatched are the delimiters of block that each later one may have to search.
	block     ast.Node
	unmatched []*parser.Delimiter
}

func newMeter(sourceLength int) *meter {
	return &meter{Context: parser.NewContext(), steps: baseSteps + stepsPerByte*sourceLength}
}

// budget returns the meter of a parse, and whether it has any steps left.
func budget(pc parser.Context) (*meter, bool) {
	m, ok := pc.(*meter)
	return m, ok && m.steps > 0
}

func sourceLength(block ast.Node) int {
	lines := block.Lines()
	return lines.At(lines.Len()-1).Stop - lines.At(0).Start
}

type meteredCode struct{ parser.InlineParser }

func (p meteredCode) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	m, ok := budget(pc)
	if !ok {
		return nil
	}
	node := p.InlineParser.Parse(parent, block, pc)
	if _, closed := node.(*ast.CodeSpan); !closed {
		m.steps -= sourceLength(parent)
	}
	return node
}

type meteredLinks struct{ parser.InlineParser }

func (p meteredLinks) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	m, ok := budget(pc)
	if !ok {
		return nil
	}
	closing := block.Peek() == ']'
	node := p.InlineParser.Parse(parent, block, pc)
	switch {
	case closing && node == nil:
		m.steps -= sourceLength(parent)
	case closing:
		m.steps -= parent.ChildCount()
	}
	return node
}

// CloseBlock lets the link parser turn the brackets that it still holds back into text.
func (p meteredLinks) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

type meteredEmphasis struct{ parser.InlineParser }

func (p meteredEmphasis) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	m, ok := budget(pc)
	if !ok {
		return nil
	}
	node := p.InlineParser.Parse(parent, block, pc)
	if delimiter, ok := node.(*parser.Delimiter); ok {
		m.countDelimiter(parent, delimiter)
	}
	return node
}

func (m *meter) countDelimiter(block ast.Node, next *parser.Delimiter) {
	if m.block != block {
		m.block, m.unmatched = block, m.unmatched[:0]
	}
	m.steps -= len(m.unmatched)
	if last := len(m.unmatched) - 1; last >= 0 && next.CanClose {
		if open := m.unmatched[last]; open.Length == next.Length && open.Processor.CanOpenCloser(open, next) {
			m.unmatched = m.unmatched[:last]
			return
		}
	}
	if next.CanOpen {
		m.unmatched = append(m.unmatched, next)
	}
}
