package slack

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/channels"
	"parley/channels/channeltest"
)

var nothing, reads, posts = channels.Rights{}, channels.Rights{Read: true}, channels.Rights{Read: true, Post: true}

func (w *workspace) find(text string) channels.Room {
	w.t.Helper()
	room, err := w.adapter.Room(w.t.Context(), channels.RoomQuery{Text: text})
	if err != nil {
		w.t.Fatalf("Room(%q): %v", text, err)
	}
	return room
}

func (w *workspace) rightsIn(text string) channels.Rights {
	w.t.Helper()
	rights, err := w.adapter.Rights(w.t.Context(), w.find(text), w.UserID(ada))
	if err != nil {
		w.t.Fatalf("Rights in %q: %v", text, err)
	}
	return rights
}

func TestRightsInAPublicChannel(t *testing.T) {
	t.Parallel()
	type account = channeltest.SlackAccount
	type channel = channeltest.SlackChannel
	for name, test := range map[string]struct {
		who    account
		in     channel
		joined bool
		want   channels.Rights
	}{
		"a full member":          {want: posts},
		"a guest":                {who: account{Guest: true}, want: nothing},
		"a guest of one channel": {who: account{SingleChannel: true}, want: nothing},
		"a guest who is in it":   {who: account{Guest: true}, joined: true, want: posts},
		"an outsider":            {who: account{Team: "T0OTHER"}, want: nothing},
		"an outsider in it":      {who: account{Team: "T0OTHER"}, joined: true, want: posts},
		"deactivated":            {who: account{Deactivated: true}, joined: true, want: nothing},
		"archived":               {in: channel{Archived: true}, want: reads},
		"read-only":              {in: channel{ReadOnly: true}, want: reads},
		"for admins":             {in: channel{Posters: []string{"admin"}}, want: reads},
		"for admins, as one":     {in: channel{Posters: []string{"admin"}}, who: account{Admin: true}, want: posts},
		"for members":            {in: channel{Posters: []string{"ra"}}, want: posts},
		"for members, as guest":  {in: channel{Posters: []string{"ra"}}, who: account{Guest: true}, joined: true, want: reads},
		"for an unknown class":   {in: channel{Posters: []string{"wizard"}}, want: reads},
		"a group DM":             {in: channel{GroupDM: true}, want: nothing},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.SetAccount(ada, test.who)
			if w.SetChannel(1, test.in); test.joined {
				w.Join(ada, 1)
			}
			if got := w.rightsIn(w.RoomID(1)); got != test.want {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestWhatKindOfRoomItIs(t *testing.T) {
	w := newWorkspace(t)
	for fields, want := range map[string]channels.Room{
		`"name":"dev"`:                 {Name: "dev", Visibility: channels.Public},
		`"is_ext_shared":true`:         {Visibility: channels.Public, Shared: true},
		`"is_pending_ext_shared":true`: {Visibility: channels.Public, Shared: true},
		`"is_org_shared":true,"context_team_id":"E1","shared_team_ids":["T0TEAM","T2"]`: {Visibility: channels.Public, Shared: true},
		`"context_team_id":"T2"`: {Visibility: channels.Private},
		`"is_group":true`:        {Visibility: channels.Private},
		`"is_mpim":true,"is_private":true,"name":"mpdm-a-1"`: {Visibility: channels.Personal},
	} {
		w.restart(channels.Options{})
		w.Intercept("conversations.info", answering(http.StatusOK, `{"ok":true,"channel":{"id":"C0R1",`+fields+`}}`))
		want.Place, want.Space = w.room().Place, "T0TEAM"
		if got := w.find("<#C0R1|any>"); got != want {
			t.Errorf("%s: got %+v", fields, got)
		}
	}
	w.Intercept("conversations.info", answering(http.StatusOK, `{"ok":true}`))
	if got, err := w.adapter.Room(t.Context(), channels.RoomQuery{Text: "C0R2"}); err == nil {
		t.Errorf("an empty answer gives %+v", got)
	}
}

func TestADMWhosePersonIsNotTold(t *testing.T) {
	w := newWorkspace(t)
	for chat, want := range map[string]channels.Rights{w.DirectID(ada): posts, "D0P2": nothing} {
		w.Intercept("conversations.info", answering(http.StatusOK, `{"ok":true,"channel":{"is_im":true,"id":"`+chat+`"}}`))
		if got := w.rightsIn(chat); got != want {
			t.Errorf("in %s, got %+v", chat, got)
		}
	}
}

func TestANoticeOfAChangeAppliesAtOnce(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	w.hear(channeltest.Saying{Room: 1, Text: "hello"})
	before := w.rightsIn("room-1")
	w.MakePrivate(1)
	w.settled()
	closed := w.rightsIn("room-1")
	w.Join(ada, 1)
	w.settled()
	if joined := w.rightsIn("room-1"); before != posts || closed != nothing || joined != posts {
		t.Errorf("got %+v, %+v and %+v", before, closed, joined)
	}
}

func TestEachKindOfRoomNamesItsScope(t *testing.T) {
	w := newWorkspace(t)
	w.MakePrivate(2, ada)
	w.SetChannel(3, channeltest.SlackChannel{GroupDM: true})
	older, added := readManifest(t).app(), []string{"groups:read", "im:read", "mpim:read", "reactions:write"}
	older.Scopes = slices.DeleteFunc(older.Scopes, func(scope string) bool { return slices.Contains(added, scope) })
	w.Install(older)
	for text, scope := range map[string]string{"C0R2": "groups:read", "room-2": "groups:read", "C0R3": "mpim:read", "D0P1": "im:read"} {
		if _, err := w.adapter.Room(t.Context(), channels.RoomQuery{Text: text}); !strings.Contains(fmt.Sprint(err), scope) {
			t.Errorf("%s: %v", text, err)
		}
	}
	w.listen()
	heard := w.hear(channeltest.Saying{Room: 2, Text: "hello"})
	if err := w.adapter.React(t.Context(), heard.Place, heard.ID, "eyes"); !strings.Contains(fmt.Sprint(err), "reactions:write") {
		t.Errorf("React: %v", err)
	}
	if w.rightsIn("room-1") != posts || w.rightsIn(w.UserID(ada)) != posts {
		t.Error("a public channel and a DM need none of these")
	}
	checkup, err := w.adapter.Check(t.Context())
	if faults := checkup.Faults; err != nil || len(faults) != 1 || !faults[0].Minor || !strings.HasSuffix(faults[0].Problem, strings.Join(added, ", ")) {
		t.Errorf("Check gives %+v, %v", checkup, err)
	}
}

func TestEveryoneIsTheFullMembers(t *testing.T) {
	w := newWorkspace(t)
	w.restart(channels.Options{Roles: []string{channels.Everyone}})
	w.listen()
	accounts := []channeltest.SlackAccount{{}, {Guest: true}, {SingleChannel: true}, {Deactivated: true}, {Team: "T0OTHER"}, {}}
	for i, account := range accounts {
		person := channeltest.Person{Number: 10 + i, Bot: i == len(accounts)-1}
		w.SetAccount(person, account)
		heard := w.receiver.AwaitSaid(t, w.Say(channeltest.Saying{From: person, Room: 1, Text: "hello"}))
		held, err := w.adapter.Roles(t.Context(), w.UserID(person))
		if err != nil || !slices.Equal(held, heard.Sender.Roles) || slices.Contains(held, channels.Everyone) != (i == 0) {
			t.Errorf("%+v, %+v has %q in a message, and %q, %v on request", person, account, heard.Sender.Roles, held, err)
		}
	}
	if people, groups := len(w.Calls("users.info")), len(w.Calls(membersMethod)); people != len(accounts) || groups > 0 {
		t.Errorf("%d lookups of people, and %d of groups", people, groups)
	}
	w.Intercept("users.info", refusing("internal_error"))
	w.wantRoles(w.hear(channeltest.Saying{Text: "during an outage"}))
	if held, err := w.adapter.Roles(t.Context(), w.UserID(ada)); err == nil {
		t.Errorf("during an outage, Roles = %q", held)
	}
}

func TestNamesAreAsInTheText(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	got := w.report(inRoom(`"text":"ask <@` + us + `>, <@U7|R&amp;D> and <!here> in <#C0R2>, <#C0R2>"`))
	want := []channels.Mention{{Kind: channels.OfPerson, ID: "U7", Name: "R&D"}, {Kind: channels.OfRoom, ID: "C0R2", Name: "room-2"}}
	if !slices.Equal(got.Names, want) || !strings.Contains(got.Text, "@R&D and @here in #room-2") {
		t.Errorf("got %+v", got)
	}
}

func TestAStalledRoomNameHoldsNoMessageBack(t *testing.T) {
	w := newWorkspace(t)
	w.adapter.timeouts.lookups = 80 * time.Millisecond
	w.Intercept("conversations.info", stalling)
	w.listen()
	if got := w.hear(channeltest.Saying{Room: 1, Text: "hello"}); got.RoomName != "" || got.Text != "hello" {
		t.Errorf("got %+v", got)
	}
}

func TestTheArchiveKeepsToItsShareOfTheRate(t *testing.T) {
	w := newWorkspace(t)
	w.adapter.archiveReads.pause(time.Hour)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, _, err := w.adapter.Before(ctx, w.room().Place, time.Time{}, time.Now())
	if calls := len(w.Calls("conversations.history")); err == nil || calls > 0 {
		t.Errorf("got %v after %d requests", err, calls)
	}
}
