package scope

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAConversationTooLargeIsNotCopied(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	large := filepath.Join(from, "large")
	if err := errors.Join(os.WriteFile(large, nil, 0o600), os.Truncate(large, maxCopiedBytes+1)); err != nil {
		t.Fatal(err)
	}
	err := copyFolder(t.Context(), from, to)
	if copied, _ := os.ReadDir(to); !errors.Is(err, ErrTooLargeToCopy) || len(copied) > 0 {
		t.Errorf("it has copied %v: %v", copied, err)
	}
}
