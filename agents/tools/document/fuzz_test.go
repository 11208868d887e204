package document

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzAWordDocumentIsReadOrRefused(f *testing.F) {
	f.Add(item(1, 0, "a") + item(2, 1, "b") + "<w:tbl>" + row("c", "d") + "</w:tbl>" + para(`<w:r><w:tab/><w:footnoteReference w:id="1"/></w:r>`))
	f.Fuzz(func(t *testing.T, body string) {
		text, _, err := Start(t.Context(), docxOf(t, para(run("first"))+body), maxTextBytes)
		if err != nil {
			return
		}
		if !strings.HasPrefix(text, "first") || !utf8.ValidString(text) {
			t.Fatalf("it reads as %q", text)
		}
		for line := range strings.Lines(text) {
			if len(line) > maxLineBytes+1 {
				t.Fatalf("a line has %d bytes", len(line))
			}
		}
	})
}

func FuzzSlidesAreReadOrRefused(f *testing.F) {
	f.Add(`<p:sp><p:ph type="title"/><p:txBody>` + para(`<a:pPr lvl="2"/><a:r><a:hlinkClick r:id="d"/></a:r>`, run("a")) +
		`</p:txBody></p:sp><a:tbl>` + row("b", "c") + `</a:tbl><c:chart r:id="d"/><dgm:relIds r:dm="d"/>`)
	f.Fuzz(func(t *testing.T, slide string) {
		text, _, err := Start(t.Context(), pptxOf(t, para(run("first")), slide), maxTextBytes)
		if err == nil && (!strings.HasPrefix(text, "[Slide 1]\nfirst") || !utf8.ValidString(text)) {
			t.Fatalf("it reads as %q", text)
		}
	})
}
