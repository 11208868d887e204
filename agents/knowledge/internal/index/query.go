package index

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"parley/internal/words"
)

// What a word of a question weighs before its rarity is known.
const (
	keywordWeight   = 1.0
	everydayWeight  = 0.35
	pairWeight      = 0.6
	characterWeight = 0.15
	// compoundWeight is that of two neighbours as one word: "log in" finds "login".
	compoundWeight = 0.15
	synonymWeight  = 0.4
	// respeltWeight is the share that a word keeps if the index has only a near spelling.
	respeltWeight = 0.8
	// A long question names its subject first, and again and again.
	lateWeight   = 0.5
	lateWords    = 12
	repeatWeight = 0.4
)

const (
	maxQuestionBytes = 4 << 10
	maxKeywords      = 40
	maxCompounds     = 10
)

// keyword is something that a question asks for.
type keyword struct {
	text string
	// terms has its stem in each language of the index.
	terms []term
	// weight is by its kind, and emphasis by where and how often the question has it.
	weight, emphasis float64
	// doubtful says that it may be no word at all, as a serial number is not, so that its absence tells nothing.
	doubtful bool
	spread
}

type query struct {
	languages []words.Language
	keywords  []*keyword
	// pairs has the keywords that follow each other.
	pairs map[[2]*keyword]bool
}

func parse(question string, languages []words.Language) *query {
	question = words.Fold(strings.ToValidUTF8(question[:min(len(question), maxQuestionBytes)], ""))
	q := &query{languages: languages, pairs: map[[2]*keyword]bool{}}
	language := words.Detect(question)
	if !slices.Contains(languages, language) {
		language = words.English
	}
	var previous *keyword
	var compounds []string
	before := ""
	for run, script := range words.Runs(question) {
		kind := words.KindOf(run)
		switch {
		case kind == words.Courtesy:
		case script == words.Unspaced:
			q.addGrams(run)
		case language.IsStopWord(run):
			run = ""
		default:
			weight := keywordWeight
			if kind == words.Everyday || !strings.ContainsFunc(run, unicode.IsLetter) || len(run) == 1 {
				weight = everydayWeight
			}
			next := q.add(&keyword{text: run, terms: q.stems(run), weight: weight, doubtful: strings.ContainsFunc(run, unicode.IsDigit)})
			if previous != nil && previous != next {
				q.pairs[[2]*keyword{previous, next}] = true
			}
			if previous = next; before != "" {
				compounds = append(compounds, before+run)
			}
		}
		before = run
	}
	slices.SortStableFunc(q.keywords, func(a, b *keyword) int { return cmp.Compare(b.weight*b.emphasis, a.weight*a.emphasis) })
	q.keywords = q.keywords[:min(len(q.keywords), maxKeywords)]
	q.addSynonyms()
	for _, text := range compounds[:min(len(compounds), maxCompounds)] {
		q.add(&keyword{text: text, terms: q.stems(text), weight: compoundWeight, doubtful: true})
	}
	return q
}

func (q *query) addSynonyms() {
	for _, k := range q.keywords {
		for _, text := range words.Synonyms(k.text) {
			if terms := q.stems(text); !slices.ContainsFunc(q.keywords, func(known *keyword) bool { return slices.Equal(known.terms, terms) }) {
				q.keywords = append(q.keywords, &keyword{text: text, terms: terms, weight: synonymWeight, emphasis: k.emphasis, doubtful: true})
			}
		}
	}
}

func (q *query) addGrams(run string) {
	for gram := range words.Grams(run) {
		k := &keyword{text: gram, terms: []term{termOf(gram)}, weight: characterWeight, doubtful: true}
		grammar := !strings.ContainsFunc(gram, func(r rune) bool { return !unicode.Is(unicode.Hiragana, r) })
		switch substance := words.Substance(gram); {
		case substance == 0:
			continue
		case gram == run:
			k.weight, k.doubtful = keywordWeight, false
		case substance == 2 && !grammar:
			k.weight, k.doubtful = pairWeight, false
		}
		q.add(k)
	}
}

func (q *query) stems(word string) (terms []term) {
	for _, language := range q.languages {
		if t := termOf(language.Stem(word)); !slices.Contains(terms, t) {
			terms = append(terms, t)
		}
	}
	return terms
}

// add returns the keyword that stands for k in the query.
func (q *query) add(k *keyword) *keyword {
	for _, known := range q.keywords {
		if slices.Equal(known.terms, k.terms) {
			known.emphasis = min(known.emphasis+repeatWeight/known.emphasis, 2)
			return known
		}
	}
	k.emphasis = 1
	if position := float64(len(q.keywords)); position > lateWords && !k.doubtful {
		k.emphasis = lateWeight + (1-lateWeight)*lateWords/position
	}
	q.keywords = append(q.keywords, k)
	return k
}

// respell gives each word that the index lacks the nearest spelling that it has, and returns those keywords.
func (s *search) respell(ctx context.Context) (changed []*keyword, err error) {
	for _, k := range s.keywords {
		if k.pages > 0 || k.doubtful || k.weight < keywordWeight || !spellable(k.text) {
			continue
		}
		near, err := s.nearSpelling(ctx, k.text)
		if err != nil {
			return nil, err
		} else if near == "" {
			continue
		}
		k.terms, k.emphasis = s.stems(near), k.emphasis*respeltWeight
		if words.KindOf(near) != words.Keyword || words.English.IsStopWord(near) {
			k.weight = everydayWeight
		}
		changed = append(changed, k)
	}
	return changed, nil
}

// nearSpelling trusts the first letter, which people seldom get wrong.
func (s *search) nearSpelling(ctx context.Context, word string) (best string, err error) {
	typed := []rune(word)
	allowed := 1
	if len(typed) < 5 {
		return "", nil
	} else if len(typed) >= 9 {
		allowed = 2
	}
	var ids []int64
	for _, segment := range s.segments {
		ids = append(ids, segment.spellingsID(typed[0]))
	}
	lists, err := fetch(ctx, s.from, s.segments, ids)
	var other []rune
	for _, id := range ids {
		for known := range bytes.SplitSeq(lists[id], []byte{' '}) {
			other = other[:0]
			for _, r := range string(known) {
				other = append(other, r)
			}
			if !withinEdits(typed, other, allowed) {
				continue
			}
			if withinEdits(typed, other, 1) {
				return string(known), nil
			}
			best, allowed = string(known), 1
		}
	}
	return best, err
}

// withinEdits counts a swap of two neighbours as one edit, which the libraries for Levenshtein's distance do not.
func withinEdits(a, b []rune, edits int) bool {
	if max(len(a)-len(b), len(b)-len(a)) > edits {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return true
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return edits > 0 && (withinEdits(a[1:], b[1:], edits-1) || withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1) ||
		swapped && withinEdits(a[2:], b[2:], edits-1))
}
