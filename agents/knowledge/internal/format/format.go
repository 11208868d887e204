// Package format turns a document of any known kind into Markdown, and cuts that into passages.
package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"path"
	"slices"
	"strings"

	"parley/agents/knowledge/internal/index"
	"parley/agents/tools/document"
	"parley/internal/textfile"
)

// Kind is a format.
type Kind int

// The kinds. Settings and keys often lie beside documents, and every rank may search, so JSON, YAML and code are Unknown.
const (
	Unknown Kind = iota
	Markdown
	MDX
	ReStructuredText
	ASCIIDoc
	Text
	HTML
	// Binary is PDF and the Office formats.
	Binary
)

// Of returns the kind that a file's name shows.
func Of(name string) Kind {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown":
		return Markdown
	case ".mdx":
		return MDX
	case ".rst":
		return ReStructuredText
	case ".adoc", ".asciidoc":
		return ASCIIDoc
	case ".txt", ".text":
		return Text
	case ".html", ".htm", ".xhtml":
		return HTML
	case ".pdf", ".docx", ".xlsx", ".xlsm", ".pptx", ".doc", ".xls", ".ppt": // the last three to say why they are skipped
		return Binary
	}
	return Unknown
}

// OfContent returns the kind of what a site serves. Sites call Markdown plain text, and a PDF anything.
func OfContent(contentType, name string) Kind {
	switch media, _, _ := mime.ParseMediaType(contentType); {
	case media == "text/html", media == "application/xhtml+xml":
		return HTML
	case media == "application/pdf", strings.Contains(media, "officedocument"):
		return Binary
	case media == "text/markdown":
		return Markdown
	case media == "text/plain" && path.Ext(name) == "":
		return Text
	}
	return Of(name)
}

// IsAsset reports whether an address is not worth asking for, as that of a picture is not.
func IsAsset(name string) bool {
	const assets = " .png .jpg .jpeg .gif .svg .webp .ico .css .js .json .xml .zip .gz .tgz .exe .dmg .deb .rpm .iso .mp3 .mp4 .webm .woff .woff2 "
	return strings.Contains(assets, " "+strings.ToLower(path.Ext(name))+" ")
}

// IsMarkup reports whether a site's generator turns a file of this kind into a page.
func (k Kind) IsMarkup() bool { return k != Unknown && k < HTML }

// TooLarge says that a file has more than MaxBytes.
func (k Kind) TooLarge() error { return fmt.Errorf("it is larger than %d MiB", k.MaxBytes()>>20) }

const (
	maxTextBytes   = 4 << 20
	maxBinaryBytes = 50 << 20
)

// MaxBytes is the size of the largest file that is read.
func (k Kind) MaxBytes() int64 {
	if k == Binary {
		return maxBinaryBytes
	}
	return maxTextBytes
}

// Page is a document as it is indexed.
type Page struct {
	Title    string
	Passages []index.Passage
}

// Why a file gives no page.
var (
	ErrOtherKind = errors.New("it is not Markdown, MDX, reStructuredText, AsciiDoc, text, HTML, PDF or an Office file")
	ErrEmpty     = errors.New("it has no text")
	ErrEncoding  = errors.New("it is not saved as UTF-8")
)

// Read returns the page in a file.
func Read(ctx context.Context, kind Kind, name string, content []byte) (Page, error) {
	if int64(len(content)) > kind.MaxBytes() {
		return Page{}, kind.TooLarge()
	}
	title, text, err := convert(ctx, kind, content)
	if err != nil {
		return Page{}, err
	}
	passages, heading := split(text)
	if !slices.ContainsFunc(passages, func(p index.Passage) bool { return strings.TrimSpace(p.Text) != "" }) {
		return Page{}, ErrEmpty
	}
	return Page{shorten(cmp.Or(title, heading, strings.TrimSuffix(path.Base(name), path.Ext(name)))), passages}, nil
}

func convert(ctx context.Context, kind Kind, content []byte) (title, text string, err error) {
	switch kind {
	case Binary:
		text, cut, err := document.Start(ctx, content, maxTextBytes)
		if cut && len(text) < maxTextBytes/2 {
			return "", "", document.ErrSlow
		}
		return "", text, err
	case HTML:
		return fromHTML(content)
	}
	if text, _, err = textfile.Decode(bytes.NewReader(content), 2*maxTextBytes); err != nil { // UTF-16 grows by half at most
		return "", "", ErrEncoding
	}
	switch kind {
	case Markdown, MDX:
		title, text = frontMatter(text)
		text = tidyMarkdown(text, kind == MDX)
	case ReStructuredText:
		text = fromRST(text)
	case ASCIIDoc:
		_, text = frontMatter(text)
		text = fromASCIIDoc(text)
	}
	return title, text, nil
}

func shorten(title string) string {
	const maxTitleBytes = 200
	return string(textfile.Head([]byte(strings.Join(strings.Fields(title), " ")), maxTitleBytes))
}
