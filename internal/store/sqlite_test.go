package store

import (
	"os"
	"strings"
	"testing"
)

func TestTheFileIsPrivateAndEveryCommitSynced(t *testing.T) {
	path := newPath(t)
	s := open(t, path)
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "fullfsync": "1", "secure_delete": "1", "foreign_keys": "1", "busy_timeout": "10000"} {
		must(t, s.writer.do(t.Context(), func(t2 tx) error {
			got, err := one(t2, column[string], "PRAGMA "+pragma)
			if got != want {
				t.Errorf("%s is %s, want %s", pragma, got, want)
			}
			return err
		}))
	}
	info, err := os.Stat(path)
	if must(t, err); info.Mode().Perm() != 0o600 || info.Size() == 0 {
		t.Errorf("the file has mode %v and size %d", info.Mode(), info.Size())
	}
}

func TestAFullDiskIsReportedAndPasses(t *testing.T) {
	s := open(t, newPath(t))
	limit := func(pages string) {
		must(t, s.writer.do(t.Context(), func(t tx) error { return t.exec("PRAGMA max_page_count = " + pages) }))
	}
	large := addPerson(strings.Repeat("x", 1<<20))
	limit("1")
	if s.Update(t.Context(), large) == nil || countPeople(t, s) != 0 {
		t.Fatal("a write to a full database passed")
	}
	limit("100000")
	if must(t, s.Update(t.Context(), large)); countPeople(t, s) != 1 {
		t.Error("the write after it was lost")
	}
}
