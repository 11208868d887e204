package markup

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// replyParser reads GitHub's Markdown without raw HTML, underlined headings and link definitions,
// which thus stay text. The priorities are goldmark's own.
var replyParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(shallow{parser.NewListParser()}, 300),
			util.Prioritized(numberedItems{parser.NewListItemParser()}, 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(shallow{spacedQuotes{parser.NewBlockquoteParser()}}, 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithParagraphTransformers(util.Prioritized(wholeTables{extension.NewTableParagraphTransformer()}, 200)),
		inlineParsers(emphasisParser{keepsNames: true}),
	)
})

// prefixParser knows no blocks, so that a prefix such as "-" or ">" is text.
var prefixParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1000)), inlineParsers(emphasisParser{}))
})

// urlPattern is wider than goldmark's, which misses hosts such as localhost.
var urlPattern = regexp.MustCompile(`^https?://(?:[\w!#-)+-/:;=?@^{|}~]|\*[/.])+`)

func inlineParsers(emphasis emphasisParser) parser.Option {
	return parser.WithInlineParsers(
		util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
		util.Prioritized(meteredCode{parser.NewCodeSpanParser()}, 100),
		util.Prioritized(meteredLinks{parser.NewLinkParser()}, 200),
		util.Prioritized(parser.NewAutoLinkParser(), 300),
		util.Prioritized(meteredEmphasis{emphasis}, 500),
		util.Prioritized(bareURLs{extension.NewLinkifyParser(extension.WithLinkifyURLRegexp(urlPattern))}, 999),
	)
}

func parse(source []byte) ast.Node { return parseWith(replyParser(), source) }

func parseWith(p parser.Parser, source []byte) ast.Node {
	return p.Parse(text.NewReader(source), parser.WithContext(newMeter(len(source))))
}

// numberedItems notes each item's number as it is written. goldmark keeps only a list's first.
type numberedItems struct{ parser.BlockParser }

const numberAttribute = "number"

func (p numberedItems) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	item, state := p.BlockParser.Open(parent, reader, pc)
	if item != nil {
		line = bytes.TrimLeft(line, " \t")
		item.SetAttributeString(numberAttribute, string(line[:len(line)-len(bytes.TrimLeft(line, "0123456789"))]))
	}
	return item, state
}

func itemNumber(item ast.Node) string {
	attribute, _ := item.AttributeString(numberAttribute)
	number, _ := attribute.(string)
	return number
}

// spacedQuotes opens a quote only at a ">" that stands alone, and not in ">=2", ">>> x" or "- > 5 ms".
type spacedQuotes struct{ parser.BlockParser }

func (p spacedQuotes) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	rest := bytes.TrimPrefix(bytes.TrimLeft(line, " \t"), []byte(">"))
	startsItem := parent.Kind() == ast.KindListItem && !parent.HasChildren()
	if len(rest) > 0 && !isSpace(rest[0]) || startsItem && len(rest) > 1 && isDigit(rest[1]) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// bareURLs keeps the underscores in a URL from becoming emphasis. The platforms make the link, so
// the search for mail addresses at every word is spared.
type bareURLs struct{ parser.InlineParser }

func (p bareURLs) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if !isAlphanumeric(line[0]) {
		line = line[1:]
	}
	for _, start := range []string{"https://", "http://", "www."} {
		if bytes.HasPrefix(line, []byte(start)) {
			return p.InlineParser.Parse(parent, block, pc)
		}
	}
	return nil
}

// wholeTables keeps the cells that a row has beyond the header's, which GitHub drops. An unescaped
// pipe in a cell is enough to make some.
type wholeTables struct{ parser.ParagraphTransformer }

func (t wholeTables) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	source := reader.Source()
	if isSparseTable(node.Lines(), source) {
		return
	}
	// A table takes the place after the paragraph, and the block that ended both may be there already.
	parent, next := node.Parent(), node.NextSibling()
	t.ParagraphTransformer.Transform(node, reader, pc)
	made := parent.LastChild()
	if next != nil {
		made = next.PreviousSibling()
	}
	table, ok := made.(*extast.Table)
	if !ok {
		return
	}
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		if cell := row.LastChild(); cell != nil && cell.Lines().Len() > 0 {
			cell.Lines().Set(0, toEndOfRow(cell.Lines().At(0), source))
		}
	}
}

func toEndOfRow(cell text.Segment, source []byte) text.Segment {
	rest, _, _ := bytes.Cut(source[cell.Stop:], []byte("\n"))
	return cell.WithStop(cell.Stop + len(bytes.TrimRight(rest, "| \t")))
}
