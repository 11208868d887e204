// Package index is an inverted index in numbered blocks, and the ranking over it. It needs no more of
// a database than to fetch blocks, so SQLite and Postgres give the same results.
package index

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"sort"

	"parley/internal/words"
)

// Block is a stored part of a segment. The upper half of its ID is the segment's, and the lower half
// says what it holds: 0 the [Segment] itself, then its passages, from 1<<30 the words that begin with
// a letter (with spaces between, the most frequent first), and from 1<<31 the postings of a term.
type Block struct {
	ID   int64
	Data []byte
}

// Reader fetches blocks in any order, and leaves out those that do not exist.
type Reader interface {
	Blocks(ctx context.Context, ids []int64) ([]Block, error)
}

// ErrDamaged says that a block is missing or cannot be read.
var ErrDamaged = errors.New("a part of the index is missing")

// Segment is the index of some pages. It never changes once it is written. Its passages are numbered from 0.
type Segment struct {
	ID    int64
	Pages []Page
	// Lengths counts the terms of each passage.
	Lengths []uint16
	// Signs has signBytes for each passage, if any has a vector.
	Signs []byte

	// memory has the blocks of a segment that is not stored.
	memory map[int64][]byte
}

// Page is a document, whose passages are neighbours.
type Page struct {
	Path, Title string
	// Version is another whenever its source's file is.
	Version  string         `json:",omitempty"`
	Language words.Language `json:",omitempty"`
	// First and End bound its passages, and Length counts their terms.
	First, End, Length int32
}

// Passage is a part of a page that is short enough to quote. The texts of a page's passages add up to the page.
type Passage struct {
	// Heading is the titles above it, such as "Billing > Refunds".
	Heading string
	// Lead is the start of the table or listing that it continues.
	Lead   string
	Text   string
	Vector Vector
}

func (s *Segment) passageID(number int32) int64   { return s.ID<<32 | int64(number+1) }
func (s *Segment) spellingsID(initial rune) int64 { return s.ID<<32 | 1<<30 | int64(initial) }
func (s *Segment) postingsID(t term) int64        { return s.ID<<32 | 1<<31 | int64(t) }

func (s *Segment) pageOf(passage int32) int {
	return sort.Search(len(s.Pages), func(i int) bool { return s.Pages[i].End > passage })
}

// Load reads a segment.
func Load(ctx context.Context, from Reader, id int64) (*Segment, error) {
	blocks, err := from.Blocks(ctx, []int64{id << 32})
	if err != nil {
		return nil, err
	}
	segment := new(Segment)
	if len(blocks) == 0 || json.Unmarshal(blocks[0].Data, segment) != nil {
		return nil, ErrDamaged
	}
	return segment, nil
}

// Passages returns the passages of a page, in order.
func (s *Segment) Passages(ctx context.Context, from Reader, page Page) ([]Passage, error) {
	var ids []int64
	for number := page.First; number < page.End; number++ {
		ids = append(ids, s.passageID(number))
	}
	return fetchPassages(ctx, from, []*Segment{s}, ids)
}

func fetchPassages(ctx context.Context, from Reader, segments []*Segment, ids []int64) ([]Passage, error) {
	blocks, err := fetch(ctx, from, segments, ids)
	if err != nil {
		return nil, err
	}
	passages := make([]Passage, len(ids))
	for i, id := range ids {
		if !passages[i].decode(blocks[id]) {
			return nil, ErrDamaged
		}
	}
	return passages, nil
}

func fetch(ctx context.Context, from Reader, segments []*Segment, ids []int64) (map[int64][]byte, error) {
	found := make(map[int64][]byte, len(ids))
	for _, segment := range segments {
		if segment.memory == nil {
			continue
		}
		ids = slices.DeleteFunc(slices.Clone(ids), func(id int64) bool {
			found[id] = segment.memory[id]
			return id>>32 == segment.ID
		})
	}
	if len(ids) == 0 {
		return found, nil
	}
	blocks, err := from.Blocks(ctx, ids)
	for _, block := range blocks {
		found[block.ID] = block.Data
	}
	return found, err
}

func (p Passage) encode() []byte {
	data := make([]byte, 0, len(p.Heading)+len(p.Lead)+len(p.Text)+len(p.Vector)+8)
	for _, field := range []string{p.Heading, p.Lead, p.Text} {
		data = append(binary.AppendUvarint(data, uint64(len(field))), field...)
	}
	return append(data, p.Vector...)
}

func (p *Passage) decode(data []byte) bool {
	for _, field := range []*string{&p.Heading, &p.Lead, &p.Text} {
		length, size := binary.Uvarint(data)
		if size <= 0 || length > uint64(len(data)-size) {
			return false
		}
		*field, data = string(data[size:size+int(length)]), data[size+int(length):]
	}
	p.Vector = data
	return true
}
