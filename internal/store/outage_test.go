package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"parley/agents/session"
	"parley/internal/store/postgrestest"
	"parley/scope"
)

func TestTheQueueOutlastsAConnectionThatFallsSilent(t *testing.T) {
	t.Parallel()
	url := newPostgres(t)
	wire := postgrestest.NewWire(t, url)
	defer wire.Close() // before the store, which would wait for its silent connections
	direct := opener(func() (*Store, error) { return OpenPostgres(t.Context(), url) }).must(t)
	wired := opener(func() (*Store, error) { return OpenPostgres(t.Context(), wire.URL) }).must(t)
	turns := make(chan session.ID, 10)
	queue, err := wired.Postgres().StartQueue(t.Context(), 1, 2, func(_ context.Context, id session.ID) bool {
		turns <- id
		return false
	}, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(queue.Drain)
	for _, id := range []session.ID{"before", "after"} {
		must(t, direct.Update(t.Context(), func(tx Tx) error {
			tx.Peers().Wake(id, scope.Guest)
			return nil
		}))
		select {
		case <-turns:
		case <-time.After(3 * time.Minute):
			t.Fatalf("the session %s the silence has not run", id)
		}
		for direct.Postgres().HasQueued(t.Context()) && id == "before" {
			continue // or it would run again, and pass for the next
		}
		wire.Silence()
	}
}

// unreachable is a database to which each try to connect times out.
type unreachable struct{ transactor }

func (unreachable) begin() (NodeID, error) {
	time.Sleep(connectTimeout)
	return 0, errUnreachable
}
func (unreachable) rollback()    {}
func (unreachable) close() error { return nil }

func TestChangesDoNotWaitOutADatabaseOneByOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, began := startWriter(unreachable{}), time.Now()
		var changes sync.WaitGroup
		for range 100 {
			changes.Go(func() {
				if err := w.do(t.Context(), func(tx) error { return nil }); !errors.Is(err, errUnreachable) {
					t.Errorf("got %v", err)
				}
			})
		}
		changes.Wait()
		if must(t, w.close()); time.Since(began) != connectTimeout {
			t.Errorf("they took %v", time.Since(began))
		}
	})
}
