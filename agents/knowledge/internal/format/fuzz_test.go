package format

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzAnyTextGivesShortPassages(f *testing.F) {
	f.Add("---\ntitle: a\n---\n# A\n\n| a |\n|---|\n```go\nb\n```\nC\n===\n.. code:: go\n\n  d\n----\n[e](f.md) `<p>`<main><table><td>g", uint8(1))
	f.Add(strings.Repeat("无", 5000), uint8(5))
	f.Add("<main><table><tr><td colspan=99999 rowspan=99999>a", uint8(5))
	f.Add("<A title=\"b\" c={d}> `<!--` {/* e */} <!-- f\n[g]: h", uint8(1))
	f.Fuzz(func(t *testing.T, text string, kind uint8) {
		page, _ := Read(t.Context(), Kind(kind%uint8(HTML))+1, "a", []byte(text))
		for _, p := range page.Passages {
			if len(p.Text) > 2*maxPassageBytes || !utf8.ValidString(p.Text) && utf8.ValidString(text) {
				t.Fatalf("there is a passage of %d bytes: %q", len(p.Text), p.Text)
			}
			if same := Relink(p.Text, func(target string) string { return target }); same != p.Text {
				t.Fatalf("%q is relinked as %q", p.Text, same)
			}
		}
		OutlineOf([]byte(text))
	})
}
