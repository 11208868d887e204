package channeltest

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"parley/channels"
)

func receiving() clauses {
	return clauses{
		"reports a DM":                    reportsDM,
		"reports a room message":          reportsRoomMessage,
		"reports a thread message":        reportsThreadMessage,
		"reports a mention":               reportsMention,
		"reports a reply to the bot":      reportsReplyToBot,
		"reports a bot as a bot":          reportsBotAuthor,
		"never reports its own posts":     hidesOwnPosts,
		"reports typed commands":          reportsTypedCommands,
		"reports and answers invocations": answersInvocations,
	}
}

// wantMessage compares what a person wrote with want, in which the sender may be left out.
func (c *trial) wantMessage(got, want channels.Message) {
	c.t.Helper()
	want.Sender = channels.Sender{ID: c.UserID(contractPerson), Name: contractPerson.Name}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(),
		cmpopts.IgnoreFields(channels.Message{}, "ID", "BotID", "Space", "RoomName", "Time", "CanStartThread", "Sender.Roles"),
	); diff != "" {
		c.t.Errorf("the message (-want +got):\n%s", diff)
	}
	if got.BotID == "" || got.BotID == got.Sender.ID {
		c.t.Errorf("BotID is %q", got.BotID)
	}
	if time.Since(got.Time).Abs() > time.Hour {
		c.t.Errorf("Time is %v", got.Time)
	}
	if !got.Place.Direct && (got.Space != "") != c.spaces {
		c.t.Errorf("Space is %q", got.Space)
	}
}

func reportsDM(_ *testing.T, c *trial) {
	c.listen()
	const text = "is a < b && b > c?\n🌧"
	dm := channels.Place{Account: c.account, Chat: c.DirectID(contractPerson), Direct: true}
	c.wantMessage(c.hear(Saying{From: contractPerson, Text: text}), channels.Message{Place: dm, Text: text})
}

func reportsRoomMessage(t *testing.T, c *trial) {
	c.listen()
	got := c.hear(Saying{From: contractPerson, Room: 1, Text: "lunch?"})
	c.wantMessage(got, channels.Message{Place: c.room(), Text: "lunch?"})
	if got.CanStartThread != c.opensThreads {
		t.Errorf("CanStartThread is %t", got.CanStartThread)
	}
}

func reportsThreadMessage(t *testing.T, c *trial) {
	c.listen()
	thread := c.thread()
	got := c.hear(Saying{From: contractPerson, Room: 1, Thread: thread.Thread, Text: "inside"})
	c.wantMessage(got, channels.Message{Place: thread, Text: "inside"})
	if got.CanStartThread {
		t.Error("a message inside a thread offers to start another")
	}
}

func reportsMention(_ *testing.T, c *trial) {
	c.listen()
	got := c.hear(Saying{From: contractPerson, Room: 1, Mention: true, Text: "🌧 forecast?"})
	c.wantMessage(got, channels.Message{Place: c.room(), Text: "🌧 forecast?", Mentioned: true})
}

func reportsReplyToBot(t *testing.T, c *trial) {
	c.listen()
	post := c.post(c.reply(channels.Address{Place: c.room()}, "tea or coffee"))
	got := c.hear(Saying{From: contractPerson, Room: 1, ReplyTo: post.ID, Text: "tea"})
	want := c.room()
	if !c.quotes {
		want.Thread = post.ID
	}
	if !got.RepliesToUs || got.Place != want {
		t.Errorf("want a reply to the bot in %+v, got %+v", want, got)
	}
}

func reportsBotAuthor(t *testing.T, c *trial) {
	c.listen()
	got := c.hear(Saying{From: contractBot, Room: 1, Mention: true, Text: "ping"})
	if !got.Sender.Bot || got.Sender.ID != c.UserID(contractBot) {
		t.Errorf("the sender is %+v", got.Sender)
	}
}

func hidesOwnPosts(t *testing.T, c *trial) {
	c.listen()
	disguised := c.reply(channels.Address{Place: c.room()}, "mine")
	disguised.Persona = channels.Persona{Name: "Alex"}
	c.post(disguised)
	c.post(c.reply(channels.Address{Place: c.room()}, "mine"))
	c.hear(Saying{From: contractPerson, Room: 1, Text: "a later message of the same chat"})
	if slices.ContainsFunc(c.receiver.Attempts(), func(m channels.Message) bool { return m.Text == "mine" }) {
		t.Error("the bot's own post was reported")
	}
}

func reportsTypedCommands(t *testing.T, c *trial) {
	c.listen()
	for _, test := range []struct {
		saying Saying
		want   *channels.Command
	}{
		{Saying{Text: "/Help"}, &channels.Command{Name: "help"}},
		{Saying{Room: 1, Mention: true, Text: "/model x/y"}, &channels.Command{Name: "model", Args: "x/y"}},
		{Saying{Text: "/code-review one\ntwo"}, &channels.Command{Name: "code-review", Args: "one\ntwo"}},
		{Saying{Room: 1, Text: "/help@other_bot"}, &channels.Command{Name: "help", Addressee: "other_bot", ForOtherBot: true}},
		{Saying{Room: 1, Mention: true, Text: "/etc/hosts is empty"}, nil},
	} {
		test.saying.From = contractPerson
		got := c.hear(test.saying)
		if diff := cmp.Diff(test.want, got.Command); diff != "" {
			t.Errorf("the command in %q (-want +got):\n%s", test.saying.Text, diff)
		}
		if test.saying.Room != 0 && got.Mentioned != test.saying.Mention {
			t.Errorf("%q: Mentioned is %t", test.saying.Text, got.Mentioned)
		}
	}
}

func answersInvocations(t *testing.T, c *trial) {
	c.listen()
	c.Invoke(contractPerson, 1, "model x/y")
	got := c.receiver.await(t, "the command is reported", func(m channels.Message) bool { return m.Command != nil })
	want := &channels.Command{Name: "model", Args: "x/y", Native: c.nativeCommands}
	if diff := cmp.Diff(want, got.Command, cmpopts.IgnoreFields(channels.Command{}, "Addressee")); diff != "" {
		t.Errorf("the command (-want +got):\n%s", diff)
	}
	if got.ID == "" || got.Place != c.room() || got.Sender.ID != c.UserID(contractPerson) {
		t.Errorf("the message is %+v", got)
	}

	to := channels.Address{Place: got.Place, Invocation: got.ID}
	c.wantPost(c.post(c.reply(to, "changed")), Post{Chat: c.RoomID(1), Text: "changed", Native: c.nativeCommands})
	if post := c.post(c.reply(to, "a second chunk")); post.Chat != c.RoomID(1) || post.Text != "a second chunk" {
		t.Errorf("the second answer is %+v", post)
	}
	c.restart("")
	c.wantPost(c.post(c.reply(to, "late")), Post{Chat: c.RoomID(1), Text: "late"})
}
