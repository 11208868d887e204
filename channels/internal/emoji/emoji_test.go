package emoji

import (
	"strings"
	"testing"
)

func TestBothWays(t *testing.T) {
	for text, want := range map[string][2]string{
		":ThumbsUp:": {"+1", "👍"}, "👍🏿": {"+1", "👍"}, "❤": {"heart", "❤️"}, " eyes ": {"eyes", "👀"},
		":own_logo:": {"own_logo", ""}, "🦩": {"", "🦩"}, "": {"", ""},
	} {
		if got := [2]string{Name(text), Glyph(text)}; got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestEachWordOfTheTableFindsItsOwnEntry(t *testing.T) {
	for entry := range strings.SplitSeq(table, ",") {
		words := strings.Fields(entry)
		for _, word := range words {
			if Glyph(word) != words[0] || Name(word) != words[1] {
				t.Errorf("%q gives %q and %q", word, Glyph(word), Name(word))
			}
		}
	}
}
