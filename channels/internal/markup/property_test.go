package markup

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// author writes random Markdown whose words are numbered in order.
type author struct {
	*rand.Rand
	words []string
}

var noise = []string{
	"*", "**", "_", "__", "~", "~~", "`", "```", `\`, "||", "<", ">", "&", "&lt;", "[", "]", "(", ")", "#", "- ", "1. ", "\n",
	" ", "\t", "<!channel>", "<@U1>", "@everyone", "</b>", "🌧", "👩‍👩‍👧", "名。", "\xff", "\x00", "\u200b", "https://e.test/_",
	"\n---\n.", "\n===\n.", "]: ", "07. ", "|", "/", ".", "!", "&#65;", `\(`,
}

func (a *author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a *author) word() string {
	a.words = append(a.words, fmt.Sprintf("W%dZ", len(a.words)))
	return a.words[len(a.words)-1]
}

func (a *author) join(most int, separator string, part func() string) string {
	parts := make([]string, 1+a.IntN(most))
	for i := range parts {
		parts[i] = part()
	}
	return strings.Join(parts, separator)
}

func (a *author) inline() string {
	switch a.IntN(10) {
	case 0, 1:
		delimiter := a.pick("*", "**", "_", "~~", "`")
		return delimiter + a.join(4, " ", a.inline) + delimiter
	case 2:
		return "[" + a.word() + "](" + a.pick("https://e.test/a?b&c", "tg://user?id=1", "<!here>") + ")"
	case 3:
		return a.pick(noise...) + " " + a.word() + a.pick(noise...)
	}
	return a.word() + a.pick("", "", ".")
}

func (a *author) line() string { return a.word() + " " + a.join(12, " ", a.inline) }

func (a *author) block() string {
	switch a.IntN(9) {
	case 0:
		return "## " + a.line()
	case 1:
		return "~~~~~~~~go\n" + a.join(8, a.pick("\n", "\n\n  "), a.line) + "\n~~~~~~~~"
	case 2:
		return "> " + strings.ReplaceAll(a.join(3, "\n\n", a.block), "\n", "\n> ")
	case 3:
		return a.join(3, "\n", func() string { return a.pick("-  ", "7. ") + strings.ReplaceAll(a.block(), "\n", "\n   ") })
	case 4:
		return "a|b\n-|-\n" + a.join(4, "\n", func() string { return a.word() + "|" + a.inline() })
	}
	return a.join(3, "\n", a.line)
}

func TestSplittingKeepsEveryWordInOrder(t *testing.T) {
	t.Parallel()
	numbered := regexp.MustCompile(`W\d+Z`)
	for seed := range uint64(150) {
		a := author{Rand: rand.New(rand.NewPCG(seed, 1))}
		markdown, limit := a.join(8, "\n\n", a.block), 100+a.IntN(900)
		for _, p := range platforms {
			messages := p.checked(t, markdown, "**Alex**", limit)
			for _, text := range []string{strings.Join(texts(messages), " "), allPlain(messages)} {
				if got := numbered.FindAllString(text, -1); !slices.Equal(got, a.words) {
					t.Fatalf("seed %d on %s: %d words of %d, from %q", seed, p.name, len(got), len(a.words), markdown)
				}
			}
		}
	}
}

func TestNoiseIsSafe(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1000) {
		a := author{Rand: rand.New(rand.NewPCG(seed, 2))}
		piece := func() string { return a.pick(noise...) + a.pick("", "", "a") }
		checkAnything(t, a.join(40, "", piece), a.join(2, "", piece), uint8(a.IntN(100)))
	}
}

func FuzzRender(f *testing.F) {
	f.Add("# a\n**b _c_** [d](https://e.test) <!here>\n\n- [x] e\n  1. `f`\n\n> g\n\n```go\nh\n```", "**A**", uint8(60))
	f.Add("a|b\n-|-\n名|🌧\n\n[c]: https://e.test 'd'\n\n![e][c] &amp; ~~f~~ www.e.test\n===", ">", uint8(0))
	f.Add("0\n0\n-|\n-", "", uint8(9))
	f.Add(`D:\a\.b \*c\* __d__.py **注：**e **/*.f g[h] &amp;`+"\n\t07. i\n+ j\n[k]: l", "", uint8(40))
	f.Fuzz(checkAnything)
}

// checkAnything checks each message, and that together they show all that the document holds.
func checkAnything(t *testing.T, markdown, prefix string, room uint8) {
	limit := len("&amp;") + len(zeroWidthSpace) + int(room)
	for _, p := range platforms[1:] {
		p.checked(t, markdown, prefix, limit)
	}
	var shown strings.Builder
	for _, m := range platforms[0].checked(t, markdown, prefix, limit) {
		visible, _, _ := readTelegram(m.Text)
		shown.WriteString(visible)
	}
	if shown.Len() == 0 {
		return
	}
	whole := build(clean(markdown), oneLine(clean(prefix)), false, limit)
	if got, want := ink(shown.String()), ink(string(whole.text)); got != want {
		t.Fatalf("%q at limit %d shows %q, want %q", markdown, limit, got, want)
	}
	checkOnlyMarkupIsDropped(t, clean(markdown), whole)
}

// linkOrTask is markup that takes letters and brackets with it.
var linkOrTask = regexp.MustCompile(`\]\(|\[[\sxX]\]`)

// checkOnlyMarkupIsDropped counts characters, since a table may show them in another order.
func checkOnlyMarkupIsDropped(t *testing.T, markdown string, doc *document) {
	if linkOrTask.MatchString(markdown) {
		return
	}
	missing := map[rune]int{}
	for _, char := range ink(unmask(markdown)) {
		missing[char]++
	}
	kept := string(doc.text)
	for _, r := range doc.runs {
		kept += r.target
	}
	for _, char := range kept {
		missing[char]--
	}
	for char, count := range missing {
		if count > 0 && !strings.ContainsRune("\\*_~`#<>|-:", char) {
			t.Fatalf("%q loses %q: it shows %q", markdown, char, doc.text)
		}
	}
}

func ink(text string) string {
	return strings.Map(func(r rune) rune {
		if isBlank(string(r)) {
			return -1
		}
		return r
	}, text)
}
