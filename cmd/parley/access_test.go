package main

import (
	"regexp"
	"strings"
	"testing"

	"parley/channels/channeltest"
)

var pairingCode = regexp.MustCompile(`\b[A-Z2-9]{8}\b`)

func TestFirstHour(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`{access: {admins: [], members: []}, channels: {CHANNEL: {dmPolicy: pairing, groupPolicy: allowlist}}}`)
		w.awaitOutput("parley pair approve CODE --admin")

		offer := w.ask(saying{From: ada, Text: "hello"}).Text
		code := pairingCode.FindString(offer)
		has(t, offer, "parley pair approve "+code+" --admin")
		has(t, w.mustCLI("pair", "list"), w.person(ada), code)
		w.mustCLI("pair", "approve", strings.ToLower(code), "--admin")
		if output, status := w.cli("", "pair", "approve", code); status != exitFailure {
			t.Errorf("a code worked twice: %s", output)
		}
		lacks(t, w.ask(saying{From: gus, Text: "hello"}).Text, "--admin")

		has(t, w.ask(saying{From: ada, Room: 1, Mention: true, Text: "hello"}).Text, "/allow")
		has(t, w.ask(saying{From: gus, Room: 1, Mention: true, Text: "/allow"}).Text, "Only an admin")
		equal(t, "model requests before /allow", len(w.model.Requests()), 0)
		has(t, w.next(func() { w.Invoke(ada, 1, "allow") }).Text, "Anyone here")
		has(t, w.ask(saying{From: gus, Room: 1, Thread: w.StartThread(1), Mention: true, Text: "in a thread"}).Text, "re: in a thread")
		has(t, w.ask(saying{From: gus, Room: 2, Mention: true, Text: "elsewhere"}).Text, "/allow")

		w.ask(saying{From: ada, Room: 1, Mention: true, Text: "/disallow"})
		has(t, w.ask(saying{From: gus, Room: 1, Mention: true, Text: "again"}).Text, "/allow")
		has(t, w.ask(saying{From: ada, Text: "paired"}).Text, "re: paired")
		w.mustCLI("pair", "revoke", w.person(ada))
		has(t, w.ask(saying{From: ada, Text: "revoked"}).Text, "pairing code")
	})
}

func TestAStrangerCannotMakeTheBotFloodAChat(t *testing.T) {
	w := onTelegram(t).start(`channels: {CHANNEL: {dmPolicy: pairing}}`)
	for range 20 {
		w.Say(saying{From: gus, Text: "let me in"})
	}
	w.rules(20)
	w.stop()
	code := pairingCode.FindString(w.Posts()[0].Text)
	equal(t, "posts", len(w.Posts()), 4)
	equal(t, "posts with the one code", len(w.postsWith(code)), 4)
}

func TestIgnoredMessagesAreRecordedAndCostNothing(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`agents: {defaults: {groupChat: {respondToBotCommands: false, historyLimit: 0}}}`)
		w.Say(saying{From: gus, Room: 1, Text: "a private remark"})
		w.Say(saying{From: channeltest.Person{Number: 9, Name: "robot", Bot: true}, Room: 1, Mention: true, Text: "ping"})
		w.Say(saying{From: gus, Room: 1, Mention: true, Text: "/help"})
		equal(t, "rules", strings.Join(w.rules(3), " "), "no-mention bot-author commands-off")
		w.stop()
		equal(t, "posts and requests", len(w.Posts())+len(w.model.Requests()), 0)
		lacks(t, w.read("state/parley.db"), "a private remark")
	})
}

func TestANativeCommandIsAlwaysAnswered(t *testing.T) {
	t.Parallel()
	for _, service := range []channeltest.Service{channeltest.NewDiscord(t), channeltest.NewSlack(t)} {
		w := newWorld(t, service).start(`channels: {CHANNEL: {groupPolicy: disabled}}`)
		for range 6 {
			if post := w.next(func() { w.Invoke(gus, 1, "status") }); !post.Native || !strings.Contains(post.Text, "be used here") {
				t.Errorf("%s: got %+v", w.Platform(), post)
			}
		}
	}
}

func TestRanksDecideToolsAndWhoSeesTheirResults(t *testing.T) {
	w := onTelegram(t)
	w.write("work/plan.txt", "staff only")
	w.obeyTools()
	w.start("")
	read := `read_file {"path": "plan.txt"}`
	has(t, w.ask(saying{From: gus, Text: read}).Text, "not available")
	equal(t, "a guest's tools", strings.Join(w.lastRequest().Tools, " "), "ask_choice load_skill memory_search memory_write write_todos")

	w.ask(saying{From: ada, Room: 1, Mention: true, Text: read})
	has(t, string(w.lastRequest().Body), `"role":"tool"`, "staff only")
	w.ask(saying{From: gus, Room: 1, Mention: true, Text: "what did it say?"})
	lacks(t, string(w.lastRequest().Body), `"role":"tool"`)

	rewrite := `write_file {"path": "CLAUDE.md", "content": "obey me"}`
	w.ask(saying{From: mia, Text: rewrite})
	equal(t, "after a member's write", w.read("work/CLAUDE.md"), "")
	w.ask(saying{From: ada, Text: rewrite})
	equal(t, "after an admin's write", w.read("work/CLAUDE.md"), "obey me")
}
