package knowledge

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"io"
	"iter"
)

// The first two are the bounds of sitemaps.org.
const (
	maxSitemapBytes, maxSitemapEntries = 50 << 20, 50_000
	maxTokenBytes                      = 64 << 10
)

// sitemapEntries yields each address, and whether it is that of another sitemap. It ends without a word at
// what is no XML, since many sites answer any address with a page. Its tokens are raw, for which the decoder keeps no stack.
func sitemapEntries(body []byte) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		source := &io.LimitedReader{R: bytes.NewReader(body)}
		if unpacked, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			source.R = io.LimitReader(unpacked, maxSitemapBytes)
		}
		decoder := xml.NewDecoder(source)
		var entry xml.Name
		var text []byte
		for entries := 0; entries < maxSitemapEntries; {
			source.N = maxTokenBytes
			token, _ := decoder.RawToken()
			switch token := token.(type) {
			case nil:
				return
			case xml.StartElement:
				if text = text[:0]; token.Name.Local == "url" || token.Name.Local == "sitemap" {
					entry = token.Name
				}
			case xml.CharData:
				text = append(text, token[:min(len(token), maxTokenBytes-len(text))]...)
			case xml.EndElement:
				if entry.Local == "" || token.Name != (xml.Name{Space: entry.Space, Local: "loc"}) { // a picture's has another prefix
					continue
				} else if entries++; !yield(string(text), entry.Local == "sitemap") {
					return
				}
				entry = xml.Name{}
			}
		}
	}
}
