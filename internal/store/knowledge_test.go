package store

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"parley/agents/knowledge"
)

func TestKnowledgeIsIndexedAndSearched(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, open opener) {
		dir, index := t.TempDir(), open.must(t).Index(t.TempDir())
		defer func() { must(t, index.Close()) }()
		library := knowledge.NewLibrary(index, t.TempDir(), slog.New(slog.DiscardHandler))
		defer library.Close()
		base := library.Base([]knowledge.Settings{{Path: dir}}, nil)
		must(t, os.WriteFile(filepath.Join(dir, "lights.md"), []byte("The amber light blinks."), 0o600))
		for _, text := range []string{"A refund takes 14 days.", "A refund takes a week."} {
			must(t, os.WriteFile(filepath.Join(dir, "refunds.md"), []byte(text), 0o600))
			must(t, base.Sync(t.Context(), knowledge.Everything))
			found, err := base.Search(t.Context(), "refunds", knowledge.Lessons{}, 5)
			if must(t, err); len(found.Passages) != 1 || found.Passages[0].Text != text {
				t.Errorf("it finds %+v, want %q", found, text)
			}
		}
		status, err := base.Status(t.Context())
		if must(t, err); status[0].Pages != 2 {
			t.Errorf("the status is %+v", status)
		}
	})
}
