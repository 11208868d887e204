package markup

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
)

func (b *builder) writeSpans(spans []span) {
	for _, s := range spans {
		b.write(s.text, s.look)
	}
}

// inlineReader collects the spans of one block.
type inlineReader struct {
	source  []byte
	links   linkPolicy
	inTable bool
	inLabel bool
	spans   []span
}

func (b *builder) inlines(block ast.Node, base style) []span {
	r := inlineReader{source: b.source, links: b.links, inTable: block.Kind() == extast.KindTableCell}
	r.children(block, base)
	return r.spans
}

func (r *inlineReader) add(text string, how look) {
	if text != "" {
		r.spans = append(r.spans, span{look: how, text: text})
	}
}

func (r *inlineReader) children(parent ast.Node, outer style) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch inline := node.(type) {
		case *ast.Text:
			node = r.text(inline, outer)
		case *ast.CodeSpan:
			r.add(r.code(inline), look{style: outer, role: inlineCode})
		case *ast.Emphasis:
			if inline.Level == 1 {
				r.children(node, outer|italic)
			} else {
				r.children(node, outer|bold)
			}
		case *extast.Strikethrough:
			r.children(node, outer|struck)
		case *ast.Link:
			r.link(node, inline.Destination, inline.Title, outer)
		case *ast.Image:
			r.link(node, inline.Destination, inline.Title, outer)
		case *ast.AutoLink:
			r.autoLink(inline, outer)
		case *extast.TaskCheckBox:
			r.add(checkBox(inline.IsChecked), look{style: outer})
		}
	}
}

// text reads a stretch of text and returns its last node. The parser may have cut it anywhere,
// even inside an escape.
func (r *inlineReader) text(node *ast.Text, outer style) ast.Node {
	start := node.Segment.Start
	for !node.SoftLineBreak() && !node.HardLineBreak() {
		next, ok := node.NextSibling().(*ast.Text)
		if !ok || next.Segment.Start != node.Segment.Stop {
			break
		}
		node = next
	}
	text := unescape(r.withPipes(r.source[start:node.Segment.Stop]))
	if node.SoftLineBreak() || node.HardLineBreak() {
		text = strings.TrimRight(text, " \t") + "\n"
	}
	r.add(text, look{style: outer})
	return node
}

func (r *inlineReader) code(node *ast.CodeSpan) string {
	var code []byte
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if text, ok := child.(*ast.Text); ok {
			code = append(code, text.Value(r.source)...)
		}
	}
	return unmask(strings.ReplaceAll(r.withPipes(code), "\n", " "))
}

// withPipes resolves the escape that a table needs even in code and in a pattern.
func (r *inlineReader) withPipes(source []byte) string {
	if r.inTable {
		return strings.ReplaceAll(string(source), escapedPipe, "|")
	}
	return string(source)
}

func checkBox(checked bool) string {
	if checked {
		return "☑ "
	}
	return "☐ "
}

// link adds a link or an image as one span, with the emphasis that its whole label has.
func (r *inlineReader) link(node ast.Node, destination, title []byte, outer style) {
	if r.inLabel {
		r.children(node, outer)
		return
	}
	inner := inlineReader{source: r.source, links: r.links, inTable: r.inTable, inLabel: true}
	inner.children(node, outer)
	if len(inner.spans) > 0 {
		outer = inner.spans[0].style
	}
	for _, s := range inner.spans {
		outer &= s.style
	}
	label := strings.ReplaceAll(joinText(inner.spans), "\n", " ")
	r.spans = append(r.spans, r.links.span(label, destination, outer))
	if title := oneLine(unescape(string(title))); title != "" && title != label {
		r.add(" ("+title+")", look{style: outer}) // no chat shows a tooltip
	}
}

func (r *inlineReader) autoLink(node *ast.AutoLink, outer style) {
	label := unmask(string(node.Label(r.source)))
	if r.source[node.Pos()] != '<' {
		r.add(label, look{style: outer})
	} else if target, ok := r.links.target(label); ok {
		r.add(label, look{style: outer, role: link, target: target})
	} else {
		r.add("<"+label+">", look{style: outer}) // <ops@example.test> or <std::string>
	}
}
