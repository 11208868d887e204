package main

import (
	"bufio"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels/channeltest"
	"parley/internal/store/postgrestest"
)

// onTwoNodes starts two nodes. The first has the account and no worker to spare, so every turn runs on the second.
func (w *world) onTwoNodes(overrides string, script func(llmtest.Request) llmtest.Reply) (first, second *node) {
	w.t.Helper()
	w.inCluster("limits: {maxConcurrentTurns: 1}\n" + overrides)
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if r.LastLine() == "occupy" {
			return llmtest.Reply{Stall: true}
		}
		return script(r)
	})
	first = w.startConnectedNode()
	w.Say(saying{From: gil, Text: "occupy"})
	w.awaitRequests(1)
	return first, w.startNode()
}

func TestAPreviewTypingAndStopCrossNodes(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		_, second := w.onTwoNodes(streamingOn, func(r llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: "re: " + r.LastLine(), Stall: r.LastLine() == "endless?"}
		})
		w.Say(saying{From: mia, Room: 1, Mention: true, Text: "endless?"})
		half := w.await("re: endless?")
		w.until("the bot types", func() bool {
			return slices.ContainsFunc(w.Typings(), func(sign channeltest.Typing) bool { return sign.Chat == half.Chat })
		})
		w.Say(saying{From: mia, Room: 1, Thread: half.Thread, Mention: true, Text: "/stop"})
		w.Say(saying{From: gus, Text: "the worker is free"})
		w.await("re: the worker is free")
		second.operator().awaitIn("/metrics", `parley_turns_total{reason="stopped"} 1`, `state="standby"} 1`)
	})
}

func TestASteerAndAnApprovalCrossNodes(t *testing.T) {
	w := onTelegram(t)
	thought := make(chan struct{})
	w.onTwoNodes(shellConfig, func(r llmtest.Request) llmtest.Reply {
		switch last := r.Messages[len(r.Messages)-1]; {
		case last.Role == llm.Tool:
			return llmtest.Reply{Text: "result: " + last.Text}
		case r.LastLine() == "think":
			return llmtest.Reply{Hold: thought, Calls: []llm.ToolCall{{Name: "ls", Arguments: "{}"}}}
		default:
			return llmtest.Reply{Calls: []llm.ToolCall{{Name: "bash", Arguments: `{"command":"` + r.LastLine() + `"}`}}}
		}
	})
	w.Say(saying{From: ada, Text: "think"})
	w.awaitRequests(2)
	w.Say(saying{From: ada, Text: countedCommand})
	w.rules(3)
	close(thought)
	w.Press(ada, w.await("Approval needed"), "Approve")
	w.await(commandResult)
	equal(t, "runs", w.commandRuns(), 1)
	equal(t, "requests, with none for the first message's own answer", len(w.model.Requests()), 4)
}

func TestARunIsStreamedFromANodeThatDoesNotRunIt(t *testing.T) {
	w := onTelegram(t)
	first, _ := w.onTwoNodes("", func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "half a sentence ", Stall: true} })
	api := first.operator()
	api.call("POST", "/api/threads", `{"thread_id": "t"}`, 200)
	request, err := http.NewRequestWithContext(t.Context(), "POST", api.base+"/api/threads/t/runs/stream", strings.NewReader(runOf("go", `"stream_mode": "messages-tuple"`)))
	w.must(err)
	request.Header.Set("Authorization", "Bearer "+api.token)
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	w.must(err)
	defer func() { w.must(response.Body.Close()) }()
	for lines := bufio.NewScanner(response.Body); !strings.Contains(lines.Text(), "half"); {
		if !lines.Scan() {
			t.Fatalf("no text was streamed: %v", lines.Err())
		}
	}
}

func TestABudgetHoldsAcrossNodes(t *testing.T) {
	w := onTelegram(t)
	const limit, people = 10000, 30
	w.inCluster(fmt.Sprintf("{limits: {maxConcurrentTurns: 4, dailyTokens: {total: %d}}, access: {admins: []}}", limit))
	w.billEachCall(llm.Usage{Input: 1000, Output: 500})
	w.startConnectedNode()
	w.startNode()
	w.startNode()
	for i := range people {
		w.Say(saying{From: channeltest.Person{Number: 100 + i, Name: "Guest"}, Text: "hello"})
	}
	w.until("each gets an answer or a notice", func() bool { return len(w.Posts()) == people })
	if spent := w.totalSpent(); spent.Tokens > limit || spent.Calls < 3 || spent.Calls != len(w.model.Requests()) {
		t.Errorf("spent %+v in %d requests", spent, len(w.model.Requests()))
	}
}

func TestNodesShareOnePaceAndAFewConnections(t *testing.T) {
	w := onTelegram(t)
	const people, connectionsOfANode = 100, 16
	postgres := w.inCluster("{limits: {maxConcurrentTurns: 50}, channels: {CHANNEL: {pacing: true}}}")
	release := w.holdModel("hello")
	nodes := []*node{w.startConnectedNode(), w.startNode()}
	for i := range people {
		w.Say(saying{From: channeltest.Person{Number: 100 + i, Name: "Guest"}, Text: "hello"})
	}
	w.awaitRequests(people)
	if open := postgres.Connections(t); open > len(nodes)*connectionsOfANode {
		t.Errorf("%d connections are open", open)
	}
	release()
	nodes[0].operator().awaitIn("/metrics", `outcome="sent",platform="telegram"} 100`)
	nodes[1].operator().awaitIn("/metrics", `outcome="sent",platform="telegram"} 0`, `parley_turns_total{reason="answered"} 50`)
}

func TestEachSlotRunsOnceWhicheverNodeLeads(t *testing.T) {
	w := onTelegram(t)
	w.inCluster("schedules: [{id: tick, agent: main, every: 1s, message: tick}]")
	leader := w.startConnectedNode()
	w.awaitPostsWith("tick", 1)
	others := []*node{w.startNode(), w.startNode()}
	w.awaitPostsWith("tick", 3)
	leader.stop()
	w.awaitPostsWith("tick", len(w.Posts())+3)
	has(t, w.mustCLI("schedule", "run", "tick"), "The gateway starts it now")
	for _, n := range others {
		n.stop()
	}
	w.mustCLI("schedule", "run", "tick") // which stands in for a gateway
	sent := 0
	for _, run := range w.history("tick") {
		if run.Outcome == "sent" {
			sent += run.Slots
		}
	}
	equal(t, "posts", len(w.Posts()), sent)
}

func TestAnInstallationMovesToPostgresWithItsOpenTurn(t *testing.T) {
	w := onTelegram(t)
	url := postgrestest.Start(t).NewDatabase(t)
	on := func(backend string) string {
		return fmt.Sprintf("database: {backend: %s, postgresUrl: %q}", backend, url)
	}
	release := w.holdModel("open")
	w.start(on("sqlite"))
	w.askInDM(mia, "remember plum")
	w.Say(saying{From: mia, Text: "still open"})
	w.awaitRequests(2)
	output, status := w.cli("", "migrate", "postgres")
	has(t, output, "already running")
	equal(t, "status beside a gateway", status, exitFailure)
	w.kill()
	release()

	has(t, w.mustCLI("migrate", "postgres"), "events", "verified", "Set database.backend to postgres")
	output, _ = w.cli("", "migrate", "postgres")
	has(t, output, "in use already", "nothing was copied")
	w.start(on("postgres"))
	w.await("re: still open")
	has(t, string(w.lastRequest().Body), "remember plum")
	w.stop()
	equal(t, "posts", len(w.Posts()), 2)
	equal(t, "replayed requests", strings.Count(w.mustCLI("sessions", "replay", w.lastSession()), "\n"), 3)
}

func TestAWrongPostgresIsExplainedWithoutItsPassword(t *testing.T) {
	w := onTelegram(t)
	url := strings.Replace(postgrestest.Start(t).NewDatabase(t), postgrestest.Password, "not-the-password", 1)
	w.configure(fmt.Sprintf("database: {backend: postgres, postgresUrl: %q}", url))
	for _, command := range []string{"serve", "doctor", "why"} {
		output, status := w.cli("", command)
		has(t, output, "password authentication failed")
		lacks(t, output, "not-the-password")
		equal(t, "status of "+command, status, exitFailure)
	}
	lacks(t, w.mustCLI("config", "show"), "not-the-password")
}
