package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parley/agents/llm/llmtest"
	"parley/internal/playground"
)

// operatorClient calls the running gateway with a token.
type operatorClient struct {
	*world
	base, token string
}

func (w *world) asOperator() operatorClient {
	w.t.Helper()
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	w.until("the gateway prints its address", func() bool { return address.MatchString(w.output.String()) })
	return operatorClient{w, address.FindString(w.output.String()), strings.TrimSpace(w.mustCLI("token", "show"))}
}

// call takes a path that begins with no slash to be under /api/operator.
func (o operatorClient) call(method, path, body string, status int) string {
	o.t.Helper()
	if !strings.HasPrefix(path, "/") {
		path = "/api/operator/" + path
	}
	request, err := http.NewRequestWithContext(o.t.Context(), method, o.base+path, strings.NewReader(body))
	o.must(err)
	request.Header.Set("Content-Type", "application/json")
	if o.token != "" {
		request.Header.Set("Authorization", "Bearer "+o.token)
	}
	response, err := http.DefaultClient.Do(request)
	o.must(err)
	answer, err := io.ReadAll(response.Body)
	o.must(err)
	o.must(response.Body.Close())
	if response.StatusCode != status {
		o.t.Fatalf("%s %s %s: got %d, want %d: %s", method, path, body, response.StatusCode, status, answer)
	}
	return string(answer)
}

func (o operatorClient) get(path string) string {
	o.t.Helper()
	return o.call("GET", path, "", 200)
}

func (o operatorClient) awaitIn(path string, parts ...string) {
	o.t.Helper()
	o.until(fmt.Sprint(path, " has ", parts), func() bool {
		answer := o.get(path)
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(answer, part) })
	})
}

func operatorAnswer[T any](o operatorClient, text string) (decoded T) {
	o.t.Helper()
	o.must(json.Unmarshal([]byte(text), &decoded))
	return decoded
}

func (o operatorClient) play(saying string) playground.Entry {
	o.t.Helper()
	return operatorAnswer[playground.Entry](o, o.call("POST", "playground/messages", saying, 201))
}

// awaitEntry follows the playground as the console does, until the bot has posted a text.
func (o operatorClient) awaitEntry(text string) (found playground.Entry) {
	o.t.Helper()
	var board struct {
		Version int64
		Entries []playground.Entry
	}
	o.until("the bot posts "+text, func() bool {
		board.Entries = nil
		o.must(json.Unmarshal([]byte(o.get(fmt.Sprint("playground?after=", board.Version))), &board))
		at := slices.IndexFunc(board.Entries, func(e playground.Entry) bool { return e.Bot && strings.Contains(e.Text, text) })
		if at >= 0 {
			found = board.Entries[at]
		}
		return at >= 0
	})
	return found
}

func TestOnlyTheOperatorSeesTheOperatorsRoutes(t *testing.T) {
	o := onTelegram(t).start("").asOperator()
	issued := strings.Fields(o.mustCLI("token", "issue", "ann", "--rank", "admin"))[0]
	for token, status := range map[string]int{"": 401, issued: 403} {
		o.token = token
		for _, path := range []string{"/metrics", "channels", "pairings", "messages", "usage", "sessions", "playground", "config", "rooms", "standing-approvals"} {
			o.call("GET", path, "", status)
		}
		o.call("POST", "pairings", `{"code": "telegram:3", "rank": "admin"}`, status)
		o.call("POST", "/api/threads/t/commands", `{"text": "/autorun on"}`, status)
		has(t, o.get("/readyz"), "ready")
	}
}

func TestChannelHealthNamesTheRemedyAndFollowsAReload(t *testing.T) {
	w := onTelegram(t)
	w.configure(`channels: {telegram: {botToken: "1:mistyped-token"}}`)
	w.launch()
	o := w.asOperator()
	o.awaitIn("channels", `"state":"stopped"`, `"error":`, `"remedy":`)
	lacks(t, o.get("channels"), "mistyped-token")
	has(t, o.get("/metrics"), `parley_account_state{account="default",platform="telegram",state="stopped"} 1`)
	w.reload("")
	o.awaitIn("channels", `"state":"connected"`, `"bot":`)
	lacks(t, o.get("channels"), "remedy")
}

func TestTheOperatorApprovesRevokesAndTurnsDownPairings(t *testing.T) {
	o := onTelegram(t).start(`channels: {CHANNEL: {dmPolicy: pairing}}`).asOperator()
	equal(t, "at first", o.get("pairings"), `{"requests":[],"people":[]}`+"\n")
	o.ask(saying{From: gus, Text: "hello"})
	o.ask(saying{From: gil, Text: "hello"})
	code := operatorAnswer[struct{ Requests []struct{ Code string } }](o, o.get("pairings")).Requests[0].Code
	o.call("POST", "pairings", `{"code": "`+code+`", "rank": "guest"}`, 422)
	has(t, o.call("POST", "pairings", `{"code": "`+code+`"}`, 200), o.person(gus), `"rank":"member"`)
	o.call("POST", "pairings", `{"code": "`+code+`"}`, 404)
	has(t, o.ask(saying{From: gus, Text: "again"}).Text, "re: again")
	o.call("DELETE", "pairings/"+o.person(gil), "", 204)
	o.call("DELETE", "pairings/"+o.person(gus), "", 204)
	o.call("DELETE", "pairings/"+o.person(gus), "", 404)
	equal(t, "at last", o.get("pairings"), `{"requests":[],"people":[]}`+"\n")

	has(t, o.get("messages?limit=1"), `"rule":"direct-message"`, "dmPolicy", `"outcome":"turn"`, `"name":"Gus"`)
	has(t, o.get("messages"), `"rule":"not-paired"`)
	o.call("GET", "messages?limit=-1", "", 422)
}

func TestTheOperatorReadsRequestsForksAndCountsThemOnce(t *testing.T) {
	o := onTelegram(t).start("").asOperator()
	o.ask(saying{From: mia, Text: "first"})
	o.ask(saying{From: mia, Text: "second"})
	type record struct{ ID string }
	type log struct {
		Events []struct {
			Type string
			Seq  int
		}
	}
	path := "sessions/" + operatorAnswer[[]record](o, o.get("sessions"))[0].ID
	var steps []int
	for _, event := range operatorAnswer[log](o, o.get(path)).Events {
		if event.Type == "step/start" {
			equal(t, "the request", o.get(fmt.Sprint(path, "/requests/", event.Seq)), string(o.model.Requests()[len(steps)].Body))
			steps = append(steps, event.Seq)
		}
	}
	equal(t, "steps", len(steps), 2)
	o.call("GET", path+"/requests/1", "", 404)
	o.call("GET", "sessions/none", "", 404)
	o.call("POST", path+"/fork", `{"at": 999}`, 422)
	fork := o.get("sessions/" + operatorAnswer[record](o, o.call("POST", path+"/fork", fmt.Sprintf(`{"at": %d}`, steps[1]), 201)).ID)
	has(t, fork, "re: first")
	lacks(t, fork, "re: second")

	o.awaitIn("/metrics", `parley_messages_total{platform="telegram",rule="direct-message"} 2`, `parley_turns_total{reason="answered"} 2`,
		`parley_model_calls_total{outcome="ok"} 2`, `parley_sends_total{account="default",outcome="sent",platform="telegram"} 2`,
		"parley_inbox_depth 0", "parley_outbox_depth 0", `parley_tokens_total{kind="output"}`)
	lacks(t, o.get("/metrics"), `reason="stopped"`, "parley_cost_usd_total 0\n", `parley_tokens_total{kind="output"} 0`)
	has(t, o.get("usage"), `"total":{"key":"total","calls":2,`, `{"key":"main","calls":2,`, `{"key":"`+o.person(mia)+`","calls":2,`, `"by_room":[{"key":"direct","calls":2,`)
	equal(t, "days", len(operatorAnswer[struct {
		Days []struct{} `json:"by_day"`
	}](o, o.get("usage?days=7")).Days), 7)

	release := o.holdModel("slow")
	defer release()
	o.Say(saying{From: mia, Text: "slow"})
	o.awaitIn("/metrics", "parley_inbox_depth 1")
}

func TestThePlaygroundAppliesTheRulesWithoutAToken(t *testing.T) {
	w := onTelegram(t)
	const settings = `
channels: {telegram: {botToken: "", dmPolicy: pairing}, discord: {rooms: [{id: "77", requireMention: false}]}}
bindings: [{agentId: helper, match: {channel: discord, peer: {kind: channel, id: "77"}}}]
agents: {list: [{id: main, identity: {perChannelPrefix: {slack: "%s"}}}, {id: helper}]}`
	w.configure(fmt.Sprintf(settings, "OLD"))
	w.launch()
	o := w.asOperator()
	for saying, want := range map[string]string{
		`{"text": "a"}`:                                        "guest main no-mention",
		`{"text": "b", "mention": true}`:                       "guest main mention",
		`{"text": "c", "direct": true}`:                        "guest main not-paired",
		`{"text": "d", "direct": true, "rank": "member"}`:      "member main direct-message",
		`{"text": "/whoami", "rank": "admin"}`:                 "admin main command",
		`{"text": "e", "platform": "discord", "chat": "77"}`:   "guest helper no-mention-needed",
		`{"text": "f", "platform": "discord", "chat": "78"}`:   "guest main room-not-allowed",
		`{"text": "/parley help", "platform": "slack"}`:        "guest main command",
		`{"text": "g", "platform": "slack", "mention": true}`:  "guest main mention",
		`{"text": "/help@another_bot", "platform": "discord"}`: "guest main other-bots-command",
	} {
		entry := o.play(saying)
		equal(t, saying, entry.Rank+" "+entry.Agent+" "+entry.Rule, want)
	}
	for _, bad := range []string{`{}`, `{"text": "a", "platform": "irc"}`, `{"text": "a", "rank": "king"}`, `{"text": "a", "reply_to": "999"}`} {
		o.call("POST", "playground/messages", bad, 422)
	}
	equal(t, "a reply's rule", o.play(`{"text": "h", "reply_to": "`+o.awaitEntry("re: b").ID+`"}`).Rule, "reply-to-bot")
	thread := o.awaitEntry("OLD re: g").Place.Thread
	w.reload(fmt.Sprintf(settings, "NEW"))
	equal(t, "the rule in a thread", o.play(`{"text": "i", "platform": "slack", "thread": "`+thread+`"}`).Rule, "own-thread")
	equal(t, "the answer's thread", o.awaitEntry("NEW re: i").Place.Thread, thread)

	o.call("DELETE", "playground", "", 204)
	has(t, o.get("playground"), `"entries":[]`)
	equal(t, "the rule after a reset", o.play(`{"text": "j", "platform": "slack", "thread": "`+thread+`"}`).Rule, "no-mention")
	w.stop()
}

func TestThePlaygroundsButtonsGoByRank(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	o := w.start(`agents: {defaults: {tools: {ask: [write_file]}}}`).asOperator()
	o.play(`{"rank": "admin", "mention": true, "text": "write_file {\"path\": \"note\", \"content\": \"hi\"}"}`)
	press := `{"press": true, "text": "` + o.awaitEntry("write_file").Buttons[0].Command + `", "rank": "%s"}`
	o.play(fmt.Sprintf(press, "guest"))
	has(t, o.get("playground"), `"buttons"`)
	equal(t, "the file before the approval", w.read("work/note"), "")
	o.play(fmt.Sprintf(press, "admin"))
	o.awaitEntry("result: ")
	equal(t, "the file", w.read("work/note"), "hi")
	o.until("the buttons are gone", func() bool { return !strings.Contains(o.get("playground"), `"buttons"`) })
	equal(t, "real posts", len(w.Posts()), 0)
}

func TestThePlaygroundTouchesNothingRealUnderARealRoomsID(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	o := w.start("").asOperator()
	w.ask(saying{From: ada, Room: 1, Mention: true, Text: `memory_write {"text": "the vault code is walrus"}`})
	sessions := o.get("sessions")
	play := func(text string) {
		o.play(fmt.Sprintf(`{"rank": "admin", "mention": true, "chat": %q, "text": %q}`, w.RoomID(1), text))
	}
	play(`memory_write {"text": "the vault code is pelican"}`)
	o.awaitEntry("result: ")
	play(`memory_search {"query": "vault"}`)
	o.awaitEntry("pelican")
	lacks(t, string(w.lastRequest().Body), "walrus")
	for _, command := range []string{"/block " + w.person(mia), "/new", "/pause"} {
		play(command)
	}
	equal(t, "the real sessions", o.get("sessions"), sessions)
	lacks(t, o.get("messages")+o.get("pairings"), "playground", `"blocked":true`)
	o.awaitIn("usage", `:playground-admin","calls":4,`)

	has(t, w.ask(saying{From: mia, Room: 1, Mention: true, Text: `memory_search {"query": "vault"}`}).Text, "walrus")
	lacks(t, string(w.lastRequest().Body), "pelican")
	_, err := os.Stat(w.path("state/.playground/rooms"))
	w.must(err)
	w.stop()
	equal(t, "real posts", len(w.Posts()), 2)
	if _, err := os.Stat(w.path("state/.playground")); err == nil {
		t.Error("the playground's folder outlasts the gateway")
	}
}

func TestATurnsLogLinesNameItsSessionAndTurn(t *testing.T) {
	w := onTelegram(t)
	release := w.holdModel("slow")
	w.start(`log: {format: json}`)
	w.Say(saying{From: mia, Text: "slow"})
	w.awaitRequests(1)
	w.reload(`{log: {format: json}, channels: {telegram: {botToken: "1:mistyped"}}}`)
	release()
	w.awaitOutput("stays in the outbox")
	w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: http.StatusBadRequest} })
	w.reload(`log: {format: json}`)
	w.Say(saying{From: mia, Text: "fail"})
	w.awaitOutput("turn failed")
	for line := range strings.Lines(w.output.String()) {
		if strings.Contains(line, "stays in the outbox") || strings.Contains(line, ` failed"`) {
			equal(t, "sessions in "+line, strings.Count(line, `"session":"session_`), 1)
			equal(t, "turns in "+line, strings.Count(line, `"turn":`), 1)
		}
	}
}

func TestABackupOfARunningGatewayRestoresItsConversation(t *testing.T) {
	needsSQLite(t)
	w := onTelegram(t).start("")
	w.ask(saying{From: mia, Text: "before"})
	w.asOperator().awaitIn("/metrics", "parley_outbox_depth 0")
	w.mustCLI("backup", "one.zip")
	w.ask(saying{From: mia, Text: "afterwards"})
	output, status := w.cli("", "restore", "one.zip")
	equal(t, "status", status, exitFailure)
	has(t, output, "already running")
	w.stop()
	has(t, w.mustCLI("restore", "one.zip"), "before-restore-")
	w.restart()
	w.Say(saying{From: mia, Text: "restored"})
	w.await("re: restored")
	has(t, string(w.lastRequest().Body), "re: before")
	lacks(t, string(w.lastRequest().Body), "re: afterwards")
}

func TestAForkOfAnAPIThreadOpensAsAThread(t *testing.T) {
	o := onTelegram(t).start("").asOperator()
	o.call("POST", "/api/threads", `{"thread_id": "one"}`, 200)
	o.call("POST", "/api/threads/one/runs/wait", `{"input": {"messages": [{"role": "user", "content": "first"}]}}`, 200)
	type record struct{ ID string }
	fork := operatorAnswer[record](o, o.call("POST", "sessions/"+operatorAnswer[[]record](o, o.get("sessions"))[0].ID+"/fork", "", 201))
	has(t, o.get("/api/threads/"+fork.ID+"/state"), "re: first")
}

func TestACustomAgentKeepsItsPlaygroundMemoryApart(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	o := w.start(`agentsApi: {enabled: true}`).asOperator()
	o.call("POST", "/api/agents", `{"name": "poet", "soul": "You rhyme."}`, 201)
	o.play(`{"rank": "admin", "text": "/agent poet"}`)
	o.play(`{"rank": "admin", "mention": true, "text": "memory_write {\"text\": \"a rhyme\"}"}`)
	o.awaitEntry("result: ")
	has(t, w.lastRequest().System, "You rhyme.")
	_, err := os.Stat(w.path("state/.playground/rooms"))
	w.must(err)
	if _, err := os.Stat(w.path("state/rooms")); err == nil {
		t.Error("it has written among the real rooms")
	}
}
