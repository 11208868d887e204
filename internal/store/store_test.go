package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/store/postgrestest"
)

// server is started by the first test that needs it.
var (
	server       *postgrestest.Server
	launchServer = sync.OnceValue(func() (err error) {
		server, err = postgrestest.Launch()
		return err
	})
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		if server != nil {
			server.Close()
		}
		os.Exit(status)
	}))
}

func newPostgres(t *testing.T) (url string) {
	t.Helper()
	postgrestest.Require(t, launchServer())
	return server.NewDatabase(t)
}

// opener opens one database, as often as it is called.
type opener func() (*Store, error)

func (open opener) must(t *testing.T) *Store {
	t.Helper()
	s, err := open()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func postgresOpener(t *testing.T) opener {
	url := newPostgres(t)
	return func() (*Store, error) { return OpenPostgres(t.Context(), url) }
}

// onEachDatabase makes a test part of the contract that both keep.
func onEachDatabase(t *testing.T, test func(*testing.T, opener)) {
	t.Run("sqlite", func(t *testing.T) {
		path := newPath(t)
		test(t, func() (*Store, error) { return Open(t.Context(), path) })
	})
	t.Run("postgres", func(t *testing.T) { test(t, postgresOpener(t)) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "a folder?#%20", "parley.db") }

func addPerson(id string) func(Tx) error {
	return func(tx Tx) error { return tx.People().Put(state.Person{ID: id, Blocked: true}) }
}

func countPeople(t *testing.T, s *Store) (count int) {
	t.Helper()
	must(t, s.View(t.Context(), func(tx Tx) error {
		people, err := tx.People().List()
		count = len(people)
		return err
	}))
	return count
}

func TestAFailedChangeLeavesNothingAndSparesItsGroup(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		s := open.must(t)
		var writers sync.WaitGroup
		for i := range 300 {
			writers.Go(func() {
				err := s.Update(t.Context(), func(tx Tx) error {
					err := addPerson(fmt.Sprint(i))(tx)
					switch i % 3 {
					case 1:
						return errors.New("changed its mind")
					case 2:
						panic("broken")
					}
					return err
				})
				if (err == nil) != (i%3 == 0) {
					t.Errorf("change %d: %v", i, err)
				}
			})
		}
		writers.Wait()
		if got := countPeople(t, s); got != 100 {
			t.Errorf("%d changes were stored", got)
		}
	})
}

func TestSeveralProcessesCanCreateAndWriteOneDatabase(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		var processes sync.WaitGroup
		for p := range 4 {
			processes.Go(func() {
				s, err := open()
				if err != nil {
					t.Error(err)
					return
				}
				for i := range 10 {
					err = errors.Join(err, s.Update(t.Context(), addPerson(fmt.Sprint(p, "/", i))))
				}
				if err = errors.Join(err, s.Close()); err != nil {
					t.Error(err)
				}
			})
		}
		processes.Wait()
		if got := countPeople(t, open.must(t)); got != 40 {
			t.Errorf("%d writes were stored", got)
		}
	})
}

func TestANewerFormatIsRefused(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		must(t, open.must(t).writer.do(t.Context(), func(t tx) error {
			return t.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
		}))
		if _, err := open(); err == nil || !strings.Contains(err.Error(), "newer") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnAppendMustGoOnFromTheLastEvent(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		s := open.must(t)
		must(t, s.Update(t.Context(), func(tx Tx) error { return tx.Sessions().Add(state.Session{ID: "s"}) }))
		for _, test := range []struct {
			seq  int64
			want error
		}{{2, session.ErrConflict}, {1, nil}, {1, session.ErrConflict}, {2, nil}} {
			err := s.Update(t.Context(), func(tx Tx) error {
				return tx.Sessions().Append("s", []session.Event{{Seq: test.seq, Data: session.TurnEnd{}}})
			})
			if !errors.Is(err, test.want) {
				t.Errorf("appending %d: got %v, want %v", test.seq, err, test.want)
			}
		}
	})
}

func TestAMessageIsKnownAgainUntilItIsPruned(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		s, now := open.must(t), time.Now()
		countFresh := func(botID string) (count int) {
			must(t, s.Update(t.Context(), func(tx Tx) error {
				for i := range pruneStep + 1 {
					id, err := tx.Receipts().Add(state.Receipt{Place: channels.Place{Chat: "1"}, BotID: botID, MessageID: fmt.Sprint(i), Time: now})
					if err != nil {
						return err
					} else if id != 0 {
						count++
					}
				}
				return nil
			}))
			return count
		}
		if first, other := countFresh("a"), countFresh("b"); first != pruneStep+1 || other != first {
			t.Errorf("fresh: %d for one bot, %d for another", first, other)
		}
		if must(t, s.prune(t.Context(), now.Add(decisionsKept-time.Hour))); countFresh("a") != 0 {
			t.Error("recent messages were forgotten")
		}
		if must(t, s.prune(t.Context(), now.Add(decisionsKept+time.Hour))); countFresh("b") != pruneStep+1 {
			t.Error("old messages were kept")
		}
	})
}

func TestAnAvatarNoteIsKeptPerAccount(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		s := open.must(t)
		must(t, s.Avatar(channels.Account{ID: "a"}).Save(t.Context(), "note"))
		for id, want := range map[string]string{"a": "note", "b": ""} {
			if got, err := s.Avatar(channels.Account{ID: id}).Load(t.Context()); got != want || err != nil {
				t.Errorf("%s: got %q and %v", id, got, err)
			}
		}
	})
}
