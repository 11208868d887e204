package knowledge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"parley/agents/knowledge/internal/index"
)

// Base is one agent's knowledge: its sources, and what it has been taught.
type Base struct {
	shelves  []shelf
	embedder Embedder
	taught   atomic.Pointer[taught]
}

// HasSources reports whether the config gives it any.
func (b *Base) HasSources() bool { return b != nil && len(b.shelves) > 0 }

// Page names a document or a lesson.
type Page struct {
	// Path is the page's in its source.
	Path  string `json:"path"`
	Title string `json:"title,omitempty"`
	// Link is empty if it is not published.
	Link string `json:"link,omitempty"`
}

// Passage is the part of a page that answers a question best. The links in it are absolute.
type Passage struct {
	Page
	Heading string `json:"heading,omitempty"`
	Text    string `json:"text"`
	// Taught says by whom and when, if it is a lesson.
	Taught string `json:"taught,omitempty"`
	// Score is 1 for the best.
	Score float64 `json:"score"`
}

// Found is the result of a search.
type Found struct {
	Passages []Passage
	// Incomplete says that a source has not been read yet.
	Incomplete bool
}

// view is the segments that one search reads.
type view struct {
	segments []*index.Segment
	shelves  map[*index.Segment]shelf
	taught   *taught
	store    index.Reader
	lacking  bool
}

func (b *Base) view(ctx context.Context, lessons Lessons) (v view, err error) {
	if v.taught, err = b.learn(lessons); err != nil {
		return v, err
	}
	v.shelves = map[*index.Segment]shelf{}
	for _, s := range b.shelves {
		segments, err := s.current(ctx)
		if errors.Is(err, errNotIndexed) {
			v.lacking = true
		} else if err != nil {
			return v, err
		}
		v.segments, v.store = append(v.segments, segments...), s.library.store
		for _, segment := range segments {
			v.shelves[segment] = s
		}
	}
	if v.taught != nil {
		v.segments = append(v.segments, v.taught.segment)
	}
	return v, nil
}

func (v view) pageOf(segment *index.Segment, page index.Page) Page {
	if s, stored := v.shelves[segment]; stored {
		return Page{Path: page.Path, Title: page.Title, Link: s.link(page.Path)}
	}
	return Page{Path: page.Path}
}

// Search returns up to limit passages, each from another page, and none for a question on another subject.
func (b *Base) Search(ctx context.Context, question string, lessons Lessons, limit int) (found Found, err error) {
	v, err := b.view(ctx, lessons)
	if found.Incomplete = v.lacking; err != nil || len(v.segments) == 0 {
		return found, err
	}
	matches, err := index.Search(ctx, v.store, v.segments, question, b.meaning(ctx, question), limit)
	for _, m := range matches {
		passage := Passage{Page: v.pageOf(m.Segment, m.Page), Heading: m.Heading, Score: m.Score}
		if s, stored := v.shelves[m.Segment]; stored {
			passage.Text = s.relink(m.Page.Path, strings.TrimSpace(m.Lead+m.Text))
		} else {
			lesson := v.taught.lessons[m.Page.Path]
			passage.Heading, passage.Text, passage.Taught = "", lesson.whole(), lesson.credit()
		}
		found.Passages = append(found.Passages, passage)
	}
	return found, err
}

// ErrNoPage is the error of [Base.Read] for a name that is no page's.
var ErrNoPage = errors.New("there is no such page")

// Read returns the whole of each page that has this path or link. Several sources may have one path.
func (b *Base) Read(ctx context.Context, name string, lessons Lessons) (pages []Passage, err error) {
	v, err := b.view(ctx, lessons)
	if err != nil {
		return nil, err
	}
	name, _, _ = strings.Cut(strings.TrimSpace(name), "#")
	for _, segment := range v.segments {
		s, stored := v.shelves[segment]
		at := slices.IndexFunc(segment.Pages, func(page index.Page) bool {
			return page.Path == name || stored && strings.Contains(name, "://") && strings.TrimSuffix(s.link(page.Path), "/") == strings.TrimSuffix(name, "/")
		})
		if at < 0 {
			continue
		}
		passages, err := segment.Passages(ctx, v.store, segment.Pages[at])
		if err != nil {
			return nil, err
		}
		var text strings.Builder
		for _, passage := range passages {
			text.WriteString(passage.Text)
		}
		pages = append(pages, Passage{Page: v.pageOf(segment, segment.Pages[at]), Text: s.relink(segment.Pages[at].Path, text.String())})
	}
	if len(pages) == 0 {
		return nil, ErrNoPage
	}
	return pages, nil
}

// Status is a source with its report.
type Status struct {
	Source string `json:"source"`
	Report
}

// Status returns that of each source.
func (b *Base) Status(ctx context.Context) (all []Status, err error) {
	for _, s := range b.shelves {
		report, err := s.library.store.Report(ctx, s.key)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(report.Skipped, func(a, b Skipped) int { return rank(a.OtherKind) - rank(b.OtherKind) })
		all = append(all, Status{s.Name(), report})
	}
	return all, nil
}

func rank(last bool) int {
	if last {
		return 1
	}
	return 0
}

// Depth says which sources [Base.Sync] refreshes. Each includes those before it.
type Depth int

// The depths.
const (
	Folders Depth = iota
	Unread        // repositories and sites that the index has no page of
	Everything
)

// Sync refreshes sources now, and waits.
func (b *Base) Sync(ctx context.Context, depth Depth) (err error) {
	var runs []*run
	for _, s := range b.shelves {
		if segments, _ := s.library.store.Segments(ctx, s.key); depth == Everything || s.isFolder() || depth == Unread && len(segments) == 0 {
			s.insists.Store(depth == Everything)
			runs = append(runs, s.refresh(true))
		}
	}
	for _, r := range runs {
		err = errors.Join(err, r.wait(ctx))
	}
	return err
}
