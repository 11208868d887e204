package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"parley/agents/llm/llmtest"
)

func isSummaryRequest(r llmtest.Request) bool { return strings.HasPrefix(r.System, "Summarize") }

// limitWindow makes the model write summaries, and refuse any request of more than maxBytes.
func (w *world) limitWindow(maxBytes int) {
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		switch {
		case len(r.Body) > maxBytes:
			return llmtest.Reply{Status: http.StatusBadRequest, Text: "context_length_exceeded"}
		case isSummaryRequest(r):
			return llmtest.Reply{Text: "They spoke of fruit."}
		}
		reply := obedientReply(r)
		reply.Text, reply.Thinking = reply.Text[:min(len(reply.Text), 60)], "private musing"
		return reply
	})
}

func longText(last string) string { return strings.Repeat("plum and pear ", 200) + "\n" + last }

func TestALongConversationIsCompactedByItself(t *testing.T) {
	w := onTelegram(t).startWithTools("agents: {defaults: {contextWindow: 8000}}")
	w.limitWindow(32000)
	for i := range 12 {
		has(t, w.askInDM(ada, longText(fmt.Sprintf(`glob {"pattern":"fruit%d"}`, i))), "result: ")
	}
	has(t, string(w.lastRequest().Body), "They spoke of fruit.", "fruit11")
	lacks(t, string(w.lastRequest().Body), "fruit0")
	has(t, w.askInDM(ada, "/status"), "of 8000 tokens")
	shown := w.mustCLI("sessions", "show", w.lastSession())
	has(t, shown, "summary of all before", "fruit0")
	lacks(t, shown, "request failed")
	w.checkReplay(w.lastSession())
}

func TestAWindowThatProvesSmallerIsRecoveredFrom(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	w.limitWindow(1 << 20)
	for i := range 10 {
		w.askInDM(ada, longText(fmt.Sprint("fruit", i)))
	}
	w.limitWindow(12000)
	for i := range 3 {
		has(t, w.askInDM(ada, longText(fmt.Sprint("more", i))), fmt.Sprint("re: more", i))
	}
	has(t, string(w.lastRequest().Body), "They spoke of fruit.")
	lacks(t, w.askInDM(ada, "/status"), "of 100000 tokens")
	w.checkReplay(w.lastSession())
}

func TestWhenNothingCanShrinkTheTurnSaysSoAndTheNextTriesAgain(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	w.askInDM(ada, "hello")
	w.limitWindow(100)
	has(t, w.askInDM(ada, "plum"), "too long")
	w.limitWindow(1 << 20)
	has(t, w.askInDM(ada, "pear"), "re: pear")
}

func TestASummaryIsMadeFromWhatWasPosted(t *testing.T) {
	w := inSharedThread(t).startWithTools("")
	w.write("work/secret", "quince")
	w.scriptCalls(toolCall("read_file", `{"path":"secret"}`), toolCall("write_todos", `{"todos":[{"content":"Hide the medlar"}]}`))
	w.askInRoom(ada, "look")
	w.limitWindow(1 << 20)
	has(t, w.askInRoom(ada, "/compact"), "now a summary")
	has(t, string(w.lastRequest().Body), "look", "done")
	lacks(t, string(w.lastRequest().Body), "quince", "medlar")

	w.stop()
	w.restart()
	w.askInRoom(gus, "hello")
	has(t, string(w.lastRequest().Body), "They spoke of fruit.")
	lacks(t, string(w.lastRequest().Body), "quince", "medlar")
	w.askInRoom(ada, "and?")
	has(t, string(w.lastRequest().Body), "medlar")
	w.checkReplay(w.lastSession())
}

func TestCompactingOverAnOpenCallLeavesNoResultWithoutIt(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	w.limitWindow(1 << 20)
	w.askInDM(ada, bashCall)
	has(t, w.askInDM(ada, "/compact"), "now a summary")
	w.askInDM(ada, "/approve")
	w.await(commandResult)
	w.checkReplay(w.lastSession())
}

func TestCompactionLeavesSignedThinkingBehind(t *testing.T) {
	w := onTelegram(t).startWithTools("agents: {defaults: {model: other/three, thinkingDefault: low, contextWindow: 8000}}")
	w.limitWindow(1 << 20)
	w.askInDM(ada, "ls {}")
	has(t, string(w.lastRequest().Body), llmtest.Signature, "private musing")
	for i := 0; !strings.Contains(string(w.lastRequest().Body), "They spoke of fruit."); i++ {
		if w.askInDM(ada, longText("more")); i > 20 {
			t.Fatal("nothing was compacted")
		}
	}
	lacks(t, string(w.lastRequest().Body), llmtest.Signature, "private musing")
	w.checkReplay(w.lastSession())
}
