package main

import (
	"fmt"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels"
	"parley/channels/channeltest"
)

func (w *world) messageLink(said channeltest.Said) string {
	return map[channels.Platform]string{
		channels.Telegram: "https://t.me/c/" + strings.TrimPrefix(said.Chat, "-100") + "/" + said.ID,
		channels.Discord:  "https://discord.com/channels/" + channeltest.DiscordGuild + "/" + said.Chat + "/" + said.ID,
		channels.Slack:    "https://team.slack.com/archives/" + said.Chat + "/p" + strings.ReplaceAll(said.ID, ".", ""),
	}[w.Platform()]
}

func TestWhyNamesTheRuleAndTheSettingAndShowsOthersOnlyToAdmins(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		w.Say(saying{From: gus, Room: 1, Text: "a private remark"})
		w.Say(saying{From: gil, Room: 1, Text: "another"})
		w.Say(saying{From: mia, Room: 2, Text: "elsewhere"})
		w.rules(3)
		own := w.ask(saying{From: gus, Room: 1, Mention: true, Text: "/why"}).Text
		has(t, own, "Gus", "no-mention", "requireMention")
		lacks(t, own, "Gil", "a private remark")
		all := w.next(func() { w.Invoke(ada, 1, "why") }).Text
		has(t, all, "Gus", "Gil")
		lacks(t, all, "Mia", "a private remark")
	})
}

func TestWhyFindsAMessageByItsLink(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		said := w.Say(saying{From: gus, Room: 1, Text: "unanswered"})
		w.Say(saying{From: gil, Room: 2, Text: "another"})
		w.rules(2)
		w.stop()
		found := w.mustCLI("why", w.messageLink(said))
		has(t, found, "Gus", "no-mention", "requireMention")
		lacks(t, found, "Gil", "unanswered")
		_, status := w.cli("", "why", "yesterday")
		equal(t, "status for what is no link", status, 2)
	})
}

func TestWhyExplainsAMentionThatGotNoAnswer(t *testing.T) {
	t.Run("over budget", func(t *testing.T) {
		w := onTelegram(t).start(`limits: {dailyTokens: {person: 10}}`)
		w.Say(saying{From: gus, Room: 1, Mention: true, Text: "hello"})
		w.await("tomorrow")
		has(t, w.mustCLI("why"), "limits.dailyTokens")
	})
	t.Run("the model keeps silent", func(t *testing.T) {
		w := onTelegram(t)
		w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "NO_REPLY"} })
		w.start("")
		w.Say(saying{From: gus, Room: 1, Mention: true, Text: "hello"})
		w.awaitRequests(1)
		w.stop()
		lacks(t, w.mustCLI("why"), "answered as a mention")
	})
}

func TestIgnoredTextIsKeptOnlyIfItCanBeContext(t *testing.T) {
	needsSQLite(t)
	for limit, want := range map[int]bool{0: false, 1: true} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			w := onTelegram(t).start(fmt.Sprintf(`agents: {defaults: {groupChat: {historyLimit: %d}}}`, limit))
			w.Say(saying{From: gus, Room: 1, Text: "a passing remark"})
			w.rules(1)
			w.stop()
			kept := w.read("state/parley.db") + w.read("state/parley.db-wal") + w.output.String()
			equal(t, "it is kept", strings.Contains(kept, "a passing remark"), want)
		})
	}
}
func TestTheGatewaySpeaksChinese(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	w := newWorld(t, telegram).start(`locale: zh`)
	w.Say(saying{From: gus, Room: 1, Text: "你好"})
	has(t, w.ask(saying{From: gus, Room: 1, Mention: true, Text: "/why"}).Text, "未提及机器人")
	has(t, w.ask(saying{From: gus, Room: 1, Mention: true, Text: "/pause"}).Text, "只有成员")
	has(t, w.ask(saying{From: gus, File: "voice.ogg", Content: []byte("OggS")}).Text, "语音转写")
	has(t, w.mustCLI("why"), "未提及机器人")
	w.until("the menu is set", func() bool { return len(telegram.Menu()) > 0 })
	equal(t, "the menu's first entry", telegram.Menu()[0].Description, "列出命令")
}

func TestAPublicTelegramGroupsLinkNamesNoChat(t *testing.T) {
	for link, want := range map[string]string{"https://t.me/gophers/5/77?single": " 77", "https://t.me/c/123/5/77": "-100123 77"} {
		filter, err := parseMessageLink(link)
		if got := filter.Chat + " " + filter.MessageID; got != want || err != nil {
			t.Errorf("%s gave %q and %v, want %q", link, got, err, want)
		}
	}
}

func TestAFailedTurnAnswersNoneOfTheMessagesThatItHadTaken(t *testing.T) {
	w := onTelegram(t)
	hold := make(chan struct{})
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if r.LastLine() == "first" {
			return llmtest.Reply{Hold: hold, Calls: []llm.ToolCall{{Name: "ls", Arguments: "{}"}}}
		}
		return llmtest.Reply{Status: 401}
	})
	o := w.start("").asOperator()
	w.Say(saying{From: mia, Text: "first"})
	w.awaitRequests(1)
	w.Say(saying{From: mia, Text: "second"})
	w.rules(2)
	has(t, o.get("messages"), `"result":"working"`)
	close(hold)
	w.await("API key")
	equal(t, "failed messages", strings.Count(o.get("messages?result=failed"), `"id":"default"`), 2)
}
