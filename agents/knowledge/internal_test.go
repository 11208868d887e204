package knowledge

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"parley/agents/knowledge/internal/format"
)

// FailReads has the base's documents fail with what failure returns, unless that is nil.
func (b *Base) FailReads(failure func() error) {
	b.shelves[0].library.read = func(ctx context.Context, kind format.Kind, name string, content []byte) (format.Page, error) {
		if err := failure(); err != nil {
			return format.Page{}, err
		}
		return format.Read(ctx, kind, name, content)
	}
}

// LooksAtEachSearch reports whether the base's folder counts as small.
func (b *Base) LooksAtEachSearch() bool { return b.shelves[0].isSmall(nil) }

// inMemory answers requests without a network.
type inMemory http.HandlerFunc

func (serve inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	serve(w, r)
	return w.Result(), nil
}

func TestALoginNeverTravelsInClear(t *testing.T) {
	start, base := siteBase("https://ada:secret@docs.test/")
	c := &crawler{base: base, visitor: newVisitor(start.User)}
	var signed []string
	c.client.Transport = inMemory(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			signed = append(signed, r.URL.Scheme+" "+r.URL.Path)
		}
		if target := map[string]string{"https /a": "http://docs.test/a", "http /a": "http://docs.test/b"}[r.URL.Scheme+" "+r.URL.Path]; target != "" {
			http.Redirect(w, r, target, http.StatusFound)
		}
	})
	if err := c.readSitemaps(t.Context(), []string{"http://docs.test/a"}); err != nil || !slices.Equal(signed, []string{"https /a", "https /b"}) {
		t.Errorf("the login went to %q: %v", signed, err)
	}
}

type expiries struct {
	Store
	of map[int64]time.Time
}

func (expiries) SetReport(context.Context, string, Report) error { return nil }

func (e expiries) SetExpiry(_ context.Context, id int64, at time.Time) error {
	e.of[id] = at
	return nil
}

func TestALongRefreshRenewsItsSegments(t *testing.T) {
	store := expiries{of: map[int64]time.Time{}}
	library := &Library{store: store, OnProgress: func(string, int) {}}
	u := &update{shelf: shelf{source: &source{library: library}}, written: []int64{1, 2}, shown: time.Now().Add(-time.Hour)}
	u.showProgress(t.Context())
	for _, id := range u.written {
		if time.Until(store.of[id]) < unfinishedKept-time.Minute {
			t.Errorf("segment %d expires at %v", id, store.of[id])
		}
	}
}

func TestOnlyFoldersThatIncludeMayMatchAreEntered(t *testing.T) {
	for pattern, want := range map[string]bool{
		"/faq.md": false, "docs/*.md": false, "docs/{de,fr}/**": false, "blog/en": false,
		"*.md": true, "guide/": true, "/docs": true, "./docs/*/a.md": true, `docs\en\a.md`: true, "**/api/*.md": true, "{blog/a,docs/en}/*.md": true,
	} {
		if got := (Settings{Include: []string{pattern}}).mayInclude("docs/en"); got != want {
			t.Errorf("%s: %v", pattern, got)
		}
	}
}
