package markup

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// hostile returns inputs of about size bytes that would cost quadratic time or output.
func hostile(size int) map[string]string {
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	return map[string]string{
		"mismatched emphasis": fill("*a_ "),
		"unclosed links":      fill("[a]("),
		"unclosed code":       fill("\\``"),
		"nested brackets":     fill("[") + fill("]"),
		"bracket lines":       fill("[a]\n"),
		"emphasis in links":   fill("[*a*](b) "),
		"nested images":       fill("![a") + fill("](b)"),
		"nested quotes":       fill(">") + "a",
		"nested lists":        fill("- ") + "a",
		"definitions":         fill("[a]: b\n"),
		"paths":               fill(`C:\a\_b `),
		"one path":            fill(`\_a`),
		"names":               fill("__a__ "),
		"one name":            fill("_a"),
		"globs":               fill("**/a/** "),
		"unequal emphasis":    fill("**a ") + fill("b* "),
		"calls":               fill("a[b](c"),
		"sparse table":        fill("|a") + "\n" + fill("|-") + fill("\na"),
		"long header":         fill("a") + "|b\n-|-" + fill("\na|b"),
		"pipes in code":       "a|b\n-|-" + fill("\n`\\|`|b"),
		"escapes":             fill(`\*\_<&`),
		"styles":              fill("*a* "),
		"spaces":              "a" + fill(" ") + "b",
		"tildes":              "a" + fill("~"),
		"one word":            fill("a"),
	}
}

func TestHostileInputMakesBoundedOutput(t *testing.T) {
	t.Parallel()
	for name, markdown := range hostile(4000) {
		size := len(allPlain(platforms[1].checked(t, markdown, "", 2000)))
		if size > 16*len(markdown) {
			t.Errorf("%s: %d bytes from %d", name, size, len(markdown))
		}
	}
}

func TestOnlyMalformedTextSpendsTheBudget(t *testing.T) {
	t.Parallel()
	spends := func(markdown string) bool {
		m := newMeter(len(markdown))
		replyParser().Parse(text.NewReader([]byte(markdown)), parser.WithContext(m))
		return m.steps <= 0
	}
	for _, unit := range []string{"*a_ ", "[a](", "\\``"} {
		if !spends(strings.Repeat(unit, 10000)) {
			t.Errorf("rows of %q are not metered", unit)
		}
	}
	if spends(strings.Repeat("**a** _b_ ~~c~~ `d` ", 5000)) {
		t.Error("a long, well-formed paragraph spent the budget")
	}
}

func BenchmarkRender(b *testing.B) {
	const section = "## Step\n\nRun **this** in `dir`, as [the docs](https://example.test/docs) say.\n\n" +
		"- first_item\n- second item\n\n```go\nif a < b {\n\treturn\n}\n```\n\n"
	for _, reply := range []struct{ name, markdown string }{
		{"short", "Sure, the meeting is at 10:30 tomorrow."},
		{"formatted", strings.Repeat(section, 5)},
		{"long", strings.Repeat(section, 200)},
	} {
		for _, p := range platforms[:3] {
			b.Run(reply.name+"/"+p.name, func(b *testing.B) { measure(b, p, reply.markdown) })
		}
	}
}

// BenchmarkHostile shows linear time as a speed that does not fall with the size.
func BenchmarkHostile(b *testing.B) {
	for name := range hostile(0) {
		for _, size := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) { measure(b, platforms[1], hostile(size)[name]) })
		}
	}
}

func measure(b *testing.B, p platform, markdown string) {
	b.ReportAllocs()
	b.SetBytes(int64(len(markdown)))
	for b.Loop() {
		p.render(markdown, "🤖", p.limit)
	}
}
