package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/agents/router/state"
	"parley/agents/session"
)

func said(seq int64, text string) session.Event {
	return session.Event{Seq: seq, Time: noon, Data: session.UserMessage{Kind: session.Followup, Text: text}}
}

func TestATailFollowsWhatAnotherProcessDoesToTheLog(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		reader, other := open.must(t), open.must(t)
		expect := func(after string, change func(state.Sessions) error, want ...session.Event) {
			t.Helper()
			must(t, other.Update(t.Context(), func(tx Tx) error { return change(tx.Sessions()) }))
			for range 3 {
				got, err := Read(t.Context(), reader, func(tx Tx) ([]session.Event, error) { return tx.Sessions().Tail("s") })
				if diff := cmp.Diff(want, got); err != nil || diff != "" {
					t.Fatalf("after %s: %v %s", after, err, diff)
				}
			}
		}
		appending := func(events ...session.Event) func(state.Sessions) error {
			return func(s state.Sessions) error { return s.Append("s", events) }
		}
		replacing := func(events ...session.Event) func(state.Sessions) error {
			return func(s state.Sessions) error {
				return errors.Join(s.Remove("s"), s.Add(state.Session{ID: "s"}), s.Append("s", events))
			}
		}
		compaction := func(seq, keepFrom int64) session.Event {
			return session.Event{Seq: seq, Time: noon, Data: session.Compaction{KeepFrom: keepFrom}}
		}
		later := said(1, "another")
		later.Time = noon.Add(time.Second)

		expect("the first events", replacing(said(1, "a"), said(2, "b")), said(1, "a"), said(2, "b"))
		expect("an append", appending(said(3, "c")), said(1, "a"), said(2, "b"), said(3, "c"))
		expect("a compaction of known events", appending(compaction(4, 3)), said(3, "c"), compaction(4, 3))
		expect("a compaction beyond them", appending(said(5, "d"), said(6, "e"), compaction(7, 6)), said(6, "e"), compaction(7, 6))
		expect("a shorter log", replacing(said(1, "new")), said(1, "new"))
		expect("another log of that length", replacing(later), later)
		expect("an erasure", func(s state.Sessions) error { return s.Remove("s") })
		if len(reader.tails.recent) > 0 {
			t.Error("the erased log is still in memory")
		}
	})
}

func TestATurnReadsOnlyWhatIsNew(t *testing.T) {
	s := open(t, newPath(t))
	read := func() ([]session.Event, error) {
		return Read(t.Context(), s, func(tx Tx) ([]session.Event, error) { return tx.Sessions().Tail("s") })
	}
	spoil := func(seq int) {
		must(t, s.writer.do(t.Context(), func(t tx) error { return t.exec(`UPDATE events SET data = 'unreadable' WHERE seq = ?`, seq) }))
	}
	must(t, s.Update(t.Context(), func(tx Tx) error {
		return errors.Join(tx.Sessions().Add(state.Session{ID: "s"}), tx.Sessions().Append("s", []session.Event{
			said(1, "compacted"), said(2, "kept"), {Seq: 3, Time: noon, Data: session.Compaction{KeepFrom: 2}},
		}))
	}))
	for seq := 1; seq <= 2; seq++ {
		spoil(seq)
		if events, err := read(); err != nil || len(events) != 2 {
			t.Fatalf("with event %d unreadable: %v, %v", seq, events, err)
		}
	}
}

func TestTailsAreBounded(t *testing.T) {
	var kept tails
	ofSize := func(bytes int) tail { return tail{{bytes: bytes}} }
	for i := range 2 * tailsKept {
		kept.put(session.ID(fmt.Sprint(i)), ofSize(1))
	}
	if len(kept.recent) != tailsKept || kept.get("0") != nil {
		t.Errorf("%d sessions are kept", len(kept.recent))
	}
	for _, id := range strings.Fields("a b a c") {
		kept.put(session.ID(id), ofSize(tailBytesKept/2))
	}
	kept.put("huge", ofSize(tailBytesKept+1))
	if len(kept.recent) != 2 || kept.get("a") == nil || kept.get("c") == nil || kept.bytes != tailBytesKept {
		t.Errorf("kept are %v, in %d bytes", kept.recent, kept.bytes)
	}
}
