package markup

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
)

const (
	horizontalRule       = "———"
	deepestNativeHeading = 3
	widestIndent         = 4
)

var (
	bullets         = []string{"• ", "◦ ", "▪ "}
	languagePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w+#.-]{1,32}$`) })
)

func (b *builder) blocks(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		b.separate(node)
		b.block(node)
	}
}

func (b *builder) block(node ast.Node) {
	switch node := node.(type) {
	case *ast.Heading:
		b.heading(node)
	case *ast.ThematicBreak:
		b.write(horizontalRule, look{})
	case *ast.Blockquote:
		outer := b.quoted
		b.quoted = quoted
		b.blocks(node)
		b.quoted = outer
	case *ast.List:
		b.list(node)
	case *ast.FencedCodeBlock:
		b.fencedCode(node)
	case *ast.CodeBlock:
		b.writeCode(b.lines(node), "")
	case *extast.Table:
		b.table(node)
	default:
		b.writeSpans(b.inlines(node, 0))
	}
}

// separate keeps the writer's spacing: a blank line before a block only where there was one.
func (b *builder) separate(node ast.Node) {
	previous := node.PreviousSibling()
	if previous == nil {
		return
	}
	start := node.Pos()
	if node.Kind() != ast.KindFencedCodeBlock && node.Lines().Len() > 0 {
		start = node.Lines().At(0).Start
	}
	if node.Kind() == extast.KindTable || previous.Kind() == extast.KindTable || b.followsBlankLine(start) {
		b.breakLine(2)
	}
	b.breakLine(1)
}

func (b *builder) followsBlankLine(offset int) bool {
	before := b.source[:min(max(offset, 0), len(b.source))]
	before = before[:max(bytes.LastIndexByte(before, '\n'), 0)]
	return bytes.HasSuffix(bytes.TrimRight(before, "> \t"), []byte("\n"))
}

func (b *builder) lines(node ast.Node) string {
	return unmask(strings.TrimSuffix(string(node.Lines().Value(b.source)), "\n"))
}

func (b *builder) heading(node *ast.Heading) {
	if !b.nativeBlocks || node.Level > deepestNativeHeading || b.listDepth > 0 {
		b.writeSpans(b.inlines(node, heading|bold))
		return
	}
	title := b.inlines(node, heading)
	if !isBlank(joinText(title)) {
		b.write(strings.Repeat("#", node.Level)+" ", look{style: heading, role: headingMark})
		b.writeSpans(title)
	}
}

func (b *builder) fencedCode(node *ast.FencedCodeBlock) {
	code, language := b.lines(node), string(node.Language(b.source))
	if !languagePattern().MatchString(language) || isBlank(code) {
		language = ""
	}
	// Anything more than a language may be a file's name, or the code's own first line.
	if node.Info != nil && string(node.Info.Value(b.source)) != language {
		b.write(unmask(string(node.Info.Value(b.source))), look{})
	}
	b.writeCode(code, language)
}

func (b *builder) list(list *ast.List) {
	b.listDepth++
	// A platform that draws lists counts for itself, so it must not see a list in other numbers.
	disguise := ""
	if b.nativeBlocks && list.Marker == '.' && !countsUp(list) {
		disguise = zeroWidthSpace
	}
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		b.separate(item)
		marker := bullets[(b.listDepth-1)%len(bullets)]
		switch {
		case list.IsOrdered():
			marker = disguise + itemNumber(item) + string(list.Marker) + " "
		case !item.HasChildren() || list.Marker == '+': // a plus marks a gain, or a line that a diff adds
			marker = string(list.Marker) + " "
		case b.nativeBlocks || adjoinsPlus(list):
			marker = "- "
		}
		b.item(item, marker)
	}
	b.listDepth--
}

// adjoinsPlus says that a list's dashes are minus signs.
func adjoinsPlus(list *ast.List) bool {
	isPlus := func(node ast.Node) bool {
		other, ok := node.(*ast.List)
		return ok && other.Marker == '+'
	}
	return list.Marker == '-' && (isPlus(list.PreviousSibling()) || isPlus(list.NextSibling()))
}

func countsUp(list *ast.List) bool {
	next := max(list.Start, 1)
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		if itemNumber(item) != strconv.Itoa(next) {
			return false
		}
		next++
	}
	return true
}

func (b *builder) item(item ast.Node, marker string) {
	outer := b.indent
	if b.marks == "" {
		b.marks = outer
	}
	b.marks += marker
	b.indent += strings.Repeat(" ", min(units(marker), widestIndent))
	b.blocks(item)
	if b.marks != "" {
		b.startLine() // an item with no text, such as the answer "42."
	}
	b.indent = outer
}
