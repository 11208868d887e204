package discord

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/channels"
	"parley/channels/channeltest"
)

const (
	everyoneRole, staffRole, extraRole = channeltest.DiscordGuild, channeltest.DiscordStaffRole, "880000000000000001"

	view, write, past      = channeltest.DiscordView, channeltest.DiscordSend, channeltest.DiscordReadHistory
	inThreads, manage      = channeltest.DiscordSendInThreads, channeltest.DiscordManageThreads
	administrator, regular = channeltest.DiscordAdministrator, channeltest.DiscordUsual
)

var nothing, reads, posts = channels.Rights{}, channels.Rights{Read: true}, channels.Rights{Read: true, Post: true}

func (b *bench) findRoom(text string) channels.Room {
	b.t.Helper()
	room, err := b.adapter.Room(b.t.Context(), channels.RoomQuery{Text: text, Space: channeltest.DiscordGuild})
	must(b.t, err)
	return room
}

func (b *bench) rightsIn(text string, person channeltest.Person) channels.Rights {
	b.t.Helper()
	rights, err := b.adapter.Rights(b.t.Context(), b.findRoom(text), b.UserID(person))
	must(b.t, err)
	return rights
}

func (b *bench) pastOf(place channels.Place) (texts []string) {
	b.t.Helper()
	for until := time.Now().Add(time.Minute); !until.IsZero(); {
		page, reached, err := b.adapter.Before(b.t.Context(), place, time.Time{}, until)
		if err != nil || !reached.Before(until) {
			b.t.Fatalf("Before(%v) reached %v: %v", until, reached, err)
		}
		for _, posted := range page {
			texts = append(texts, posted.Text)
		}
		until = reached
	}
	return texts
}

func TestPermissions(t *testing.T) {
	t.Parallel()
	type overwrites = []channeltest.DiscordOverwrite
	type account = channeltest.DiscordAccount
	adaID, soon := new(channeltest.Discord).UserID(ada), time.Now().Add(time.Hour)
	closed := channeltest.DiscordOverwrite{ID: everyoneRole, Deny: view}
	for name, test := range map[string]struct {
		// lacking is taken from @everyone, and staff is given to one of Ada's two roles.
		lacking, staff uint64
		overwrites     overwrites
		who            account
		public         bool
		// The thread is public, and Ada is not in the private one.
		room, thread, private channels.Rights
	}{
		"as a server begins":     {public: true, room: posts, thread: posts},
		"not in the server":      {who: account{Absent: true}, public: true},
		"hidden from everyone":   {lacking: view},
		"shown by a role":        {lacking: view, staff: view, room: posts, thread: posts},
		"shown by an overwrite":  {lacking: view, overwrites: overwrites{{ID: everyoneRole, Allow: view}}, public: true, room: posts, thread: posts},
		"without history":        {lacking: past, room: channels.Rights{Post: true}, thread: channels.Rights{Post: true}},
		"announcements":          {overwrites: overwrites{{ID: everyoneRole, Deny: write}}, public: true, room: reads, thread: posts},
		"no threads":             {lacking: inThreads, public: true, room: posts, thread: reads},
		"closed":                 {overwrites: overwrites{closed}},
		"closed to a role too":   {staff: view, overwrites: overwrites{closed}},
		"opened to a role":       {overwrites: overwrites{{ID: staffRole, Allow: view}, closed}, room: posts, thread: posts},
		"opened to another role": {overwrites: overwrites{closed, {ID: "7", Allow: view}}},
		"closed to another role": {overwrites: overwrites{{ID: "7", Deny: past}}, room: posts, thread: posts},
		"closed to someone else": {overwrites: overwrites{{ID: "7", Type: 1, Deny: view}}, room: posts, thread: posts},
		"roles that disagree":    {overwrites: overwrites{{ID: staffRole, Allow: view}, {ID: extraRole, Deny: view}}, room: posts, thread: posts},
		"closed to her alone":    {overwrites: overwrites{{ID: adaID, Type: 1, Deny: view}, {ID: staffRole, Allow: view}}},
		"opened to her alone":    {overwrites: overwrites{{ID: adaID, Type: 1, Allow: view}, {ID: staffRole, Deny: view}}, room: posts, thread: posts},
		"an administrator":       {staff: administrator, overwrites: overwrites{closed}, who: account{TimedOutUntil: soon}, room: posts, thread: posts, private: posts},
		"a manager of threads":   {staff: manage, public: true, room: posts, thread: posts, private: posts},
		"a manager, shut out":    {staff: manage, overwrites: overwrites{closed}},
		"a manager, timed out":   {staff: manage, who: account{TimedOutUntil: soon}, public: true, room: reads, thread: reads},
		"timed out yesterday":    {who: account{TimedOutUntil: time.Now().AddDate(0, 0, -1)}, public: true, room: posts, thread: posts},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.GiveRole(ada, extraRole)
			b.SetPermissions(everyoneRole, regular&^test.lacking)
			b.SetPermissions(staffRole, test.staff)
			b.SetOverwrites(1, test.overwrites...)
			b.SetAccount(ada, test.who)
			places := []string{b.RoomID(1), b.StartThread(1), b.StartPrivateThread(1)}
			for i, want := range []channels.Rights{test.room, test.thread, test.private} {
				if got, owners := b.rightsIn(places[i], ada), b.rightsIn(places[i], channeltest.DiscordOwner); got != want || owners != posts {
					t.Errorf("in place %d, Ada has %+v and the owner %+v", i, got, owners)
				}
				if room := b.findRoom(places[i]); (room.Visibility == channels.Public) != test.public || room.PrivateThread != (i == 2) || room.Place.Chat != places[0] {
					t.Errorf("place %d is %+v", i, room)
				}
			}
		})
	}
}

func TestVoiceChannelsAndLockedThreads(t *testing.T) {
	b := newBench(t)
	voice, thread := b.RoomID(2), b.StartThread(1)
	b.override("GET", voice, answering(200, fmt.Sprintf(`{"id":%q,"type":2,"guild_id":%q}`, voice, channeltest.DiscordGuild)))
	b.override("GET", thread, answering(200, fmt.Sprintf(`{"id":%q,"type":11,"parent_id":%q,"thread_metadata":{"locked":true}}`, thread, b.RoomID(1))))
	if got := b.rightsIn(voice, ada); got != nothing || b.findRoom(voice).Visibility != channels.Private {
		t.Errorf("without Connect, got %+v in %+v", got, b.findRoom(voice))
	}
	if got := b.rightsIn(thread, ada); got != reads {
		t.Errorf("in a locked thread, got %+v", got)
	}
}

func TestAPrivateThreadStaysApart(t *testing.T) {
	b := newBench(t)
	thread := b.StartPrivateThread(1, ada)
	b.Say(channeltest.Saying{From: ada, Room: 1, Text: "in the open"})
	b.Say(channeltest.Saying{From: ada, Room: 1, Thread: thread, Text: "secret"})
	if room, own := b.pastOf(b.room().Place), b.pastOf(b.findRoom(thread).Place); !slices.Equal(room, []string{"in the open"}) || !slices.Equal(own, []string{"secret"}) {
		t.Errorf("the room has %q, and the thread %q", room, own)
	}
	if got := b.rightsIn(thread, ada); got != posts {
		t.Errorf("its member has %+v", got)
	}
	wantNone := func(text string) {
		t.Helper()
		if got, err := b.adapter.Room(t.Context(), channels.RoomQuery{Text: text}); !errors.Is(err, channels.ErrNoRoom) {
			t.Errorf("%s is %+v, %v", text, got, err)
		}
	}
	wantNone(b.RoomID(2) + ":" + thread)
	wantNone(b.RoomID(1) + ":" + b.RoomID(2))
	b.DeleteThread(thread)
	b.restart()
	wantNone(b.RoomID(1) + ":" + thread)
}

func TestAChangeOfPermissionsAppliesAtOnce(t *testing.T) {
	b := newBench(t)
	b.listen()
	for room, change := range []func(){func() { b.MakePrivate(1) }, func() { b.SetPermissions(everyoneRole, 0) }} {
		before := b.rightsIn(b.RoomID(room+1), ada)
		change()
		b.hear(channeltest.Saying{Text: "a later event"})
		if after := b.rightsIn(b.RoomID(room+1), ada); before != posts || after != nothing {
			t.Errorf("change %d: %+v, then %+v", room, before, after)
		}
	}
}

func TestANameIsLookedForInItsOwnServerFirst(t *testing.T) {
	b := newBench(t)
	b.override("GET", "/users/@me/guilds", answering(200, `[{"id":"50"},{"id":"`+channeltest.DiscordGuild+`"}]`))
	b.override("GET", "/guilds/50/threads/active", answering(200, `{"threads":[]}`))
	b.override("GET", "/guilds/50/channels", answering(200, `[{"id":"51","type":0,"name":"room-1"},{"id":"52","type":2,"name":"Room-2"}]`))
	if got := b.findRoom("room-1"); got.Place.Chat != b.RoomID(1) {
		t.Errorf("from its server, got %+v", got)
	}
	if got, err := b.adapter.Room(t.Context(), channels.RoomQuery{Text: "room-1"}); !errors.Is(err, channels.ErrNoRoom) {
		t.Errorf("from a DM, got %+v, %v", got, err)
	}
	if got, err := b.adapter.Room(t.Context(), channels.RoomQuery{Text: "room-2"}); got.Place.Chat != b.RoomID(2) {
		t.Errorf("beside a voice channel, got %+v, %v", got, err)
	}
}

func TestAForumsPastIsItsPosts(t *testing.T) {
	b := newBench(t)
	b.Archive(b.StartPost("Fan", nil, channeltest.Saying{From: ada, Text: "too loud"}).ID)
	b.StartPost("Lamp", nil, channeltest.Saying{From: ada, Text: "too dim"})
	want := []string{"[forum post: Lamp]\ntoo dim", "[forum post: Fan]\ntoo loud"}
	if got := b.pastOf(b.findRoom("help").Place); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnOldThreadIsFoundBehindPagesOfArchivedOnes(t *testing.T) {
	b := newBench(t)
	start := time.Now().AddDate(0, -1, 0)
	root := b.Backdate(channeltest.Saying{From: ada, Room: 1, Text: "root"}, start).ID
	b.Backdate(channeltest.Saying{From: ada, Room: 1, Thread: root, Text: "reply"}, start.Add(time.Minute))
	b.Archive(root)
	for range 250 {
		b.Archive(b.StartThread(1))
	}
	if got := b.pastOf(b.room().Place); !slices.Equal(got, []string{"reply", "root"}) {
		t.Errorf("got %q", got)
	}
}

func TestWhatTheBotLacksIsNamed(t *testing.T) {
	b := newBench(t)
	said := b.Say(channeltest.Saying{From: ada, Room: 1, Text: "hello"})
	wantNamed := func(what string, err error) {
		t.Helper()
		checkup, _ := b.adapter.Check(t.Context())
		if faults := checkup.Faults; !strings.Contains(fmt.Sprint(err), what) || len(faults) != 1 || !faults[0].Minor || !strings.Contains(faults[0].Problem, what) {
			t.Errorf("without %s, the error is %v and the faults are %+v", what, err, faults)
		}
	}
	read := func() error {
		b.restart()
		_, _, err := b.adapter.Before(t.Context(), b.room().Place, time.Time{}, time.Now().Add(time.Minute))
		return err
	}
	b.SetPermissions(everyoneRole, regular&^channeltest.DiscordAddReactions)
	wantNamed("Add Reactions", b.adapter.React(t.Context(), b.room().Place, said.ID, "eyes"))
	b.SetPermissions(everyoneRole, regular&^past)
	wantNamed("Read Message History", read())
	b.SetPermissions(everyoneRole, regular)
	b.Configure(channeltest.DiscordApp{WithoutMessageContent: true})
	wantNamed("Message Content intent", read())
}

func TestAThreadsFirstMessageGetsItsReactionInTheRoom(t *testing.T) {
	b := newBench(t)
	to := b.question()
	b.post(b.reply(to, "an answer"))
	must(t, b.adapter.React(t.Context(), to.Place, to.Thread, "❤"))
	if got := b.Reactions(); !slices.Equal(got, []channeltest.Reaction{{Chat: to.Chat, MessageID: to.Thread, Emoji: "❤️"}}) {
		t.Errorf("got %+v", got)
	}
}

func TestNamesAreAsInTheText(t *testing.T) {
	b := newBench(t)
	b.listen()
	got := b.hearRaw(`"content":"ask <@$bot>, <@&$staff>, <@7> <@!7> <@99> in <#$room>","mentions":[{"id":"7","username":"x","member":{"nick":"Rex"}}]`)
	if want := []channels.Mention{{Kind: channels.OfPerson, ID: "7", Name: "Rex"}, {Kind: channels.OfRoom, ID: b.RoomID(1), Name: "room-1"}}; !slices.Equal(got.Names, want) {
		t.Errorf("got %+v", got)
	}
}
