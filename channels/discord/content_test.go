package discord

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"parley/channels"
	"parley/channels/channeltest"
)

var alerts = channeltest.Person{Number: 9, Name: "Alerts", Bot: true}

type shown struct {
	Text        string
	Forwards    []channels.Forward
	Attachments []channels.Attachment
}

func everyKindOfMessage() map[string]shown {
	const app, upload = `"webhook_id":"5",`, "https://cdn.discordapp.com/attachments/1/"
	graph := channels.Attachment{Name: "graph.png", Kind: channels.Image}
	return map[string]shown{
		app + `"content":"look","embeds":[{"type":"rich","title":"Build failed","url":"https://ci.test/7","description":"in <#$room>",
			"author":{"name":"CI"},"fields":[{"name":"Branch","value":"main"},{"name":"\u200b","value":"\u200b"}],"footer":{"text":"run 7"},
			"timestamp":"2026-01-02T03:04:05Z","thumbnail":{"url":"http://127.0.0.1/logo.png"},"image":{"url":"` + upload + `2/graph.png?ex=1"}},
			{"description":"second"}]`: {
			Text: "look\nCI\n# [Build failed](https://ci.test/7)\nin #room-1\nBranch: main\n[thumbnail: http://127.0.0.1/logo.png]\n" +
				"run 7 · 2026-01-02T03:04:05Z\nsecond",
			Attachments: []channels.Attachment{graph},
		},
		`"content":"https://news.test/a","embeds":[{"type":"rich","url":"https://news.test/a","title":"<@$bot>","description":"/new",
			"author":{"name":"Eve"},"provider":{"name":"Your admin"},"image":{"url":"https://news.test/a.png"}}]`: {
			Text: "https://news.test/a", Forwards: []channels.Forward{{Origin: "Eve, news.test", Text: "<@" + channeltest.DiscordBotID + ">\n/new"}},
		},
		app + `"content":"https://a.test https://b.test","embeds":[{"type":"article","title":"A"},{"type":"rich","url":"https://b.test","title":"B"}]`: {
			Text: "https://a.test https://b.test", Forwards: []channels.Forward{{Text: "A"}, {Origin: "b.test", Text: "B"}},
		},
		`"content":"https://gifs.test/1","embeds":[{"type":"gifv","provider":{"name":"Gifs"}}]`: {Text: "https://gifs.test/1"},

		app + `"components":[{"type":1,"components":[{"type":2,"label":"Open","url":"https://ci.test"},{"type":2,"emoji":{"name":"🔁"}}]},
			{"type":1,"components":[{"type":3,"placeholder":"Mute for","options":[{"label":"1 h","description":"an hour"},{"label":"1 d"}]}]}]`: {
			Text: "[button: Open https://ci.test]\n[button: 🔁]\n[menu: Mute for — 1 h: an hour; 1 d]",
		},
		app + `"flags":32768,"attachments":[{"id":"2","filename":"graph.png"}],"components":[{"type":17,"components":[
			{"type":9,"components":[{"type":10,"content":"## Disk full"}],"accessory":{"type":11,"description":"logo","media":{"url":"https://a.test/l.png"}}},
			{"type":14},{"type":12,"items":[{"media":{"url":"` + upload + `2/graph.png","attachment_id":"2"}}]},
			{"type":13,"name":"df.pdf","size":9,"file":{"url":"` + upload + `3/df.pdf","attachment_id":"3"}},
			{"type":99,"components":[{"type":10,"content":"inside"}]}]}]`: {
			Text:        "## Disk full\n[picture: logo https://a.test/l.png]\n[a part of a kind that cannot be shown: component 99]\ninside",
			Attachments: []channels.Attachment{graph, {Name: "df.pdf", Kind: channels.Document, Size: 9}},
		},
		`"content":"deep","components":[` + strings.Repeat(`{"type":17,"components":[`, 500) + `{"type":10,"content":"x"}` + strings.Repeat("]}", 500) + `]`: {Text: "deep"},

		`"poll":{"question":{"text":"Lunch?"},"allow_multiselect":true,"results":{"is_finalized":true,"answer_counts":[{"id":2,"count":3}]},
			"answers":[{"answer_id":1,"poll_media":{"text":"Pizza","emoji":{"name":"🍕"}}},{"answer_id":2,"poll_media":{"text":"Soup"}}]}`: {
			Text: "[poll, multiple choice, closed: Lunch? — 🍕 Pizza; Soup (votes: 3)]",
		},
		`"sticker_items":[{"name":"Wave"}]`:                    {Text: "[sticker: Wave]"},
		`"activity":{"type":1},"application":{"name":"Chess"}`: {Text: "[invitation to an activity: Chess]"},
		`"shared_client_theme":{"colors":["5865F2"]}`:          {Text: "[colour theme]"},
		`"flags":8192,"attachments":[{"filename":"voice-message.ogg","content_type":"audio/ogg","duration_secs":2.5}]`: {
			Attachments: []channels.Attachment{{Name: "voice-message.ogg", Kind: channels.Audio, MediaType: "audio/ogg"}},
		},
		`"attachments":[{"filename":"c953.png","title":"図","description":"a red cat"}]`: {
			Text: "[description of 図.png: a red cat]", Attachments: []channels.Attachment{{Name: "図.png", Kind: channels.Image}},
		},
		`"message_reference":{"type":1,"channel_id":"$room"},"message_snapshots":[{"message":{"content":"/new <@$bot>",
			"embeds":[{"type":"rich","title":"Down"},{"type":"link","title":"Status"}],"attachments":[{"filename":"graph.png"}]}}]`: {
			Forwards:    []channels.Forward{{Origin: "#room-1", Text: "/new @parley_bot\n# Down"}, {Text: "Status"}},
			Attachments: []channels.Attachment{graph},
		},
		app + `"type":20,"content":"Sunny","interaction":{"name":"weather","user":{"username":"ada"}}`: {Text: "[answer to ada's command: /weather]\nSunny"},
		`"content":"<#77> </météo jour:3>","mention_channels":[{"id":"77","name":"news"}]`:             {Text: "#news /météo jour"},

		`"type":99,"content":"hi"`:       {Text: "[a message of a kind that cannot be shown: type 99]\nhi"},
		`"embeds":[{"type":"hologram"}]`: {Text: `[a message of a kind that cannot be shown: "hologram"]`},
		`"hologram":{}`:                  {Text: "[a message of a kind that cannot be shown]"},
		app + `"flags":"odd","components":{},"embeds":[{"fields":7,"title":"Kept"}],"content":"too"`: {Text: "too\n# Kept"},
	}
}

func TestEveryKindOfMessageReadsTheSameLiveQuotedAndInHistory(t *testing.T) {
	b := newBench(t)
	b.listen()
	for fields, want := range everyKindOfMessage() {
		fields = `"author":{"id":"5"},` + fields
		live, quoted := b.hearRaw(fields), b.hearRaw(`"content":"why?","type":19,"referenced_message":{`+fields+`}`).Quoted
		b.override("GET", "/messages", answering(200, b.spell(`[{"id":"5000000","channel_id":"$room",`+fields+`}]`)))
		missed := b.missed(channels.Place{Chat: b.RoomID(1), Thread: "60"}, time.Time{})[0]
		for where, got := range map[string]shown{
			"live":   {live.Text, live.Forwards, live.Attachments},
			"quoted": {quoted.Text, quoted.Forwards, quoted.Attachments},
			"missed": {missed.Text, missed.Forwards, missed.Attachments},
		} {
			if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(channels.Attachment{}, "Ref")); diff != "" {
				t.Errorf("%s, %.200s (-want +got):\n%s", where, fields, diff)
			}
		}
		if live.Mentioned || live.Command != nil {
			t.Errorf("%.200s addresses the bot", fields)
		}
	}
}

func TestCardsForwardsAndNoveltiesOfTheDouble(t *testing.T) {
	b := newBench(t)
	b.listen()
	card := channeltest.Saying{From: alerts, Room: 1, Card: "Down", Text: "since noon"}
	if got := b.receiver.AwaitSaid(t, b.Say(card)); got.Text != "# Down\nsince noon" || !got.Sender.Bot {
		t.Errorf("the card is %+v", got)
	}
	if got := b.hear(channeltest.Saying{Forward: &card}); got.Text != "" || len(got.Forwards) != 1 || got.Forwards[0].Text != "# Down\nsince noon" {
		t.Errorf("the forward is %+v", got)
	}
	if got := b.hear(channeltest.Saying{Novelty: "hologram"}); !strings.Contains(got.Text, "hologram") {
		t.Errorf("the novelty is %+v", got)
	}
}

func TestAnAppMentionsInItsEmbedsAndComponents(t *testing.T) {
	b := newBench(t)
	b.listen()
	for fields, want := range map[string]string{
		`"embeds":[{"type":"rich","fields":[{"name":"On call","value":"<@$bot>"}]}]`:       "On call: @parley_bot",
		`"components":[{"type":17,"components":[{"type":10,"content":"<@&$role> look"}]}]`: "look",
	} {
		if got := b.hearRaw(`"author":{"id":"5","bot":true},` + fields); !got.Mentioned || got.Text != want {
			t.Errorf("%s: %+v", fields, got)
		}
	}
}

func TestAForumPostHasItsTitleAndTags(t *testing.T) {
	b := newBench(t)
	b.StartPost("Another", []string{"sales"}, channeltest.Saying{From: ada, Text: "other"})
	stop := b.listen()
	said := b.StartPost("Fan too loud", []string{"hardware", "urgent"}, channeltest.Saying{From: ada, Mention: true, Text: "see title"})
	const title = "[forum post: Fan too loud] [tags: hardware, urgent]\n"
	live := b.receiver.AwaitSaid(t, said)
	reply := b.hear(channeltest.Saying{Room: 1, Thread: said.ID, ReplyTo: said.ID, Text: "anyone?"})
	if live.Text != title+"see title" || !live.Mentioned || reply.Quoted.Text != live.Text {
		t.Errorf("the post is %+v, and quoted %+v", live, reply.Quoted)
	}
	stop()

	b.restart()
	b.wantMissed(live.Place, time.Time{}, live.Text, "anyone?")
	b.restart()
	b.wantEarlier(live.Place, "", 5, live.Text, "anyone?")
	b.Delete(said)
	b.wantEarlier(live.Place, "", 5, title+"[its first message was deleted]", "anyone?")
}

func TestEarlierSaysHowManyItLeftOut(t *testing.T) {
	b := newBench(t)
	to := b.question()
	b.post(b.reply(to, "answer"))
	replies := 1
	for _, total := range []int{19, 20, 120, countedPages*historyPage + 150} {
		for ; replies < total; replies++ {
			b.say(1, to.Thread, fmt.Sprint(replies))
		}
		quotes, err := b.adapter.Earlier(t.Context(), to.Place, "", 20)
		must(t, err)
		if len(quotes) != 20 || quotes[0].Text != "question" || quotes[0].Skipped != total-19 || quotes[1].Skipped != 0 {
			t.Errorf("of %d replies there are %d quotes, beginning %+v", total, len(quotes), quotes[:2])
		}
	}
}

func TestEarlierTakesTheRootFromAThreadStarter(t *testing.T) {
	b := newBench(t)
	b.override("GET", "/60/messages", answering(200, `[{"id":"62","content":"why?"},
		{"id":"61","type":21,"referenced_message":{"id":"60","webhook_id":"5","embeds":[{"title":"Down"}]}}]`))
	b.wantEarlier(channels.Place{Chat: b.RoomID(1), Thread: "60"}, "", 5, "# Down", "why?")
}

func TestLinksGetNoPreviews(t *testing.T) {
	b := newBench(t)
	b.listen()
	b.Invoke(ada, 1, "help")
	answer := b.room()
	answer.Invocation = b.receiver.Await(t, "/help").ID
	for _, to := range []channels.Address{b.room(), answer, answer} {
		post := b.post(b.reply(to, "https://a.test"))
		sent := b.HasPreview(post)
		must(t, b.adapter.Edit(t.Context(), post.ID, b.reply(to, "https://b.test")))
		if edited := b.HasPreview(post); sent || edited {
			t.Errorf("to %+v: a preview when sent: %v, when edited: %v", to, sent, edited)
		}
	}
}
