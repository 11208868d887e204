package router_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/channels/channeltest"
	"parley/internal/store"
)

// faulty is a store whose tables fail for one person, or that is away altogether.
type faulty struct {
	txn.Store
	away atomic.Bool
	// beforeFailure, if it is set, is called between the next change with a head start and its commit, which then fails.
	beforeFailure atomic.Pointer[func()]
	// loaded says that a turn has read what it needs.
	loaded atomic.Bool
}

func (f *faulty) Update(ctx context.Context, change func(txn.Tx) error) error {
	if f.away.Load() {
		return txn.Unavailable(errors.New("away"))
	}
	return txn.Update(ctx, f.Store, func(tx store.Tx) error {
		var awaits bool
		if err := change(faultyTx{tx, f, &awaits}); err != nil || !awaits {
			return err
		}
		if do := f.beforeFailure.Swap(nil); do != nil {
			(*do)()
			return txn.Unavailable(errors.New("the disk is full"))
		}
		return nil
	})
}

func (f *faulty) View(ctx context.Context, read func(txn.Tx) error) error {
	return txn.View(ctx, f.Store, func(tx store.Tx) error { return read(faultyTx{Tx: tx, store: f}) })
}

type faultyTx struct {
	store.Tx
	store  *faulty
	awaits *bool
}

func (t faultyTx) Lessons() state.Lessons {
	t.store.loaded.Store(true)
	return t.Tx.Lessons()
}

// AwaitNext gives every message a head start.
func (t faultyTx) AwaitNext() bool {
	*t.awaits = true
	return true
}

func (t faultyTx) Sessions() state.Sessions { return faultySessions{t.Tx.Sessions()} }

type faultySessions struct{ state.Sessions }

func (s faultySessions) Add(record state.Session) error {
	if record.Owner == "test:unstorable" {
		return errors.New("this can never be stored")
	}
	return s.Sessions.Add(record)
}

func (s faultySessions) Tail(id session.ID) ([]session.Event, error) {
	if record, _ := s.Get(id); record.Owner == "test:unreadable" {
		panic("this log cannot be rebuilt")
	}
	return s.Sessions.Tail(id)
}

func withFaults(t *testing.T) (*world, *faulty) {
	f := &faulty{}
	return newWorld(t, func(w *world) { f.Store, w.gateway.Store, w.gateway.Limits.MaxConcurrentTurns = w.gateway.Store, f, 1 }), f
}

func TestAMessageThatAlwaysFailsIsSetAside(t *testing.T) {
	w, _ := withFaults(t)
	m := w.say("unstorable", "", "hello")
	if post := w.await("set it aside"); post.To.Chat != "unstorable" || w.receipt(m).Rule != state.Failed {
		t.Errorf("%s was told, and the receipt is %+v", post.To.Chat, w.receipt(m))
	}
}

func TestAMessageIsNotSetAsideWhileTheDatabaseIsAway(t *testing.T) {
	w, db := withFaults(t)
	m := w.message("member", "", "hello")
	if db.away.Store(true); w.Handle(t.Context(), m) == nil {
		t.Fatal("it was acknowledged")
	}
	db.away.Store(false)
	w.must(w.Handle(t.Context(), m))
	w.await("re hello")
}

func TestATurnWithAHeadStartAsksNothingIfItsMessageIsNotStored(t *testing.T) {
	w, db := withFaults(t)
	m := w.message("member", "", "hello")
	db.beforeFailure.Store(new(func() { channeltest.Until(t, "its turn has begun", db.loaded.Load) }))
	if w.Handle(t.Context(), m) == nil {
		t.Fatal("it was acknowledged")
	}
	w.say("guest", "", "next")
	w.await("re next")
	w.must(w.Handle(t.Context(), m))
	w.await("re hello")
	if w.must(w.Drain(t.Context())); len(w.model.Requests()) != 2 {
		t.Errorf("the model was asked %d times", len(w.model.Requests()))
	}
}

func TestAPanicEndsOneTurnAndFreesItsWorker(t *testing.T) {
	w, _ := withFaults(t)
	w.say("unreadable", "", "first")
	w.await("re first")
	m := w.say("unreadable", "", "hello")
	w.say("guest", "", "next")
	w.await("re next")
	if post := w.await("Something went wrong"); post.To.Chat != "unreadable" || w.receipt(m).Ending != "broken" {
		t.Errorf("%s was told, and the receipt is %+v", post.To.Chat, w.receipt(m))
	}
}

func TestAReloadThatIsRefusedChangesNothingAndNoneNeedsTheDatabase(t *testing.T) {
	w, db := withFaults(t)
	next := w.gateway
	next.Access.Admins, next.Agents.Default = []rules.Principal{{Platform: platform, ID: "guest"}}, "missing"
	if w.Reload(next) == nil {
		t.Fatal("it was applied")
	}
	w.say("guest", "", "/whoami")
	if post := w.await("test:guest"); strings.Contains(post.Chunk.Plain, "admin") {
		t.Errorf("got %q", post.Chunk.Plain)
	}
	db.away.Store(true)
	next.Agents.Default = "main"
	w.must(w.Reload(next))
	db.away.Store(false)
	w.say("guest", "", "/whoami")
	w.await("admin")
}

// A file in the place of a folder stops root too, where a permission would not.
func TestAnErasureThatFailsSaysSoAndSparesLaterNotes(t *testing.T) {
	w := newWorld(t, nil)
	w.say("guest", "", "hello")
	w.await("re hello")
	threads := filepath.Join(w.gateway.StateDir, "threads")
	w.must(errors.Join(os.RemoveAll(threads), os.WriteFile(threads, nil, 0o600)))
	m := w.say("guest", "", "/forget all confirm")
	w.await("could not delete all")
	left, err := store.Read(t.Context(), w.db, func(tx store.Tx) ([]state.Erasure, error) { return tx.Erasures().Oldest(10) })
	if err != nil || len(left) != 1 || left[0].Person != "" || w.receipt(m).Ending != "not-erased" {
		t.Errorf("%+v is left, the receipt is %+v, error %v", left, w.receipt(m), err)
	}
	w.must(os.Remove(threads))
	w.must(w.Eraser().Finish(t.Context()))
}

func TestNoModelIsAskedForAnAnswerThatWouldWaitForMinutes(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.chat.limits.RoomRate = channels.Rate{Every: 40 * time.Second, Burst: 2}
		w.gateway.Accounts[0].Rules.Pacing = true
	})
	const crowd = 30
	for i := range crowd {
		m := w.message(fmt.Sprint("guest", i), "room", "question")
		m.CanStartThread = true
		w.must(w.Handle(t.Context(), m))
	}
	var postponed []state.Item
	channeltest.Until(t, "each question is answered or put off", func() bool {
		postponed, _ = store.Read(t.Context(), w.db, func(tx store.Tx) ([]state.Item, error) { return tx.Inbox().Due(time.Now().Add(time.Hour)) })
		return len(postponed)+len(w.model.Requests()) == crowd
	})
	queued, err := store.Read(t.Context(), w.db, func(tx store.Tx) ([]state.Outgoing, error) { return tx.Outbox().Of(w.chat.Account(), nil, crowd) })
	notices := slices.DeleteFunc(queued, func(m state.Outgoing) bool { return !m.Urgent })
	if asked := len(w.model.Requests()); err != nil || asked > 7 || len(notices)+len(w.posts("in order")) != 1 {
		t.Errorf("the model was asked %d times, and %d notices wait, error %v", asked, len(notices), err)
	}
}
