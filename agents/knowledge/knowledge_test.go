package knowledge_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"parley/agents/knowledge"
	"parley/agents/tools/document"
	"parley/internal/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// desk is a folder of documents, and a library with a real index.
type desk struct {
	*testing.T
	dir, state string
	base       *knowledge.Base
	lessons    knowledge.Lessons
	close      func()
}

func newDesk(t *testing.T, files ...string) *desk {
	t.Parallel()
	d := &desk{T: t, dir: t.TempDir(), state: t.TempDir(), close: func() {}}
	t.Cleanup(func() { d.close() })
	for i := 0; i < len(files); i += 2 {
		d.put(files[i], files[i+1])
	}
	return d.open(nil, knowledge.Settings{Path: d.dir})
}

// open begins anew on the same stored index, as a restart does.
func (d *desk) open(embedder knowledge.Embedder, sources ...knowledge.Settings) *desk {
	d.close()
	index := new(store.Store).Index(d.state)
	library := knowledge.NewLibrary(index, d.state, slog.New(slog.DiscardHandler))
	d.base, d.close = library.Base(sources, embedder), func() {
		library.Close()
		d.must(index.Close())
	}
	return d
}

func (d *desk) must(err error) {
	if d.Helper(); err != nil {
		d.Fatal(err)
	}
}

func (d *desk) put(name, text string) {
	d.must(os.MkdirAll(filepath.Dir(filepath.Join(d.dir, name)), 0o700))
	d.must(os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600))
}

func (d *desk) search(question string) string {
	d.Helper()
	found, err := d.base.Search(d.Context(), question, d.lessons, 5)
	d.must(err)
	var text strings.Builder
	for _, p := range found.Passages {
		fmt.Fprintf(&text, "%s <%s> %s: %s\n", p.Path, p.Link, p.Heading, p.Text)
	}
	return text.String()
}

// finds checks what a question's result begins with, and what else it holds. An empty start means no result.
func (d *desk) finds(question, start string, parts ...string) {
	d.Helper()
	got := d.search(question)
	if !strings.HasPrefix(got, start) || start == "" && got != "" {
		d.Errorf("%q finds %q, want %q first", question, got, start)
	}
	d.has(got, parts...)
}

func (d *desk) has(text string, parts ...string) {
	for _, part := range parts {
		if d.Helper(); !strings.Contains(text, part) {
			d.Errorf("%q is missing from %q", part, text)
		}
	}
}

func (d *desk) report() string {
	all, err := d.base.Status(d.Context())
	d.must(err)
	return fmt.Sprintf("%+v", all)
}

func (d *desk) sync() error { return d.base.Sync(d.Context(), knowledge.Everything) }

var handbook = []string{
	"billing/refunds.md", "# Refunds\n\n## Deadlines\n\nA refund is paid within 14 days. See [the lights](../lights.md#amber) and [prices](/pricing).\n",
	"lights.md", "# Status lights\n\nA blinking amber light means that the firmware is being updated.\n",
	"quotas.md", "# Quotas\n\nThe limit is 20 devices for each account.\n",
	"de.md", "# Rechnungen\n\nDie Rechnungen werden am Monatsende verschickt, und sie sind nicht änderbar.\n",
	"zh.md", "# 发票\n\n发票在每月五号开具。\n",
}

func TestQuestionsAsPeopleTypeThem(t *testing.T) {
	d := newDesk(t, handbook...)
	for question, page := range map[string]string{
		"how long does a refund take?": "billing/refunds.md",
		"Hi all, bought the thing last Tuesday at the mall and now the amber light keeps blinking, my wife is worried": "lights.md",
		"when is the firmwrae updated":       "lights.md",
		"what is the maximum of devices":     "quotas.md",
		"Wann wird die Rechnung verschickt?": "de.md",
		"怎么开发票":                              "zh.md",
		"what is the best pizza in Naples":   "",
		"good morning all":                   "",
		`" OR * NEAR(`:                       "",
	} {
		d.finds(question, page)
	}
}

func TestLinksAreAbsolute(t *testing.T) {
	d := newDesk(t, append(handbook, "guide/index.md", "# Walrus\n\n`[code](a.md)`", "a b.html", "<p>Narwhal</p>")...)
	d.finds("refund", "billing/refunds.md <>", "(lights.md#amber)")
	d.open(nil, knowledge.Settings{Path: d.dir, URL: "https://docs.example.org/v2"})
	d.finds("refund", "billing/refunds.md <https://docs.example.org/v2/billing/refunds> Refunds > Deadlines",
		"(https://docs.example.org/v2/lights#amber)", "(https://docs.example.org/pricing)")
	d.finds("walrus", "guide/index.md <https://docs.example.org/v2/guide/>", "`[code](a.md)`")
	d.finds("narwhal", "a b.html <https://docs.example.org/v2/a%20b.html>")
	pages, err := d.base.Read(t.Context(), "https://docs.example.org/v2/lights#amber", d.lessons)
	d.has(fmt.Sprint(pages, err), "# Status lights", "firmware")
	if _, err := d.base.Read(t.Context(), "../lights.md", d.lessons); !errors.Is(err, knowledge.ErrNoPage) {
		t.Error(err)
	}
}

func TestEachFormatGivesItsTextAndNothingElse(t *testing.T) {
	d := newDesk(t,
		"a.md", "\uFEFF---\r\ntitle: Otters\r\nowner: hidden\r\n---\r\nOtters swim. <!-- hidden -->\r\n<script>hidden</script>",
		"b.mdx", "import Hidden from 'hidden'\n\n# Badgers\n\n<Tabs hidden=\"yes\">Badgers dig.</Tabs>",
		"c.rst", ":hidden: yes\n\nHerons\n======\n\n.. hidden\n\nHerons wade, see `lakes <https://example.org/lakes>`_.",
		"d.adoc", "= Lynxes\n:hidden: yes\n\n// hidden\nLynxes climb.",
		"e.html", `<title>Moles</title><nav>hidden</nav><script>hidden</script><main><p>Moles burrow.</p></main><footer>hidden</footer>`,
		"f.TXT", "\xff\xfeV\x00o\x00l\x00e\x00s\x00",
	)
	for question, text := range map[string]string{
		"otters": "Otters swim.", "badgers": "Badgers dig.", "herons": "[lakes](https://example.org/lakes)", "lynxes": "Lynxes climb.", "moles": "Moles burrow.", "voles": "Voles",
	} {
		d.has(d.search(question), text)
	}
	d.finds("hidden", "")
}

func TestWhatIsSkippedIsNamed(t *testing.T) {
	d := newDesk(t, "public.md", "walrus facts", "latin.txt", "walrus secret caf\xe9", "huge.txt", "walrus secret"+strings.Repeat(" ", 4<<20),
		"broken.pdf", "walrus secret", "config.yaml", "walrus: secret", ".hidden.md", "walrus secret", "node_modules/a.md", "walrus secret",
		"ru/a.md", "walrus secret", "deep/drafts/a.md", "walrus secret", "deep/a.tmp.md", "walrus secret")
	d.must(os.Symlink(".hidden.md", filepath.Join(d.dir, "shown.md")))
	d.open(nil, knowledge.Settings{Path: d.dir, Exclude: []string{"ru/**", "drafts/", "*.tmp.md"}})
	if got := d.search("walrus"); strings.Contains(got, "secret") || !strings.Contains(got, "facts") {
		t.Errorf("it finds %q", got)
	}
	d.has(d.report(), "Pages:1 ", "SkippedCount:5", "latin.txt Reason:it is not saved as UTF-8", "huge.txt Reason:it is larger", "broken.pdf", "config.yaml", "shown.md Reason:it is a link")
}

func TestAnEditShowsInTheNextSearchAndAFailureKeepsTheIndex(t *testing.T) {
	d := newDesk(t, handbook...)
	d.finds("refund", "billing")
	d.put("lights.md", "# Lights\n\nThe walrus is violet.")
	d.must(os.Remove(filepath.Join(d.dir, "quotas.md")))
	d.finds("violet walrus", "lights.md")
	d.finds("firmware", "")
	d.finds("devices", "")
	d.must(os.RemoveAll(d.dir))
	d.open(nil, knowledge.Settings{Path: d.dir}).finds("refund", "billing")
	d.has(d.report(), "no such file", "Pages:4 ")
}

func TestALessonRanksAboveThePages(t *testing.T) {
	d := newDesk(t, handbook...)
	d.lessons = knowledge.Lessons{Revision: "1", Load: func() ([]knowledge.Lesson, error) {
		return []knowledge.Lesson{{ID: "A", Text: "Since March a refund is paid within 5 days.", Time: time.Now()}, {ID: "B", Text: "Parking is free."}}, nil
	}}
	d.finds("what are the deadlines for refunds", "lesson-A", "14 days")
	d.finds("amber light", "lights.md")
}

func TestARepositoryFollowsItsLastCommit(t *testing.T) {
	d := newDesk(t, "docs/a.md", "The walrus is grey.", "README.md", "A walrus secret.")
	commit := func() {
		for _, args := range []string{"init -q", "add -A", "-c user.name=Test -c user.email=test@example.org commit -qm docs"} {
			if output, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", d.dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
				t.Fatalf("git %s: %v: %s", args, err, output)
			}
		}
	}
	commit()
	d.open(nil, knowledge.Settings{Git: d.dir, Path: "docs"}).finds("walrus", "a.md <> : The walrus is grey.\n")
	d.must(os.Rename(filepath.Join(d.dir, "docs/a.md"), filepath.Join(d.dir, "docs/b.md")))
	commit()
	d.must(d.sync())
	if got := d.search("walrus"); got != "b.md <> : The walrus is grey.\n" {
		t.Errorf("it finds %q", got)
	}
	d.must(os.RemoveAll(d.dir))
	d.has(fmt.Sprint(d.sync()), "git fetch failed")
	d.finds("walrus", "b.md")
}

// topics is an embedder that knows two subjects.
type topics struct {
	down bool
	// embedded counts passages, and failed the requests for passages that it has refused.
	embedded, failed int
}

func (*topics) Name() string { return "topics" }

func (e *topics) Embed(_ context.Context, texts []string) (vectors [][]float32, err error) {
	if e.down {
		e.failed += min(strings.Count(texts[0], "\n"), 1)
		return nil, errors.New("down")
	} else if strings.Contains(strings.Join(texts, ""), "indigestible") {
		e.failed++
		return nil, errors.New("too long")
	}
	for _, text := range texts {
		vector := []float32{0, 0, 1}
		if strings.Contains(text, "refund") || strings.Contains(text, "money") {
			vector = []float32{1, 0, 0}
		} else if strings.Contains(text, "\n") {
			vector = []float32{0, 1, 0}
		}
		e.embedded += min(strings.Count(text, "\n"), 1)
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

func TestVectorsAreMergedInAndPaidForOnce(t *testing.T) {
	d, embedder := newDesk(t, handbook...), &topics{down: true}
	d.open(embedder, knowledge.Settings{Path: d.dir}).finds("amber light", "lights.md")
	d.finds("amber light", "lights.md")
	d.has(d.report(), "embeddings.model fails")
	if embedder.failed != 1 {
		t.Errorf("it was asked %d times while it was down", embedder.failed)
	}
	embedder.down = false
	d.must(d.sync())
	d.finds("I want my money back", "billing/refunds.md")
	d.finds("pizza in Naples", "")
	d.put("lights.md", handbook[3])
	d.open(embedder, knowledge.Settings{Path: d.dir}).finds("amber light", "lights.md")
	if embedder.embedded != len(handbook)/2 {
		t.Errorf("%d passages were embedded", embedder.embedded)
	}
}

func TestARejectedPageAloneLacksVectors(t *testing.T) {
	d, embedder := newDesk(t, append(handbook, "a.md", "An indigestible walrus.")...), &topics{}
	d.open(embedder, knowledge.Settings{Path: d.dir}).finds("I want my money back", "billing/refunds.md")
	d.has(d.search("walrus"), "a.md")
	d.has(d.report(), "rejects it: too long", "Pages:6 ")
	failed := embedder.failed
	if d.must(d.sync()); failed != 1 || embedder.failed != 2 {
		t.Errorf("it was sent %d times by searches, and %d in all", failed, embedder.failed)
	}
}

func TestASlowDocumentKeepsItsTextAndIsTriedLater(t *testing.T) {
	d := newDesk(t, "a.md", "The walrus is grey.")
	d.finds("walrus", "a.md")
	reads, failure := 0, document.ErrSlow
	d.base.FailReads(func() error { reads++; return failure })
	d.put("a.md", "The walrus is violet.")
	d.finds("walrus", "a.md", "grey")
	d.finds("walrus", "a.md", "grey")
	if d.has(d.report(), "too long to read; its earlier text is kept"); reads != 1 {
		t.Errorf("it was read %d times", reads)
	}
	failure = nil
	d.must(d.sync())
	d.finds("walrus", "a.md", "violet")
}

func TestEveryEntryThatIsWalkedCounts(t *testing.T) {
	d := newDesk(t, "faq.md", "The walrus is grey.")
	for i := range 201 {
		d.put(fmt.Sprint("other/", i), "")
	}
	for include, small := range map[string]bool{"/faq.md": true, "faq.md": false} {
		d.open(nil, knowledge.Settings{Path: d.dir, Include: []string{include}}).must(d.sync())
		if d.finds("walrus", "faq.md"); d.base.LooksAtEachSearch() != small {
			t.Errorf("with %s, that it is small is %v", include, !small)
		}
	}
}
