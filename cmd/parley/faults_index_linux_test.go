package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"parley/agents/knowledge"
	"parley/channels/channeltest"
	"parley/internal/store"
)

const docPages = 12

// docs has the version of each page of the agent's knowledge: on disk, and as last seen in the index.
type docs struct{ written, indexed [docPages]int }

func pageName(page int) string { return fmt.Sprintf("page%d.md", page) }

// pageWord is in one version of one page.
func pageWord(page, version int) string { return fmt.Sprintf("fern%03d%03d", page, version) }

// pageText is empty for a version in which the page is removed.
func pageText(page, version int) (text string) {
	if page%4 == 0 && version%2 == 1 {
		return ""
	}
	for section := range 20 {
		text += fmt.Sprintf("## Bed %d\n\n%s grows here, %s.\n\n", section, pageWord(page, version), strings.Repeat("beside moss and ivy ", 10))
	}
	return strings.TrimSpace(text)
}

func (r *faultRun) prepareDocs() {
	for page := range docPages {
		r.write("docs/"+pageName(page), pageText(page, 0))
	}
}

func (r *faultRun) changePage(page int) {
	r.total.add("knowledge: pages changed, removed or added", 1)
	r.docs.written[page]++
	if text := pageText(page, r.docs.written[page]); text == "" {
		r.must(os.Remove(r.path("docs/" + pageName(page))))
	} else {
		r.write("page.tmp", text)
		r.must(os.Rename(r.path("page.tmp"), r.path("docs/"+pageName(page))))
	}
}

func (r *faultRun) openIndex() *store.Index {
	return cmp.Or(r.shared, new(store.Store)).Index(r.path(firstState + ".index")) // on SQLite it is a file of its own
}

func (r *faultRun) inRefresh(channeltest.Service) bool {
	index := r.openIndex()
	defer func() { r.must(index.Close()) }()
	newest := func() (id int64) {
		segments, err := index.Expired(r.t.Context(), time.Now().AddDate(1, 0, 0))
		r.must(err)
		for _, segment := range segments {
			id = max(id, segment)
		}
		return id
	}
	before := newest()
	for page := range docPages {
		r.changePage(page)
	}
	return comesWithin(2*time.Second, 2*time.Millisecond, func() bool { return newest() > before })
}

// withKnowledge reads the index as the gateways have left it, and refreshes nothing.
func (r *faultRun) withKnowledge(use func(*knowledge.Base)) {
	index := r.openIndex()
	defer func() { r.must(index.Close()) }()
	library := knowledge.NewLibrary(index, "", slog.New(slog.DiscardHandler))
	defer library.Close()
	library.Follows = true
	use(library.Base([]knowledge.Settings{{Path: r.path("docs")}}, nil))
}

// checkIndex wants each page whole, and no older than it was before.
func (r *faultRun) checkIndex() (current bool) {
	current = true
	r.withKnowledge(func(base *knowledge.Base) {
		for page, latest := range r.docs.written {
			var text string
			if read, err := base.Read(r.t.Context(), pageName(page), knowledge.Lessons{}); !errors.Is(err, knowledge.ErrNoPage) {
				r.must(err)
				text = strings.TrimSpace(read[0].Text)
			}
			for version := &r.docs.indexed[page]; text != pageText(page, *version); *version++ {
				if *version == latest {
					r.t.Fatalf("INDEX: %s is damaged or has gone back, to %.200q", pageName(page), text)
				}
			}
			current = current && text == pageText(page, latest)
		}
	})
	return current
}

// awaitIndex waits until the index is current, when each page must be found by its words.
func (r *faultRun) awaitIndex() {
	if !comesWithin(recoveryTime, 200*time.Millisecond, r.checkIndex) {
		r.t.Fatalf("INDEX: it has the versions %v, and the folder %v", r.docs.indexed, r.docs.written)
	}
	r.withKnowledge(func(base *knowledge.Base) {
		for page, version := range r.docs.written {
			found, err := base.Search(r.t.Context(), pageWord(page, version), knowledge.Lessons{}, 1)
			r.must(err)
			if isFound := len(found.Passages) > 0 && found.Passages[0].Path == pageName(page); isFound != (pageText(page, version) != "") {
				r.t.Errorf("INDEX: a search for %s finds %+v", pageWord(page, version), found.Passages)
			}
		}
	})
}
