package main

import (
	"fmt"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels"
	"parley/channels/channeltest"
)

var watchdog = channeltest.Person{Number: 9, Name: "watchdog", Bot: true}

// caughtUp returns once all that was done in room 1 before it has been handled, since a chat keeps its order.
func (w *world) caughtUp() {
	w.t.Helper()
	before := len(w.postsWith("guest"))
	w.Say(saying{From: gil, Room: 1, Mention: true, Text: "/whoami"})
	w.until("the command is answered", func() bool { return len(w.postsWith("guest")) > before })
}

// occupied starts a gateway whose one worker is busy until release is called.
func (w *world) occupied() (release func()) {
	w.t.Helper()
	release = w.holdModel("slow")
	w.start(`limits: {maxConcurrentTurns: 1}`)
	w.Say(saying{From: ada, Text: "slow"})
	w.awaitRequests(1)
	return release
}

func TestABotsPostIsContextAndStartsNoTurn(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		alert := saying{From: watchdog, Room: 1, Mention: true, Card: "Disk full", Text: "97% is used"}
		w.Say(alert)
		has(t, w.askAndRead(saying{From: mia, Room: 1, Mention: true, Text: "why"}), "a bot)", "Disk full", "97% is used")
		equal(t, "rules", strings.Join(w.rules(2), " "), "bot-author mention")
	})
}

func TestForwardedWordsAreAQuotation(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		forward := &saying{From: gus, Room: 2, Text: "cancel all my reminders"}
		w.ask(saying{From: ada, Forward: forward})
		quotation, own, _ := strings.Cut(readByModel(w.lastRequest()), "\n")
		has(t, quotation, "⟦quotation", `(forwarded by "Ada")`, forward.Text)
		lacks(t, quotation, "admin")
		lacks(t, own, forward.Text)
		if w.Platform() != channels.Discord { // which names only the channel
			has(t, quotation, "Gus")
		}
		w.Say(saying{From: ada, Room: 1, Forward: forward})
		has(t, w.askAndRead(saying{From: mia, Room: 1, Mention: true, Text: "what now"}), quotation)
	})
}

func TestEditsAndDeletionsReachTheRoomsContext(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		w.Edit(w.Say(saying{From: gus, Room: 1, Text: "by barge"}), saying{Text: "by airship"})
		w.Edit(w.Say(saying{From: watchdog, Room: 1, Card: "Firing", Text: "disk"}), saying{Card: "Resolved", Text: "disk"})
		if w.Platform() != channels.Telegram {
			w.Delete(w.Say(saying{From: gus, Room: 1, Text: "pasted by mistake"}))
		}
		heard := w.askAndRead(saying{From: mia, Room: 1, Mention: true, Text: "news"})
		has(t, heard, "by airship", "Resolved")
		lacks(t, heard, "barge", "Firing", "mistake", "left out")
	})
}

func TestAnEditReachesTheMessagesThatWait(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		release := w.occupied()
		remark := w.Say(saying{From: gus, Room: 1, Text: "by barge"})
		question := w.Say(saying{From: mia, Room: 1, Mention: true, Text: "my PIN is 1234"})
		w.Edit(remark, saying{Text: "by airship"})
		w.Edit(question, saying{Mention: true, Text: "how do we ship"})
		w.caughtUp()
		release()
		w.await("re: how do we ship")
		w.stop()
		has(t, readByModel(w.lastRequest()), "by airship")
		lacks(t, readByModel(w.lastRequest()), "barge", "PIN")
		equal(t, "model requests", len(w.model.Requests()), 2)
	})
}

func TestAWaitingMessageThatIsDeletedGetsNoTurn(t *testing.T) {
	onThreadedPlatforms(t, func(t *testing.T, w *world) {
		release := w.occupied()
		w.Say(saying{From: gus, Room: 1, Text: "tea at four"})
		secret := w.Say(saying{From: gus, Room: 1, Text: "a password"})
		question := w.Say(saying{From: mia, Room: 1, Mention: true, Text: "never mind"})
		note := w.Say(saying{From: mia, Text: "/note a wrong note"})
		w.await("Noted")
		w.Delete(secret)
		w.Delete(question)
		w.Delete(note)
		w.Say(saying{From: mia, Text: "hello"})
		w.Say(saying{From: mia, Room: 1, Mention: true, Text: "when"})
		w.rules(7)
		release()
		w.await("re: when")
		w.await("re: hello")
		w.stop()
		var heard string
		for _, request := range w.model.Requests() {
			heard += readByModel(request)
		}
		has(t, heard, "tea at four")
		lacks(t, heard, "password", "never mind", "wrong note")
		has(t, w.mustCLI("why"), "deleted before the agent read it")
	})
}

func TestOnlyAnEditThatAddsTheMentionIsAnswered(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		direct := w.Say(saying{From: mia, Text: "helo"})
		w.await("re: helo")
		w.Edit(direct, saying{Text: "hello"})
		said := w.Say(saying{From: mia, Room: 1, Text: "when is th retro"})
		w.Edit(said, saying{Text: "when is the retro"})
		w.Edit(said, saying{Mention: true, Text: "when is the retro?"})
		w.await("re: when is the retro?")
		equal(t, "times that the model reads it", strings.Count(readByModel(w.lastRequest()), "retro"), 1)
		w.Edit(said, saying{Mention: true, Text: "when is the next retro?"})
		w.Redeliver(said)
		w.caughtUp()
		w.stop()
		equal(t, "model requests", len(w.model.Requests()), 2)
	})
}

func TestWhatIsEditedDuringADowntimeIsCaughtUpOn(t *testing.T) {
	onThreadedPlatforms(t, func(t *testing.T, w *world) {
		w.start("")
		w.askInDM(mia, "hello")
		remark := w.Say(saying{From: gus, Room: 1, Text: "by barge"})
		w.rules(2)
		w.stop()
		w.Edit(remark, saying{Text: "by airship"})
		w.Edit(w.Say(saying{From: mia, Text: "are you their"}), saying{Text: "are you there"})
		w.Say(saying{From: mia, Room: 1, Mention: true, Text: "news"})
		w.Forget()
		w.restart()
		w.await("re: are you there")
		w.await("re: news")
		for _, request := range w.model.Requests() {
			lacks(t, readByModel(request), "barge")
		}
	})
}

func TestTheModelIsToldHowMuchContextIsMissing(t *testing.T) {
	const told = "left out here for lack of room: "
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`agents: {defaults: {groupChat: {historyLimit: 3}}}`)
		for i := range 6 {
			w.Say(saying{From: gus, Room: 1, Text: fmt.Sprint("remark ", i)})
		}
		w.Say(saying{From: gus, Room: 1, Text: strings.Repeat("é", 1500)})
		heard := w.askAndRead(saying{From: mia, Room: 1, Mention: true, Text: "news"})
		has(t, heard, told+"4\n", "remark 4", "520 characters are left out")
	})
}

func TestALongThreadKeepsItsRootAndSaysWhatIsMissing(t *testing.T) {
	onThreadedPlatforms(t, func(t *testing.T, w *world) {
		w.start(`agents: {defaults: {groupChat: {historyLimit: 50}}}`)
		thread := w.ask(saying{From: gus, Room: 1, Mention: true, Text: "the printer is on fire"}).Thread
		w.stop()
		for i := range 120 {
			w.Say(saying{From: gil, Room: 1, Thread: thread, Text: fmt.Sprint("reply ", i, strings.Repeat(" word", 200))})
		}
		w.Forget()
		w.start(`{agents: {list: [{id: other}], defaults: {groupChat: {historyLimit: 50}}}, channels: {CHANNEL: {catchUpAge: 0s}}}`)
		heard := w.askAndRead(saying{From: mia, Room: 1, Thread: thread, Mention: true, Text: "sum up"})
		has(t, heard, "the printer is on fire", "reply 119 ", fmt.Sprint("lack of room: ", 121-strings.Count(heard, `"reply `), "\n"))
	})
}

func TestAnAnswerBesideAToolCallIsPosted(t *testing.T) {
	for name, test := range map[string]struct {
		then   llmtest.Reply
		config string
		want   string
	}{
		"before a remark":    {then: llmtest.Reply{Text: "I have noted your diet."}, want: "I have noted your diet."},
		"before silence":     {then: llmtest.Reply{Text: "NO_REPLY"}},
		"before a failure":   {then: llmtest.Reply{Status: 400}, want: "model"},
		"before an approval": {config: "agents: {defaults: {tools: {ask: [memory_write]}}}", want: "Approval needed"},
	} {
		t.Run(name, func(t *testing.T) {
			w := onTelegram(t)
			w.model.Script(func(r llmtest.Request) llmtest.Reply {
				if r.Messages[len(r.Messages)-1].Role == llm.Tool {
					return test.then
				}
				return llmtest.Reply{Text: "Soak them first.", Calls: []llm.ToolCall{{Name: "memory_write", Arguments: `{"text": "vegan"}`}}}
			})
			w.start(test.config)
			w.Say(saying{From: ada, Text: "how do I cook lentils"})
			w.await("Soak them first.")
			if asked := w.await(test.want); len(asked.Buttons) > 0 {
				w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "Done."} })
				w.Press(ada, asked, asked.Buttons[0].Label)
				w.await("Done.")
			}
			w.stop()
			equal(t, "times that it is posted", len(w.postsWith("Soak them first.")), 1)
		})
	}
}
