package store

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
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

func TestSQLiteReturnsWhatItWasGiven(t *testing.T) {
	type name string
	type values struct {
		Text, Empty   name
		Number        int64
		Share         float64
		Yes           bool
		Blob, No, Nil []byte
	}
	want := values{Text: "a\x00é", Number: math.MinInt64, Share: 0.1, Yes: true, Blob: []byte{0, 255}, No: []byte{}}
	got, err := one(tx{sql: open(t, newPath(t)).readers}, func(r row) (v values, err error) {
		err = r.Scan(&v.Text, &v.Empty, &v.Number, &v.Share, &v.Yes, &v.Blob, &v.No, &v.Nil)
		return v, err
	}, `SELECT ?, ?, ?, ?, ?, ?, ?, ?`, want.Text, want.Empty, want.Number, want.Share, want.Yes, want.Blob, want.No, want.Nil)
	if must(t, err); !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestAStatementThatIsMisusedFailsAndStaysOfUse(t *testing.T) {
	s := open(t, newPath(t))
	reader := tx{sql: s.readers}
	for complaint, args := range map[string][]any{"0 arguments": nil, "2 arguments": {"a", "b"}, "cannot be stored": {struct{}{}}, "NULL": {nil}} {
		if _, err := one(reader, column[string], `SELECT ?`, args...); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%v: got %v, want %s", args, err, complaint)
		}
	}
	if text, err := one(reader, column[string], `SELECT ?`, "sound"); err != nil || text != "sound" {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := one(reader, column[string], `INSERT INTO people VALUES (1, 'a', '', 0, 0) RETURNING id`); err == nil {
		t.Error("a reader has written")
	}
}

func TestTheLogBeginsAgainAfterAQuietMoment(t *testing.T) {
	path := newPath(t)
	synctest.Test(t, func(t *testing.T) {
		s := open(t, path)
		sizeAfter := func(round string) int64 {
			for i := range 50 {
				must(t, s.Update(t.Context(), addPerson(fmt.Sprint(round, i))))
			}
			time.Sleep(2 * quietAfter)
			info, err := os.Stat(path + "-wal")
			must(t, err)
			return info.Size()
		}
		if first, second := sizeAfter("first"), sizeAfter("second"); second > first || countPeople(t, s) != 100 {
			t.Errorf("the log grew from %d to %d bytes", first, second)
		}
	})
}

func TestAChangeMayAlterManyPages(t *testing.T) {
	s := open(t, newPath(t))
	must(t, s.Update(t.Context(), addPerson(strings.Repeat("x", 1<<20))))
	must(t, s.writer.do(t.Context(), func(t tx) error { return t.exec("DELETE FROM people WHERE name != 'nobody'") }))
	if countPeople(t, s) != 0 {
		t.Error("the row is still there")
	}
}

func TestOnlyAnIdleWriterWaitsForTheNextChange(t *testing.T) {
	path := newPath(t)
	synctest.Test(t, func(t *testing.T) {
		s := open(t, path)
		var next sync.WaitGroup
		awaitNext := func(then func()) (agreed bool) {
			must(t, s.Update(t.Context(), func(tx Tx) error {
				agreed = tx.AwaitNext()
				next.Go(then)
				return addPerson("first")(tx)
			}))
			next.Wait()
			return agreed
		}
		if awaitNext(func() {}) {
			t.Error("it has not been idle yet")
		}
		time.Sleep(2 * quietAfter)
		if !awaitNext(func() {
			time.Sleep(longestWait / 2)
			if err := s.Update(t.Context(), addPerson("second")); err != nil {
				t.Error(err)
			}
		}) {
			t.Error("it is idle")
		}
		if writer, _ := s.writer.(*sqliteWriter); writer.commits != 2 {
			t.Errorf("three changes took %d commits", writer.commits)
		}
		if time.Sleep(2 * quietAfter); !awaitNext(func() {}) || countPeople(t, s) != 2 {
			t.Error("a change that nothing follows is not committed")
		}
	})
}
