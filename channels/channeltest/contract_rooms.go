package channeltest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"parley/channels"
)

func locating() clauses {
	return clauses{
		"finds a room however it is written":   findsRooms,
		"finds no room that is not there":      findsNoRoom,
		"follows its own links":                followsLinks,
		"knows who may use a private room":     guardsPrivateRoom,
		"knows whose DM it is":                 guardsDM,
		"gives no right that it cannot check":  failsClosed,
		"reacts":                               reacts,
		"reports names of rooms and of people": reportsNames,
		"reports the sender's language":        reportsLanguage,
	}
}

func (c *trial) lookUp(text string) (channels.Room, error) {
	query := channels.RoomQuery{Text: text, Known: []string{c.DirectID(contractPerson), c.RoomID(1), c.RoomID(2), c.RoomID(3), c.RoomID(9)}}
	room, err := ability[channels.Directory](c).Room(c.t.Context(), query)
	return room, c.checked(err)
}

func (c *trial) find(text string) channels.Room {
	c.t.Helper()
	room, err := c.lookUp(text)
	if err != nil {
		c.t.Fatalf("Room(%q): %v", text, err)
	}
	return room
}

func (c *trial) wantRights(room channels.Room, person Person, may bool) {
	c.t.Helper()
	got, err := ability[channels.Directory](c).Rights(c.t.Context(), room, c.UserID(person))
	if c.checked(err) != nil || got != (channels.Rights{Read: may, Post: may}) {
		c.t.Errorf("in %+v, %s has %+v, %v", room, person.Name, got, err)
	}
}

func findsRooms(t *testing.T, c *trial) {
	c.NameRoom(3, "dev")
	c.listen()
	heard := c.hear(Saying{From: contractPerson, Room: 3, Text: "hello"})
	want := channels.Room{Place: heard.Place, Space: heard.Space, Name: "dev", Visibility: channels.Private}
	forms := []string{c.RoomID(3), "#dev", " Dev ", "DEV"}
	if c.spaces {
		want.Visibility, forms = channels.Public, append(forms, "<#"+c.RoomID(3)+">")
	}
	for _, text := range forms {
		c.restart("")
		if got := c.find(text); got != want {
			t.Errorf("%q is %+v, want %+v", text, got, want)
		}
	}
	c.wantRights(want, contractPerson, true)
	want.Place.Thread = c.StartThread(3)
	if got := c.find(c.RoomID(3) + ":" + want.Place.Thread); got != want {
		t.Errorf("its thread is %+v, want %+v", got, want)
	}
	c.wantRights(want, contractPerson, true)
}

func findsNoRoom(t *testing.T, c *trial) {
	c.NameRoom(1, "twin")
	c.NameRoom(2, "twin")
	for _, text := range []string{"", "#", "nowhere", "twin", c.RoomID(9), "../users/@me", "https://example.com/a/1"} {
		if got, err := c.lookUp(text); !errors.Is(err, channels.ErrNoRoom) {
			t.Errorf("%q is %+v, %v", text, got, err)
		}
	}
}

func followsLinks(t *testing.T, c *trial) {
	c.listen()
	for _, thread := range []string{"", c.StartThread(1)} {
		heard := c.hear(Saying{From: contractPerson, Room: 1, Thread: thread, Text: "look here"})
		link := ability[channels.Linker](c).Link(heard.Place, heard.Space, heard.ID)
		got := c.find(link)
		if _, dated := c.channel.(channels.Archive); got.Place != heard.Place || got.MessageID != heard.ID || got.MessageTime.Equal(heard.Time) != dated {
			t.Errorf("%s, the link to %+v, leads to %+v", link, heard, got)
		}
	}
}

func guardsPrivateRoom(t *testing.T, c *trial) {
	c.Say(Saying{From: contractOther, Room: 1, Text: "I am in the workspace too"})
	c.NameRoom(2, "board")
	c.MakePrivate(2, Person{Number: 11}, Person{Number: 12}, Person{Number: 13}, contractPerson)
	for _, text := range []string{"board", c.RoomID(2) + ":" + c.StartThread(2)} {
		room := c.find(text)
		if room.Visibility != channels.Private || room.Place.Chat != c.RoomID(2) {
			t.Errorf("%q is %+v", text, room)
		}
		c.wantRights(room, contractPerson, true)
		c.wantRights(room, contractOther, false)
		room.Visibility = channels.Public // as it may have been when the caller looked
		c.wantRights(room, contractOther, false)
	}
}

func guardsDM(t *testing.T, c *trial) {
	c.Say(Saying{From: contractPerson, Text: "between us"})
	for _, text := range []string{c.DirectID(contractPerson), c.UserID(contractPerson)} {
		room, want := c.find(text), channels.Place{Account: c.account, Chat: c.DirectID(contractPerson), Direct: true}
		if room.Place != want || room.Visibility != channels.Personal || room.With != c.UserID(contractPerson) {
			t.Errorf("%q is %+v", text, room)
		}
		c.wantRights(room, contractPerson, true)
		c.wantRights(room, contractOther, false)
	}
}

// failsClosed loses each request in turn that a right rests on.
func failsClosed(t *testing.T, c *trial) {
	c.MakePrivate(2, contractPerson)
	room := c.find(c.RoomID(2))
	for lost := int64(1); ; lost++ {
		c.restart("")
		calls := c.count(func(number int64) bool { return number == lost })
		got, err := ability[channels.Directory](c).Rights(t.Context(), room, c.UserID(contractPerson))
		if calls.Load() < lost {
			if !got.Read || lost == 1 {
				t.Errorf("after %d requests, none of them lost, the rights are %+v, %v", calls.Load(), got, err)
			}
			return
		}
		if c.checked(err) == nil || errors.Is(err, channels.ErrNoRoom) || got != (channels.Rights{}) {
			t.Errorf("with request %d lost, the rights are %+v, %v", lost, got, err)
		}
	}
}

func reacts(t *testing.T, c *trial) {
	reactor := ability[channels.Reactor](c)
	c.listen()
	var want []Reaction
	for _, saying := range c.places() {
		for written, emoji := range map[string]string{"👀": "👀", ":thumbsup:": "👍", "tada": "🎉", "🙏🏽": "🙏"} {
			saying.Text = written
			heard := c.hear(saying)
			for range 2 {
				if err := c.checked(reactor.React(t.Context(), heard.Place, heard.ID, written)); err != nil {
					t.Errorf("React(%q): %v", written, err)
				}
			}
			want = append(want, Reaction{Chat: heard.Place.Chat, MessageID: heard.ID, Emoji: emoji})
		}
	}
	last := want[len(want)-1]
	for _, unknown := range []string{"", ":no_such_emoji:", "日本"} {
		if err := c.checked(reactor.React(t.Context(), c.room(), last.MessageID, unknown)); err == nil {
			t.Errorf("%q was taken", unknown)
		}
	}
	if err := reactor.React(t.Context(), c.room(), c.Say(Saying{From: contractPerson, Room: 1, Text: "x"}).ID, "zzz"); !strings.Contains(fmt.Sprint(err), "👍") {
		t.Errorf("the error does not say what to use: %v", err)
	}
	if got := c.Reactions(); !slices.Equal(got, want) {
		t.Errorf("the reactions are %+v, want %+v", got, want)
	}
}

func reportsNames(t *testing.T, c *trial) {
	c.NameRoom(2, "board")
	c.MakePrivate(2, contractPerson)
	c.listen()
	want := []channels.Mention{{Kind: channels.OfPerson, ID: c.UserID(contractOther), Name: contractOther.Name}}
	for _, thread := range []string{"", c.StartThread(2)} {
		got := c.hear(Saying{From: contractPerson, Room: 2, Thread: thread, Mention: true, MentionOther: &contractOther, Text: "knows"})
		if got.RoomName != "board" || !slices.Equal(got.Names, want) || !strings.Contains(got.Text, contractOther.Name) {
			t.Errorf("got %+v", got)
		}
	}
	if got := c.hear(Saying{From: contractPerson, Text: "hello"}); got.RoomName != "" || got.Names != nil {
		t.Errorf("in a DM, got %+v", got)
	}
}

func reportsLanguage(t *testing.T, c *trial) {
	c.SetLanguage(contractPerson, "pt-BR")
	c.listen()
	c.Invoke(contractPerson, 1, "help")
	if got := c.receiver.Await(t, "/help"); got.Sender.Language != "pt-BR" || got.RoomName == "" {
		t.Errorf("a command is %+v", got)
	}
	if got := c.hear(Saying{From: contractPerson, Text: "olá"}); (got.Sender.Language == "pt-BR") != c.languages {
		t.Errorf("the sender of a message is %+v", got.Sender)
	}
}

// count counts the requests from now on, and loses those whose number it is told to.
func (c *trial) count(lose func(number int64) bool) *atomic.Int64 {
	var calls atomic.Int64
	c.Befall(func(Call) Mishap {
		if lose(calls.Add(1)) {
			return RequestLost
		}
		return 0
	})
	return &calls
}
