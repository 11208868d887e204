package textfile

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func FuzzEveryEditorsFileReadsTheSame(f *testing.F) {
	f.Add("a: 1\n\nb: Zoë 🤖\n")
	f.Add("名\n")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r\uFEFF\uFFFD") {
			t.Skip()
		}
		for _, lineEnd := range []string{"\n", "\r\n", "\r\r\n"} {
			typed := strings.ReplaceAll(text, "\n", lineEnd)
			little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(typed)
			big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(typed)
			for _, saved := range []string{typed, "\uFEFF" + typed, little, big, strings.ReplaceAll(text, "\n", "\r")} {
				if got, _, _ := Decode(strings.NewReader(saved), 2*len(saved)); got != text {
					t.Fatalf("%q reads as %q, want %q", saved, got, text)
				}
			}
		}
	})
}
