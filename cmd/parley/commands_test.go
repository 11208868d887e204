package main

import (
	"testing"

	"parley/channels"
)

func TestCommandsAnswerWithoutAModel(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		prefix := "/"
		if w.Platform() == channels.Slack {
			prefix = "/parley "
		}
		has(t, w.next(func() { w.Invoke(gus, 1, "help") }).Text, prefix+"status", prefix+"whoami", prefix+"new", prefix+"stop", prefix+"model")
		has(t, w.next(func() { w.Invoke(mia, 1, "whoami") }).Text, w.person(mia), "member", w.RoomID(1))
		has(t, w.ask(saying{From: gus, Room: 1, Mention: true, Text: "/status"}).Text, "main", "test/one", "idle")
		has(t, w.ask(saying{From: gus, Room: 1, Mention: true, Text: "/dance"}).Text, "know that command")
		has(t, w.ask(saying{From: gus, Text: "/stop"}).Text, "nothing to stop")
		has(t, w.ask(saying{From: ada, Text: "/allow"}).Text, "for rooms")
		equal(t, "model requests", len(w.model.Requests()), 0)
	})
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
