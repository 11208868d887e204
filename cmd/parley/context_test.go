package main

import (
	"fmt"
	"strings"
	"testing"

	"parley/channels/channeltest"
)

// onThreadedPlatforms runs a test on the platforms where the bot opens threads and can read history.
func onThreadedPlatforms(t *testing.T, test func(*testing.T, *world)) {
	onPlatformsWithRoles(t, func(t *testing.T, w *world, _ channeltest.RoleService, _, _ string) { test(t, w) })
}

func TestTheLastUnansweredMessagesTravelWithAMentionOnce(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`agents: {defaults: {groupChat: {historyLimit: 2, threadMode: "off"}}}`)
		w.Say(saying{From: gus, Room: 1, Text: "too old"})
		w.Say(saying{From: gus, Room: 1, Text: "tea at four"})
		w.Say(saying{From: gil, Room: 1, Text: "coffee at five"})
		w.Say(saying{From: gil, Room: 2, Text: "another room"})
		w.rules(4)
		w.stop()
		equal(t, "model requests", len(w.model.Requests()), 0)
		w.restart()
		heard := w.askAndRead(saying{From: mia, Room: 1, Mention: true, Text: "when"})
		lacks(t, heard, "too old", "another room")
		lines := strings.Split(heard, "\n")[1:] // after the one that counts what is left out
		has(t, lines[0], "quotation", "Gus", "tea at four")
		has(t, lines[1], "quotation", "Gil", "coffee at five")
		equal(t, "times that it is quoted", strings.Count(w.askAndRead(saying{From: mia, Room: 1, Mention: true, Text: "thanks"}), "tea at four"), 1)
	})
}

func TestAMentionDeepInAThreadFetchesWhatCameBefore(t *testing.T) {
	onThreadedPlatforms(t, func(t *testing.T, w *world) {
		thread := w.StartThread(1)
		w.Say(saying{From: gil, Room: 1, Thread: thread, Text: "the printer is on fire"})
		w.Forget()
		w.start("")
		heard := w.askAndRead(saying{From: gus, Room: 1, Thread: thread, Mention: true, Text: "help"})
		equal(t, "times that it is quoted", strings.Count(heard, "the printer is on fire"), 1)
	})
}

func TestAReplyCarriesWhatItQuotes(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`agents: {defaults: {groupChat: {historyLimit: 2}}}`)
		quoted := w.Say(saying{From: gil, Room: 1, Text: "the earth is flat"})
		w.Say(saying{From: gil, Room: 1, Text: "filler"})
		w.Say(saying{From: gil, Room: 1, Text: "more filler"})
		has(t, w.askAndRead(saying{From: gus, Room: 1, ReplyTo: quoted.ID, Mention: true, Text: "is that so"}), "Gil", "the earth is flat")
	})
}

func TestWhoeverAskedNeedsNoMentionInTheirThread(t *testing.T) {
	onThreadedPlatforms(t, func(t *testing.T, w *world) {
		w.start("")
		w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "hello"})
		thread := w.await("re: hello").Thread
		w.Say(saying{From: gil, Room: 1, Thread: thread, Text: "a bystander"})
		w.Say(saying{From: gus, Room: 1, Thread: thread, MentionOther: &gil, Text: "not for the bot"})
		has(t, w.askAndRead(saying{From: gus, Room: 1, Thread: thread, Text: "and then"}), "a bystander")
		equal(t, "rules", strings.Join(w.rules(4), " "), "mention no-mention no-mention own-thread")
	})
}

func TestARoomHasItsOwnMentionRuleAndPrompt(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`channels: {CHANNEL: {rooms: [{id: "ROOM1", requireMention: false, systemPrompt: Speak like a pirate.}]}}`)
		w.askAndRead(saying{From: gus, Room: 1, Text: "ahoy"})
		has(t, w.lastRequest().System, "Speak like a pirate.")
		w.Say(saying{From: gus, Room: 2, Text: "unheard"})
		w.askAndRead(saying{From: gus, Room: 2, Mention: true, Text: "hello"})
		lacks(t, w.lastRequest().System, "pirate")
		equal(t, "model requests", len(w.model.Requests()), 2)
	})
}

func TestBotsGetFiveTurnsInARowUntilAPersonSpeaks(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`channels: {CHANNEL: {allowBots: true}}`)
		robot := channeltest.Person{Number: 9, Name: "robot", Bot: true}
		for i := range 5 {
			w.askAndRead(saying{From: robot, Room: 1, Mention: true, Text: fmt.Sprint("ping ", i)})
		}
		w.stop()
		w.restart()
		w.Say(saying{From: robot, Room: 1, Mention: true, Text: "one too many"})
		equal(t, "rule", w.rules(6)[5], "bot-loop")
		w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "a person"})
		w.askAndRead(saying{From: robot, Room: 1, Mention: true, Text: "afresh"})
		equal(t, "model requests", len(w.model.Requests()), 7)
	})
}

func TestAnUnansweredMentionOfAnotherIsNoThreadContext(t *testing.T) {
	onThreadedPlatforms(t, func(t *testing.T, w *world) {
		release := w.holdModel("slow")
		w.start(`limits: {maxConcurrentTurns: 1}`)
		w.Say(saying{From: mia, Text: "slow"})
		w.awaitRequests(1)
		thread := w.StartThread(1)
		w.Say(saying{From: gil, Room: 1, Thread: thread, Text: "some chatter"})
		w.Say(saying{From: ada, Room: 1, Thread: thread, Mention: true, Text: "first"})
		w.Say(saying{From: gus, Room: 1, Thread: thread, Mention: true, Text: "second"})
		w.rules(4)
		release()
		w.await("re: second")
		has(t, readByModel(w.model.Requests()[1]), "some chatter")
		lacks(t, readByModel(w.model.Requests()[1]), "second")
	})
}
