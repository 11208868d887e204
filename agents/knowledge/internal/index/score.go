package index

import (
	"math"
	"slices"
	"strings"
)

// The parameters of BM25F, for a passage and for its whole page.
const (
	passageSaturation = 2
	passageLength     = 0.5
	pageSaturation    = 2
	pageLength        = 0.5
	// A word in one of these places counts as so many in the text.
	headingWorth   = 1.5
	titleWorth     = 1.5
	pathWorth      = 1
	pageTitleWorth = 4
	pagePathWorth  = 3
)

// What each sign adds to a passage's own score.
const (
	pageShare     = 1
	pairShare     = 0.2
	sentenceShare = 0.5
	titleShare    = 0.5
	linkShare     = 0.03
)

const (
	shortlistPages  = 32
	passagesPerPage = 3
)

// worth is what a keyword adds to a score at most.
func (s *search) worth(k *keyword) float64 {
	return k.weight * k.emphasis * (rarity(k.pages, s.pages) + rarity(k.passages, s.passages)) / 2
}

// shortlist returns the best passages of the best pages, as far as the postings tell.
func (s *search) shortlist() (found []candidate) {
	type scored struct {
		candidate
		own      float64
		passages []float32
	}
	var stored, inMemory []scored
	best := func(pages []scored, limit int) []scored {
		slices.SortStableFunc(pages, func(a, b scored) int { return byScore(a.candidate, b.candidate) })
		return pages[:min(len(pages), limit)]
	}
	var t tally
	for _, segment := range s.segments {
		s.score(segment, &t)
		for i, page := range segment.Pages {
			if t.pages[i] == 0 {
				continue
			}
			next := scored{candidate{segment: segment, page: i}, pageShare * t.pages[i], t.passages[page.First:page.End]}
			next.score = next.own + float64(slices.Max(next.passages))
			if segment.memory == nil && len(stored) == shortlistPages && next.score <= stored[shortlistPages-1].score {
				continue
			}
			if next.passages = slices.Clone(next.passages); segment.memory != nil {
				inMemory = append(inMemory, next)
			} else {
				stored = best(append(stored, next), shortlistPages)
			}
		}
	}
	for _, page := range append(best(inMemory, judged), stored...) {
		for range passagesPerPage {
			top := slices.Max(page.passages)
			if top == 0 {
				break
			}
			at := slices.Index(page.passages, top)
			page.passage, page.score, page.passages[at] = page.segment.Pages[page.page].First+int32(at), page.own+float64(top), 0
			found = append(found, page.candidate)
		}
	}
	return found
}

// tally is the scores of one segment. Its memory serves the next, so that a search leaves little garbage.
type tally struct {
	passages      []float32
	pages, counts []float64
	places        []presence
}

func zeroed[T any](old []T, length int) []T { return append(old[:0], make([]T, length)...) }

func (s *search) score(segment *Segment, into *tally) {
	n := len(segment.Pages)
	*into = tally{zeroed(into.passages, len(segment.Lengths)), zeroed(into.pages, n), zeroed(into.counts, n), zeroed(into.places, n)}
	passages, pages, counts, places := into.passages, into.pages, into.counts, into.places
	perPassage, perPage := s.passages/max(s.terms, 1), s.pages/max(s.terms, 1)
	for _, k := range s.keywords {
		worth := s.worth(k)
		for _, t := range k.terms {
			list, page := s.postings[segment.postingsID(t)], 0
			for number, found := range list.all() {
				if number < 0 || int(number) >= len(passages) { // the block is damaged
					break
				}
				for segment.Pages[page].End <= number {
					page++
				}
				counts[page], places[page] = counts[page]+found.count(), places[page]|found
				count := found.count()/(1-passageLength+passageLength*float64(segment.Lengths[number])*perPassage) +
					headingWorth*found.in(inHeading) + titleWorth*found.in(inTitle) + pathWorth*found.in(inPath)
				passages[number] += float32(worth * count / (count + passageSaturation))
			}
		}
		for page, found := range places {
			if found != 0 {
				count := counts[page]/(1-pageLength+pageLength*float64(segment.Pages[page].Length)*perPage) +
					pageTitleWorth*found.in(inTitle) + pagePathWorth*found.in(inPath)
				pages[page] += worth * count / (count + pageSaturation)
				counts[page], places[page] = 0, 0
			}
		}
	}
}

// reading is what a passage's text has of a question.
type reading struct {
	// found says for each keyword whether it is in the text or above it.
	found map[*keyword]presence
	pairs map[[2]*keyword]bool
	// sentence is the worth of the keywords in the sentence or row that has the most, with those above it.
	sentence float64
	// title is the worth of the keywords in the title, by the part of it that they make up.
	title float64
}

// reader finds a question's keywords in texts.
type reader struct {
	analyzer analyzer
	keywords map[term]*keyword
	worth    map[*keyword]float64
	pairs    map[[2]*keyword]bool
}

// weighTexts adds what the postings do not know: which words stand together.
func (s *search) weighTexts(found []candidate) {
	r := reader{analyzer{}, map[term]*keyword{}, map[*keyword]float64{}, s.pairs}
	for _, k := range slices.Backward(s.keywords) {
		for _, t := range k.terms {
			r.keywords[t], r.worth[k] = k, s.worth(k)
		}
	}
	for i, c := range found {
		if c.score == 0 {
			continue
		}
		read := r.read(c.segment.Pages[c.page], c.Passage)
		paired := 0.0
		for pair := range read.pairs {
			paired += min(r.worth[pair[0]], r.worth[pair[1]])
		}
		found[i].score += pairShare*paired + sentenceShare*read.sentence + titleShare*read.title
		found[i].score *= 1 + linkShare*math.Log1p(float64(s.linksTo(c)))
		found[i].answers = s.answers(read)
	}
}

func (r reader) read(page Page, passage Passage) reading {
	read := reading{found: map[*keyword]presence{}, pairs: map[[2]*keyword]bool{}}
	var seen []*keyword
	scan := func(text string, place presence) (worth float64, length int) {
		var previous *keyword
		seen = seen[:0]
		for t := range r.analyzer.terms(text, page.Language) {
			k := r.keywords[t]
			if length++; k != nil && !slices.Contains(seen, k) {
				seen, worth = append(seen, k), worth+r.worth[k]
				read.found[k] |= place
			}
			if pair := [2]*keyword{previous, k}; k != nil && previous != nil && r.pairs[pair] {
				read.pairs[pair] = true
			}
			previous = k
		}
		return worth, length
	}
	scan(page.Path, inPath)
	worth, length := scan(page.Title, inTitle)
	read.title = worth * float64(len(seen)) / float64(max(length, 1))
	scan(passage.Heading, inHeading)
	for line := range strings.Lines(passage.Lead + passage.Text) {
		for sentence := range strings.SplitSeq(line, ". ") {
			worth, _ := scan(sentence, 1)
			for k, place := range read.found {
				if place > 1 && !slices.Contains(seen, k) {
					worth += r.worth[k]
				}
			}
			read.sentence = max(read.sentence, worth)
		}
	}
	return read
}

// linksTo counts the pages that link to a candidate's. Authors link to the page that explains a thing.
func (s *search) linksTo(c candidate) (pages int) {
	for _, segment := range s.segments {
		pages += s.postings[segment.postingsID(linkTerm(c.segment.Pages[c.page].Path))].pages
	}
	return pages
}
