package store

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/agents"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/internal/store/postgrestest"
)

// sideBySide runs a change many times at once, from two processes, and counts the commits.
func sideBySide(t *testing.T, open opener, prepare func(Tx) error, change func(tx Tx, i int) error, expected error) (db *Store, committed int) {
	t.Helper()
	nodes := []*Store{open.must(t), open.must(t)}
	must(t, nodes[0].Update(t.Context(), prepare))
	var (
		changes sync.WaitGroup
		count   atomic.Int64
	)
	for i := range 60 {
		changes.Go(func() {
			if err := nodes[i%2].Update(t.Context(), func(tx Tx) error { return change(tx, i) }); err == nil {
				count.Add(1)
			} else if expected == nil || !errors.Is(err, expected) {
				t.Error(err)
			}
		})
	}
	changes.Wait()
	return nodes[0], int(count.Load())
}

var errFull = errors.New("there is no room")

// within fails once ten are found, and else adds one.
func within[T any](found []T, err error, add func() error) error {
	if err == nil && len(found) >= 10 {
		return errFull
	} else if err != nil {
		return err
	}
	return add()
}

func TestLimitsHoldForChangesSideBySide(t *testing.T) {
	addSession := func(tx Tx) error {
		return errors.Join(tx.Sessions().Add(state.Session{ID: "s"}), tx.Approvals().Add(state.Approval{Session: "s"}),
			tx.Inbox().Add(state.Item{Session: "s", Input: session.Input{Kind: session.Inject}}))
	}
	for name, test := range map[string]struct {
		change  func(tx Tx, i int) error
		refusal error
		commits int
	}{
		"a shared budget": {func(tx Tx, i int) error {
			payer := state.Payer{Day: "d", Person: fmt.Sprint(i), Class: state.OfGuests}
			_, err := tx.Spending().Hold(payer, state.Amount{USD: 0.1}, []state.Limit{
				{Scope: state.PerGuest, Name: payer.Person, InUSD: true, Allowed: 1}, {Scope: state.PerClass, Name: "guests", InUSD: true, Assumes: true, Allowed: 1},
			})
			return err
		}, agents.ErrTight, 10},
		"a sender's rate": {func(tx Tx, i int) error {
			activity, err := tx.Receipts().Activity("ada", noon.Add(-time.Minute), noon)
			return within(make([]int, activity.Turns), err, func() error {
				_, err := tx.Receipts().Add(state.Receipt{MessageID: fmt.Sprint(i), Time: noon, Sender: session.Speaker{ID: "ada"}, Outcome: state.GotTurn})
				return err
			})
		}, errFull, 10},
		"a session's inbox": {func(tx Tx, _ int) error {
			items, err := tx.Inbox().Of("s")
			return within(items, err, func() error { return tx.Inbox().Add(state.Item{Session: "s"}) })
		}, errFull, 9},
		"a person's jobs": {func(tx Tx, i int) error {
			made, err := tx.Jobs().MadeBy("ada")
			return within(made, err, func() error {
				return tx.Jobs().Put(state.Job{ID: fmt.Sprint(i), Maker: &state.Maker{Speaker: session.Speaker{ID: "ada"}}})
			})
		}, errFull, 10},
		"a place's count": {func(tx Tx, _ int) error {
			settings, err := tx.Places().GetForUpdate(room)
			return within(make([]int, settings.BotTurns), err, func() error { return tx.Places().Put(room, state.PlaceSettings{BotTurns: settings.BotTurns + 1}) })
		}, errFull, 10},
		"an approval": {func(tx Tx, _ int) error {
			if open, err := tx.Approvals().List(); err != nil || len(open) == 0 {
				return cmp.Or(err, errFull)
			}
			return tx.Approvals().Remove(state.Approval{Session: "s"})
		}, errFull, 1},
		"an input's claim": {func(tx Tx, _ int) error { return tx.Inbox().Move("s", 1, session.Waiting, session.Claimed) }, session.ErrConflict, 1},
		"an event's number": {func(tx Tx, _ int) error {
			return tx.Sessions().Append("s", []session.Event{{Seq: 1, Data: session.TurnEnd{}}})
		}, session.ErrConflict, 1},
	} {
		t.Run(name, func(t *testing.T) {
			onEachDatabase(t, func(t *testing.T, open opener) {
				if _, commits := sideBySide(t, open, addSession, test.change, test.refusal); commits != test.commits {
					t.Errorf("%d changes were committed, want %d", commits, test.commits)
				}
			})
		})
	}
}

func TestALockedSessionHoldsUpNoOther(t *testing.T) {
	open := postgresOpener(t)
	silent, other := open.must(t), open.must(t)
	must(t, other.Update(t.Context(), func(tx Tx) error {
		return errors.Join(tx.Sessions().Add(state.Session{ID: "locked"}), tx.Sessions().Add(state.Session{ID: "free"}))
	}))
	write := func(id session.ID, seq int64) error {
		return other.Update(t.Context(), func(tx Tx) error {
			return errors.Join(tx.Sessions().Append(id, []session.Event{{Seq: seq, Data: session.TurnEnd{}}}), tx.Spending().Charge(state.Payer{}, state.Amount{Tokens: 1}, 0))
		})
	}
	var (
		waiting sync.WaitGroup
		written atomic.Bool
	)
	must(t, silent.Update(t.Context(), func(tx Tx) error {
		_, err := tx.Inbox().Of("locked")
		waiting.Go(func() { written.Store(write("locked", 1) == nil) })
		for seq := range int64(20) {
			err = errors.Join(err, write("free", seq+1))
		}
		if written.Load() {
			t.Error("the locked session was written")
		}
		return err
	}))
	if waiting.Wait(); !written.Load() {
		t.Error("the write that had to wait has failed")
	}
}

func TestOneOfTwoDeadlockedChangesRunsAgain(t *testing.T) {
	db := postgresOpener(t).must(t)
	var changes, locked sync.WaitGroup
	var runs atomic.Int64
	locked.Add(2)
	for _, order := range [][2]string{{"ada", "bob"}, {"bob", "ada"}} {
		meet := sync.OnceFunc(func() {
			locked.Done()
			locked.Wait()
		})
		changes.Go(func() {
			if err := db.Update(t.Context(), func(tx Tx) error {
				runs.Add(1)
				_, err := tx.People().Get(order[0])
				meet()
				_, otherErr := tx.People().Get(order[1])
				return errors.Join(err, otherErr, addPerson(order[0])(tx))
			}); err != nil {
				t.Error(err)
			}
		})
	}
	if changes.Wait(); runs.Load() < 3 || countPeople(t, db) != 2 {
		t.Errorf("%d runs have stored %d people", runs.Load(), countPeople(t, db))
	}
}

func TestStepsTogetherShareTheirRoundTrips(t *testing.T) {
	wire := postgrestest.NewWire(t, newPostgres(t))
	defer wire.Close()
	db := opener(func() (*Store, error) { return OpenPostgres(t.Context(), wire.URL) }).must(t)
	must(t, db.Update(t.Context(), addPerson("ada")))
	var ada, bob state.Person
	change := func(tx Tx) error {
		get := func(person *state.Person, id string) func() error {
			return txn.Into(person, func() (state.Person, error) { return tx.People().Get(id) })
		}
		both := func() error { return tx.Together(get(&ada, "ada"), get(&bob, "bob")) }
		return errors.Join(tx.Together(both, get(new(state.Person), "eve")), addPerson("eve")(tx), addPerson("max")(tx))
	}
	fewest := math.MaxInt
	for range 2 * poolSize { // since a connection's first use of a statement prepares it
		before := wire.RoundTrips()
		must(t, db.Update(t.Context(), change))
		fewest = min(fewest, wire.RoundTrips()-before)
	}
	if fewest != 2 || !ada.Blocked || bob.Blocked || bob.ID != "bob" {
		t.Errorf("%d round trips have found %+v and %+v", fewest, ada, bob)
	}
}
