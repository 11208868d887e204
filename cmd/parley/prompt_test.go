package main

import (
	"strings"
	"testing"
)

func TestThePromptHasAFixedOrder(t *testing.T) {
	w := onTelegram(t)
	for _, name := range []string{"SOUL", "TOOLS", "WORKFLOW", "CLAUDE", "MEMORY"} {
		w.write("agent/"+name+".md", "from "+name)
	}
	w.write("work/AGENTS.md", "from the workspace")
	w.startWithTools("agents: {defaults: {systemPrompt: from the config, identity: {name: Alex}}}")
	w.askInDM(ada, "hello")
	rest := w.lastRequest().System
	for _, part := range []string{
		"You are Alex", "NO_REPLY", "from SOUL", "from the config", "from TOOLS", "from WORKFLOW",
		"from CLAUDE", "from the workspace", "code-review", "from MEMORY",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in %q", part, w.lastRequest().System)
		}
	}
}

func TestAnEditToThePromptAppliesFromTheNextTurn(t *testing.T) {
	w := onTelegram(t)
	w.write("agent/SOUL.md", "Speak softly.")
	w.startWithTools("")
	release := w.sayAndHold(saying{From: mia, Text: "ls {}"})
	w.write("agent/SOUL.md", "Shout.")
	release()
	w.await("result: ")
	has(t, w.lastRequest().System, "Speak softly.")
	w.askInDM(mia, "hello")
	has(t, w.lastRequest().System, "Shout.")
	lacks(t, w.lastRequest().System, "Speak softly.")
}

func TestTheFirstRequestWithEveryToolIsUnder10KB(t *testing.T) {
	w := onTelegram(t)
	w.write("handbook/a.md", "plum")
	w.startWithTools("agents: {defaults: {sandbox: {mode: 'off'}, knowledge: [handbook]}}\nsearch: {backend: searxng, url: '" + w.model.URL() + "'}")
	for _, model := range []string{"test/one", "other/three"} {
		w.askInDM(ada, "/new")
		w.askInDM(ada, "/model "+model)
		w.askInDM(ada, "hello")
		request := w.lastRequest()
		has(t, strings.Join(request.Tools, " "), "bash", "search_docs", "web_search", "spawn_agent", "send_file")
		if size := len(request.Body); size >= 10_000 {
			t.Errorf("the first request to %s has %d bytes", model, size)
		}
	}
}

func TestAnAdminsFirstRequestIsUnder8KB(t *testing.T) {
	w := onTelegram(t).start(shellConfig)
	for _, room := range []int{0, 1} {
		w.ask(saying{From: ada, Room: room, Mention: room > 0, Text: "hi"})
		has(t, strings.Join(w.lastRequest().Tools, " "), "bash", "read_chat", "post_message", "react", "ask_choice")
		if size := len(w.lastRequest().Body); size >= 8000 {
			t.Errorf("the first request in room %d has %d bytes", room, size)
		}
	}
}
