package markup

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// builder flattens Markdown into a document.
type builder struct {
	doc          document
	source       []byte
	nativeBlocks bool
	links        linkPolicy

	quoted    style
	listDepth int
	indent    string
	// marks are the list markers that wait for their item's first text.
	marks string
	// breaks are the line breaks that wait for the next text, so that none trail.
	breaks       int
	breaksQuoted style
	midLine      bool
}

func build(markdown, prefix string, nativeBlocks bool, limit int) *document {
	b := &builder{nativeBlocks: nativeBlocks, links: newLinkPolicy(limit)}
	b.prefix(prefix)
	if isPlainLine(markdown) {
		b.write(unmask(markdown), look{})
		return &b.doc
	}
	// goldmark drops one character after a fence that ends its input.
	b.source = maskText(strings.TrimSuffix(markdown, "\n") + "\n")
	root := parse(b.source)
	if !startsWithParagraph(root) {
		b.breakLine(1)
	}
	b.blocks(root)
	if isBlank(string(b.doc.text[b.doc.bodyStart:])) {
		// Markup around nothing, such as a lone "#", is still an answer.
		b.write(unmask(strings.TrimSpace(markdown)), look{})
	}
	return &b.doc
}

// isPlainLine spares most short replies the parser.
func isPlainLine(markdown string) bool {
	first, _ := utf8.DecodeRuneInString(markdown)
	return (unicode.IsLetter(first) || unicode.Is(unicode.So, first)) && !strings.ContainsAny(markdown, "\n\\`*_~[<")
}

func (b *builder) prefix(prefix string) {
	if isBlank(prefix) {
		return
	}
	if !isPlainLine(prefix) {
		b.source = maskText(prefix)
		b.blocks(parseWith(prefixParser(), b.source))
	}
	if isBlank(string(b.doc.text)) {
		b.write(prefix, look{})
	}
	b.write(" ", look{})
	b.doc.bodyStart = len(b.doc.text)
}

// breakLine asks for at least count line breaks before the next text.
func (b *builder) breakLine(count int) {
	if !b.midLine && b.breaks == 0 {
		return
	}
	if b.midLine {
		b.breaksQuoted = b.doc.runs[len(b.doc.runs)-1].style & quoted
	}
	b.breaksQuoted &= b.quoted
	b.breaks, b.midLine = max(b.breaks, count), false
}

// write adds text of any number of lines, each indented as its list item is.
func (b *builder) write(text string, how look) {
	how.style |= b.quoted
	for line := range strings.Lines(text) {
		line, broken := strings.CutSuffix(line, "\n")
		if line != "" {
			b.startLine()
			b.doc.add(line, how)
		}
		if broken {
			b.breakLine(min(b.breaks+1, 2))
		}
	}
}

func (b *builder) startLine() {
	if b.midLine {
		return
	}
	b.flushBreaks(b.quoted)
	lead := b.marks
	if lead == "" {
		lead = b.indent
	}
	b.doc.add(lead, look{style: b.quoted, role: listMark})
	b.marks = ""
}

func (b *builder) flushBreaks(next style) {
	b.doc.add("\n\n"[:b.breaks], look{style: b.breaksQuoted & next})
	b.breaks, b.midLine = 0, true
}

// writeCode adds a code block. It stands outside any quote or list, where every platform can show it.
func (b *builder) writeCode(code, language string) {
	if isBlank(code) {
		return
	}
	if b.marks != "" {
		b.startLine()
	}
	b.breakLine(1)
	b.flushBreaks(0)
	b.doc.add(code, look{role: codeBlock, target: language})
}
