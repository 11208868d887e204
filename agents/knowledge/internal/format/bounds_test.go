package format

import (
	"fmt"
	"strings"
	"testing"
)

func textOfPage(t *testing.T, kind Kind, content string) string {
	t.Helper()
	page, err := Read(t.Context(), kind, "a", []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, passage := range page.Passages {
		text.WriteString(passage.Text)
	}
	return text.String()
}

// Searching the rest again for each opening would take these many minutes.
func TestAFloodOfOpeningsIsReadInOnePass(t *testing.T) {
	for _, flood := range []string{"<!--<p>", "`<!--`", "{/*<A>", "<A {<B>", "import a\nexport let b\n\n"} {
		if text := textOfPage(t, MDX, "<div>first</div>\n"+strings.Repeat(flood, 30_000)+"\n\nlast"); !strings.HasPrefix(text, "first") || !strings.HasSuffix(text, "last") {
			t.Errorf("around %q it reads %.40q", flood, text)
		}
	}
}

func TestATangledPageIsReadAsPlainText(t *testing.T) {
	var unclosed string
	for id := range 90 {
		unclosed += fmt.Sprintf("<b id=%d>", id)
	}
	for name, tangle := range map[string]string{
		"a vast cell":          "<table><tr><td colspan=99999 rowspan=99999>a</table>",
		"short rows":           "<table><tr>" + strings.Repeat("<td>a", 900) + strings.Repeat("<tr><td>b", 5000) + "</table>",
		"deep quotations":      strings.Repeat("<blockquote>", 500) + strings.Repeat("a<br>", 5000),
		"wide numbers":         strings.Repeat("<ol start=99999999999999999><li>", 40) + strings.Repeat("a<br>", 20_000),
		"unclosed formatting":  "<p>" + unclosed + strings.Repeat("<p>a", 20_000),
		"a long repeated link": "<p><a href=" + strings.Repeat("a", 50_000) + ">" + strings.Repeat("<p>a", 5000),
	} {
		if text := textOfPage(t, HTML, "<main><h1>fi<b>rst</b></h1><script>a()</script>"+tangle+"<p>last"); !strings.HasPrefix(text, "first\n") || !strings.HasSuffix(text, "last") || strings.Contains(text, "a()") {
			t.Errorf("with %s it reads %.40q", name, text)
		}
	}
	listing := "<pre><code>" + strings.Repeat("<div><span>a</span></div>", 20) + "</code></pre><table><tr><td colspan=99><font size=2>b</table>"
	if text := textOfPage(t, HTML, "<main><h1>first</h1>"+strings.Repeat(listing, 200)); !strings.HasPrefix(text, "# first") {
		t.Errorf("a long but ordinary page reads %.40q", text)
	}
}

func TestATextMayHaveFourMiB(t *testing.T) {
	content := "a" + strings.Repeat(" ", maxTextBytes-2) + "z"
	if text := textOfPage(t, Text, content); !strings.HasSuffix(text, "z") {
		t.Error("its end is lost")
	}
	if _, err := Read(t.Context(), Text, "a", []byte(content+"z")); err == nil || !strings.Contains(err.Error(), "larger than 4 MiB") {
		t.Errorf("got %v", err)
	}
}
