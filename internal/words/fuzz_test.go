package words

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzSplittingLosesNoLetter(f *testing.F) {
	f.Add("Ｈow do I re-run Ёлка's naïve ǅ 设置ｶﾞ\u0301 x2? Danke")
	f.Fuzz(func(t *testing.T, text string) {
		letters := func(text string) []rune {
			return slices.DeleteFunc([]rune(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
		}
		var runs []string
		for run := range Runs(text) {
			runs = append(runs, run)
		}
		if !slices.Equal(letters(strings.Join(runs, " ")), letters(text)) {
			t.Fatalf("it splits into %q", runs)
		}
		keywords := Keywords(text)
		if slices.ContainsFunc(keywords, func(stem string) bool { return !utf8.ValidString(stem) }) || len(keywords) > 0 && IsThanks(text) {
			t.Fatalf("its keywords are %q", keywords)
		}
	})
}
