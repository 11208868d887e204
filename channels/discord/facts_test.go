package discord

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"parley/channels"
	"parley/channels/channeltest"
)

// spell spells out the names of the double's ids.
func (b *bench) spell(data string) string {
	return strings.NewReplacer(
		"$bot", channeltest.DiscordBotID, "$role", channeltest.DiscordBotRole, "$staff", channeltest.DiscordStaffRole,
		"$guild", channeltest.DiscordGuild, "$room", b.RoomID(1),
	).Replace(data)
}

func (b *bench) raw(event, data string) { b.Dispatch(event, json.RawMessage(b.spell(data))) }

// hearRaw returns the report of a guild message with these fields.
func (b *bench) hearRaw(fields string) channels.Message {
	b.t.Helper()
	seen := len(b.receiver.Messages())
	b.raw("MESSAGE_CREATE", fmt.Sprintf(`{"id":"%d","guild_id":"$guild","channel_id":"$room","member":{},%s}`, seen+1, fields))
	channeltest.Until(b.t, "it reports "+fields, func() bool { return len(b.receiver.Messages()) > seen })
	return b.receiver.Messages()[seen]
}

func TestFactsOfAMessage(t *testing.T) {
	b := newBench(t)
	b.needRoles("8")
	b.listen()
	own := b.post(b.reply(b.room(), placeholder))
	type facts = channels.Message
	const us = `"mentions":[{"id":"$bot","username":"parley_bot"}]`
	for fields, want := range map[string]facts{
		`"content":"<@!$bot>, hi"`:                                 {Text: "hi", Mentioned: true},
		`"content":"<@$bot>"`:                                      {Mentioned: true},
		`"content":"ask <@$bot> now",` + us:                        {Text: "ask @parley_bot now", Mentioned: true},
		`"content":"<@&$role> hi","mention_roles":["$role"]`:       {Text: "hi", Mentioned: true},
		`"content":"<@&$staff> hi","mention_roles":["$staff"]`:     {Text: "@staff hi", AddressesOthers: true},
		`"content":"@everyone hi","mention_everyone":true`:         {Text: "@everyone hi", AddressesOthers: true},
		`"content":"<#$room> <a:wave:12> </help:3> <t:0:R> <@99>"`: {Text: "#room-1 :wave: /help 1970-01-01 00:00 UTC <@99>"},

		`"content":"<@&$role> /new"`:  {Text: "/new", Mentioned: true, Command: &channels.Command{Name: "new"}},
		`"content":"/new@Parley_Bot"`: {Text: "/new@Parley_Bot", Mentioned: true, Command: &channels.Command{Name: "new", Addressee: "Parley_Bot"}},
		`"content":"<@7> /new","mentions":[{"id":"7","username":"x","member":{"nick":"Rex"}}]`: {Text: "@Rex /new", AddressesOthers: true},
		`"content":"/code-review a\nb"`: {Text: "/code-review a\nb", Command: &channels.Command{Name: "code-review", Args: "a\nb"}},
		`"content":"/block <@!7> in <#$room>","mentions":[{"id":"7","username":"x"}]`: {
			Text: "/block @x in #room-1", AddressesOthers: true, Command: &channels.Command{Name: "block", Args: "@7 in #room-1"},
		},

		`"content":"yes","type":19,"referenced_message":{"author":{"id":"$bot"},"content":"so?"},` + us: {
			Text: "yes", RepliesToUs: true, Quoted: &channels.Quote{Sender: channels.Sender{ID: channeltest.DiscordBotID}, ByUs: true, Text: "so?"},
		},
		`"content":"yes","type":19,"referenced_message":{"author":{"id":"7"},"content":"<#$room>?"}`: {
			Text: "yes", AddressesOthers: true, Quoted: &channels.Quote{Sender: channels.Sender{ID: "7"}, Text: "#room-1?"},
		},
		`"content":"and","author":{"id":"7"},"type":19,"referenced_message":{"author":{"id":"7"},"type":7}`: {
			Text: "and", Sender: channels.Sender{ID: "7"}, Quoted: &channels.Quote{Sender: channels.Sender{ID: "7"}, Text: "[a notice from Discord]"},
		},
		`"content":"yes","type":19,"message_reference":{"message_id":"` + own.ID + `"}`: {
			Text: "yes", RepliesToUs: true,
			Quoted: &channels.Quote{ID: own.ID, Sender: channels.Sender{ID: channeltest.DiscordBotID, Name: "parley_bot", Bot: true}, ByUs: true, Text: placeholder},
		},
		`"content":"yes","type":19,"message_reference":{"message_id":"4"},"referenced_message":null`: {Text: "yes"},

		`"content":"new","nonce":17`: {Text: "new"},

		`"content":"hi","webhook_id":"5","author":{"id":"5","username":"CI"}`: {Text: "hi", Sender: channels.Sender{ID: "5", Name: "CI", Bot: true}},
		`"content":"hi","author":{"id":"6","global_name":"Al"},"member":{"nick":"Boss","roles":["8","9"]}`: {
			Text: "hi", Sender: channels.Sender{ID: "6", Name: "Boss", Roles: []string{"8"}},
		},
	} {
		if diff := cmp.Diff(want, b.hearRaw(fields), cmpopts.IgnoreFields(facts{}, "ID", "BotID", "Place", "Space", "RoomName", "Names", "Time", "CanStartThread")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", fields, diff)
		}
	}
}

func TestNoticesAndUnreadableEventsAreSkipped(t *testing.T) {
	b := newBench(t)
	b.listen()
	for _, fields := range []string{`"type":6`, `"type":18,"content":"a thread"`, `"content":"x","author":{"system":true}`, `"type":21`, `"type":46`} {
		b.raw("MESSAGE_CREATE", `{"id":"9","guild_id":"$guild","channel_id":"$room",`+fields+`}`)
	}
	b.raw("INTERACTION_CREATE", `{"id":"9","type":4,"guild_id":"$guild","channel_id":"$room","data":{"name":"autocomplete"}}`)
	b.raw("GUILD_CREATE", `{"id":5}`)
	b.raw("MESSAGE_UPDATE", `{"id":"9","guild_id":"$guild","channel_id":"$room","content":"edited","embeds":[{"type":"link"}]}`)
	if got := b.hearRaw(`"content":"spoken"`); got.Text != "spoken" || b.logged("cannot be read") != 1 {
		t.Errorf("the first report is %+v", got)
	}
}

func TestRoleOfAGuildJoinedLater(t *testing.T) {
	b := newBench(t)
	b.listen()
	b.raw("GUILD_ROLE_CREATE", `{"guild_id":"50","role":{"id":"51","tags":{"bot_id":"$bot"}}}`)
	b.raw("GUILD_ROLE_CREATE", `{"guild_id":"50","role":{"id":"52","tags":{"bot_id":"7"}}}`)
	if !b.hearRaw(`"guild_id":"50","content":"<@&51> hi"`).Mentioned || b.hearRaw(`"guild_id":"50","content":"<@&52> hi"`).Mentioned {
		t.Error("only the bot's own role is a mention")
	}
}

func TestPlacesOfOtherChannels(t *testing.T) {
	b := newBench(t)
	b.override("GET", "/channels/60", answering(200, `{"id":"60","type":11,"parent_id":"15"}`))
	b.override("GET", "/channels/64", answering(200, `{"id":"64","type":12,"parent_id":"15"}`))
	b.override("GET", "/channels/61", answering(200, `{"id":"61","type":2,"parent_id":"4"}`))
	b.override("GET", "/channels/62", answering(200, `{"id":"62","type":5,"parent_id":"4"}`))
	b.listen()
	for id, want := range map[string]struct {
		chat, thread      string
		canStart, private bool
	}{
		"60": {chat: "15", thread: "60"},   // a forum post
		"61": {chat: "61"},                 // a voice channel's chat
		"62": {chat: "62", canStart: true}, // announcements
		"64": {chat: "15", thread: "64", private: true},
		"63": {chat: "63"}, // deleted
	} {
		got := b.hearRaw(`"content":"hi","channel_id":"` + id + `"`)
		if got.Place.Chat != want.chat || got.Place.Thread != want.thread || got.CanStartThread != want.canStart || got.PrivateThread != want.private {
			t.Errorf("channel %s: %+v", id, got)
		}
	}
}

func TestAFailedLookupHoldsUpOnlyItsChannel(t *testing.T) {
	b := newBench(t)
	b.override("GET", "/channels/60", answering(503, ""))
	b.listen()
	b.raw("MESSAGE_CREATE", `{"id":"9","guild_id":"$guild","channel_id":"60","content":"inside"}`)
	b.awaitLog("not stored yet")
	b.hear(channeltest.Saying{Room: 2, Text: "elsewhere"})

	b.override("GET", "/channels/60", answering(200, `{"id":"60","type":11,"parent_id":"15"}`))
	if got := b.receiver.Await(t, "inside"); got.Place.Thread != "60" {
		t.Errorf("the place is %+v", got.Place)
	}
	b.override("GET", "/channels/60", answering(503, ""))
	b.hearRaw(`"channel_id":"60","content":"no second lookup"`)
}
