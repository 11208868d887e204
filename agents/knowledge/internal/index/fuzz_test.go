package index

import (
	"slices"
	"testing"
)

func FuzzAPageIsStoredWholeAndFound(f *testing.F) {
	f.Add("Billing > 退款", "| a |", "See [refunds](b.md#c), naïve Rückgabe.", "how do refnds work? 退款")
	f.Fuzz(func(t *testing.T, heading, lead, text, question string) {
		written := []Passage{{Heading: heading, Lead: lead, Text: text}, {Text: text + " zebrafish"}}
		segment, err := InMemory(func(b *Builder) error { return b.Add(Page{Path: "a.md", Title: heading}, written) })
		if err != nil {
			t.Fatal(err)
		}
		read, err := segment.Passages(t.Context(), nil, segment.Pages[0])
		if !slices.EqualFunc(read, written, func(a, b Passage) bool { return a.Heading == b.Heading && a.Lead == b.Lead && a.Text == b.Text }) {
			t.Fatalf("it reads %q: %v", read, err)
		}
		for _, asked := range []string{"zebrafish", question, text} {
			found, err := Search(t.Context(), nil, []*Segment{segment}, asked, Meaning{}, 3)
			if err != nil || len(found) > 1 || len(found) == 0 && asked == "zebrafish" || len(found) == 1 && found[0].Score != 1 {
				t.Fatalf("%q finds %+v: %v", asked, found, err)
			}
		}
	})
}

func FuzzAnyBlockIsReadOrRefused(f *testing.F) {
	f.Add(Passage{Heading: "a", Text: "b", Vector: Vector{1}}.encode())
	f.Fuzz(func(t *testing.T, block []byte) {
		var first, again Passage
		if first.decode(block) && (!again.decode(first.encode()) || again.Text != first.Text || !slices.Equal(again.Vector, first.Vector)) {
			t.Fatalf("%q reads back as %q", first, again)
		}
		list, entries := decodePostings(block), 0
		for range list.all() {
			entries++
		}
		if 2*entries > len(block) {
			t.Fatalf("it has %d entries", entries)
		}
	})
}
