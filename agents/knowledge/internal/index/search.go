package index

import (
	"cmp"
	"context"
	"math"
	"slices"

	"parley/internal/words"
)

// Match is a page's best passage for a question.
type Match struct {
	Segment *Segment
	Page    Page
	Passage
	// Score is 1 for the best match.
	Score float64
}

// candidate is a passage on its way through the ranking.
type candidate struct {
	segment *Segment
	page    int
	passage int32
	Passage
	score float64
	// distance is from the question's signs, and closeness to its vector.
	distance  int
	closeness float64
	// answers says that it has enough of the question's words to be about the same thing.
	answers bool
}

func byScore(a, b candidate) int { return cmp.Compare(b.score, a.score) }

// search is one question's way through some segments.
type search struct {
	*query
	from     Reader
	segments []*Segment
	postings map[int64]postings

	pages, passages, terms float64
}

// Search returns up to limit matches from different pages, best first, and none for a question on
// another subject. The postings choose some dozens of passages, and their texts decide among those.
func Search(ctx context.Context, from Reader, segments []*Segment, question string, meaning Meaning, limit int) ([]Match, error) {
	s := &search{from: from, segments: segments, postings: map[int64]postings{}}
	s.query = parse(question, s.survey())
	if err := s.lookUp(ctx, s.keywords); err != nil {
		return nil, err
	}
	if respelt, err := s.respell(ctx); err != nil {
		return nil, err
	} else if err := s.lookUp(ctx, respelt); err != nil {
		return nil, err
	}
	found := s.shortlist()
	if len(meaning.Question) > 0 {
		found = append(found, meaning.nearest(segments, shortlistPages)...)
	}
	if err := s.read(ctx, found); err != nil {
		return nil, err
	}
	var linked []*keyword
	for _, c := range onePerPage(found) {
		linked = append(linked, &keyword{terms: []term{linkTerm(c.segment.Pages[c.page].Path)}})
	}
	if err := s.lookUp(ctx, linked); err != nil {
		return nil, err
	}
	s.weighTexts(found)
	return matches(s.order(found, meaning), limit), nil
}

// survey measures the segments, and returns their languages.
func (s *search) survey() (languages []words.Language) {
	for _, segment := range s.segments {
		s.pages, s.passages = s.pages+float64(len(segment.Pages)), s.passages+float64(len(segment.Lengths))
		for _, page := range segment.Pages {
			if s.terms += float64(page.Length); !slices.Contains(languages, page.Language) {
				languages = append(languages, page.Language)
			}
		}
	}
	return languages
}

func (s *search) lookUp(ctx context.Context, keywords []*keyword) error {
	var ids []int64
	var owners []*keyword
	for _, segment := range s.segments {
		for _, k := range keywords {
			for _, t := range k.terms {
				ids, owners = append(ids, segment.postingsID(t)), append(owners, k)
			}
		}
	}
	blocks, err := fetch(ctx, s.from, s.segments, ids)
	for i, id := range ids {
		if list, k := decodePostings(blocks[id]), owners[i]; list.passages > 0 {
			s.postings[id] = list
			k.spread = spread{k.passages + list.passages, k.pages + list.pages}
		}
	}
	return err
}

func (s *search) read(ctx context.Context, found []candidate) error {
	ids := make([]int64, len(found))
	for i, c := range found {
		ids[i] = c.segment.passageID(c.passage)
	}
	passages, err := fetchPassages(ctx, s.from, s.segments, ids)
	for i, passage := range passages {
		found[i].Passage = passage
	}
	return err
}

const (
	// closeEnough is the closeness from which a passage counts whatever its words.
	closeEnough = 0.3
	// leastShare is the part of the best score below which a match is noise.
	leastShare = 0.35
	// preferredShare is the part of the best score from which a match in memory goes first.
	preferredShare = 0.4
	// judged is how many of the best pages may show that the subject is covered.
	judged = 3
)

// order returns the candidates that are worth showing, one for each page.
func (s *search) order(found []candidate, meaning Meaning) []candidate {
	slices.SortStableFunc(found, byScore)
	byWords := onePerPage(found)
	if !slices.ContainsFunc(byWords[:min(len(byWords), judged)], func(c candidate) bool { return c.answers }) {
		byWords = nil
	}
	var preferred, others []candidate
	for _, c := range byWords {
		switch share := c.score / byWords[0].score; {
		case c.segment.memory != nil && (c.answers && share >= preferredShare || restates(c.Text, byWords[0].Text)):
			c.score = byWords[0].score
			preferred = append(preferred, c)
		case share >= leastShare:
			others = append(others, c)
		}
	}
	if len(meaning.Question) > 0 {
		others = fuse(others, closest(found, meaning))
		for i := range preferred {
			preferred[i].score = 1
		}
	}
	return append(preferred, others...)
}

// restates reports whether a lesson has half of its keywords from a passage, which it then may be correcting.
func restates(lesson, passage string) bool {
	own, others := words.Keywords(lesson), words.Keywords(passage)
	count := len(own)
	return count > 0 && 2*len(slices.DeleteFunc(own, func(keyword string) bool { return !slices.Contains(others, keyword) })) >= count
}

func closest(found []candidate, meaning Meaning) (near []candidate) {
	for _, c := range found {
		if c.closeness = meaning.closeness(c.Vector); c.closeness >= closeEnough {
			near = append(near, c)
		}
	}
	slices.SortStableFunc(near, func(a, b candidate) int { return cmp.Compare(b.closeness, a.closeness) })
	return onePerPage(near)
}

// fuse merges rankings by the reciprocals of their ranks, since their scores do not compare.
func fuse(rankings ...[]candidate) (fused []candidate) {
	const damping = 10
	for _, ranking := range rankings {
		for rank, c := range ranking {
			c.score = damping / float64(damping+rank) / float64(len(rankings))
			if i := slices.IndexFunc(fused, c.samePage); i >= 0 {
				fused[i].score += c.score
			} else {
				fused = append(fused, c)
			}
		}
	}
	slices.SortStableFunc(fused, byScore)
	return fused
}

func (c candidate) samePage(other candidate) bool {
	return c.segment == other.segment && c.page == other.page
}

func onePerPage(found []candidate) (kept []candidate) {
	for _, c := range found {
		if !slices.ContainsFunc(kept, c.samePage) {
			kept = append(kept, c)
		}
	}
	return kept
}

// matches leaves out copies, such as the same page in the docs of each release.
func matches(found []candidate, limit int) (all []Match) {
	for _, c := range found {
		page := c.segment.Pages[c.page]
		isCopy := func(m Match) bool { return m.Text == c.Text && m.Page.Title == page.Title }
		if len(all) < limit && !slices.ContainsFunc(all, isCopy) {
			all = append(all, Match{Segment: c.segment, Page: page, Passage: c.Passage, Score: c.score / found[0].score})
		}
	}
	return all
}

func rarity(holders int, among float64) float64 {
	held := min(float64(holders), among)
	return math.Log(1 + (among-held+0.5)/(held+0.5))
}
