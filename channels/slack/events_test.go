package slack

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
	"parley/channels/channeltest"
)

const us = channeltest.SlackBotUser

// inRoom is a message event with further fields, which override these.
func inRoom(fields string) string {
	return `{"type":"message","channel":"C0R1","channel_type":"channel","user":"U0P1","ts":"100.1","text":"hi",` + fields + `}`
}

func (w *workspace) report(event string) channels.Message {
	w.t.Helper()
	before := len(w.settled())
	w.SendEvent(event)
	got := w.settled()[before:]
	if len(got) != 1 {
		w.t.Fatalf("%s was reported as %+v", event, got)
	}
	return got[0]
}

func TestBothEventsOfAMentionGiveOneMessage(t *testing.T) {
	t.Parallel()
	const post = `"channel":"C0R1","user":"U0P1","ts":"1700000000.000100","text":"<@` + us + `> see this","files":[{"name":"a.pdf"}]}`
	message, mention := `{"type":"message","subtype":"file_share","channel_type":"channel",`+post, `{"type":"app_mention",`+post
	for name, events := range map[string][]string{"message first": {message, mention}, "mention first": {mention, message}} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.listen()
			w.hear(channeltest.Saying{Text: "I am Ada"})
			want := channels.Message{
				ID: "1700000000.000100", BotID: us, Place: w.room().Place, Space: "T0TEAM", RoomName: "room-1",
				Sender: channels.Sender{ID: "U0P1", Name: "Ada"}, Text: "see this", Time: time.Unix(1700000000, 100_000),
				Attachments: []channels.Attachment{{Name: "a.pdf", Kind: channels.Document}}, Mentioned: true, CanStartThread: true,
			}
			for _, event := range events {
				if diff := cmp.Diff(want, w.report(event)); diff != "" {
					t.Errorf("%s (-want +got):\n%s", event, diff)
				}
			}
		})
	}
}

func TestALateRetryIsReportedUnderTheSameID(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	// It may be the only delivery that arrives.
	w.SendFrame(`{"type":"events_api","envelope_id":"e","retry_attempt":3,"retry_reason":"timeout","payload":{"event":` + inRoom(`"text":"late"`) + `}}`)
	if got := w.receiver.Await(t, "late"); got.ID != "100.1" {
		t.Errorf("the id is %q", got.ID)
	}
}

func TestWhatIsSkippedIsAcknowledged(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	for _, frame := range []string{"", "not json", "[]", `{"type":7}`} {
		w.SendFrame(frame)
	}
	w.SendEnvelope("interactive", `{"type":"block_actions"}`)
	w.SendEnvelope("from_the_future", `{}`)
	w.SendEnvelope("events_api", `"text"`)
	w.SendEnvelope("events_api", `{"type":"app_rate_limited"}`)
	w.SendEnvelope("slash_commands", `[]`)
	w.SendEnvelope("slash_commands", `{}`)
	for _, event := range []string{
		`{"type":"from_the_future"}`,
		`{"type":"channel_created","channel":{"id":"C9"}}`,
		inRoom(`"ts":""`),
		inRoom(`"user":""`),
		inRoom(`"subtype":"message_changed","message":{"text":"new"}`),
		inRoom(`"subtype":"message_deleted"`),
		inRoom(`"subtype":"channel_leave"`),
		inRoom(`"subtype":"channel_convert_to_private"`),
		inRoom(`"subtype":"huddle_thread"`),
		inRoom(`"subtype":"from_the_future","hidden":true`),
		inRoom(`"user":"` + us + `"`),
		inRoom(`"subtype":"bot_message","user":"","username":"Alex","bot_id":"` + channeltest.SlackBotID + `"`),
	} {
		w.SendEvent(event)
	}
	if got := w.settled(); len(got) > 0 {
		t.Errorf("reported %+v", got)
	}
}

func TestPlaces(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	for fields, want := range map[string]channels.Place{
		`"channel":"D1","channel_type":"im"`:                      {Chat: "D1", Direct: true},
		`"channel":"D1","channel_type":"im","thread_ts":"99.1"`:   {Chat: "D1", Direct: true, Thread: "99.1"},
		`"channel":"C7","channel_type":"mpim"`:                    {Chat: "C7"},
		`"channel":"G7","channel_type":"group"`:                   {Chat: "G7"},
		`"thread_ts":"100.1"`:                                     {Chat: "C0R1"},
		`"subtype":"thread_broadcast","thread_ts":"99.1"`:         {Chat: "C0R1", Thread: "99.1"},
		`"blocks":[{"type":"from_the_future","elements":"none"}]`: {Chat: "C0R1"},
	} {
		want.Account = w.adapter.Account()
		got := w.report(inRoom(fields))
		if got.Place != want || got.CanStartThread != (!want.Direct && want.Thread == "") {
			t.Errorf("%s: got %+v", fields, got)
		}
	}
}

func TestSenders(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	for fields, want := range map[string]channels.Sender{
		`"subtype":"bot_message","user":"","bot_id":"B7","username":"Deploys"`: {ID: "B7", Name: "Deploys", Bot: true},
		`"subtype":"bot_message","user":"","bot_id":"B7"`:                      {ID: "B7", Name: "B7", Bot: true},
		`"user":"U7","bot_id":"B7","bot_profile":{"name":"Peer"}`:              {ID: "U7", Name: "Peer", Bot: true},
		`"user":"USLACKBOT"`: {ID: "USLACKBOT", Name: "USLACKBOT", Bot: true},
		`"user":"U404"`:      {ID: "U404", Name: "U404"},
	} {
		if diff := cmp.Diff(want, w.report(inRoom(fields)).Sender); diff != "" {
			t.Errorf("%s (-want +got):\n%s", fields, diff)
		}
	}
}

func TestTextIsReadable(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	w.hear(channeltest.Saying{Text: "I am Ada"})
	for _, test := range []struct {
		sent, want string
		mentioned  bool
	}{
		{"<@" + us + "|parley>: hello", "hello", true},
		{" <@" + us + ">\u00a0hello", "hello", true},
		{"<@" + channeltest.SlackBotID + "> hello", "hello", true},
		{"<@" + us + ">", "", true},
		{"ask <@" + us + "> now", "ask @parley now", true},
		{"<@" + us + "2> hello", "@" + us + "2 hello", false},
		{"&lt;@" + us + "&gt; &amp;lt;", "<@" + us + "> &lt;", false},
		{"<@U0P1> <@U404|max> <@U404>", "@Ada @max @U404", false},
		{"<#C1|general> <#C2|> <#C3>", "#general #C2 #C3", false},
		{"<!here> <!channel|channel> <!subteam^S1|@ops> <!subteam^S2>", "@here @channel @ops @S2", false},
		{"<!date^1700000000^{date}|14 Nov>", "14 Nov", false},
		{"<https://a.test/?x=1&amp;y=2>", "https://a.test/?x=1&y=2", false},
		{"<https://a.test|the docs> <http://a.test|a.test>", "the docs (https://a.test) a.test", false},
		{"<mailto:o@a.test|o@a.test>", "o@a.test", false},
		{"<> <|> <@> <", "<> <|> @ <", false},
	} {
		if got := w.report(inRoom(fmt.Sprintf(`"text":"%s"`, test.sent))); got.Text != test.want || got.Mentioned != test.mentioned {
			t.Errorf("%q: got %q, mentioned %t", test.sent, got.Text, got.Mentioned)
		}
	}
}

func TestTypedCommands(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	for _, test := range []struct {
		sent      string
		want      *channels.Command
		mentioned bool
	}{
		{"<@" + us + "> /block <@U0P1|ada>", &channels.Command{Name: "block", Args: "@U0P1"}, true},
		{"<@" + us + "> /model <http://z.ai/glm|z.ai/glm>", &channels.Command{Name: "model", Args: "z.ai/glm"}, true},
		{" /help@Parley", &channels.Command{Name: "help", Addressee: "Parley"}, true},
		{"<@" + us + "> /code-review a\nb", &channels.Command{Name: "code-review", Args: "a\nb"}, true},
		{"<@U7> /new", nil, false},
	} {
		got := w.report(inRoom(fmt.Sprintf(`"text":%q`, test.sent)))
		if !cmp.Equal(test.want, got.Command) || got.Mentioned != test.mentioned {
			t.Errorf("%q: got %+v, mentioned %t", test.sent, got.Command, got.Mentioned)
		}
	}
}

func TestAThreadUnderAPersonaIsOurs(t *testing.T) {
	w := newWorkspace(t)
	reply := replyTo(w.room(), "report")
	reply.Persona.Name = "Alex"
	w.Install(channeltest.SlackApp{Scopes: readManifest(t).app().Scopes}) // no echo, as before a restart
	earlier := w.post(reply)
	w.Install(readManifest(t).app())
	w.listen()

	for _, root := range []string{earlier, earlier, w.post(reply)} {
		if !w.hear(channeltest.Saying{Room: 1, Thread: root, Text: "thanks"}).RepliesToUs {
			t.Errorf("the thread %s is not ours", root)
		}
	}
	if lookups := len(w.Calls("conversations.replies")); lookups != 1 {
		t.Errorf("%d lookups, want one for the root that it had not seen", lookups)
	}
	if w.report(inRoom(fmt.Sprintf(`"thread_ts":%q`, w.StartThread(1)))).RepliesToUs {
		t.Error("a person's thread is ours")
	}
}

func TestNamesAreLookedUpOnce(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	for range 3 {
		w.hear(channeltest.Saying{Text: "hello"})
		w.report(inRoom(`"user":"U404"`))
	}
	if lookups := len(w.Calls("users.info")); lookups != 2 {
		t.Errorf("%d lookups for two people", lookups)
	}
}

func TestStalledLookupsHoldNoMessageBack(t *testing.T) {
	w := newWorkspace(t)
	w.adapter.timeouts.lookups = 20 * time.Millisecond
	w.Intercept("users.info", stalling)
	w.Intercept("conversations.replies", stalling)
	w.listen()
	if got := w.report(inRoom(`"thread_ts":"99.1"`)); got.Sender.Name != "U0P1" || got.RepliesToUs {
		t.Errorf("got %+v", got)
	}
}

func TestWhoElseIsAddressed(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	for fields, want := range map[string]bool{
		`"text":"<@U7> look"`:                        true,
		`"text":"<@` + us + `> ask <@U7|max>"`:       true,
		`"text":"<!subteam^S1|@ops> look"`:           true,
		`"text":"<!here> look"`:                      true,
		`"text":"<@` + us + `> <#C1> <!date^1^x|y>"`: false,
		`"thread_ts":"99.1","parent_user_id":"U7"`:   false,
	} {
		if got := w.report(inRoom(fields)); got.AddressesOthers != want {
			t.Errorf("%s: got %+v", fields, got)
		}
	}
}
