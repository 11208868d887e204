package knowledge

import (
	"context"
	"fmt"
	"slices"
	"time"

	"parley/agents/knowledge/internal/format"
	"parley/agents/knowledge/internal/index"
)

// Embedder turns texts into vectors, one for each.
type Embedder interface {
	// Name tells it from those whose vectors do not compare with its own.
	Name() string
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

const (
	textsAtOnce = 32
	// A question is searched by its words alone if its vector takes longer.
	questionTimeout = 3 * time.Second
	// outageWait is below retryAfter, so that the refresh which follows a failure does ask again.
	outageWait = 4 * time.Minute
)

// embed gives a page's passages their vectors, and reports whether all have one. It pays only for those that are new.
func (u *update) embed(ctx context.Context, name, version string, page format.Page) bool {
	known := map[string]index.Vector{}
	if old := u.known[name]; old != nil {
		passages, _ := old.segment.Passages(ctx, u.library.store, *old.page) // at worst they are embedded again
		for _, passage := range passages {
			known[passage.Text] = passage.Vector
		}
	}
	var lacking []*index.Passage
	for i := range page.Passages {
		if passage := &page.Passages[i]; len(known[passage.Text]) == 0 {
			lacking = append(lacking, passage)
		} else {
			passage.Vector = known[passage.Text]
		}
	}
	for some := range slices.Chunk(lacking, textsAtOnce) {
		if u.report.Outage.Error != "" {
			return false
		}
		var texts []string
		for _, passage := range some {
			texts = append(texts, page.Title+"\n"+passage.Heading+"\n"+passage.Text)
		}
		vectors, err := u.embedder.Embed(ctx, texts)
		if err != nil {
			u.embedFailed(ctx, name, version, err)
			return false
		}
		for i, passage := range some {
			passage.Vector = index.NewVector(vectors[i])
		}
	}
	return true
}

// embedFailed tells a rejected page from an outage by asking for one word, since servers give any status for either.
func (u *update) embedFailed(ctx context.Context, name, version string, err error) {
	if _, down := u.embedder.Embed(ctx, []string{"Hello"}); down != nil {
		u.report.Outage = Outage{Error: "some pages are searched by their words alone, since embeddings.model fails: " + down.Error(), Until: time.Now().Add(outageWait)}
		return
	}
	reason := fmt.Sprintf("it is searched by its words alone, since embeddings.model rejects it: %.200s", err.Error())
	u.skip(Skipped{Path: name, Reason: reason, Version: version, Retry: time.Now().Add(putOffFor)})
}

// meaning is empty without an embedder, or if that fails.
func (b *Base) meaning(ctx context.Context, question string) (m index.Meaning) {
	if b.embedder == nil {
		return m
	}
	ctx, cancel := context.WithTimeout(ctx, questionTimeout)
	defer cancel()
	vectors, _ := b.embedder.Embed(ctx, []string{ // the next refresh reports an endpoint that is down
		fmt.Sprintf("%.1000s", question), "Which fish goes best with boiled potatoes?", "Who won the cup final last Sunday?", "Good morning, how are you all?",
	})
	for i, vector := range vectors {
		if i == 0 {
			m.Question = index.NewVector(vector)
		} else {
			m.Unrelated = append(m.Unrelated, index.NewVector(vector))
		}
	}
	return m
}
