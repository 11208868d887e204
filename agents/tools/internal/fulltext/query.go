package fulltext

import (
	"cmp"
	"math"
	"slices"

	"parley/internal/words"
)

// weight is how much a term of a query says of what is wanted.
type weight float64

const (
	filler   weight = 0.05 // such as "the" and "的"
	fragment weight = 0.3  // may be a word, or only part of one
	keyword  weight = 1
)

const maxQueryTerms = 128

type queryTerm struct {
	term   term
	weight weight
}

// Query is what is looked for. A document needs only one of its keywords.
type Query struct {
	terms []queryTerm
	// heaviest is the highest weight among them.
	heaviest weight
}

// Parse reads a query. No character has a special meaning.
func Parse(text string) Query {
	var q Query
	for run, script := range words.Runs(words.Fold(text)) {
		switch {
		case script == words.Unspaced:
			for gram := range words.Grams(run) {
				q.add(gram, gramWeight(gram, run))
			}
		case words.English.IsStopWord(run):
			q.add(words.English.Stem(run), filler)
		default:
			q.add(words.English.Stem(run), keyword)
		}
	}
	return q
}

func gramWeight(gram, run string) weight {
	meaningful := words.Substance(gram)
	switch {
	case meaningful == 0:
		return filler
	case meaningful == 2, gram == run:
		return keyword
	default:
		return fragment
	}
}

func (q *Query) add(text string, w weight) {
	next := queryTerm{termOf(text), w}
	if i := slices.IndexFunc(q.terms, func(t queryTerm) bool { return t.term == next.term }); i >= 0 {
		q.terms[i].weight = max(q.terms[i].weight, w)
	} else if len(q.terms) < maxQueryTerms {
		q.terms = append(q.terms, next)
	} else {
		return
	}
	q.heaviest = max(q.heaviest, w)
}

// Empty reports whether the query has no word at all.
func (q Query) Empty() bool { return len(q.terms) == 0 }

type match struct {
	document int
	score    float64
	heaviest weight
}

// Best returns the positions of up to limit documents, best first. Of two equals, the later wins.
func (q Query) Best(documents []Document, limit int) []int {
	matches := q.score(documents)
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.heaviest == 0 || m.heaviest < min(q.heaviest, fragment) })
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(b.score, a.score), b.document-a.document) })
	var best []int
	for _, m := range matches {
		if len(best) == limit {
			break
		}
		// Next to a real match, one that only shares a character is noise.
		if m.heaviest == q.heaviest || m.score >= matches[0].score/4 {
			best = append(best, m.document)
		}
	}
	return best
}

// score returns each document's BM25, with the usual parameters.
func (q Query) score(documents []Document) []match {
	const saturation, lengthEffect = 1.2, 0.75
	matches, counts := make([]match, len(documents)), make([]int, len(documents))
	total, allTerms := float64(len(documents)), 0.0
	for i, document := range documents {
		matches[i].document = i
		allTerms += float64(len(document.terms))
	}
	for _, wanted := range q.terms {
		holders := 0.0
		for i, document := range documents {
			counts[i] = document.count(wanted.term)
			holders += float64(min(counts[i], 1))
		}
		worth := float64(wanted.weight) * math.Log(1+(total-holders+0.5)/(holders+0.5))
		for i, count := range counts {
			if count == 0 {
				continue
			}
			length := 1 - lengthEffect + lengthEffect*float64(len(documents[i].terms))*total/allTerms
			matches[i].score += worth * float64(count) / (float64(count) + saturation*length)
			matches[i].heaviest = max(matches[i].heaviest, wanted.weight)
		}
	}
	return matches
}
