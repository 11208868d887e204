package store

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/channels/channeltest"
)

// overlap keeps one change open on Postgres until a second has ended, or waits for it. It reports which.
func overlap(t *testing.T, db *Store, first, second func(Tx) error) (waited bool) {
	t.Helper()
	var (
		running sync.WaitGroup
		ended   atomic.Bool
	)
	defer running.Wait()
	must(t, db.Update(t.Context(), func(tx Tx) error {
		err := first(tx)
		_, sendErr := tx.People().Get("nobody") // which sends what is held back
		running.Go(func() {
			if err := db.Update(t.Context(), second); err != nil {
				t.Error(err)
			}
			ended.Store(true)
		})
		channeltest.Until(t, "the second change has ended or waits", func() bool {
			waited, _ = one(db.postgres.longReader(), column[bool],
				`SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')`)
			return waited || ended.Load()
		})
		return errors.Join(err, sendErr)
	}))
	return waited
}

func TestWhichOverlappingChangesWaitForEachOther(t *testing.T) {
	thread := channels.Place{Account: room.Account, Chat: room.Chat, Thread: "other"}
	addLine := func(place channels.Place) func(Tx) error {
		return func(tx Tx) error {
			_, err := tx.History().Add(state.Line{Place: place})
			return err
		}
	}
	addAlert := func(audience string) func(Tx) error {
		return func(tx Tx) error { return tx.Alerts().Add(state.Alert{Audience: audience}, 1) }
	}
	addReceipt := func(tx Tx) error {
		_, err := tx.Receipts().Add(state.Receipt{Place: room, MessageID: "1"})
		return err
	}
	findReceipt := func(tx Tx) error {
		_, err := tx.Receipts().Of(channels.Message{Place: room, ID: "1"})
		return err
	}
	listFolder := func(tx Tx) error {
		_, err := tx.Sessions().List(state.SessionFilter{Folder: "shared"})
		return err
	}
	lookAtRoom := func(tx Tx) error {
		_, err := tx.Places().Get(room)
		return err
	}
	lockConversation := func(tx Tx) error {
		_, err := tx.Conversations().GetForUpdate("main", room)
		return err
	}
	inheritChoices := func(tx Tx) error {
		_, err := tx.Conversations().Get("main", room)
		return err
	}
	db := postgresOpener(t).must(t)
	for name, test := range map[string]struct {
		first, second func(Tx) error
		waits         bool
	}{
		"two lines, of which a turn would skip the late one":            {addLine(room), addLine(room), true},
		"lines in different threads":                                    {addLine(room), addLine(thread), false},
		"two alerts under different names of one DM":                    {addAlert("a person"), addAlert("their chat"), true},
		"a message and its deletion":                                    {addReceipt, findReceipt, true},
		"the last two users of a folder":                                {listFolder, listFolder, true},
		"two changes of a conversation":                                 {lockConversation, lockConversation, true},
		"a room's conversation, and a thread that inherits its choices": {lockConversation, inheritChoices, false},
		"two looks at a room's settings":                                {lookAtRoom, lookAtRoom, false},
	} {
		if waited := overlap(t, db, test.first, test.second); waited != test.waits {
			t.Errorf("%s: the second has waited: %t", name, waited)
		}
	}
}

func TestAnOverlappingChangeBringsNothingErasedBack(t *testing.T) {
	db := postgresOpener(t).must(t)
	lesson := state.Lesson{AuthorID: "ada"}
	lesson.ID = "l"
	must(t, db.Update(t.Context(), func(tx Tx) error {
		return errors.Join(tx.Questions().Put(state.Question{ID: 1, Asker: session.Speaker{ID: "ada"}, Time: noon}), tx.Lessons().Put(lesson))
	}))
	overlap(t, db, func(tx Tx) error { return tx.Questions().RemoveFrom("ada") }, func(tx Tx) error {
		q, err := tx.Questions().Get(1)
		if q.ID != 0 {
			err = tx.Questions().Put(q)
		}
		return err
	})
	overlap(t, db, func(tx Tx) error { return tx.Lessons().Remove("l") }, func(tx Tx) error {
		named, err := tx.Lessons().Naming("ada")
		for _, lesson := range named {
			err = tx.Lessons().Put(lesson)
		}
		return err
	})
	must(t, db.View(t.Context(), func(tx Tx) error {
		questions, err := tx.Questions().Since(time.Time{}, 10)
		lessons, otherErr := tx.Lessons().All()
		if len(questions)+len(lessons) > 0 {
			t.Errorf("%+v and %+v are back", questions, lessons)
		}
		return errors.Join(err, otherErr)
	}))
}

func TestDecidingAnApprovalLocksItsSessionFirstAsAStopDoes(t *testing.T) {
	db, approval := postgresOpener(t).must(t), state.Approval{Session: "s"}
	must(t, db.Update(t.Context(), func(tx Tx) error {
		return errors.Join(tx.Sessions().Add(state.Session{ID: "s"}), tx.Approvals().Add(approval))
	}))
	if !overlap(t, db, func(tx Tx) error { return tx.Approvals().Remove(approval) }, func(tx Tx) error {
		_, err := tx.Inbox().Of("s")
		return err
	}) {
		t.Error("the session was not locked")
	}
}
