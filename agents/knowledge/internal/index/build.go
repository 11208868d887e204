package index

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"parley/internal/words"
)

const (
	// A segment's size bounds the memory of indexing, and the work that one edited page causes.
	// A search looks each term up in each segment.
	segmentBytes = 8 << 20
	segmentTerms = 100_000
	// batchBytes is how much is written at once.
	batchBytes = 512 << 10
)

// Builder writes one segment.
type Builder struct {
	segment  Segment
	postings map[term]*postings
	analyzer analyzer
	bytes    int

	write        func([]Block) error
	pending      []Block
	pendingBytes int
}

// NewBuilder returns a builder that hands its blocks to write, in batches.
func NewBuilder(id int64, write func([]Block) error) *Builder {
	return &Builder{segment: Segment{ID: id}, postings: map[term]*postings{}, analyzer: analyzer{}, write: write}
}

// InMemory returns the segment of the pages that fill adds. It is not stored, and a search prefers it to those that are.
func InMemory(fill func(*Builder) error) (*Segment, error) {
	memory := map[int64][]byte{}
	b := NewBuilder(0, func(blocks []Block) error {
		for _, block := range blocks {
			memory[block.ID] = block.Data
		}
		return nil
	})
	if err := fill(b); err != nil {
		return nil, err
	}
	err := b.Finish()
	segment := b.segment
	segment.memory = memory
	return &segment, err
}

// Full reports whether further pages belong in another segment.
func (b *Builder) Full() bool { return b.bytes >= segmentBytes || len(b.postings) >= segmentTerms }

// Add indexes a page, of which it takes the path, title and version.
func (b *Builder) Add(page Page, passages []Passage) error {
	first, name, title := int32(len(b.segment.Lengths)), page.Path, strings.Clone(page.Title)
	page = Page{Path: name, Title: title, Version: page.Version, Language: languageOf(title, passages), First: first, End: first + int32(len(passages))}
	found := map[term]presence{}
	mark := func(text string, place presence) {
		for t := range b.analyzer.terms(text, page.Language) {
			found[t] |= place
		}
	}
	for i, passage := range passages {
		clear(found)
		mark(strings.TrimSuffix(name, path.Ext(name)), inPath)
		mark(title, inTitle)
		mark(strings.TrimPrefix(passage.Heading, title), inHeading)
		length := 0
		for t := range b.analyzer.terms(passage.Lead+passage.Text, page.Language) {
			if length++; found[t]&maxCount < maxCount {
				found[t]++
			}
		}
		for t := range links(name, passage.Text) {
			found[t] = 1
		}
		for t, how := range found {
			list := b.postings[t]
			if list == nil {
				list = new(postings)
				b.postings[t] = list
			}
			list.add(first+int32(i), page, how)
		}
		b.segment.Lengths, page.Length = append(b.segment.Lengths, uint16(length)), page.Length+int32(length)
		b.segment.addSigns(passage.Vector)
		b.bytes += len(passage.Text)
		if err := b.put(b.segment.passageID(first+int32(i)), passage.encode()); err != nil {
			return err
		}
	}
	b.segment.Pages = append(b.segment.Pages, page)
	return nil
}

func languageOf(title string, passages []Passage) words.Language {
	sample := title
	for _, passage := range passages[:min(len(passages), 4)] {
		sample += "\n" + withoutTargets(passage.Text)
	}
	return words.Detect(sample)
}

// Finish writes the rest.
func (b *Builder) Finish() error {
	for _, t := range slices.Sorted(maps.Keys(b.postings)) {
		if err := b.put(b.segment.postingsID(t), b.postings[t].encode()); err != nil {
			return err
		}
	}
	for letter, list := range b.analyzer.spellings() {
		if err := b.put(b.segment.spellingsID(letter), []byte(strings.Join(list, " "))); err != nil {
			return err
		}
	}
	data, err := json.Marshal(b.segment)
	if err != nil {
		return err
	}
	return b.write(append(b.pending, Block{b.segment.ID << 32, data}))
}

func (b *Builder) put(id int64, data []byte) error {
	const overhead = 64 // of a row
	if b.pending, b.pendingBytes = append(b.pending, Block{id, data}), b.pendingBytes+len(data)+overhead; b.pendingBytes < batchBytes {
		return nil
	}
	batch := b.pending
	b.pending, b.pendingBytes = nil, 0
	return b.write(batch)
}

func (a analyzer) spellings() map[rune][]string {
	counts := map[string]int{}
	for _, known := range a {
		for _, w := range known {
			if spellable(w.folded) {
				counts[w.folded] += w.count
			}
		}
	}
	byInitial := map[rune][]string{}
	all := make([]word, 0, len(counts))
	for folded, count := range counts {
		all = append(all, word{folded: folded, count: count})
	}
	slices.SortFunc(all, func(a, b word) int { return cmp.Or(b.count-a.count, strings.Compare(a.folded, b.folded)) })
	for _, w := range all {
		byInitial[initial(w.folded)] = append(byInitial[initial(w.folded)], w.folded)
	}
	return byInitial
}
