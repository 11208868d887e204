package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
)

const (
	withFallback = `agents: {defaults: {model: {primary: test/one, fallbacks: [test/two]}}}`
	askersNotice = "keep trying"
	adminsNotice = "no fallback is either"
)

// answerUnless has the model echo, but for the requests to which special returns a reply.
func (w *world) answerUnless(special func(llmtest.Request) *llmtest.Reply) {
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if reply := special(r); reply != nil {
			return *reply
		}
		return llmtest.Reply{Text: "re: " + r.LastLine()}
	})
}

// modelDown makes the model refuse every request until the returned function is called.
func (w *world) modelDown() (mend func()) {
	var back atomic.Bool
	w.answerUnless(func(llmtest.Request) *llmtest.Reply {
		if back.Load() {
			return nil
		}
		return &llmtest.Reply{Status: http.StatusServiceUnavailable}
	})
	return func() { back.Store(true) }
}

func TestQuestionsOutlastAnOutageAndARestart(t *testing.T) {
	w := onTelegram(t)
	mend := w.modelDown()
	w.start(`limits: {maxConcurrentTurns: 1}`)
	w.Say(saying{From: gus, Room: 1, Mention: true, Text: "first"})
	w.Say(saying{From: gil, Room: 1, Mention: true, Text: "second"})
	w.Say(saying{From: mia, Text: "third"})
	w.until("all three are told, with one worker", func() bool { return len(w.postsWith(askersNotice)) == 3 })
	equal(t, "who hears of the outage", w.await(adminsNotice).Chat, w.DirectID(ada))
	w.awaitRequests(12) // both turns have failed a second time
	w.killOnceSent()
	w.restart()
	mend()
	for _, question := range []string{"first", "second", "third"} {
		w.await("re: " + question)
	}
	w.stop()
	equal(t, "posts", len(w.Posts()), 7)
}

func TestStopEndsTheWaitForAModel(t *testing.T) {
	w := onTelegram(t)
	mend := w.modelDown()
	w.start("")
	has(t, w.askInDM(gus, "first"), askersNotice)
	w.Say(saying{From: gus, Text: "/stop"})
	w.await("Stopped")
	mend()
	w.askAndRead(saying{From: gus, Text: "second"})
	w.stop()
	equal(t, "answers", len(w.postsWith("re: ")), 1)
}

func TestAnUnusableAnswerIsTriedAgainAndThenGoesToTheFallback(t *testing.T) {
	for name, text := range map[string]string{"empty": "", "only thought": "<think>hm</think>", "a call": "Wait.\n<tool_call>\n<function=ls>"} {
		t.Run(name, func(t *testing.T) {
			w := onTelegram(t)
			w.model.Script(func(r llmtest.Request) llmtest.Reply {
				return llmtest.Reply{Text: map[string]string{"one": text, "two": "A real answer"}[r.Model]}
			})
			w.start(withFallback)
			equal(t, "the answer", w.askInDM(gus, "hello"), "A real answer")
			equal(t, "model requests", len(w.model.Requests()), 3)
			equal(t, "it is told of its mistake", strings.Contains(readByModel(w.model.Requests()[1]), "as text"), name == "a call")
			w.stop()
			equal(t, "calls that are charged", w.totalSpent().Calls, 3)
		})
	}
}

func TestAModelWithoutToolsChatsAndTheAdminIsToldOnce(t *testing.T) {
	w := onTelegram(t)
	w.answerUnless(func(r llmtest.Request) *llmtest.Reply {
		if len(r.Tools) == 0 {
			return nil
		}
		return &llmtest.Reply{Status: http.StatusBadRequest, Text: "gemma3:latest does not support tools"}
	})
	w.start("")
	for _, s := range []saying{{From: mia, Text: "one"}, {From: mia, Text: "two"}, {From: gus, Text: "three"}} {
		w.askAndRead(s)
	}
	w.stop()
	equal(t, "model requests", len(w.model.Requests()), 5)
	equal(t, "notices", len(w.postsWith("takes no tools")), 1)
	equal(t, "who gets it", w.await("takes no tools").Chat, w.DirectID(ada))
}

func TestAutoEndsAtAModelThatAnswers(t *testing.T) {
	w := onTelegram(t)
	w.answerUnless(func(r llmtest.Request) *llmtest.Reply {
		if r.Model == "two" {
			return nil
		}
		return &llmtest.Reply{Status: http.StatusNotFound, Text: "The model does not exist"}
	})
	w.start(`agents: {defaults: {model: auto}}`)
	w.askAndRead(saying{From: mia, Text: "first"})
	w.askAndRead(saying{From: gus, Text: "second"})
	equal(t, "model requests", len(w.model.Requests()), 3)
	w.stop()
	w.restart()
	w.askAndRead(saying{From: gus, Text: "third"})
	w.stop()
	equal(t, "notices", len(w.postsWith("test/two answers instead")), 1)
}

func TestALongRequestThatIsRefusedForNoKnownReasonIsCompacted(t *testing.T) {
	w := onTelegram(t)
	var refusals atomic.Int64
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if len(readByModel(r)) > 12_000 {
			refusals.Add(1)
			return llmtest.Reply{Status: http.StatusBadRequest, Text: "E1261"}
		}
		return llmtest.Reply{Text: "fine"}
	})
	w.start("")
	for i := range 16 {
		equal(t, "the answer", w.askInDM(gus, fmt.Sprint(i, strings.Repeat(" word", 350))), "fine")
	}
	if refusals.Load() < 2 {
		t.Errorf("%d requests were refused", refusals.Load())
	}
}

func TestNewIsAdvisedOnlyWhereItCanHelp(t *testing.T) {
	w := onTelegram(t)
	w.answerUnless(func(r llmtest.Request) *llmtest.Reply {
		if !strings.Contains(readByModel(r), "poison") {
			return nil
		}
		return &llmtest.Reply{Status: http.StatusBadRequest}
	})
	w.start("")
	lacks(t, w.askInDM(gus, "poison"), "/new")
	w.askInDM(mia, "hello")
	has(t, w.askInDM(mia, "poison"), "/new")
}

func TestASessionCompactsAt100KTokensUnlessItsWindowIsSet(t *testing.T) {
	for window, compacts := range map[string]bool{"": true, ", contextWindow: 1000000": false} {
		t.Run(fmt.Sprint(compacts), func(t *testing.T) {
			w := onTelegram(t)
			w.model.Script(func(r llmtest.Request) llmtest.Reply {
				return llmtest.Reply{Text: "NO_REPLY\n" + strings.Repeat("word ", 20_000), Usage: llm.Usage{Input: len(r.Body) / 4, Output: 1}}
			})
			w.start(fmt.Sprintf(`{providers: [{id: anthropic, baseUrl: %q, apiKey: %s}], queue: {mode: followup},
				agents: {defaults: {model: anthropic/claude-sonnet-4-6%s}}}`, w.model.URL(), modelKey, window))
			for i := range 6 {
				w.Say(saying{From: mia, Text: fmt.Sprint("message ", i)})
			}
			w.rules(6)
			w.stop()
			equal(t, "there are requests for a summary", len(w.model.Requests()) > 6, compacts)
		})
	}
}
