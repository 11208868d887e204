package telegram_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
	"parley/channels/channeltest"
)

const (
	inRoom  = `"chat":{"id":-100,"type":"supergroup"}`
	fromAda = `"from":{"id":1001,"first_name":"Ada","last_name":"King"}`
	fromUs  = `"from":{"id":4200,"is_bot":true,"first_name":"Demo"}`
	fromAny = `"from":{"id":1087968824,"is_bot":true,"first_name":"Group"}`
)

// reports returns what the adapter makes of one update.
func reports(t *testing.T, kind, content string) []channels.Message {
	t.Helper()
	b := newBench(t)
	b.Push(kind, content)
	b.supervise(t)
	b.awaitAcknowledgement(t)
	return b.receiver.Messages()
}

// inRoomWith is a message with the given fields, from Ada unless they begin with another sender.
func inRoomWith(fields string) string {
	if !strings.HasPrefix(fields, `"from"`) {
		fields = fromAda + "," + fields
	}
	return `{"message_id":7,"date":1800000000,` + inRoom + "," + fields + "}"
}

// inGroupWith is a message of the basic group that the room once was.
func inGroupWith(fields string) string {
	return strings.Replace(inRoomWith(fields), inRoom, `"chat":{"id":-5,"type":"group"}`, 1)
}

func entity(kind string, offset, length int) string {
	return fmt.Sprintf(`{"type":%q,"offset":%d,"length":%d}`, kind, offset, length)
}

func text(words string, entities ...string) string {
	return fmt.Sprintf(`"text":%q,"entities":[%s]`, words, strings.Join(entities, ","))
}

// wantFacts checks one fact, or a few, of the message that each set of fields makes.
func wantFacts[F any](t *testing.T, factsOf func(channels.Message) F, tests map[string]F) {
	t.Helper()
	for fields, want := range tests {
		got := reports(t, "message", inRoomWith(fields))
		if len(got) != 1 {
			t.Errorf("%s: reported as %+v", fields, got)
		} else if diff := cmp.Diff(want, factsOf(got[0])); diff != "" {
			t.Errorf("%s (-want +got):\n%s", fields, diff)
		}
	}
}

func TestMentionsAndText(t *testing.T) {
	t.Parallel()
	type facts struct {
		Text      string
		Mentioned bool
	}
	named := func(id int) string {
		return fmt.Sprintf(`{"type":"text_mention","offset":0,"length":4,"user":{"id":%d}}`, id)
	}
	const link = `{"type":"text_link","offset":18,"length":4,"url":"https://example.test/"}`
	wantFacts(t, func(m channels.Message) facts { return facts{m.Text, m.Mentioned} }, map[string]facts{
		text("🌧🌧 @demo_bot forecast?", entity("mention", 5, 9)):      {"🌧🌧 @demo_bot forecast?", true},
		text("@Demo_BOT, hello", entity("mention", 0, 9)):            {"hello", true},
		text("@demo_bot:) hi", entity("mention", 0, 9)):              {":) hi", true},
		text("@demo_bot", entity("mention", 0, 9)):                   {"", true},
		text("@demo_bot2 hi", entity("mention", 0, 10)):              {"@demo_bot2 hi", false},
		text("@demo_bot hi", entity("code", 0, 9)):                   {"`@demo_bot` hi", false},
		text("Demo hi", named(channeltest.TelegramBotID)):            {"hi", true},
		text("Dora hi", named(1002)):                                 {"Dora hi", false},
		text("Dora hi", entity("text_mention", 0, 4)):                {"Dora hi", false},
		text("try /help@demo_bot", entity("bot_command", 4, 14)):     {"try /help@demo_bot", true},
		text("try /help", entity("bot_command", 4, 5)):               {"try /help", false},
		text("@demo_bot a", entity("mention", 5, 9)):                 {"@demo_bot a", false},
		text("@demo_bot b", entity("mention", -1, 9)):                {"@demo_bot b", false},
		text("@demo_bot c", entity("mention", 3, -2)):                {"@demo_bot c", false},
		text("@demo_bot 🌧 read this", link, entity("mention", 0, 9)): {"🌧 read this (https://example.test/)", true},

		`"photo":[{}],"caption":"🌧 @demo_bot","caption_entities":[` + entity("mention", 3, 9) + `]`: {"🌧 @demo_bot", true},
	})
}

func TestCommands(t *testing.T) {
	t.Parallel()
	type facts struct {
		Command   *channels.Command
		Mentioned bool
	}
	wantFacts(t, func(m channels.Message) facts { return facts{m.Command, m.Mentioned} }, map[string]facts{
		text("/help", entity("bot_command", 0, 5)):             {&channels.Command{Name: "help"}, false},
		text("/help@Demo_Bot", entity("bot_command", 0, 14)):   {&channels.Command{Name: "help", Addressee: "Demo_Bot"}, true},
		text("/reset@other_bot", entity("bot_command", 0, 16)): {&channels.Command{Name: "reset", Addressee: "other_bot", ForOtherBot: true}, false},
		text("/a-b@demo_bot", entity("bot_command", 0, 2)):     {&channels.Command{Name: "a-b", Addressee: "demo_bot"}, true},
		text("@demo_bot /model x", entity("mention", 0, 9)):    {&channels.Command{Name: "model", Args: "x"}, true},
		text("@other_bot /new", entity("mention", 0, 10)):      {nil, false},
		text("/allow") + `,"forward_origin":{"type":"user"}`:   {nil, false},
	})
}

func TestTopicsAndReplies(t *testing.T) {
	t.Parallel()
	type facts struct {
		Thread      string
		RepliesToUs bool
	}
	const (
		inTopic = `"text":"hi","message_thread_id":42,"is_topic_message":true`
		inChain = `"text":"hi","message_thread_id":42`
	)
	replyTo := func(id int, fields string) string {
		return fmt.Sprintf(`,"reply_to_message":{"message_id":%d,%s}`, id, fields)
	}
	wantFacts(t, func(m channels.Message) facts { return facts{m.Place.Thread, m.RepliesToUs} }, map[string]facts{
		inTopic + replyTo(42, fromUs+`,"forum_topic_created":{"name":"Ours"}`): {"42", false},
		inTopic + replyTo(42, fromUs):                                          {"42", false},
		inTopic + replyTo(43, fromUs):                                          {"42", true},
		inTopic + replyTo(43, fromAda):                                         {"42", false},
		inChain + replyTo(42, fromUs):                                          {"", true},
		inChain + replyTo(42, `"date":0`):                                      {"", false},
		`"text":"General","message_thread_id":1,"is_topic_message":true`:       {"", false},
	})
}

func TestSenders(t *testing.T) {
	t.Parallel()
	const (
		asRoom    = `,"text":"hi","sender_chat":{"id":-100,"title":"Ops"}`
		asChannel = `,"text":"hi","sender_chat":{"id":-200,"title":"News"}`
	)
	wantFacts(t, func(m channels.Message) channels.Sender { return m.Sender }, map[string]channels.Sender{
		`"text":"hi"`:    {ID: "1001", Name: "Ada King"},
		fromAny + asRoom: {ID: "-100", Name: "Ops"},
		fromAny + asRoom + `,"author_signature":"Boss"`:                     {ID: "-100", Name: "Boss"},
		fromAny + asChannel:                                                 {ID: "-200", Name: "News"},
		`"from":{"id":777000}` + asChannel + `,"is_automatic_forward":true`: {ID: "-200", Name: "News", Bot: true},
	})
}

func TestCommandsNamePeopleByID(t *testing.T) {
	t.Parallel()
	const dora = `{"type":"text_mention","offset":9,"length":4,"user":{"id":1003}}`
	b := newBench(t)
	b.Push("message", inRoomWith(`"from":{"id":1002,"username":"Max_Power"},"text":"spam"`))
	b.Push("message", inRoomWith(text("/block 🌧Dora @max_power\n@stranger @demo_bot",
		entity("bot_command", 0, 6), dora, entity("mention", 14, 10), entity("mention", 25, 9), entity("mention", 35, 9))))
	b.supervise(t)
	got := b.receiver.Await(t, "/block 🌧Dora @max_power")
	if want := "🌧@1003 @1002\n@stranger @demo_bot"; got.Command == nil || got.Command.Args != want {
		t.Errorf("the command is %+v, want the arguments %q", got.Command, want)
	}
}

func TestQuotes(t *testing.T) {
	t.Parallel()
	type facts struct {
		Quoted          *channels.Quote
		AddressesOthers bool
	}
	const (
		fromMax = `"from":{"id":1002,"first_name":"Max"}`
		replyTo = `"text":"why?","reply_to_message":{"message_id":3,`
		excerpt = `,"quote":{"text":"two"}`
	)
	author := channels.Sender{ID: "1002", Name: "Max"}
	wantFacts(t, func(m channels.Message) facts { return facts{m.Quoted, m.AddressesOthers} }, map[string]facts{
		replyTo + fromMax + `,"caption":"one two"}`:        {&channels.Quote{ID: "3", Sender: author, Text: "one two"}, true},
		replyTo + fromMax + `,"text":"one two"}` + excerpt: {&channels.Quote{ID: "3", Sender: author, Text: "two"}, true},
		replyTo + fromMax + `,"new_chat_members":[]}`:      {nil, true},
		replyTo + fromMax + `,"forum_topic_created":{}}`:   {nil, false},
		replyTo + `"date":0}`:                              {nil, false},
		text("@someone hi", entity("mention", 0, 8)):       {nil, true},

		`"text":"why?","external_reply":{"origin":{"sender_user":{"id":1002,"first_name":"Max"}}}` + excerpt: {
			&channels.Quote{Sender: author, Text: "two"}, false,
		},
	})
}

func TestBothMigrationNoticesAreOneMessage(t *testing.T) {
	t.Parallel()
	want := []channels.Message{{
		ID: "migration:-5", BotID: "4200", FormerChat: "-5", Time: time.Unix(1800000000, 0),
		Place: channels.Place{Account: channels.Account{Platform: channels.Telegram, ID: channels.DefaultAccount}, Chat: "-100"},
	}}
	for _, notice := range []string{inGroupWith(`"migrate_to_chat_id":-100`), inRoomWith(fromAny + `,"migrate_from_chat_id":-5`)} {
		if diff := cmp.Diff(want, reports(t, "message", notice)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", notice, diff)
		}
	}
}

func TestWhatIsNotReported(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ kind, content string }{
		{"edited_message", inRoomWith(fromUs + `,"edit_date":1800000005,"text":"mine"`)},
		{"edited_message", inRoomWith(`"edit_date":1800000005,"location":{"latitude":1,"longitude":2,"live_period":900}`)},
		{"edited_message", inRoomWith(`"edit_date":1800000900,"location":{"latitude":1,"longitude":2}`)},
		{"message", inRoomWith(`"new_chat_members":[{"id":4200}]`)},
		{"message", inRoomWith(`"pinned_message":{"message_id":3,"text":"pinned"}`)},
		{"message", inRoomWith(fromUs + `,"text":"mine"`)},
		{"message", `{"message_id":7,` + fromAda + `,"text":"in no chat"}`},
		{"message", `{"message_id":7,` + inRoom + `,"text":"from nobody"}`},
		{"message", `null`},
	} {
		if got := reports(t, test.kind, test.content); len(got) != 0 {
			t.Errorf("%s %s: reported as %+v", test.kind, test.content, got)
		}
	}
}
