package web

import (
	"html"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzAPageKeepsItsTextAndNoScript(f *testing.F) {
	f.Add(`<title>t</title><base href="/b/"><nav><a href=c>d</a></nav><main><ol start=3><li><pre>e</pre></ol><table><tr><td>f<img alt=g></table></main>`)
	f.Add(strings.Repeat("<ul><li><blockquote>", 20) + "<svg><svg></svg>&amp;")
	address := &url.URL{Scheme: "https", Host: "a.test"}
	f.Fuzz(func(t *testing.T, source string) {
		if !utf8.ValidString(source) || strings.Contains(source, "hidden") {
			t.Skip()
		}
		text, _ := htmlText(t.Context(), "<script>hidden()</script>"+source, address)
		if !utf8.ValidString(text) || strings.Contains(text, "hidden()") || len(text) > 100*len(source)+100 {
			t.Fatalf("it reads as %q", text)
		}
		text, _ = htmlText(t.Context(), "<p>"+html.EscapeString(source), address)
		letters := func(text string) string {
			return strings.Map(func(r rune) rune {
				if r < '!' || r > '~' {
					return -1
				}
				return r
			}, text)
		}
		if letters(text) != letters(source) {
			t.Fatalf("escaped, it reads as %q", text)
		}
	})
}

func FuzzAListedHostOpensOnlyItself(f *testing.F) {
	for _, entry := range []string{"Wiki.Corp.Example.:08443", "*.bücher.example", "[::ffff:10.0.0.5]:80"} {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		var host, again Host
		if host.UnmarshalText([]byte(entry)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(host)); again != host {
			t.Fatalf("%q reads back as %q: %v", host, again, err)
		}
		if reachOf([]Host{host}, &url.URL{Scheme: "https", Host: "zebrafish.example.com"}) != internet && !strings.Contains(string(host), "example.com") {
			t.Fatalf("%q opens another host", host)
		}
	})
}
