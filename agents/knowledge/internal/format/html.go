package format

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/andybalholm/cascadia"
	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

var errHTML = errors.New("its HTML cannot be read")

// InUTF8 converts a web page by what it and its Content-Type declare. Valid UTF-8 is better evidence than either.
func InUTF8(content []byte, contentType string) []byte {
	if !utf8.Valid(content) {
		encoding, _, _ := charset.DetermineEncoding(content, contentType)
		if converted, err := encoding.NewDecoder().Bytes(content); err == nil {
			content = converted
		}
	}
	return bytes.TrimPrefix(content, []byte("\uFEFF"))
}

const (
	furniture = `script, style, noscript, template, svg, img, iframe, button, select, dialog, nav, [aria-hidden=true]:not([role=tabpanel]),
		[role=navigation], [role=banner], [role=contentinfo], [role=search], .headerlink, .hash-link, .breadcrumb, .breadcrumbs, .toc`
	// These hold notes and titles inside the content, and menus outside it.
	surroundings = `header:not(:has(h1)), footer, aside, .sidebar, #sidebar, .navbar, .menu, #menu, .footer, #footer`
)

func fromHTML(content []byte) (title, text string, err error) {
	content = InUTF8(content, "")
	root := ordinaryTree(content)
	if root == nil {
		return "", plainText(content), nil
	}
	title = textOf(cascadia.Query(root, cascadia.MustCompile("title")))
	remove(root, furniture)
	body := mainContent(root)
	title = cmp.Or(textOf(cascadia.Query(body, cascadia.MustCompile("h1"))), title)
	markdown, err := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip)),
		table.NewTablePlugin(table.WithNewlineBehavior(table.NewlineBehaviorPreserve), table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	)).ConvertNode(body)
	if err != nil {
		return "", "", errHTML
	}
	return title, strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(string(markdown)), nil
}

// mainContent believes a page that marks its content. Readability is made for articles, and so is not
// trusted where it would drop most of a page.
func mainContent(root *html.Node) *html.Node {
	for _, mark := range []string{"main article", "main, [role=main]", "article"} {
		if found := cascadia.QueryAll(root, cascadia.MustCompile(mark)); len(found) == 1 {
			remove(found[0], "footer")
			return found[0]
		}
	}
	remove(root, surroundings)
	parser := readability.NewParser()
	parser.KeepClasses = true // they name the language of a listing
	if article, err := parser.ParseDocument(root, nil); err == nil && 2*len(textOf(article.Node)) > len(textOf(root)) {
		return article.Node
	}
	return root
}

func remove(root *html.Node, selector string) {
	for _, node := range cascadia.QueryAll(root, cascadia.MustCompile(selector)) {
		node.Parent.RemoveChild(node)
	}
}

func textOf(node *html.Node) string {
	if node == nil {
		return ""
	}
	return strings.Join(strings.Fields(dom.TextContent(node)), " ")
}

// Outline is what a web page tells a crawler.
type Outline struct {
	// Base is what its links are relative to, if not to the page.
	Base    string
	Links   []string
	NoIndex bool
}

// OutlineOf also finds the links in menus.
func OutlineOf(content []byte) (o Outline) {
	noFollow := false
	tokens := html.NewTokenizer(bytes.NewReader(content))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		attribute := func(name string) string {
			if i := slices.IndexFunc(token.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
				return strings.TrimSpace(token.Attr[i].Val)
			}
			return ""
		}
		switch said := attribute("content"); {
		case token.Data == "a" && attribute("href") != "":
			o.Links = append(o.Links, attribute("href"))
		case token.Data == "base":
			o.Base = cmp.Or(o.Base, attribute("href"))
		case token.Data == "meta" && strings.EqualFold(attribute("name"), "robots"):
			said = strings.ReplaceAll(strings.ToLower(said), "none", "noindex nofollow")
			o.NoIndex, noFollow = strings.Contains(said, "noindex"), strings.Contains(said, "nofollow")
		case token.Data == "meta" && strings.EqualFold(attribute("http-equiv"), "refresh"):
			if _, target, found := strings.Cut(said, "="); found {
				o.Links = append(o.Links, strings.Trim(target, `'" `))
			}
		}
	}
	if noFollow {
		o.Links = nil
	}
	return o
}
