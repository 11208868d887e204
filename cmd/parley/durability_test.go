package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"parley/agents/llm/llmtest"
	"parley/channels"
	"parley/channels/channeltest"
)

func TestOpenTurnsAreAnsweredOnceAfterAKill(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		const people = 20
		release := w.holdModel("question")
		w.start("")
		for i := range people {
			w.Say(saying{From: channeltest.Person{Number: 100 + i, Name: "Guest"}, Text: fmt.Sprintf("question %d.", i)})
		}
		w.awaitRequests(people)
		w.kill()
		release()
		w.restart()
		w.stop()
		for i := range people {
			equal(t, fmt.Sprint("answers to question ", i), len(w.postsWith(fmt.Sprintf("re: question %d.", i))), 1)
		}
	})
}

func TestAStoredReplyIsSentAfterAKillWithoutAskingAgain(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("")
		w.NextSends(channeltest.RateLimited)
		w.Say(saying{From: mia, Text: "hello"})
		w.awaitOutput("a send failed")
		w.kill()
		w.restart()
		w.stop()
		equal(t, "answers", len(w.postsWith("re: hello")), 1)
		equal(t, "model requests", len(w.model.Requests()), 1)
	})
}

func TestAReplyThatArrivedJustBeforeAKillIsNotRepeated(t *testing.T) {
	t.Parallel()
	for _, service := range []channeltest.Service{channeltest.NewDiscord(t), channeltest.NewSlack(t)} {
		w := newWorld(t, service).start("")
		w.NextSends(channeltest.AnswerLost)
		w.ask(saying{From: mia, Room: 1, Mention: true, Text: "hello"})
		w.kill()
		w.restart()
		w.stop()
		equal(t, "answers on "+string(w.Platform()), len(w.Posts()), 1)
	}
}

func TestSendsOfUnknownOutcomeAreSettled(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`queue: {mode: followup}`)
		w.NextSends(channeltest.RequestLost, channeltest.RequestLost)
		w.ask(saying{From: mia, Text: "never arrived"})
		w.NextSends(channeltest.AnswerLost)
		w.ask(saying{From: mia, Text: "did arrive"})
		w.stop()
		copies := 1
		if w.Platform() == channels.Telegram {
			copies = 2 // it has no way to ask
		}
		equal(t, "copies of the lost request", len(w.postsWith("never arrived")), 1)
		equal(t, "copies of the unconfirmed one", len(w.postsWith("did arrive")), copies)
	})
}

func TestARefusedChunkDoesNotHoldUpTheRest(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: strings.Repeat("word ", 1000) + "the end"}
	})
	w.start("")
	w.NextSends(channeltest.Forbidden)
	has(t, w.ask(saying{From: mia, Text: "go"}).Text, "the end")
	w.awaitOutput("could not be delivered")
}

func TestSIGTERMFinishesTheTurnsUnderWay(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		release := w.holdModel("slow")
		w.start("")
		w.Say(saying{From: mia, Text: "slow"})
		w.awaitRequests(1)
		w.must(w.gateway.Process.Signal(syscall.SIGTERM))
		w.awaitOutput("stopping once")
		release()
		w.awaitExit()
		equal(t, "answers", len(w.postsWith("re: slow")), 1)
	})
}

func TestASecondSignalLeavesTheRestToTheNextStart(t *testing.T) {
	w := onTelegram(t)
	release := w.holdModel("slow")
	w.start("")
	w.Say(saying{From: mia, Text: "slow"})
	w.awaitRequests(1)
	w.must(w.gateway.Process.Signal(syscall.SIGTERM))
	w.awaitOutput("stopping once")
	w.stop()
	equal(t, "posts", len(w.Posts()), 0)
	release()
	w.restart()
	w.await("re: slow")
}

func TestARequestExtendsTheOneBeforeARestart(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	w.start(`agents: {defaults: {model: other/three, thinkingDefault: low}}`)
	w.ask(saying{From: mia, Text: `ls {}`})
	before := w.lastRequest()
	w.stop()
	w.restart()
	w.ask(saying{From: gus, Text: "anything?"})
	lacks(t, string(w.lastRequest().Body), "Mia")
	w.ask(saying{From: mia, Text: "again"})
	after := w.lastRequest()
	equal(t, "system prompt", after.System, before.System)
	equal(t, "earlier messages", fmt.Sprint(after.Messages[:len(before.Messages)]), fmt.Sprint(before.Messages))
	has(t, string(after.Body), "private musing", llmtest.Signature)
}

func TestAMessageForARemovedAgentGetsANotice(t *testing.T) {
	w := onTelegram(t)
	w.holdModel("slow")
	w.start("")
	w.Say(saying{From: mia, Text: "slow"})
	w.awaitRequests(1)
	w.kill()
	w.start(`agents: {list: [{id: renamed}]}`)
	w.await("no longer set up")
	equal(t, "model requests", len(w.model.Requests()), 1)
}

func TestASecondGatewayIsRefused(t *testing.T) {
	needsSQLite(t)
	w := onTelegram(t).start("")
	output, status := w.cli("", "serve")
	has(t, output, "already running")
	equal(t, "exit status", status, exitFailure)
	has(t, w.ask(saying{From: mia, Text: "still there?"}).Text, "re: still there?")
}

func TestAFatalErrorStopsOnlyItsAccount(t *testing.T) {
	w := onTelegram(t)
	second := channeltest.NewDiscord(t)
	w.start(`channels: {discord: {accounts: [{id: second, ` + credentials(second) + `}]}}`)
	w.until("both are connected", second.Connected)
	second.RevokeTokens()
	w.awaitOutput(`msg="account stopped" account=discord/second`)
	w.Disconnect()
	has(t, w.ask(saying{From: mia, Text: "still there?"}).Text, "re: still there?")

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, regexp.MustCompile(`http://\S+/healthz`).FindString(w.output.String()), nil)
	w.must(err)
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	w.must(response.Body.Close())
	equal(t, "/healthz", response.StatusCode, http.StatusOK)
}
