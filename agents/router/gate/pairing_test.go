package gate

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/store"
	"parley/scope"
)

func inTransaction(t *testing.T, test func(store.Tx) error) {
	t.Helper()
	db, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(db.Update(t.Context(), test), db.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestACodeLastsAnHour(t *testing.T) {
	inTransaction(t, func(tx store.Tx) error {
		stranger, now := session.Speaker{ID: "slack:U1"}, time.Now()
		first, _, err := RequestPairing(tx, stranger, now)
		if err != nil {
			return err
		}
		later := now.Add(time.Hour)
		if _, err := ApprovePairing(tx, channels.Platforms{{Name: "test"}}, first.Code, scope.Member, later); !errors.Is(err, state.ErrNotFound) {
			t.Errorf("approving an expired code gave %v", err)
		}
		second, isNew, err := RequestPairing(tx, stranger, later)
		if !isNew || second.Code == first.Code {
			t.Errorf("the expired code %s was followed by %s", first.Code, second.Code)
		}
		return err
	})
}

func TestACrowdCannotKeepTheOwnerFromPairing(t *testing.T) {
	inTransaction(t, func(tx store.Tx) (err error) {
		var last state.Pairing
		for i := 0; i < maxWaitingPairings+10 && err == nil; i++ {
			last, _, err = RequestPairing(tx, session.Speaker{ID: fmt.Sprint("slack:U", i)}, time.Now())
		}
		waiting, listErr := tx.Pairings().List(time.Now())
		if len(waiting) != maxWaitingPairings {
			t.Errorf("%d requests wait", len(waiting))
		}
		_, approveErr := ApprovePairing(tx, channels.Platforms{{Name: "test"}}, last.Code, scope.Admin, time.Now())
		return errors.Join(err, listErr, approveErr)
	})
}

func TestTheHighestRankCounts(t *testing.T) {
	inTransaction(t, func(tx store.Tx) error {
		access := rules.Access{
			Admins:  []rules.Principal{{Platform: channels.Discord, ID: "staff", RoleKind: "role"}, {Platform: channels.Telegram, ID: "guest"}},
			Members: []rules.Principal{{Platform: channels.Discord, ID: "member"}, {Platform: channels.Discord, ID: "paired"}},
		}
		links := []rules.IdentityLink{{IDs: []rules.Principal{{Platform: channels.Telegram, ID: "guest"}, {Platform: channels.Discord, ID: "linked"}}}}
		err := tx.People().Put(state.Person{ID: "discord:paired", Rank: scope.Admin})
		for _, test := range []struct {
			sender channels.Sender
			want   scope.Rank
		}{
			{channels.Sender{ID: "guest"}, scope.Guest},
			{channels.Sender{ID: "staff"}, scope.Guest},
			{channels.Sender{ID: "member"}, scope.Member},
			{channels.Sender{ID: "allowed"}, scope.Member},
			{channels.Sender{ID: "linked"}, scope.Admin},
			{channels.Sender{ID: "paired"}, scope.Admin},
			{channels.Sender{ID: "member", Roles: []string{"staff"}}, scope.Admin},
		} {
			got, err := Roster{Access: access, Links: links}.Identify(tx, channels.Discord, test.sender, []string{"allowed"})
			if err != nil || got.Rank != test.want {
				t.Errorf("%+v: got %v and %v, want %v", test.sender, got.Rank, err, test.want)
			}
		}
		return err
	})
}
