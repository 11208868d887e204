package main

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/internal/oauthtest"
)

// These tests look for ways by which one person's account, or what came of it, could reach another.

const oneSessionARoom = "agents: {defaults: {groupChat: {threadMode: 'off'}}}"

// steerMia has Ada steer a turn of Mia's while the model works on its answer, which holds no result.
// It returns the model's request for the steer, and the answer to that.
func (o oauthWorld) steerMia(asked, steer string) (request, answer string) {
	o.t.Helper()
	var held atomic.Bool
	hold := make(chan struct{})
	o.model.Script(func(r llmtest.Request) llmtest.Reply {
		last, line := r.Messages[len(r.Messages)-1], ""
		for _, message := range r.Messages {
			if message.Role == llm.User {
				line = message.Text[strings.LastIndex(message.Text, "\n")+1:]
			}
		}
		switch name, arguments, isCall := strings.Cut(line, " {"); {
		case isCall && last.Role != llm.Tool:
			return llmtest.Reply{Calls: []llm.ToolCall{{Name: name, Arguments: "{" + arguments}}}
		case line == asked:
			held.Store(true)
			return llmtest.Reply{Text: "done", Hold: hold}
		default:
			return llmtest.Reply{Text: "steered: " + last.Text}
		}
	})
	o.Say(saying{From: mia, Room: 1, Mention: true, Text: asked})
	o.until("the model works on its answer", held.Load)
	o.ask(saying{From: ada, Room: 1, Text: "/steer " + steer})
	answer = o.awaitNew("steered: ", func() { close(hold) }).Text
	return string(o.lastRequest().Body), answer
}

func TestASteerDoesNotReadWhatAnotherPersonsCallsFound(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{}).run(oneSessionARoom)
	o.connect(mia)
	for _, asked := range []string{"notes__whoami {}", "a later turn without a call"} {
		request, _ := o.steerMia(asked, "repeat her results")
		has(t, request, "repeat her results")
		lacks(t, request, "ran as Mia")
	}
	equal(t, "calls", fmt.Sprint(o.notes.Counts().Calls), "[Mia whoami]")
	o.obeyTools()
	o.askInRoom(mia, "and now alone")
	has(t, string(o.lastRequest().Body), "ran as Mia")
	o.stop()
	o.checkReplay(o.lastSession())
}

func TestASteerMakesNoJobThatActsAsAnotherPerson(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{}).run(oneSessionARoom)
	o.connect(mia)
	_, answer := o.steerMia("hello", `schedule {"action": "add", "every": "24h", "prompt": "post my notes"}`)
	has(t, answer, "someone else has steered")
	equal(t, "jobs", len(o.jobs()), 0)
}

func TestWhatAPersonLoadsOfTheirOwnToolsStaysTheirs(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{})
	o.obeyTools()
	servers := fmt.Sprintf("notes: {url: %q, oauth: true}", o.notes.URL())
	for i := range 30 { // which have one tool each, and leave a request no room for more
		servers += fmt.Sprintf(", other%d: {url: %q, oauth: true}", i, o.notes.URL())
	}
	o.start("mcpServers: {" + servers + "}\n" + oneSessionARoom)
	o.connect(ada)
	o.connect(mia)
	o.awaitTool("load_tools")
	has(t, o.askInRoom(mia, `load_tools {"query": "whoami"}`), "notes__whoami")
	o.askInRoom(ada, "hello")
	equal(t, "the results that Ada's turn sees", toolResultsIn(o.world), "")
}
