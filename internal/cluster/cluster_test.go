package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"parley/agents"
	"parley/agents/router/setup"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels/channeltest"
	"parley/internal/store"
	"parley/internal/store/postgrestest"
	"parley/scope"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// member is a node with its store.
type member struct {
	*Node
	*store.Store
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func join(t *testing.T, url string) member {
	db := must(store.OpenPostgres(t.Context(), url))
	m := member{must(Join(t.Context(), db.Postgres(), slog.New(slog.DiscardHandler))), db}
	t.Cleanup(func() {
		m.Node.Close()
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return m
}

func (m member) work(t *testing.T, limit int, turn func(session.ID) (more bool)) {
	registry := agents.NewRegistry(t.Context(), limit, m.WhileOwned(func(_ context.Context, id session.ID) (bool, error) { return turn(id), nil }), m.logger)
	t.Cleanup(registry.Wait)
	t.Cleanup(m.Work(t.Context(), limit, registry))
	current, _ := m.current()
	<-current.sessions.begun
}

func (m member) wake(id session.ID, rank scope.Rank, failure error) error {
	return (&txn.DB{Store: m.ForRouter(), Clustered: true}).Update(context.Background(), func(tx txn.Tx) error {
		tx.Wake(id, rank)
		return failure
	})
}

func (m member) queued(t *testing.T) {
	current, _ := m.current()
	channeltest.Until(t, "the node has passed on what it cannot run", func() bool {
		current.sessions.mu.Lock()
		defer current.sessions.mu.Unlock()
		return len(current.sessions.surplus) == 0
	})
}

// TestACluster runs its parts on one server, which is slow to start.
func TestACluster(t *testing.T) {
	server := postgrestest.Start(t)
	for name, test := range map[string]func(t *testing.T, a, b member){
		"a session runs on one node and misses no wake":   sessionsRunAlone,
		"staff go first, and a failed change wakes none":  staffGoFirst,
		"a busy session gives way":                        busySessionsGiveWay,
		"the sessions of a node that is gone are rescued": sessionsAreRescued,
		"a new session passes a backlog":                  aNewSessionPassesABacklog,
		"a commit whose answer is lost loses no wake":     straysAreFound,
		"a full node gives back what it has fetched":      aFullNodeGivesBack,
		"a duty is one node's":                            dutiesAreExclusive,
		"a call reaches the last to serve it":             callsCrossNodes,
		"a call ends with its caller or its node":         callsEnd,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := server.NewDatabase(t)
			test(t, join(t, url), join(t, url))
		})
	}
}

func sessionsRunAlone(t *testing.T, a, b member) {
	const sessions, wakes = 8, 25
	var running, asked, seen [sessions]atomic.Int64
	turn := func(id session.ID) bool {
		n := id[0] - '0'
		if running[n].Add(1) > 1 {
			t.Errorf("session %s runs twice", id)
		}
		defer running[n].Add(-1)
		seen[n].Store(asked[n].Load())
		time.Sleep(time.Millisecond) // the work, during which wakes arrive
		return false
	}
	a.work(t, 2*directShare, turn) // so that some run at once, and some go through the queue
	b.work(t, 4, turn)
	var waking sync.WaitGroup
	for n := range sessions {
		waking.Go(func() {
			for i := range wakes {
				asked[n].Add(1)
				if err := []member{a, b}[i%2].wake(session.ID(fmt.Sprint(n)), scope.Guest, nil); err != nil {
					t.Error(err)
				}
			}
		})
	}
	waking.Wait()
	for n := range sessions {
		channeltest.Until(t, "a turn has begun after the last wake", func() bool { return seen[n].Load() == wakes })
	}
	channeltest.Until(t, "no job is left", func() bool { return !a.postgres.HasWork(t.Context()) })
}

func staffGoFirst(t *testing.T, a, _ member) {
	order, free := make(chan session.ID, 10), make(chan struct{})
	a.work(t, 1, func(id session.ID) bool {
		order <- id
		<-free
		return false
	})
	if err := a.wake("first", scope.Guest, nil); err != nil || <-order != "first" || a.wake("undone", scope.Admin, errors.New("no")) == nil {
		t.Fatal(err)
	}
	for _, w := range []store.Wake{{Session: "guest"}, {Session: "promoted"}, {Session: "member", Rank: scope.Member}, {Session: "promoted", Rank: scope.Admin}} {
		if err := a.wake(w.Session, w.Rank, nil); err != nil {
			t.Error(err)
		}
		a.queued(t)
	}
	close(free)
	if got := fmt.Sprintln(<-order, <-order, <-order); got != "member promoted guest\n" {
		t.Errorf("the order is %s", got)
	}
}

func busySessionsGiveWay(t *testing.T, a, _ member) {
	var served atomic.Bool
	a.work(t, 1, func(id session.ID) bool {
		served.CompareAndSwap(false, id == "other")
		return !served.Load()
	})
	if err := errors.Join(a.wake("endless", scope.Guest, nil), a.wake("other", scope.Guest, nil)); err != nil {
		t.Fatal(err)
	}
	channeltest.Until(t, "the other session has its turn", served.Load)
}

func sessionsAreRescued(t *testing.T, a, b member) {
	const sessions = directShare + 4
	var began, rescued atomic.Int64
	a.work(t, directShare, func(session.ID) bool {
		began.Add(1)
		<-t.Context().Done()
		return true
	})
	for n := range sessions {
		if err := a.wake(session.ID(fmt.Sprint(n)), scope.Guest, nil); err != nil {
			t.Fatal(err)
		}
	}
	channeltest.Until(t, "the first node is full", func() bool { return began.Load() == directShare })
	a.Node.Close()
	var seen sync.Map
	b.work(t, 2, func(id session.ID) bool {
		if _, again := seen.LoadOrStore(id, true); !again {
			rescued.Add(1)
		}
		return false
	})
	channeltest.Until(t, "the other has run them all", func() bool { return rescued.Load() == sessions && !b.postgres.HasWork(t.Context()) })
}

func aFullNodeGivesBack(t *testing.T, a, b member) {
	var began atomic.Int64
	stall := func(session.ID) bool {
		began.Add(1)
		<-t.Context().Done()
		return false
	}
	a.work(t, directShare, stall)
	for n := range directShare + 1 { // of which it runs the first by itself, and so fetches one too many
		if err := a.wake(session.ID(fmt.Sprint(n)), scope.Guest, nil); err != nil {
			t.Fatal(err)
		}
	}
	current, _ := a.current()
	channeltest.Until(t, "it has fetched them all", func() bool {
		return began.Load() == directShare && len(current.sessions.ids()) == directShare+1 && !current.sessions.queue.HasWaiting(t.Context())
	})
	b.work(t, 1, stall)
	channeltest.Until(t, "the other node runs the last", func() bool { return began.Load() == directShare+1 })
}

func straysAreFound(t *testing.T, a, _ member) {
	var ran atomic.Bool
	a.work(t, 1, func(session.ID) bool {
		ran.Store(true)
		return false
	})
	current, _ := a.current()
	must(a.postgres.Own(t.Context(), store.Wake{Session: "unheard of", Node: current.ID}))
	channeltest.Until(t, "the session runs", ran.Load)
}

func aNewSessionPassesABacklog(t *testing.T, a, _ member) {
	var served atomic.Bool
	free := make(chan struct{})
	a.work(t, directShare, func(id session.ID) bool {
		if <-free; id == "new" {
			served.Store(true)
		}
		return false
	})
	defer close(free)
	const backlog = 200
	current, _ := a.current()
	var waiting []session.ID
	for n := range backlog {
		waiting = append(waiting, must(a.postgres.Own(t.Context(), store.Wake{Session: session.ID(fmt.Sprint(n)), Node: current.ID})).Session)
	}
	if err := errors.Join(a.postgres.Enqueue(t.Context(), current.ID, waiting), a.wake("new", scope.Guest, nil)); err != nil {
		t.Fatal(err)
	}
	for ahead := 0; !served.Load(); ahead++ {
		if free <- struct{}{}; ahead > backlog/2 {
			t.Fatal("it waits behind the backlog")
		}
	}
}

func dutiesAreExclusive(t *testing.T, a, b member) {
	lease := must(a.TryLease("duty"))
	if _, err := b.TryLease("duty"); !errors.Is(err, setup.ErrTaken) || !lease.Valid() || a.Alone(t.Context()) {
		t.Errorf("beside its holder: %v", err)
	}
	lease.Release()
	next := must(b.TryLease("duty"))
	if lease.Valid() {
		t.Error("a lease has outlasted its release")
	}
	current, _ := b.current()
	channeltest.Until(t, "a lease that is not renewed ends", func() bool {
		current.renewed.Store(new(time.Now().Add(-store.Lease))) // as after a pause, unless a renewal is just under way
		return !next.Valid()
	})
	b.Node.Close()
	channeltest.Until(t, "the other node can take it", func() bool {
		_, err := a.TryLease("duty")
		return err == nil
	})
}

func callsCrossNodes(t *testing.T, a, b member) {
	if _, err := a.Call(t.Context(), "echo", nil); !errors.Is(err, ErrNotServed) {
		t.Errorf("before anybody serves it: %v", err)
	}
	stopStale := a.Serve("echo", func(context.Context, []byte) []byte { return []byte("stale") })
	stop := b.Serve("echo", func(_ context.Context, request []byte) []byte { return request })
	// Postgres drops a notification that repeats another of its transaction.
	for _, request := range [][]byte{nil, []byte(rand.Text()), bytes.Repeat([]byte{0}, 1<<20)} {
		for _, from := range []member{a, b} {
			if answer, err := from.Call(t.Context(), "echo", request); err != nil || !bytes.Equal(answer, request) {
				t.Errorf("%d bytes came back as %d, with %v", len(request), len(answer), err)
			}
		}
	}
	stopStale()
	if _, err := a.Call(t.Context(), "echo", nil); err != nil {
		t.Errorf("the node before has ended the offer of the next: %v", err)
	}
	stop()
	if _, err := a.Call(t.Context(), "echo", nil); !errors.Is(err, ErrNotServed) {
		t.Errorf("once nobody serves it: %v", err)
	}
}

func callsEnd(t *testing.T, a, b member) {
	began, ended := make(chan struct{}), make(chan struct{}, 2)
	b.Serve("wait", func(ctx context.Context, _ []byte) []byte {
		began <- struct{}{}
		<-ctx.Done()
		ended <- struct{}{}
		return nil
	})
	ctx, cancel := context.WithCancel(t.Context())
	for _, test := range []struct {
		ctx  context.Context
		end  func()
		want error
	}{{ctx, cancel, context.Canceled}, {t.Context(), b.Node.Close, ErrCutOff}} {
		var ending sync.WaitGroup
		ending.Go(func() {
			<-began
			test.end()
		})
		if _, err := a.Call(test.ctx, "wait", nil); !errors.Is(err, test.want) {
			t.Errorf("got %v, want %v", err, test.want)
		}
		<-ended
		ending.Wait()
	}
}
