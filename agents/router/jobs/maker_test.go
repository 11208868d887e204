package jobs

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
	"parley/heartbeat"
)

type withoutRoles struct{ *counter }

func (withoutRoles) Roles(context.Context, string) ([]string, error) {
	return nil, errors.New("missing access")
}

func TestRolesThatCannotBeReadFailTheSlotInTheEnd(t *testing.T) {
	s := simulate(t)
	s.jobs.Gate.Accounts[0].Channel = withoutRoles{s.chat}
	s.jobs.Gate.Roster.Access.Members = []rules.Principal{{Platform: channels.Slack, ID: "S1", RoleKind: "group"}}
	due := time.Date(2027, 6, 1, 9, 0, 0, 0, time.UTC)
	job := state.Job{
		ID: "a", Origin: state.FromChat, Agent: "main", Mark: due.Add(-time.Hour), Next: due,
		Settings: heartbeat.Settings{Every: time.Hour, Prompt: "report", CatchUpAge: time.Hour},
		Maker: &state.Maker{
			Sender:  channels.Sender{ID: "U1", Roles: []string{"S1"}},
			ReplyTo: channels.Address{Place: channels.Place{Account: s.chat.Account(), Chat: "C1"}},
		},
	}
	if err := txn.Update(t.Context(), s.jobs.DB, func(tx Tx) error { return add(tx, job) }); err != nil {
		t.Fatal(err)
	}
	for late, uptime := range map[time.Duration]time.Duration{time.Minute: time.Hour, 2 * rolesWait: time.Minute} {
		if s.jobs.attend(t.Context(), "a", due.Add(late), uptime) == nil {
			t.Errorf("%v late and %v after the start, it is not tried again", late, uptime)
		}
	}
	err := s.jobs.attend(t.Context(), "a", due.Add(rolesWait), time.Hour)
	runs := must(txn.Read(t.Context(), s.jobs.DB, func(tx Tx) ([]state.Run, error) { return History(tx, "a") }))
	if err != nil || len(runs) != 1 || runs[0].Outcome != state.RunFailed || !strings.Contains(runs[0].Detail, "missing access") {
		t.Errorf("got %v, and the history %+v", err, runs)
	}
}
