package telegram_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"parley/channels"
	"parley/channels/channeltest"
)

func TestRights(t *testing.T) {
	t.Parallel()
	const (
		private, public = `"type":"supergroup","permissions":{"can_send_messages":true}`, `"type":"supergroup","username":"open"`
		muted, channel  = `"type":"group","permissions":{}`, `"type":"channel"`
	)
	nothing, reads, posts := channels.Rights{}, channels.Rights{Read: true}, channels.Rights{Read: true, Post: true}
	for _, test := range []struct {
		chat, member string
		want         channels.Rights
	}{
		{private, `"member"`, posts},
		{private, `"left"`, nothing},
		{private, `"restricted","is_member":true`, reads},
		{private, `"restricted","is_member":true,"can_send_messages":true`, posts},
		{private, `"restricted","is_member":false,"can_send_messages":true`, nothing},
		{public, `"left"`, reads},
		{public, `"kicked"`, nothing},
		{muted, `"member"`, reads},
		{muted, `"administrator"`, posts},
		{channel, `"member"`, reads},
		{channel, `"administrator"`, reads},
		{channel, `"administrator","can_post_messages":true`, posts},
		{channel, `"creator"`, posts},
		{`"type":"supergroup","is_direct_messages":true`, `"member"`, nothing},
		{public, `"hologram"`, nothing},
	} {
		b := newBench(t)
		b.Intercept("getChat", answer(http.StatusOK, `{"ok":true,"result":{"id":-5,`+test.chat+`}}`))
		b.Intercept("getChatMember", answer(http.StatusOK, `{"ok":true,"result":{"status":`+test.member+`}}`))
		got, err := ability[channels.Directory](t, b.channel).Rights(t.Context(), channels.Room{Place: channels.Place{Chat: "-5"}}, "7")
		if got != test.want || (err != nil) != (test.member == `"hologram"`) {
			t.Errorf("%s in %s: got %+v, %v", test.member, test.chat, got, err)
		}
	}
}

func TestAPublicGroupIsFoundByItsUsername(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.MakePublic(2, "open_house")
	for text, want := range map[string][2]string{
		"@Open_House": {}, "open_house": {}, "#Room 2": {}, "@open_house:42": {"42"}, "https://t.me/open_house": {},
		"https://t.me/open_house/55?single": {"", "55"}, "t.me/open_house/42/55": {"42", "55"}, "https://t.me/open_house/1/55": {"", "55"},
	} {
		got, err := ability[channels.Directory](t, b.channel).Room(t.Context(), channels.RoomQuery{Text: text, Known: []string{b.RoomID(1), b.RoomID(2)}})
		place := channels.Place{Account: b.channel.Account(), Chat: b.RoomID(2), Thread: want[0]}
		if err != nil || got != (channels.Room{Place: place, Name: "Room 2", Visibility: channels.Public, MessageID: want[1]}) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestAnAnswerThatDescribesNoChatIsAnError(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Intercept("getChat", answer(http.StatusOK, `{"ok":true,"result":true}`))
	if got, err := ability[channels.Directory](t, b.channel).Room(t.Context(), channels.RoomQuery{Text: b.RoomID(1)}); err == nil {
		t.Errorf("got %+v", got)
	}
}

func TestAReactionThatIsNotAllowedSaysWhatToUse(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	said := b.Say(channeltest.Saying{From: ada, Room: 1, Text: "done"})
	for emoji, want := range map[string]string{"❤️": "<nil>", "✅": "use one of ❤ 👍", "🌭": "this chat does not allow"} {
		if err := ability[channels.Reactor](t, b.channel).React(t.Context(), channels.Place{Chat: said.Chat}, said.ID, emoji); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", emoji, err)
		}
	}
}

func TestAUsernameHasAnIDOnceItsOwnerHasWritten(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.supervise(t)
	b.Push("message", `{"message_id":1,"date":1,"from":{"id":7,"username":"rex"},"chat":{"id":7,"type":"private"},"text":"hello"}`)
	b.receiver.Await(t, "hello")
	got := b.receiver.AwaitSaid(t, b.Say(channeltest.Saying{From: ada, Room: 1, Mention: true, Text: "ask @Rex or @stranger"}))
	if want := []channels.Mention{{Kind: channels.OfPerson, ID: "7", Name: "Rex"}, {Kind: channels.OfPerson, Name: "stranger"}}; !slices.Equal(got.Names, want) {
		t.Errorf("got %+v", got)
	}
}
