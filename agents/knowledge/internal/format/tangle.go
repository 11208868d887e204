package format

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A page of a few bytes can have the parser or the converter take gigabytes. One beyond these bounds is read as plain text.
const (
	maxNodes, maxDepth = 500_000, 100
	maxColumns         = 1000
	maxWeight          = 16 << 20
)

// ordinaryTree returns nil for a page that is beyond the bounds.
func ordinaryTree(content []byte) *html.Node {
	if mostNodes(content) > maxNodes {
		return nil
	}
	root, err := html.Parse(bytes.NewReader(content))
	if err != nil || weigh(root, 0, 0, new(grid)) > maxWeight {
		return nil
	}
	return root
}

var (
	// The parser repeats one of these in each later paragraph, until it is closed.
	formatting = []atom.Atom{atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U}
	// After any other opening tag, it may ignore their closing tags.
	inline = []atom.Atom{atom.A, atom.Span, atom.Br, atom.Wbr, atom.Img, atom.Sub, atom.Sup, atom.Kbd, atom.Var, atom.Abbr}
)

// mostNodes estimates the size of a page's tree from its tags.
func mostNodes(content []byte) (nodes int) {
	const mostAlike = 3 // that the parser repeats
	var closable []html.Token
	alike, unclosed := map[string]int{}, 0
	for tokens := html.NewTokenizer(bytes.NewReader(content)); tokens.Next() != html.ErrorToken && nodes <= maxNodes; {
		switch token, last := tokens.Token(), len(closable)-1; {
		case token.Type == html.EndTagToken && last >= 0 && closable[last].DataAtom == token.DataAtom:
			closable = closable[:last]
		case token.Type == html.EndTagToken:
			nodes += unclosed + len(closable)
		case slices.Contains(formatting, token.DataAtom):
			closable, nodes = append(closable, token), nodes+1
		case token.Type == html.TextToken, slices.Contains(inline, token.DataAtom):
			nodes++
		default:
			for _, open := range closable {
				if alike[open.String()]++; alike[open.String()] <= mostAlike {
					unclosed++
				}
			}
			closable, nodes = closable[:0], nodes+1+unclosed
		}
	}
	return nodes
}

// grid is the size that a table may have once its merged cells and short rows are filled up.
type grid struct{ rows, width, widest, shifted int }

func (g *grid) cells() int { return g.rows * (g.widest + g.shifted) }

func (g *grid) addCell(cell *html.Node) {
	span := func(name string) int {
		n, _ := strconv.Atoi(dom.GetAttribute(cell, name)) // the converter too takes anything else for 1
		return min(max(n, 1), maxNodes+1)
	}
	g.width += span("colspan")
	if g.widest = max(g.widest, g.width); span("rowspan") > 1 {
		g.rows, g.shifted = g.rows+span("rowspan")-1, g.shifted+span("colspan")
	}
}

// weigh estimates the bytes that converting a node takes, where each of its lines has this indent.
func weigh(node *html.Node, depth, indent int, table *grid) (size int) {
	const bytesOfNode, bytesOfCell, bytesOfMarker = 64, 32, 4
	switch node.DataAtom {
	case atom.Table:
		table = new(grid)
		defer func() { size += table.cells() * bytesOfCell }()
	case atom.Tr:
		table.rows, table.width = table.rows+1, 0
	case atom.Td, atom.Th:
		table.addCell(node)
	case atom.Blockquote, atom.Ul, atom.Ol:
		indent += bytesOfMarker + len(dom.GetAttribute(node, "start"))
	}
	if depth > maxDepth || table.widest+table.shifted > maxColumns || table.rows > maxNodes {
		return maxWeight + 1
	}
	size = bytesOfNode + len(node.Data) + (1+strings.Count(node.Data, "\n"))*indent
	for _, attribute := range node.Attr {
		size += len(attribute.Val)
	}
	for child := node.FirstChild; child != nil && size <= maxWeight; child = child.NextSibling {
		size += weigh(child, depth+1, indent, table)
	}
	return size
}

// plainText builds no tree.
func plainText(content []byte) string {
	var text strings.Builder
	unseen := false
	for tokens := html.NewTokenizer(bytes.NewReader(content)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type == html.TextToken && !unseen {
			text.WriteString(token.Data)
		} else if !slices.Contains(formatting, token.DataAtom) && (token.DataAtom == atom.Br || !slices.Contains(inline, token.DataAtom)) {
			text.WriteByte('\n')
		}
		unseen = token.Type == html.StartTagToken && slices.Contains([]atom.Atom{atom.Script, atom.Style, atom.Noscript, atom.Iframe}, token.DataAtom)
	}
	return text.String()
}
