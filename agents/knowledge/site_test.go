package knowledge_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"parley/agents/knowledge"
)

// site serves pages with their lengths as their ETags, and notes its answers.
type site struct {
	*httptest.Server
	mu     sync.Mutex
	pages  map[string]string
	served []string
}

func newSite(t *testing.T, pages map[string]string) *site {
	s := &site{pages: pages}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		page, found := s.pages[r.URL.Path]
		status, tag := http.StatusOK, fmt.Sprintf(`"%d"`, len(page))
		switch {
		case strings.HasPrefix(r.URL.Path, "/docs/calendar/"):
			page = `<a href="next/">next</a>`
		case !found:
			status = http.StatusNotFound
		case page == "down":
			status = http.StatusBadGateway
		case page == "locked":
			status = http.StatusForbidden
		case strings.HasPrefix(page, "=>"):
			w.Header().Set("Location", page[2:])
			status = http.StatusMovedPermanently
		case strings.HasPrefix(page, "->"):
			w.Header().Set("Location", page[2:])
			status = http.StatusFound
		case r.Header.Get("If-None-Match") == tag:
			status = http.StatusNotModified
		}
		s.served = append(s.served, fmt.Sprint(r.URL.Path, " ", status))
		w.Header().Set("ETag", tag)
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, strings.ReplaceAll(page, "SITE", s.URL))
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) change(path, page string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pages[path], s.served = page, nil; page == "" {
		delete(s.pages, path)
	}
}

func (s *site) log() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.served, ", ")
}

func TestACrawlKeepsToItsSiteAndAsksOnlyForChanges(t *testing.T) {
	d, other := newDesk(t), newSite(t, nil)
	s := newSite(t, map[string]string{
		"/robots.txt":  "User-agent: *\nDisallow: /docs/drafts/\nSitemap: SITE/map.xml\nSitemap: " + other.URL + "/map.xml",
		"/map.xml":     "<urlset><url><loc>SITE/docs/lonely</loc></url><url><loc>" + other.URL + "/docs/a</loc></url></urlset>",
		"/docs/lonely": "<p>Narwhals have tusks.</p>",
		"/docs/": `<p><a href="pairing#top">Pairing</a> <a href="drafts/next">a</a> <a href="../private">b</a> <a href="%2e%2e/private">c</a> <a href="/docs-old/">d</a>
			<a href="away">e</a> <a href="calendar/">f</a> <a href="quiet">g</a> <a href="` + other.URL + `/docs/">h</a></p>`,
		"/docs/pairing": `<title>Pairing</title><main><p>Hold the violet button, as <a href="lonely">here</a>.</p></main>`,
		"/docs/away":    "->" + other.URL + "/docs/",
		"/docs/quiet":   `<meta name="robots" content="noindex"><p>Walruses.</p>`,
	})
	d.open(nil, knowledge.Settings{Site: s.URL + "/docs/"}).must(d.sync())
	d.finds("violet button", "pairing <"+s.URL+"/docs/pairing>", "("+s.URL+"/docs/lonely)")
	d.finds("narwhals", "lonely")
	d.finds("walruses", "")
	d.has(d.report(), "robots.txt forbids it", "not below the site's address", "beyond the bounds", "asks not to be indexed")
	if asked := s.log(); other.log() != "" || strings.Contains(asked, "private") || strings.Contains(asked, "drafts") || strings.Contains(asked, "docs-old") {
		t.Errorf("it asked for %s, and elsewhere for %s", asked, other.log())
	}

	s.change("/docs/lonely", "down")
	d.must(d.sync())
	d.has(s.log(), "/docs/pairing 304")
	d.finds("narwhals", "lonely")
	s.change("/docs/lonely", "")
	d.must(d.sync())
	d.finds("narwhals", "")
	s.change("/docs/", "down")
	d.has(fmt.Sprint(d.sync()), "502")
	d.open(nil, knowledge.Settings{Site: s.URL + "/docs/"}).finds("violet button", "pairing")
}

func TestAPageThatIsWithheldStays(t *testing.T) {
	d, s := newDesk(t), newSite(t, map[string]string{"/docs/": `<p><a href="a">Animals</a></p>`, "/docs/a": "<p>Narwhals have tusks.</p>"})
	d.open(nil, knowledge.Settings{Site: s.URL + "/docs/"}).must(d.sync())
	for _, answer := range []string{"locked", "->/login", "->/docs/login"} {
		s.change("/docs/a", answer)
		d.must(d.sync())
		d.finds("narwhals", "a <")
		d.has(d.report(), "its earlier text is kept")
	}
	s.change("/docs/a", "=>/docs/b")
	d.must(d.sync())
	d.finds("narwhals", "")
	s.change("/docs/", "locked")
	d.has(fmt.Sprint(d.sync()), "403")
}
