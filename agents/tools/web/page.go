package web

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"parley/agents/tools/document"
)

// These hold both before and after decompression.
const (
	maxPageBytes     = 5 << 20
	maxDocumentBytes = 20 << 20
)

// sniffBytes is what [http.DetectContentType] looks at.
const sniffBytes = 512

var (
	errTooLarge = fmt.Errorf("the file is larger than %d MB, and is not read", maxDocumentBytes>>20)
	errEncoding = errors.New("the site compressed the page in a way that was not asked for")
	errNotUTF8  = errors.New("the text is not UTF-8, and the site does not say what it is; ask for a copy that is saved as UTF-8")
)

type format int

const (
	otherFormat format = iota
	htmlFormat
	plainFormat
	documentFormat
)

// page is what a site sent, decompressed.
type page struct {
	url         *url.URL
	contentType string
	format      format
	body        []byte
	cut         bool
}

// readPage downloads no more than the start of a body that it cannot use.
func readPage(ctx context.Context, response *http.Response) (page, error) {
	wire := &io.LimitedReader{R: response.Body, N: maxPageBytes + 1}
	var source io.Reader = wire
	switch strings.ToLower(response.Header.Get("Content-Encoding")) {
	case "gzip", "x-gzip":
		var err error
		if source, err = gzip.NewReader(wire); err != nil {
			return page{}, explain(ctx, "the site", err)
		}
	case "br", "zstd", "deflate", "compress":
		return page{}, errEncoding
	}
	body := bufio.NewReader(source)
	start, err := body.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return page{}, explain(ctx, "the site", err)
	}
	p := page{url: response.Request.URL, contentType: response.Header.Get("Content-Type")}
	limit := maxPageBytes
	switch p.format = formatOf(p.contentType, start); p.format {
	case otherFormat:
		return page{}, p.unreadable()
	case documentFormat:
		limit = maxDocumentBytes
		wire.N += maxDocumentBytes - maxPageBytes
	}
	p.body, err = io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if p.cut = len(p.body) > limit || wire.N == 0; err != nil && !p.cut {
		return page{}, explain(ctx, "the site", err)
	}
	return p, nil
}

// formatOf believes the declared type, unless it says nothing or the content is plainly a document.
func formatOf(contentType string, start []byte) format {
	media := mediaType(contentType)
	if media == "" || strings.HasSuffix(media, "/octet-stream") {
		media = mediaType(http.DetectContentType(start))
	}
	switch {
	case document.Likely(start):
		return documentFormat
	case media == "text/html", media == "application/xhtml+xml":
		return htmlFormat
	case strings.HasPrefix(media, "text/"):
		return plainFormat
	}
	switch media[strings.LastIndexAny(media, "/+-")+1:] {
	case "json", "ndjson", "jsonl", "xml", "yaml", "toml", "javascript", "sh", "sql":
		return plainFormat
	}
	return otherFormat
}

func mediaType(contentType string) string {
	media, _, _ := mime.ParseMediaType(contentType) // bad parameters still leave the type
	return media
}

func (p page) unreadable() error {
	return fmt.Errorf("the content, of type %.60q, is not a web page, text, JSON, PDF or Office document, and cannot be read", mediaType(p.contentType))
}

// text returns what a model should read of the page, and whether some was left out.
func (p page) text(ctx context.Context) (text string, cut bool, err error) {
	switch {
	case p.format == htmlFormat:
		text, cut = htmlText(ctx, p.decoded(), p.url)
		return text, cut || p.cut, nil
	case p.format == plainFormat && !p.namesEncoding() && !p.isUTF8():
		return "", false, errNotUTF8
	case p.format == plainFormat:
		return p.decoded(), p.cut, nil
	case p.cut:
		return "", false, errTooLarge
	}
	text, err = document.Text(ctx, bytes.NewReader(p.body))
	switch {
	case errors.Is(err, document.ErrOtherKind):
		err = p.unreadable()
	case errors.Is(err, context.DeadlineExceeded):
		err = document.ErrSlow
	}
	return text, false, err
}

// decoded returns the body in UTF-8. A browser would guess from the first kilobyte, but a whole
// body that is valid UTF-8 is better evidence than that.
func (p page) decoded() string {
	body := p.body
	if encoding, _, certain := charset.DetermineEncoding(body, p.contentType); certain || !p.isUTF8() {
		if converted, err := encoding.NewDecoder().Bytes(body); err == nil {
			body = converted
		}
	}
	return strings.TrimPrefix(string(body), "\uFEFF")
}

// namesEncoding reports whether a header, a byte order mark or an XML declaration may tell the encoding.
func (p page) namesEncoding() bool {
	_, _, certain := charset.DetermineEncoding(p.body, p.contentType)
	return certain || bytes.HasPrefix(p.body, []byte("<?xml"))
}

func (p page) isUTF8() bool {
	if p.cut {
		return utf8.Valid(bytes.TrimRight(p.body, "\uFFFD")) // which trims half a character too
	}
	return utf8.Valid(p.body)
}
