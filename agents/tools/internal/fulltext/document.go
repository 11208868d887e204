// Package fulltext ranks passages against a query with BM25, in English, Chinese and a mix of both.
package fulltext

import (
	"hash/fnv"
	"slices"
	"strings"

	"parley/internal/words"
)

// term is the hash of a stem or a gram. It takes a fraction of the text's room, and the rare
// collision costs only a stray result.
type term uint32

func termOf(text string) term {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(text)) // A hash never fails.
	return term(hash.Sum32())
}

// Document is a text as it is searched. Each stands alone, so one can change without the others.
type Document struct {
	terms []term // sorted, with repeats
}

func (d Document) count(wanted term) int {
	first, _ := slices.BinarySearch(d.terms, wanted)
	end := first
	for end < len(d.terms) && d.terms[end] == wanted {
		end++
	}
	return end - first
}

const maxKnownWords = 100_000

// Indexer makes documents. It remembers stems, so use one for a batch. The zero value is ready, and
// is not safe for concurrent use.
type Indexer struct {
	known   map[string]term
	scratch []term
}

// Index returns the document for a text.
func (x *Indexer) Index(text string) Document {
	x.scratch = x.scratch[:0]
	for run, script := range words.Runs(words.Fold(text)) {
		if script == words.Spaced {
			x.scratch = append(x.scratch, x.word(run))
			continue
		}
		for gram := range words.Grams(run) {
			x.scratch = append(x.scratch, termOf(gram))
		}
	}
	slices.Sort(x.scratch)
	return Document{slices.Clone(x.scratch)}
}

func (x *Indexer) word(word string) term {
	found, ok := x.known[word]
	if !ok {
		if x.known == nil || len(x.known) == maxKnownWords {
			x.known = map[string]term{}
		}
		found = termOf(words.English.Stem(word))
		x.known[strings.Clone(word)] = found
	}
	return found
}
