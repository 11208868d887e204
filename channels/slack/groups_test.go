package slack

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"parley/channels"
	"parley/channels/channeltest"
)

const membersMethod = "usergroups.users.list"

func withRoles(t *testing.T, roles ...string) *workspace {
	w := newWorkspace(t)
	w.restart(channels.Options{Roles: roles})
	w.GiveRole(ada, "S1")
	w.GiveRole(ada, "S0UNLISTED")
	return w
}

func (w *workspace) wantRoles(message channels.Message, want ...string) {
	w.t.Helper()
	if !slices.Equal(message.Sender.Roles, want) {
		w.t.Errorf("%q came with the roles %v, want %v", message.Text, message.Sender.Roles, want)
	}
}

func TestRolesComeWithMessagesCommandsAndPresses(t *testing.T) {
	w := withRoles(t, "S0MISSPELT", "S1")
	w.listen()
	w.wantRoles(w.hear(channeltest.Saying{Text: "hello"}), "S1")
	w.wantRoles(w.invoke(1, "status"), "S1")
	w.post(withButtons(replyTo(w.room(), "request")))
	w.wantRoles(w.approve(), "S1")
	if held, err := w.adapter.Roles(t.Context(), w.UserID(ada)); err != nil || !slices.Equal(held, []string{"S1"}) {
		t.Errorf("Roles = %v, %v", held, err)
	}
}

func TestAChangeOfMembersAppliesToTheNextMessage(t *testing.T) {
	w := withRoles(t, "S1")
	w.listen()
	w.wantRoles(w.hear(channeltest.Saying{Text: "before"}), "S1")
	w.TakeRole(ada, "S1")
	w.wantRoles(w.hear(channeltest.Saying{Text: "after"}))
}

func TestManyChatsShareOneLookup(t *testing.T) {
	t.Parallel()
	for lookups, roles := range [][]string{nil, {"S1"}} {
		t.Run(fmt.Sprint(roles), func(t *testing.T) {
			w := withRoles(t, roles...)
			for i := range 20 {
				w.Say(channeltest.Saying{From: channeltest.Person{Number: i}, Text: "hello"})
			}
			w.listen()
			if w.settled(); len(w.Calls(membersMethod)) != lookups {
				t.Errorf("%d lookups, want %d", len(w.Calls(membersMethod)), lookups)
			}
		})
	}
}

func TestAGroupThatCannotBeReadGivesNoRole(t *testing.T) {
	t.Parallel()
	for want, answer := range map[string]http.HandlerFunc{
		"rejected": refusing("missing_scope"),
		"unavailable": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "600")
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		t.Run(want, func(t *testing.T) {
			w := withRoles(t, "S1")
			w.Intercept(membersMethod, answer)
			w.listen()
			w.wantRoles(w.hear(channeltest.Saying{Text: "hello"}))
			if _, err := w.adapter.Roles(t.Context(), w.UserID(ada)); outcome(err) != want || len(w.Calls(membersMethod)) != 1 {
				t.Errorf("got %s (%v) after %d lookups", outcome(err), err, len(w.Calls(membersMethod)))
			}
		})
	}
}

func TestAStalledGroupHoldsNoMessageBack(t *testing.T) {
	w := withRoles(t, "S1")
	w.adapter.timeouts.lookups = 20 * time.Millisecond
	w.Intercept(membersMethod, stalling)
	w.listen()
	w.wantRoles(w.hear(channeltest.Saying{Text: "hello"}))
	w.Intercept(membersMethod, nil)
	if held, err := w.adapter.Roles(t.Context(), w.UserID(ada)); len(held) != 1 {
		t.Errorf("afterwards, Roles = %v, %v", held, err)
	}
}

func TestAMentionOfTheBotsGroupIsAMention(t *testing.T) {
	w := newWorkspace(t)
	w.Intercept(membersMethod, answering(http.StatusOK, `{"ok":true,"users":["U0P1","`+us+`"]}`))
	w.listen()
	if got := w.report(inRoom(`"text":"<!subteam^S1|@helpers> hello"`)); !got.Mentioned || got.AddressesOthers || got.Text != "hello" {
		t.Errorf("got %+v", got)
	}
}

func TestMentionsOfGroupsLeaveLookupsForRoles(t *testing.T) {
	w := withRoles(t, "S1")
	w.listen()
	var text string
	for i := range 30 {
		text += fmt.Sprintf("<!subteam^S9%d> ", i)
	}
	w.report(inRoom(fmt.Sprintf(`"text":%q`, text)))
	if lookups := len(w.Calls(membersMethod)); lookups > 10 {
		t.Errorf("%d lookups", lookups)
	}
	w.GiveRole(ada, "S1")
	w.wantRoles(w.hear(channeltest.Saying{Text: "hello"}), "S1")
}
