package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/internal/store/postgrestest"
)

func TestTheQueueOutlastsAConnectionThatFallsSilent(t *testing.T) {
	t.Parallel()
	url := newPostgres(t)
	wire := postgrestest.NewWire(t, url)
	defer wire.Close() // before the store, which would wait for its silent connections
	direct := opener(func() (*Store, error) { return OpenPostgres(t.Context(), url) }).must(t)
	wired := opener(func() (*Store, error) { return OpenPostgres(t.Context(), wire.URL) }).must(t)
	turns := make(chan session.ID, 10)
	queue, err := wired.Postgres().StartQueue(t.Context(), 1, 2, func(_ context.Context, w Wake) error {
		turns <- w.Session
		return nil
	}, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(queue.Stop)
	for _, id := range []session.ID{"before", "after"} {
		_, err := direct.Postgres().Own(t.Context(), Wake{Session: id})
		must(t, errors.Join(err, direct.Postgres().Enqueue(t.Context(), 0, []session.ID{id})))
		select {
		case <-turns:
		case <-time.After(3 * time.Minute):
			t.Fatalf("the session %s the silence has not run", id)
		}
		wire.Silence()
	}
}

func TestChangesDoNotWaitOutADatabaseOneByOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := &Postgres{}, time.Now()
		p.commits = startBatcher(maxGroup, func([]batch) error {
			time.Sleep(connectTimeout)
			return txn.Unavailable(context.DeadlineExceeded)
		})
		var changes sync.WaitGroup
		for range 100 {
			changes.Go(func() {
				if err := p.do(t.Context(), func(tx) error { return nil }); !txn.IsUnavailable(err) {
					t.Errorf("got %v", err)
				}
			})
		}
		changes.Wait()
		if p.commits.close(); time.Since(began) > 2*connectTimeout {
			t.Errorf("they took %v", time.Since(began))
		}
	})
}
