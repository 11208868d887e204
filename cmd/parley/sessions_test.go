package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/agents/llm/llmtest"
)

func (w *world) listSessions() (records []sessionRecord) {
	w.t.Helper()
	w.must(json.Unmarshal([]byte(w.mustCLI("sessions", "list", "--json")), &records))
	return records
}

// lastSession returns the id of the most recently used session that is no sub-agent's.
func (w *world) lastSession() string {
	w.t.Helper()
	for _, record := range w.listSessions() {
		if record.Parent == "" {
			return string(record.ID)
		}
	}
	w.t.Fatal("there is no session")
	return ""
}

func (w *world) eventTypes(id string) (types []string) {
	w.t.Helper()
	for line := range strings.Lines(w.mustCLI("sessions", "export", id)) {
		var event struct {
			Type string `json:"type"`
			Seq  int    `json:"seq"`
		}
		w.must(json.Unmarshal([]byte(line), &event))
		types = append(types, event.Type)
		equal(w.t, "the sequence number", event.Seq, len(types))
	}
	return types
}

// checkReplay checks that a session's log rebuilds all the requests that the model has had.
func (w *world) checkReplay(id string) {
	w.t.Helper()
	replayed := slices.Collect(strings.Lines(w.mustCLI("sessions", "replay", id)))
	if sent := w.model.Requests(); !slices.EqualFunc(replayed, sent, func(line string, r llmtest.Request) bool {
		return strings.TrimSpace(line) == strings.TrimSpace(string(r.Body))
	}) {
		w.t.Errorf("the %d replayed requests are not the %d that were sent", len(replayed), len(sent))
	}
}

func TestReplayNeedsOnlyTheLog(t *testing.T) {
	w := inSharedThread(t)
	w.write("agent/SOUL.md", "Speak softly. \xff <b>")
	w.write("work/a", "plum \xfe\x00")
	w.startWithTools("")
	w.askInRoom(ada, `read_file {"path":"a"}`)
	w.askInRoom(gus, "你好 ⟦there⟧")
	w.ask(saying{From: mia, Room: 1, Thread: w.thread, Mention: true, Text: "look", File: "caf\u00e9.txt", Content: []byte("caf\xe9")})
	w.askInRoom(ada, "/model other/three")
	w.askInRoom(ada, "/think high")
	w.askInRoom(ada, "ls {}")
	w.stop()
	w.must(os.RemoveAll(w.path("agent")))
	w.must(os.RemoveAll(w.path("work")))
	w.configure("providers: [{id: new, api: openai, baseUrl: '" + w.model.URL() + "', models: [{id: four}]}]\nagents: {defaults: {model: new/four}}")
	w.checkReplay(w.lastSession())
}

func TestSessionsAreShownExportedAndDeleted(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	w.ask(saying{From: mia, Text: "the code is plum", File: "notes.txt", Content: []byte("quince")})
	w.askInDM(mia, "ls {}")
	id := w.lastSession()
	has(t, w.mustCLI("sessions", "list"), id, "main")
	has(t, w.mustCLI("sessions", "show", id), "Mia", "the code is plum", "calls ls")
	has(t, strings.Join(w.eventTypes(id), " "), "turn/start", "user/message", "request/header", "step/start",
		"assistant/message", "step/end", "tool/call", "tool/result", "turn/end")

	w.mustCLI("sessions", "delete", id)
	for _, command := range []string{"show", "export", "replay", "fork", "delete"} {
		output, status := w.cli("", "sessions", command, id)
		has(t, output, "no session")
		equal(t, "the status of "+command, status, 1)
	}
	has(t, w.askInDM(mia, "hello"), "re: hello")
	lacks(t, string(w.lastRequest().Body), "plum")
	w.stop()
	equal(t, "files that hold the upload", w.filesHolding("quince"), "")
}

func TestAForkAtAnyEventCanBeCarriedOn(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	w.askInDM(ada, `glob {"pattern":"plum"}`)
	w.askInDM(ada, "the code is pear")
	id := w.lastSession()
	types := w.eventTypes(id)
	fork := strings.TrimSpace(w.mustCLI("sessions", "fork", id, "--at", fmt.Sprint(slices.Index(types, "tool/call")+1)))
	output, _ := w.cli("and?\n", "chat", "--session", fork)
	has(t, output, "re: and?")
	has(t, string(w.lastRequest().Body), "plum", "outcome unknown")
	lacks(t, string(w.lastRequest().Body), "pear")
	w.mustCLI("sessions", "replay", fork)
	equal(t, "the original's events", len(w.eventTypes(id)), len(types))
}

func TestForkInChatGoesOnInTheCopy(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	has(t, w.askInDM(mia, "/fork"), "no conversation")
	w.askInDM(mia, "the code is plum")
	original := w.lastSession()
	has(t, w.askInDM(mia, "/fork"), original)
	w.askInDM(mia, "or pear")
	has(t, string(w.lastRequest().Body), "plum")
	lacks(t, w.mustCLI("sessions", "show", original), "pear")
	w.checkReplay(w.lastSession())
}

func TestAnIdleConversationStartsAfreshAndKeepsItsLog(t *testing.T) {
	w := onTelegram(t).startWithTools("session: {reset: {idle: 300ms}}")
	answer := w.ask(saying{From: mia, Text: "the code is plum"})
	w.until("the session has been idle", func() bool { return time.Since(answer.At) > 400*time.Millisecond })
	w.askInDM(mia, "and?")
	lacks(t, string(w.lastRequest().Body), "plum")
	equal(t, "sessions", len(w.listSessions()), 2)
}

func TestRetentionErasesIdleSessionsOnly(t *testing.T) {
	w := onTelegram(t).startWithTools("session: {retention: 1s}")
	release := w.sayAndHold(saying{From: gus, Text: "slow"})
	w.ask(saying{From: mia, Text: "the code is quince", File: "notes.txt", Content: []byte("quince")})
	w.until("one session is left", func() bool { return len(w.listSessions()) == 1 })
	release()
	w.await("re: slow")
	w.stop()
	equal(t, "files that hold the conversation", w.filesHolding("quince"), "")
}
