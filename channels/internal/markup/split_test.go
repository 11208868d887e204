package markup

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCutsFallAtTheBestBoundary(t *testing.T) {
	t.Parallel()
	const family = "👩‍👩‍👧" // 8 units
	for _, c := range []struct {
		name, prefix, markdown string
		want                   []string
	}{
		{"block", "", "aaaa bbbb cccc dddd\n\nee\nff. gg hhhhhh", []string{"aaaa bbbb cccc dddd", "ee\nff. gg hhhhhh"}},
		{"line", "", "aaaa bbbb cccc dddd\nee. ff gggggg", []string{"aaaa bbbb cccc dddd", "ee. ff gggggg"}},
		{"sentence", "", "aaaa bbbb cccc dddd. ee ff gggggg", []string{"aaaa bbbb cccc dddd.", "ee ff gggggg"}},
		{"word", "", "aaaa bbbb cccc dddd ee ff gggggg", []string{"aaaa bbbb cccc dddd ee ff", "gggggg"}},
		{"grapheme", "", strings.Repeat(family, 4), []string{strings.Repeat(family, 3), family}},
		{"exactly full", "", strings.Repeat("a", 30), []string{strings.Repeat("a", 30)}},
		{"prefix counts", "🤖", strings.Repeat("a", 30), []string{"🤖 " + strings.Repeat("a", 27), "aaa"}},
		{"style reopens", "", "**aaaa bbbb cccc dddd eeee ffff**", []string{"**aaaa bbbb cccc dddd eeee**", "**ffff**"}},
		{"quote reopens", "", "> aaaa bbbb cccc dddd eeee ffff", []string{"> aaaa bbbb cccc dddd eeee", "> ffff"}},
		{"depth stays", "", "1. aaaa bbbb cccc dddd\n   - eeee ffff", []string{"1. aaaa bbbb cccc dddd", "   - eeee ffff"}},
		{"URL stays whole", "", "see https://example.test/abcdefgh", []string{"see", "https://example.test/abcdefgh"}},
		{"heading goes on", "", "aaaa bbbb\n\n# Title here\n\ncccc dddd", []string{"aaaa bbbb", "# Title here\n\ncccc dddd"}},
		{"short code stays whole", "", "intro text\n'''\naaaa\nbbbb\ncccc\n'''", []string{"intro text", "'''\naaaa\nbbbb\ncccc\n'''"}},
		{
			"fence reopens", "", "'''go\naaaa {\n  bbbb\n\n  cccc\n  dddd\n'''",
			[]string{"'''go\naaaa {\n  bbbb\n\n'''", "'''go\n  cccc\n  dddd\n'''"},
		},
	} {
		for i := range c.want {
			c.want[i] = spelled(c.want[i])
		}
		if diff := cmp.Diff(c.want, texts(Discord(spelled(c.markdown), c.prefix, 30))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestLongCodeKeepsEveryLine(t *testing.T) {
	t.Parallel()
	var lines []string
	for i := range 600 {
		lines = append(lines, fmt.Sprintf("%*sif a < b { step%d(\"🌧🌧\") }", i%9, "", i))
		if i%7 == 3 {
			lines = append(lines, "")
		}
	}
	code := strings.Join(lines, "\n")
	for _, p := range platforms[:3] {
		var parts []string
		for _, m := range p.checked(t, "```go\n"+code+"\n```", "", p.limit) {
			parts = append(parts, m.Plain)
		}
		if diff := cmp.Diff(code, strings.Join(parts, "\n")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", p.name, diff)
		}
	}
}

func TestTelegramLimits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, markdown  string
		limit, messages int
	}{
		{"markup and escapes are free", "**" + strings.Repeat("a&", 2047) + "aa**", 4096, 1},
		{"entities", strings.Repeat("**a** ", 250), 4096, 3},
		{"bytes", strings.Repeat("&", 7000), 10000, 2},
	} {
		if got := platforms[0].checked(t, c.markdown, "", c.limit); len(got) != c.messages {
			t.Errorf("%s: %d messages, want %d", c.name, len(got), c.messages)
		}
	}
}

func TestSlackCountsBytes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, markdown string
		messages       int
	}{
		{"exactly full", strings.Repeat("春", 1333) + "a", 1},
		{"one byte more", strings.Repeat("春", 1333) + "ab", 2},
		{"emoji", strings.Repeat("🌧", 1001), 2},
		{"invisible characters", strings.Repeat("春**眠**", 400), 2},
		{"only the plain form is too long", strings.Repeat("[春&](https://e.test) ", 154), 2},
	} {
		if got := platforms[2].checked(t, c.markdown, "", 4000); len(got) != c.messages {
			t.Errorf("%s: %d messages, want %d", c.name, len(got), c.messages)
		}
	}
}

func TestAbsurdInputKeepsItsText(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("Q", 5000)
	for name, markdown := range map[string]string{
		"word":        long,
		"URL":         "[a](https://e.test/" + long + ")",
		"label":       "[" + long[:900] + "](https://e.test/" + strings.Repeat("a", 900) + ")",
		"info string": "```" + long + "\nQ\n```",
		"cluster":     "Q" + strings.Repeat("\u0301", 5000) + "Q",
		"blank code":  "```\nQ" + strings.Repeat("\n", 9000) + strings.Repeat(" ", 9000) + "Q\n```",
		"nesting":     strings.Repeat("> - ", 500) + "Q",
		"emphasis":    strings.Repeat("*Q **Q ", 300) + strings.Repeat("Q** Q* ", 300),
		"header":      "|" + long + "|b|\n|-|-|",
	} {
		for _, p := range platforms {
			got := strings.Count(allPlain(p.checked(t, markdown, long, p.limit)), "Q")
			if want := strings.Count(long+markdown, "Q"); got != want {
				t.Errorf("%s on %s: %d of %d letters arrived", name, p.name, got, want)
			}
		}
	}
}

func TestTinyLimitsDropMarkupBeforeText(t *testing.T) {
	t.Parallel()
	want := []string{"ab", "🌧", "c"}
	if got := texts(Discord("**ab🌧c**", "", 2)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
