package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"parley/channels/channeltest"
)

// pushMention has Gus mention the bot in a Telegram chat that the double does not know, or at another time.
func pushMention(telegram *channeltest.Telegram, kind, chat string, id int, at time.Time, text string) {
	telegram.Push(kind, fmt.Sprintf(`{"message_id":%d,"date":%d,"from":{"id":3,"first_name":"Gus"},"chat":{"id":%s,"type":"supergroup"},
		"text":"@demo_bot %s","entities":[{"type":"mention","offset":0,"length":9}]}`, id, at.Unix(), chat, text))
}

func TestWhatWasMissedInRoomsThreadsAndDMsIsAnsweredOnce(t *testing.T) {
	onThreadedPlatforms(t, func(t *testing.T, w *world) {
		w.start(`channels: {CHANNEL: {rooms: ["ROOM2"]}}`)
		w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "before"})
		w.askAndRead(saying{From: mia, Text: "earlier"})
		thread := w.await("re: before").Thread
		w.stop()
		w.until("the gateway is gone", func() bool { return !w.Connected() })
		w.Say(saying{From: gil, Room: 1, Mention: true, Text: "missed in the room"})
		for range 120 {
			w.Say(saying{From: gil, Room: 1, Text: "chatter"})
		}
		w.Say(saying{From: gus, Room: 1, Thread: thread, Text: "missed in the thread"})
		w.Say(saying{From: gil, Room: 2, Mention: true, Text: "missed in a listed room"})
		w.Say(saying{From: mia, Text: "missed in the DM"})
		w.Forget()
		w.restart()
		w.until("all four are answered", func() bool { return len(w.postsWith("re: missed")) >= 4 })
		w.stop()
		w.until("the gateway is gone", func() bool { return !w.Connected() })
		w.Say(saying{From: gil, Room: 1, Mention: true, Text: "later"})
		w.Forget()
		w.restart()
		w.await("re: later")
		w.stop()
		equal(t, "posts", len(w.Posts()), 7)
	})
}

func TestWhatWasMissedBetweenTwoConnectionsIsAnswered(t *testing.T) {
	onThreadedPlatforms(t, func(t *testing.T, w *world) {
		w.start("")
		w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "before"})
		w.Disconnect()
		w.Say(saying{From: gus, Room: 1, Mention: true, Text: "in the gap"})
		w.Forget()
		w.await("re: in the gap")
		w.stop()
		equal(t, "posts", len(w.Posts()), 2)
	})
}

func TestWhoJoinedWhileTheGatewayWasAwayIsWelcomed(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`channels: {CHANNEL: {rooms: [{id: "ROOM1", welcome: "Welcome aboard."}]}}`)
		w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "before"})
		w.stop()
		w.until("the gateway is gone", func() bool { return !w.Connected() })
		w.Join(channeltest.Person{Number: 50, Name: "New"}, 1)
		w.Forget()
		w.restart()
		equal(t, "where the welcome is", w.await("Welcome aboard.").Chat, w.RoomID(1))
	})
}

func TestWhatWasMissedAfterDiscordEndedTheSessionIsAnswered(t *testing.T) {
	t.Parallel()
	discord := channeltest.NewDiscord(t)
	w := newWorld(t, discord).start("")
	w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "before"})
	discord.InvalidateSession()
	w.Say(saying{From: gus, Room: 1, Mention: true, Text: "in the gap"})
	w.await("re: in the gap")
	w.stop()
	equal(t, "posts", len(w.Posts()), 2)
}

func TestACommandBetweenTwoConnectionsToDiscordIsAnswered(t *testing.T) {
	t.Parallel()
	discord := channeltest.NewDiscord(t)
	w := newWorld(t, discord).start("")
	w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "before"})
	w.Disconnect()
	w.Invoke(gus, 1, "whoami")
	w.Say(saying{From: gus, Room: 1, Mention: true, Text: "in the gap"})
	w.await(w.UserID(gus))
	w.await("re: in the gap")
	w.stop()
	equal(t, "posts", len(w.Posts()), 3)
	equal(t, "identifies", discord.Identifies(), 1)
}

func TestWhatIsOlderThanTheCatchUpAgeIsLeft(t *testing.T) {
	onThreadedPlatforms(t, func(t *testing.T, w *world) {
		w.start(`channels: {CHANNEL: {catchUpAge: 1ms}}`)
		w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "before"})
		w.stop()
		w.until("the gateway is gone", func() bool { return !w.Connected() })
		w.Say(saying{From: gus, Room: 1, Mention: true, Text: "stale"})
		w.Forget()
		w.restart()
		w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "fresh"})
		w.stop()
		equal(t, "posts", len(w.Posts()), 2)
	})
}

func TestMentionsSpreadOverADowntimeAreNotThrottledAsABurst(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	w := newWorld(t, telegram)
	for i := range 3 {
		pushMention(telegram, "message", w.RoomID(1), 50+i, time.Now().Add(time.Duration(i-3)*time.Hour), "hourly")
	}
	w.start(`limits: {turnsPerMinute: 2}`)
	equal(t, "rules", strings.Join(w.rules(3), " "), "mention mention mention")
}

func TestASupergroupKeepsItsGroupsSettingsAndHistory(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	w := newWorld(t, telegram).start(`channels: {CHANNEL: {groupPolicy: allowlist, rooms: [{id: "ROOM1", systemPrompt: Speak like a pirate.}]}}`)
	w.ask(saying{From: ada, Room: 1, Mention: true, Text: "/model test/two"})
	w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "the code is plum"})
	w.Say(saying{From: gil, Room: 1, Text: "tea at four"})
	telegram.Push("message", fmt.Sprintf(`{"message_id":90,"date":1800000000,"chat":{"id":%s,"type":"group"},"migrate_to_chat_id":%s}`, w.RoomID(1), w.RoomID(2)))
	w.until("the notice is confirmed", func() bool { return w.Unacknowledged() == 0 })
	w.stop()
	w.restart()
	has(t, w.askAndRead(saying{From: gus, Room: 2, Mention: true, Text: "which code"}), "plum", "tea at four")
	has(t, w.lastRequest().System, "pirate")
	equal(t, "model", w.lastRequest().Model, "two")
	equal(t, "chat", w.await("re: which code").Chat, w.RoomID(2))
}

func TestAnEditOfAnOldMentionStartsNoTurn(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	w := newWorld(t, telegram).start("")
	pushMention(telegram, "edited_message", w.RoomID(1), 50, time.Now().AddDate(0, -2, 0), "edited")
	w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "written"})
	w.stop()
	equal(t, "model requests", len(w.model.Requests()), 1)
}

func TestAMessageDeliveredAgainAfterARestartStartsNoTurn(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		said := w.Say(saying{From: gus, Room: 1, Mention: true, Text: "once"})
		w.await("re: once")
		w.stop()
		w.restart()
		w.Redeliver(said)
		w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "after"})
		w.stop()
		equal(t, "model requests", len(w.model.Requests()), 2)
	})
}
