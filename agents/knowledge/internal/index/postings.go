package index

import (
	"encoding/binary"
	"iter"
)

// presence says how a term stands in a passage: how often in its text, and where else.
type presence uint8

const (
	maxCount  presence = 1<<5 - 1
	inHeading presence = 1 << 5
	inTitle   presence = 1 << 6
	inPath    presence = 1 << 7
)

func (p presence) count() float64 { return float64(p & maxCount) }

func (p presence) in(place presence) float64 {
	if p&place != 0 {
		return 1
	}
	return 0
}

// spread counts where a term stands.
type spread struct {
	passages, pages int
}

// postings lists the passages of a segment that have a term.
type postings struct {
	spread
	// entries has for each passage the distance from the one before, and a presence.
	entries []byte
	last    int32
}

func (p *postings) add(passage int32, page Page, found presence) {
	if p.passages == 0 || p.last < page.First {
		p.pages++
	}
	p.passages++
	p.entries, p.last = append(binary.AppendUvarint(p.entries, uint64(passage-p.last)), byte(found)), passage
}

func (p *postings) encode() (data []byte) {
	for _, count := range []int{p.passages, p.pages} {
		data = binary.AppendUvarint(data, uint64(count))
	}
	return append(data, p.entries...)
}

func decodePostings(data []byte) (p postings) {
	for _, count := range []*int{&p.passages, &p.pages} {
		value, size := binary.Uvarint(data)
		if size <= 0 {
			return postings{}
		}
		*count, data = int(value), data[size:]
	}
	p.entries = data
	return p
}

func (p *postings) all() iter.Seq2[int32, presence] {
	return func(yield func(int32, presence) bool) {
		passage := int32(0)
		for rest := p.entries; ; {
			distance, size := binary.Uvarint(rest)
			if size <= 0 || size == len(rest) {
				return
			}
			if passage += int32(distance); !yield(passage, presence(rest[size])) {
				return
			}
			rest = rest[size+1:]
		}
	}
}
