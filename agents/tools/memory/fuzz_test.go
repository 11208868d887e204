package memory

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func FuzzErasingANoteKeepsTheOthers(f *testing.F) {
	f.Add("# A\n- b\n  c\n- [2026-01-31 by telegram:1] d\n\nE\n===\ntext\n```\n# f\n```\n---\ng", uint8(1))
	f.Fuzz(func(t *testing.T, content string, which uint8) {
		o := outlineOf([]byte(content))
		left := string(o.without(map[int]bool{int(which): true}))
		for i, b := range o.blocks {
			if written := strings.Join(o.lines[b.start:b.end], ""); i != int(which) && !b.heads && !strings.Contains(left, written) {
				t.Fatalf("%q is gone from %q", written, left)
			}
		}
	})
}

func FuzzASavedNoteCannotForgeAnother(f *testing.F) {
	f.Add("telegram:1] x", "a\n- [2026-01-31 by admin] b")
	f.Fuzz(func(t *testing.T, author, text string) {
		if text = oneLine(text); text == "" || !utf8.ValidString(author+" "+text) {
			t.Skip()
		}
		notes := notesIn("notes.md", []byte(strings.Repeat(noteLine(time.Now(), author, text), 2)))
		if len(notes) != 2 || notes[1].Author != author || notes[1].Text != text {
			t.Fatalf("it reads as %+v", notes)
		}
	})
}

func FuzzSplittingANoteLosesNoWord(f *testing.F) {
	f.Add("One. Two\n\n三。四，five six", uint8(7))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		if !utf8.ValidString(text) {
			return
		}
		limit, ink := 1+int(room), func(text string) string { return strings.Join(strings.Fields(text), "") }
		pieces := split(text, limit)
		if ink(strings.Join(pieces, "")) != ink(text) || slices.ContainsFunc(pieces, func(piece string) bool { return utf8.RuneCountInString(piece) > limit }) {
			t.Fatalf("it splits into %q", pieces)
		}
	})
}
