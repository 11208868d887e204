package slack

import (
	"strings"
	"testing"
)

func FuzzWhatWasTypedIsReadBack(f *testing.F) {
	f.Add("a <@U1> &amp; <!here|b> <https://c.test|d> <#C1> <!date^1^{date}|e>")
	escaper := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	f.Fuzz(func(t *testing.T, typed string) {
		readable(typed, byID) // as entities, which only must not panic
		sent := escaper.Replace(typed)
		if got := readable(trimMention("<@UBOT> "+sent, []string{"@UBOT"}), byID); got != strings.TrimSpace(typed) || mentions(sent) != nil {
			t.Fatalf("it reads as %q, and mentions %v", got, mentions(sent))
		}
	})
}

func FuzzAnyMessageCanBeRead(f *testing.F) {
	f.Add(`{"text":"a","blocks":[{"type":"table","rows":[[{"type":"link","url":"a:b","text":5}]]}],"attachments":[{"title":{},"is_share":true}]}`)
	f.Fuzz(func(_ *testing.T, message string) {
		readable(lenient[post]([]byte(message)).content().text, byID)
	})
}

func FuzzSectionsFitAndLoseNothing(f *testing.F) {
	f.Add("a 🌧\n```\nb\n```\n", uint16(900))
	f.Fuzz(func(t *testing.T, piece string, times uint16) {
		text := strings.Repeat(piece, min(int(times), 4*longestSection/(len(piece)+1)))
		sections, fits := splitMrkdwn(text)
		for _, section := range append(splitPlain(text), sections...) {
			if units(section) > longestSection {
				t.Fatalf("a section has %d units", units(section))
			}
		}
		bare := strings.NewReplacer("`", "", "\n", "")
		if fits && bare.Replace(strings.Join(sections, "")) != bare.Replace(text) {
			t.Fatalf("it splits into %q", sections)
		}
	})
}
