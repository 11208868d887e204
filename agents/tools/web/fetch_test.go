package web

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"parley/agents/tools"
)

func TestKindsOfContent(t *testing.T) {
	t.Parallel()
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for name, c := range map[string]struct{ contentType, body, want string }{
		"HTML":              {"text/html", "<title>T</title><a href=/b>x</a>", "Title: T\n\n[x](https://example.com/b)"},
		"JSON":              {"application/problem+json", `{"a": "<b>语</b>"}`, `{"a": "<b>语</b>"}`},
		"plain":             {"text/plain; charset", "a  <b>\n\tc", "a  <b>\n\tc"},
		"untyped":           {"", "<html><p>a", "a"},
		"untyped text":      {"application/octet-stream", "a b", "a b"},
		"charset in header": {"text/plain; charset=GBK", "\xc7\xe0\xb5\xba", "青岛"},
		"charset in page":   {"text/html", "<meta charset=gb2312>\xc7\xe0\xb5\xba", "青岛"},
		"late UTF-8":        {"text/html", padding + "青岛", "青岛"},
		"Latin":             {"text/html", "caf\xe9", "café"},
		"UTF-16":            {"text/plain", "\xff\xfea\x00b\x00", "ab"},
	} {
		t.Run(name, func(t *testing.T) {
			wantText(t, newWorld(t, answer(c.contentType, c.body)).fetch(" https://example.com/a\n"), "URL: https://example.com/a\n\n"+c.want)
		})
	}
}

func TestPlainTextOfAnUnknownEncodingIsNotGuessedAt(t *testing.T) {
	t.Parallel()
	wantFailure(t, newWorld(t, answer("text/csv", "\xc7\xe0\xb5\xba,12")).fetch("http://example.com"), "saved as UTF-8")
}

func TestADocumentIsKnownByItsContent(t *testing.T) {
	t.Parallel()
	file, err := os.ReadFile("../document/testdata/writer.docx")
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, newWorld(t, answer("application/x-download", string(file))).fetch("http://example.com"), "Winter hours differ.\n")
}

func TestFailures(t *testing.T) {
	t.Parallel()
	site := http.NewServeMux()
	site.Handle("/image", answer("image/png", "\x89PNG"))
	site.Handle("/zip", answer("application/zip", "PK\x03\x04"))
	site.Handle("/empty", answer("text/html", "<script>draw()</script>"))
	site.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	site.Handle("/ftp", http.RedirectHandler("ftp://example.com/a", http.StatusFound))
	for path, header := range map[string][2]string{"/short": {"Content-Length", "900"}, "/br": {"Content-Encoding", "br"}, "/gzip": {"Content-Encoding", "gzip"}} {
		site.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(header[0], header[1])
			answer("text/plain", "some text")(w, r)
		})
	}
	w := newWorld(t, site.ServeHTTP)
	w.names["other.test"] = []string{publicIP}
	for address, want := range map[string]string{
		"file:///notes.txt":        "http://",
		"example.com":              "http://",
		"http://:80":               "http://",
		"http://example.com/ftp":   "http://",
		"http://example.com/loop":  "more than 10 times",
		"http://example.com/gone":  "404 Not Found",
		"http://example.com/image": `"image/png"`,
		"http://example.com/zip":   `"application/zip"`,
		"http://example.com/short": "broken answer",
		"http://example.com/gzip":  "broken answer",
		"http://example.com/br":    "compressed",
		"http://example.com:81":    "could not be reached",
		"http://unknown.test":      "looked up",
		"https://other.test":       "certificate",
	} {
		wantFailure(t, w.fetch(address), want)
	}
	if got := w.fetch("http://example.com/empty"); !strings.Contains(got.Text, "JavaScript") {
		t.Errorf("an empty page gives %q", got.Text)
	}
}

func TestASiteThatStalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/body" {
			_, _ = io.WriteString(w, strings.Repeat("text ", 2000))
		}
		<-r.Context().Done()
	})
	w.fetcher.timeLimit = 100 * time.Millisecond
	wantFailure(t, w.fetch("http://example.com/headers"), "too long")
	wantFailure(t, w.fetch("http://example.com/body"), "too long")
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

// endless serves start, and then piece for as long as anyone reads.
func endless(encoding, start, piece string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Encoding", encoding)
		for _, err := io.WriteString(w, start); err == nil; {
			_, err = io.WriteString(w, piece)
		}
	}
}

func TestEndlessBodies(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("语", 10_000)
	emptyBlocks := strings.Repeat("\x00\x00\x00\xff\xff", 10_000)
	for name, site := range map[string]http.HandlerFunc{
		"plain":              endless("identity", "a", text),
		"unpacks to a lot":   endless("gzip", "", gzipped(text)),
		"unpacks to nothing": endless("gzip", gzipped(text)+gzipped("")[:10], emptyBlocks),
	} {
		got, err := newWorld(t, site).fetcher.fetch(t.Context(), tools.Env{}, fetchArgs{"http://example.com"})
		if err != nil || !strings.Contains(got, "only its start") || !strings.Contains(got, "语语") || len(got) > maxPageBytes+1000 {
			t.Errorf("%s: got %d bytes, %.250q, and %v", name, len(got), got, err)
		}
	}
	wantFailure(t, newWorld(t, endless("identity", "%PDF-1.7\n", text)).fetch("http://example.com"), "larger than 20 MB")
}
