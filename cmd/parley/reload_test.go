package main

import (
	"strings"
	"testing"
	"time"

	"parley/channels/channeltest"
)

func (w *world) reload(overrides string) {
	w.t.Helper()
	before := strings.Count(w.output.String(), "config reloaded")
	w.configure(overrides)
	w.until("the config is reloaded", func() bool { return strings.Count(w.output.String(), "config reloaded") > before })
}

func TestASavedConfigAppliesWithoutDroppingATurnOrAConnection(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		release := w.holdModel("slow")
		w.start("")
		w.Say(saying{From: mia, Text: "slow"})
		w.awaitRequests(1)
		w.reload(`{stateDir: elsewhere, agents: {defaults: {model: test/two}}}`)
		w.ask(saying{From: gus, Text: "hello"})
		equal(t, "model", w.lastRequest().Model, "two")
		release()
		w.await("re: slow")
		equal(t, "model requests", len(w.model.Requests()), 2)
		equal(t, "connections", strings.Count(w.output.String(), "account connected"), 1)
		has(t, w.output.String(), `needs a restart" key=stateDir`)
	})
}

func TestAProxyAddedToDotEnvIsSaidToNeedARestart(t *testing.T) {
	w := onTelegram(t).start("")
	w.write(".env", "no_proxy=example.com\n")
	w.awaitOutput(`needs a restart" key="HTTPS_PROXY`)
}

func TestABrokenConfigIsReportedAndTheOldOneStays(t *testing.T) {
	w := onTelegram(t).start("")
	w.configure(`agents: {defaults: {modell: test/two}}`)
	w.awaitOutput("the old one stays")
	has(t, w.output.String(), "modell")
	has(t, w.ask(saying{From: mia, Text: "hello"}).Text, "re: hello")
}

func TestAConfigThatIsEmptyForAWhileDropsNoConnection(t *testing.T) {
	w := onTelegram(t).start("")
	w.write("config.yaml", "")
	time.Sleep(2 * time.Second) // the time within which a saved config applies
	w.reload("agents: {defaults: {model: test/two}}")
	w.ask(saying{From: mia, Text: "hello"}) // a new connection would have been logged by now
	equal(t, "reloads", strings.Count(w.output.String(), "config reloaded"), 1)
	equal(t, "connections", strings.Count(w.output.String(), "account connected"), 1)
}

func TestAnAccountCanBeAddedAndRemovedWhileRunning(t *testing.T) {
	w := onTelegram(t).start("")
	second := channeltest.NewSlack(t)
	w.reload(`channels: {slack: {` + credentials(second) + `, dmPolicy: open}}`)
	second.Say(saying{From: gus, Text: "hello"})
	w.until("it answers", func() bool { return len(second.Posts()) == 1 })
	w.reload("")
	w.until("it disconnects", func() bool { return !second.Connected() })
}

func TestWorkOutlastsAStartWithNoTokenOrAWrongOne(t *testing.T) {
	for name, token := range map[string]string{"none": "", "wrong": "1:mistyped"} {
		t.Run(name, func(t *testing.T) {
			w := onTelegram(t)
			release := w.holdModel("slow")
			w.start("")
			w.Say(saying{From: mia, Text: "slow"})
			w.awaitRequests(1)
			w.kill()
			release()
			w.configure(`channels: {telegram: {botToken: "` + token + `"}}`)
			w.launch()
			w.awaitOutput(map[string]string{"none": "waits for an account", "wrong": "stays in the outbox"}[name])
			w.reload("")
			w.await("re: slow")
			w.stop()
			equal(t, "posts", len(w.Posts()), 1)
		})
	}
}

func TestAnAccountThatHasLeftHoldsUpNoSharedSession(t *testing.T) {
	const shared = "session: {dmScope: main}\nqueue: {mode: followup}\n"
	w := onTelegram(t)
	second := channeltest.NewSlack(t)
	both := shared + `channels: {slack: {` + credentials(second) + `, dmPolicy: open, pacing: false, streaming: false}}`
	release := w.holdModel("slow")
	w.start(both)
	w.until("it connects", second.Connected)
	second.Say(saying{From: gus, Text: "slow"})
	w.awaitRequests(1)
	second.Say(saying{From: gus, Text: "waiting"})
	w.rules(2)
	w.kill()
	release()
	w.start(shared)
	has(t, w.ask(saying{From: mia, Text: "hello"}).Text, "re: hello")
	has(t, w.ask(saying{From: mia, Text: "again"}).Text, "re: again")
	w.reload(both)
	w.until("what waited is answered", func() bool { return len(second.Posts()) == 1 })
	has(t, second.Posts()[0].Text, "re: waiting")
}
