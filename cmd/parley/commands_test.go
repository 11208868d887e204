package main

import (
	"strings"
	"testing"

	"parley/channels"
	"parley/channels/channeltest"
)

func TestCommandsAnswerWithoutAModel(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		prefix := "/"
		if w.Platform() == channels.Slack {
			prefix = "/parley "
		}
		has(t, w.next(func() { w.Invoke(gus, 1, "help") }).Text, prefix+"status", prefix+"stop", prefix+"help all")
		has(t, w.next(func() { w.Invoke(mia, 1, "whoami") }).Text, w.person(mia), "member", w.RoomID(1))
		has(t, w.ask(saying{From: gus, Room: 1, Mention: true, Text: "/status"}).Text, "main", "test/one", "idle")
		has(t, w.ask(saying{From: gus, Room: 1, Mention: true, Text: "/dance"}).Text, "know that command")
		has(t, w.ask(saying{From: gus, Text: "/stop"}).Text, "nothing to stop")
		has(t, w.ask(saying{From: ada, Text: "/allow"}).Text, "for rooms")
		equal(t, "model requests", len(w.model.Requests()), 0)
	})
}

func TestHelpShowsWhatItsReaderCanUse(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		few := w.ask(saying{From: gus, Mention: true, Text: "/start"}).Text
		has(t, few, "new –", "stop –", "help all")
		lacks(t, few, "whoami", "teach", "model NAME")
		all := w.ask(saying{From: gus, Mention: true, Text: "/help all"}).Text
		has(t, all, "whoami", "mode agent | ask | plan")
		lacks(t, all, "autorun", "approve", "teach", "block", "model NAME")
		has(t, w.ask(saying{From: mia, Mention: true, Text: "/help"}).Text, "teach TEXT")
		lacks(t, w.ask(saying{From: ada, Mention: true, Text: "/help"}).Text, "allow", "autorun")
		has(t, w.askInRoom(ada, "/help"), "allow helpdesk", "model NAME")
		has(t, w.ask(saying{From: gus, Mention: true, Text: "/queue"}).Text, "messages that you send while I work is", "answer them one by one")
		has(t, w.ask(saying{From: gus, Mention: true, Text: "/mode ask"}).Text, "The mode is now", "I change nothing")
	})
}

func TestTelegramsMenusFollowTheRank(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	w := newWorld(t, telegram).start("")
	menuIn := func(chat string) (names string) {
		w.until("the menu is set", func() bool { return len(telegram.MenuIn(chat)) > 0 })
		for _, command := range telegram.MenuIn(chat) {
			names += "/" + command.Name + " "
		}
		return names
	}
	dmOf := func(p channeltest.Person) string { return strings.TrimPrefix(w.person(p), "telegram:") }
	for _, person := range []channeltest.Person{gus, mia, ada} {
		w.ask(saying{From: person, Text: "hello"})
	}
	equal(t, "the general menu", menuIn(""), "/help /human /status /memory /schedules /new /stop ")
	has(t, menuIn(dmOf(ada)), "/autorun", "/approve", "/teach")
	has(t, menuIn(dmOf(mia)), "/teach", "/mode ")
	lacks(t, menuIn(dmOf(mia)), "/autorun")
	equal(t, "entries in a guest's own menu", len(telegram.MenuIn(dmOf(gus))), 0)
	w.ask(saying{From: gus, Text: "/help"})
	equal(t, "a guest's menu", menuIn(dmOf(gus)), "/help /status /memory /schedules /new /stop ")
}

func TestNewForgetsForThoseWhoMay(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		thread := w.ask(saying{From: gus, Room: 1, Mention: true, Text: "the code is plum"}).Thread
		if thread == "" {
			has(t, w.askInRoom(gil, "/new"), "new conversation") // which is Gil's own
			w.askInRoom(gus, "and?")
			has(t, w.lastRequest().Messages[0].Text, "plum")
			return
		}
		has(t, w.ask(saying{From: gil, Room: 1, Thread: thread, Mention: true, Text: "/new"}).Text, "Only a member")
		w.ask(saying{From: gil, Room: 1, Thread: thread, Mention: true, Text: "and?"})
		has(t, string(w.lastRequest().Body), "plum")

		has(t, w.ask(saying{From: gus, Room: 1, Thread: thread, Mention: true, Text: "/new"}).Text, "new conversation")
		w.ask(saying{From: gil, Room: 1, Thread: thread, Mention: true, Text: "and now?"})
		lacks(t, string(w.lastRequest().Body), "plum")
	})
}

func TestARepeatedCommandActsOnce(t *testing.T) {
	w := onTelegram(t).start("")
	command := w.Say(saying{From: mia, Text: "/new"})
	w.await("new conversation")
	w.ask(saying{From: mia, Text: "the code is plum"})
	w.Redeliver(command)
	has(t, w.ask(saying{From: mia, Text: "and?"}).Text, "re: and?")
	has(t, string(w.lastRequest().Body), "plum")
}

func TestModelIsChosenByAdminsForARoomAndItsThreads(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		has(t, w.next(func() { w.Invoke(mia, 1, "model test/two") }).Text, "Only an admin")
		has(t, w.next(func() { w.Invoke(ada, 1, "model nowhere/two") }).Text, "use that model", "nowhere")
		has(t, w.next(func() { w.Invoke(ada, 1, "model test/two") }).Text, "now", "test/two")
		modelIn := func(room int) string {
			w.ask(saying{From: gus, Room: room, Mention: true, Text: "hello"})
			return w.lastRequest().Model
		}
		equal(t, "in that room", modelIn(1), "two")
		equal(t, "in another", modelIn(2), "one")
		has(t, w.next(func() { w.Invoke(ada, 1, "model default") }).Text, "test/one")
		equal(t, "after the reset", modelIn(1), "one")
	})
}

func TestStopEndsATurnForGood(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		release := w.holdModel("slow")
		w.start("")
		w.Say(saying{From: gus, Room: 1, Mention: true, Text: "slow"})
		w.awaitRequests(1)
		has(t, w.next(func() { w.Invoke(gus, 1, "stop") }).Text, "Stopped")
		w.kill()
		release()
		w.restart()
		w.stop()
		equal(t, "answers", len(w.postsWith("re: slow")), 0)
		equal(t, "model requests", len(w.model.Requests()), 1)
	})
}

func TestALowerRankCannotStopAHigherOnesTurn(t *testing.T) {
	w := inSharedThread(t)
	w.holdModel("slow")
	w.start("")
	say := func(s saying) string {
		s.Room, s.Thread, s.Mention = 1, w.thread, true
		return w.ask(s).Text
	}
	w.Say(saying{From: ada, Room: 1, Thread: w.thread, Mention: true, Text: "slow one"})
	w.awaitRequests(1)
	has(t, say(saying{From: gus, Text: "/stop"}), "someone else's")
	has(t, say(saying{From: mia, Text: "/stop"}), "someone else's")
	has(t, say(saying{From: ada, Text: "/stop"}), "Stopped")

	w.Say(saying{From: gus, Room: 1, Thread: w.thread, Mention: true, Text: "slow two"})
	w.awaitRequests(2)
	w.Say(saying{From: gil, Room: 1, Thread: w.thread, Mention: true, Text: "quick"})
	w.Say(saying{From: mia, Room: 1, Thread: w.thread, Mention: true, Text: "/stop"})
	w.await("re: quick")
	has(t, string(w.lastRequest().Body), "ended unfinished")
}
