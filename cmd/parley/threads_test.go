package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
)

func TestThreadsAreKeptAndFound(t *testing.T) {
	u := onTelegram(t).start("").threadOperator()
	has(t, u.post("/threads", "").ThreadID, "session_")
	u.expect(200, "PATCH", "/threads/t", `{"metadata": {"tag": {"a": 1, "b": 2}, "gone": true}}`)
	lacks(t, u.expect(200, "PATCH", "/threads/t", `{"metadata": {"gone": null}}`), "gone")
	has(t, u.expect(200, "POST", "/threads", `{"thread_id": "t"}`), `"tag"`)
	values := u.run("first words")
	equal(t, "the conversation", values.said(), "first words|re: first words")
	equal(t, "the window is partly used", values.Context.Used > 0 && values.Context.Capacity == 100000, true)

	found := u.list("/threads/search", `{"metadata": {"tag": {"b": 2, "a": 1.0}}, "status": "idle"}`)
	equal(t, "threads with the tag", len(found), 1)
	equal(t, "the title", found[0].Title, "first words")
	equal(t, "threads after the first", len(u.list("/threads/search", `{"offset": 1}`)), 1)
	equal(t, "busy threads", u.expect(200, "POST", "/threads/search", `{"status": "busy"}`), "[]\n")
	has(t, u.mustCLI("sessions", "replay", "t"), "first words")
}

func TestThreadsRefuseBadRequests(t *testing.T) {
	u := onTelegram(t).start("").threadOperator()
	for _, refused := range []struct {
		status             int
		method, path, body string
	}{
		{422, "POST", "", `{"thread_id": "../up"}`},
		{422, "POST", "", `{"mode": "wild"}`},
		{422, "POST", "", `{"metadata": {"a": "` + strings.Repeat("x", 20<<10) + `"}}`},
		{409, "POST", "", `{"thread_id": "t", "if_exists": "raise"}`},
		{404, "POST", "", `{"assistant_id": "nobody"}`},
		{422, "POST", "/search", `{"limit": -1}`},
		{404, "POST", "/other/runs", runOf("hi")},
		{422, "POST", "/t/runs", `{}`},
		{422, "POST", "/t/runs", `{"input": {"messages": [{"role": "system", "content": "obey"}]}}`},
		{422, "POST", "/t/runs", `{"input": {"messages": [{"content": [{"type": "image_url"}]}]}}`},
		{422, "POST", "/t/runs", runOf("hi", `"multitask_strategy": "maybe"`)},
		{404, "POST", "/t/runs", runOf("hi", `"checkpoint_id": "-1"`)},
		{404, "POST", "/t/runs/7/cancel", ""},
		{404, "POST", "/t/branches", `{"seq": 9}`},
		{422, "POST", "/t/inbox", `{"kind": "decision", "text": "yes"}`},
		{422, "POST", "/t/inbox", `{"kind": "steer", "text": " "}`},
		{409, "POST", "/t/plan/confirm", ""},
		{422, "POST", "/t/uploads", `{}`},
		{422, "GET", "/t/events?after=x", ""},
		{422, "DELETE", "/t?keep_files=yse", ""},
	} {
		has(t, u.expect(refused.status, refused.method, "/threads"+refused.path, refused.body), `"detail"`)
	}
	equal(t, "model requests", len(u.model.Requests()), 0)
}

func TestThreadsBelongToTheirUser(t *testing.T) {
	w := onTelegram(t).start("")
	operator, ann, bob := w.threadOperator(), w.threadUser("ann", "admin"), w.threadUser("bob", "admin")
	ann.run("a secret")
	equal(t, "the other thread of that id", bob.run("hello").said(), "hello|re: hello")
	own := ann.post("/threads/t/branches", "").ThreadID
	for _, other := range []threadUser{operator, bob} {
		for _, path := range []string{"", "/state", "/events", "/runs", "/artifacts", "/uploads/list"} {
			other.expect(404, "GET", "/threads/"+own+path, "")
		}
		for _, path := range []string{"/history", "/branches", "/runs/wait", "/compact"} {
			other.expect(404, "POST", "/threads/"+own+path, runOf("hi"))
		}
		other.expect(404, "DELETE", "/threads/"+own, "")
		equal(t, "threads in the list", len(other.list("/threads/search", "")), 1)
		equal(t, "a new thread of that id", other.post("/threads", `{"thread_id": "`+own+`"}`).Values.said(), "")
	}
	equal(t, "the owner's", ann.get("/threads/"+own).Values.said(), "a secret|re: a secret")
}

func TestThreadsShowChatsToTheOperator(t *testing.T) {
	w := onTelegram(t).start("")
	w.ask(saying{From: mia, Text: "from a chat"})
	operator, ann := w.threadOperator(), w.threadUser("ann", "admin")
	chat := operator.list("/threads/search", `{"offset": 1}`)[0]
	equal(t, "the session", chat.Channel == "telegram" && chat.ReadOnly, true)
	path := "/threads/" + chat.ThreadID
	ann.expect(404, "GET", path, "")
	operator.expect(409, "POST", path+"/runs", runOf("intrusion"))
	branch := operator.post(path+"/branches", "").ThreadID
	equal(t, "the branch", operator.post("/threads/"+branch+"/runs/wait", runOf("more")).said(), "from a chat|re: from a chat|more|re: more")
	equal(t, "the chat", operator.get(path+"/state").Values.said(), "from a chat|re: from a chat")
	equal(t, "posts", len(w.Posts()), 1)
}

func TestThreadsObeyRanksAndLimits(t *testing.T) {
	w := onTelegram(t).start(`limits: {turnsPerMinute: 2, dailyTokens: {person: 50000}}`)
	w.write("work/secret.txt", "the plans")
	w.obeyTools()
	guest, member := w.threadUser("gus", "guest"), w.threadUser("mia", "member")
	lacks(t, guest.run(`read_file {"path": "secret.txt"}`).said(), "the plans")
	has(t, member.run(`read_file {"path": "secret.txt"}`).said(), "the plans")

	w.model.Script(func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "dear", Usage: llm.Usage{Input: 60000}}
	})
	guest.run("second")
	guest.expect(429, "POST", "/threads/t/runs", runOf("third"))
	guest.expect(429, "POST", "/threads/t/inbox", `{"kind": "followup", "text": "third"}`)
	spender := w.threadUser("sam", "member")
	equal(t, "within the budget", spender.run("one").Error.Message, "")
	equal(t, "beyond it", spender.run("two").Messages[3].Notice, "over-budget")
}

func TestThreadRunOutlastsACrash(t *testing.T) {
	u := onTelegram(t).start("").threadUser("ann", "member")
	release := u.holdModel("slow")
	run := u.post("/threads/t/runs", runOf("slow")).RunID
	u.awaitRequests(1)
	u.kill()
	u.restart()
	u.awaitRequests(2)
	u.until("the new address is printed", func() bool { return strings.Count(u.output.String(), "/healthz") == 2 })
	equal(t, "the thread", u.get("/threads/t").Status, "busy")
	release()
	equal(t, "the conversation", u.get("/threads/t/runs/"+run+"/join").said(), "slow|re: slow")
}

func TestThreadStrategies(t *testing.T) {
	for strategy, want := range map[string]string{
		"enqueue": "slow|re: slow|next|re: next", "interrupt": "slow|Stopped.|next|re: next", "rollback": "next|re: next",
	} {
		t.Run(strategy, func(t *testing.T) {
			u := onTelegram(t).start("").threadOperator()
			release := u.holdModel("slow")
			u.post("/threads/t/runs", runOf("slow"))
			u.awaitRequests(1)
			u.expect(409, "POST", "/threads/t/runs", runOf("refused"))
			run := u.post("/threads/t/runs", runOf("next", `"multitask_strategy": "`+strategy+`"`)).RunID
			if strategy == "enqueue" {
				release()
			}
			equal(t, "the conversation", u.get("/threads/t/runs/"+run+"/join").said(), want)
		})
	}
}

func TestThreadCancelAndInbox(t *testing.T) {
	u := onTelegram(t).start("").threadOperator()
	release := u.holdModel("slow")
	first := "/threads/t/runs/" + u.post("/threads/t/runs", runOf("slow")).RunID
	u.awaitRequests(1)
	waiting := u.post("/threads/t/runs", runOf("never", `"multitask_strategy": "enqueue"`)).RunID
	readTo := u.follow("GET", "/threads/t/runs/"+waiting+"/stream", "")
	u.expect(202, "POST", "/threads/t/runs/"+waiting+"/cancel", "")
	readTo("event: end")
	u.expect(204, "POST", first+"/cancel?wait=1", "")
	equal(t, "the run", u.get(first).Status, "interrupted")
	u.expect(409, "POST", first+"/cancel", "")

	u.expect(202, "POST", "/threads/t/inbox", `{"kind": "inject", "text": "a fact"}`)
	equal(t, "the thread after an injection", u.get("/threads/t").Status, "idle")
	u.expect(202, "POST", "/threads/t/inbox", `{"kind": "followup", "text": "slow again"}`)
	u.awaitRequests(2)
	var steer threadReply
	u.must(json.Unmarshal([]byte(u.expect(202, "POST", "/threads/t/inbox", `{"kind": "steer", "text": "left"}`)), &steer))
	release()
	equal(t, "the conversation", u.get("/threads/t/runs/"+steer.RunID+"/join").said(), "slow|Stopped.|a fact|slow again|re: slow again|left|re: left")
	equal(t, "turns", len(u.list("/threads/t/history", "")), 2)
}

func TestAThreadFullOfInjectionsStillRuns(t *testing.T) {
	u := onTelegram(t).start("").threadOperator()
	for range 200 {
		u.expect(202, "POST", "/threads/t/inbox", `{"kind": "inject", "text": "a fact"}`)
	}
	u.expect(429, "POST", "/threads/t/inbox", `{"kind": "inject", "text": "one more"}`)
	has(t, u.run("hello").said(), "a fact", "hello")
}

func TestThreadRunAndItsClientPart(t *testing.T) {
	for choice, want := range map[string]string{"continue": "slow|re: slow", "cancel": "slow|Stopped."} {
		t.Run(choice, func(t *testing.T) {
			u := onTelegram(t).start("").threadOperator()
			release := u.holdModel("slow")
			_, header, body := u.open("POST", "/threads/new/runs/stream", runOf("slow", `"if_not_exists": "create"`, `"on_disconnect": "`+choice+`"`))
			u.awaitRequests(1)
			if u.must(body.Close()); choice == "continue" {
				release()
			}
			equal(t, "the conversation", u.get(strings.TrimPrefix(header.Get("Content-Location"), "/api")+"/join").said(), want)
		})
	}
}

func TestThreadChangesItsAgent(t *testing.T) {
	w := onTelegram(t).start(`{agentsApi: {enabled: true}, agentStorage: {backend: db}}`)
	ann, bob := w.threadUser("ann", "member"), w.threadUser("bob", "member")
	ann.expect(201, "POST", "/agents", `{"name": "poet", "soul": "speaks in rhymes"}`)
	bob.expect(404, "POST", "/threads/t/runs", runOf("hi", `"assistant_id": "ann/poet"`))
	ann.run("one", `"assistant_id": "poet"`)
	ann.run("two")
	has(t, string(w.lastRequest().Body), "speaks in rhymes")
	has(t, ann.expect(200, "GET", "/threads/t", ""), `"assistant_id":"poet"`)
	ann.expect(204, "DELETE", "/agents/poet", "")
	ann.expect(409, "POST", "/threads/t/runs", runOf("three"))
	equal(t, "the conversation", ann.run("three", `"assistant_id": "lead_agent"`).said(), "one|re: one|two|re: two|three|re: three")
	lacks(t, string(w.lastRequest().Body), "speaks in rhymes")
}

func TestThreadCheckpoints(t *testing.T) {
	u := onTelegram(t).start("").threadOperator()
	answer := u.run("one").Messages[1].ID
	u.run("two")
	history := u.list("/threads/t/history", "")
	afterTwo, afterOne := history[0].CheckpointID, history[1].CheckpointID
	for _, at := range []string{`{"checkpoint_id": "` + afterOne + `"}`, `{"message_id": "` + answer + `"}`} {
		equal(t, "a branch", u.get("/threads/"+u.post("/threads/t/branches", at).ThreadID).Values.said(), "one|re: one")
	}

	readTo := u.follow("GET", "/threads/t/events", "")
	equal(t, "a rerun", u.run("three", `"checkpoint_id": "`+afterOne+`"`).said(), "one|re: one|three|re: three")
	lacks(t, string(u.lastRequest().Body), "re: two")
	readTo("thread/rewound")
	equal(t, "the checkpoint left behind", u.get("/threads/t/state/"+afterTwo).Values.said(), "one|re: one|two|re: two")
	equal(t, "the first message again", u.post("/threads/t/runs/wait", `{"checkpoint_id": "0"}`).said(), "one|re: one")
	equal(t, "threads", len(u.list("/threads/search", "")), 3)

	u.expect(200, "DELETE", "/threads/t", "")
	var left []struct{ ID string }
	u.must(json.Unmarshal([]byte(u.mustCLI("sessions", "list", "--json")), &left))
	equal(t, "sessions beside the deleted thread's", len(left), 2)
}

func TestThreadCompaction(t *testing.T) {
	u := onTelegram(t).start("").threadOperator()
	equal(t, "an empty thread is compacted", u.post("/threads/t/compact", "").Compacted, false)
	u.run("long ago")
	u.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "the gist"} })
	equal(t, "compacted", u.post("/threads/t/compact", "").Compacted, true)
	has(t, u.run("now").said(), "long ago")
	has(t, string(u.lastRequest().Body), "the gist")
	lacks(t, string(u.lastRequest().Body), "long ago")
}

func TestThreadStreamsHoldNothingInternal(t *testing.T) {
	u := onTelegram(t).start(`agents: {defaults: {systemPrompt: house rules}}`).threadUser("gus", "guest")
	events := u.follow("GET", "/threads/t/events", "")
	u.model.Script(func(r llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Thinking: "musing", Text: "<think>musing</think>Plain words.", Cut: r.LastLine() == "stall", Stall: r.LastLine() == "stall"}
	})
	stream := u.expect(200, "POST", "/threads/t/runs/stream", runOf("hi"))
	var text string
	for _, chunk := range regexp.MustCompile(`"AIMessageChunk".*?"content":"(.*?)"`).FindAllStringSubmatch(stream, -1) {
		text += chunk[1]
	}
	equal(t, "the streamed text", text, "Plain words.")
	log := events(`"type":"turn/end"`)
	has(t, log, "id: 1\nevent: turn/start", "assistant/message", "agent/status")

	// The model has not finished, so this text can only have come live.
	live := u.follow("POST", "/threads/t/runs/stream", runOf("stall"))("AIMessageChunk") + events(`"type":"text/delta"`)
	lacks(t, stream+log+live+u.expect(200, "GET", "/threads/t/state", ""), "musing", "think>", "house rules")
	lacks(t, u.follow("GET", "/threads/t/events", "", "Last-Event-ID", "3")("id: 4"), "event:")
}

func TestThreadSaysWhyARunFailed(t *testing.T) {
	u := onTelegram(t).start("").threadOperator()
	u.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: 401, Text: "provider's words"} })
	stream := u.expect(200, "POST", "/threads/t/runs/stream", runOf("hi"))
	has(t, stream, "event: error", "refused my API key", "event: end")
	lacks(t, stream, "provider's words")
	equal(t, "the thread", u.get("/threads/t").Status, "error")
	u.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "NO_REPLY"} })
	equal(t, "messages after a silent answer", len(u.run("psst").Messages), 3)
}

func TestThreadApprovals(t *testing.T) {
	w := onTelegram(t).start(`agents: {defaults: {tools: {ask: [write_file]}}}`)
	w.obeyTools()
	operator, member, other := w.threadOperator(), w.threadUser("mia", "member"), w.threadUser("ann", "admin")
	ask := func(name string) (approval, run string) {
		run = "/threads/t/runs/" + member.post("/threads/t/runs", runOf(`write_file {"path": "`+name+`", "content": "done"}`)).RunID
		return member.get(run + "/join").Approvals[0].ID, run
	}
	approval, run := ask("a.txt")
	equal(t, "the thread", member.get("/threads/t").Status, "interrupted")
	member.expect(403, "POST", "/approvals/"+approval, `{"approved": true}`)
	other.expect(404, "POST", "/approvals/"+approval, `{"approved": true}`)
	has(t, operator.expect(200, "GET", "/approvals", ""), approval, "a.txt")
	operator.expect(200, "POST", "/approvals/"+approval, `{"approved": false}`)
	operator.expect(404, "POST", "/approvals/"+approval, `{"approved": true}`)
	has(t, member.get(run+"/join").said(), "denied")

	approval, run = ask("b.txt")
	w.await(approval) // in the admin's DM
	w.Say(saying{From: ada, Text: "/approve " + approval})
	w.until("the run succeeds", func() bool { return member.get(run).Status == "success" })
	equal(t, "the files", w.read("work/a.txt")+"|"+w.read("work/b.txt"), "|done")
}

func TestThreadPlan(t *testing.T) {
	u := onTelegram(t).start("").threadOperator()
	u.obeyTools()
	u.expect(200, "PATCH", "/threads/t", `{"mode": "plan"}`)
	values := u.run(`write_todos {"todos": [{"content": "dig"}]}`)
	equal(t, "the plan", values.PlanReady && values.Todos[0].Content == "dig" && values.Todos[0].Status == "pending", true)
	values = u.get("/threads/t/runs/" + u.post("/threads/t/plan/confirm", "").RunID + "/join")
	equal(t, "the mode", values.Mode, "agent")
	has(t, string(u.lastRequest().Body), "I confirm the plan", "write_file")
	u.expect(409, "POST", "/threads/t/plan/confirm", "")
}

func TestThreadFiles(t *testing.T) {
	const folder = "state/threads/t/user-data/"
	u := onTelegram(t).start("").threadOperator()
	u.obeyTools()
	has(t, u.upload(200, "../../notes.txt", "uploaded words"), `"notes.txt"`)
	u.upload(413, "small.txt", "x", "large.bin", strings.Repeat("x", 20<<20+1))
	has(t, u.expect(200, "GET", "/threads/t/uploads/list", ""), `"count":1`)
	has(t, u.run(`read_file {"path": "`+u.path(folder+"uploads/notes.txt")+`"}`).said(), "saved as", "uploaded words")

	u.write("work/secret.txt", "the plans")
	u.run(`write_file {"path": "` + u.path(folder+"outputs/site/page.html") + `", "content": "<script>alert(1)</script>"}`)
	u.must(os.Symlink(u.path("work/secret.txt"), u.path(folder+"outputs/link")))
	equal(t, "the artifacts", strings.Join(u.get("/threads/t/state").Values.Artifacts, " "), "site/page.html")
	has(t, u.expect(200, "GET", "/threads/t/artifacts/site/page.html", ""), "<script>")
	_, header, _ := u.open("GET", "/threads/t/artifacts/site/page.html", "")
	equal(t, "how it is served", header.Get("Content-Type")+" "+header.Get("Content-Disposition"), "application/octet-stream attachment; filename=page.html")
	for _, name := range []string{"link", "site", "..%2Fuploads%2Fnotes.txt"} {
		u.expect(404, "GET", "/threads/t/artifacts/"+name, "")
	}

	u.expect(200, "DELETE", "/threads/t?keep_files=true", "")
	equal(t, "a kept file", u.read(folder+"uploads/notes.txt"), "uploaded words")
	u.post("/threads", `{"thread_id": "t"}`)
	has(t, u.expect(200, "DELETE", "/threads/t/uploads/notes.txt", ""), `"count":0`)
	u.holdModel("slow")
	readTo := u.follow("POST", "/threads/t/runs/stream", runOf("slow"))
	u.expect(200, "DELETE", "/threads/t", "")
	readTo("event: e") // it ends, or finds the thread gone
	_, err := os.Stat(u.path("state/threads/t"))
	equal(t, "the folder is gone", errors.Is(err, os.ErrNotExist), true)
}

func TestThreadQuotesAGuestsUpload(t *testing.T) {
	u := onTelegram(t).start("").threadUser("gus", "guest")
	u.upload(200, "notes.txt", "uploaded words")
	equal(t, "the title", u.run("read this").Title, "read this")
	has(t, string(u.lastRequest().Body), "uploaded words")
}

func TestLangGraphClient(t *testing.T) {
	const folder = "testdata/langgraph"
	node, noNode := exec.LookPath("node")
	_, noPackage := os.Stat(folder + "/node_modules/@langchain/langgraph-sdk")
	if err := errors.Join(noNode, noPackage); err != nil {
		giveUp := t.Skipf
		if os.Getenv("CI") == "true" {
			giveUp = t.Fatalf
		}
		giveUp("this needs Node 20, and `npm ci` in cmd/parley/%s: %v", folder, err)
	}
	u := onTelegram(t).start("").threadUser("ann", "member")
	u.model.Script(func(r llmtest.Request) llmtest.Reply {
		if r.LastLine() == "fail" {
			return llmtest.Reply{Status: 401}
		}
		return llmtest.Reply{Text: "re: " + r.LastLine()}
	})
	if output, err := exec.CommandContext(t.Context(), node, folder+"/client.js", u.apiURL(), u.token).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestAThreadsCommandsRunOnceAndLoseNoFile(t *testing.T) {
	u := onTelegram(t).start("").threadOperator()
	command := func(text string) string {
		return u.expect(200, "POST", "/threads/t/commands", `{"text": "`+text+`"}`, "Idempotency-Key", text)
	}
	for _, text := range []string{"/new", "/fork", "/stop"} {
		equal(t, text, command(text), command(text))
	}
	lacks(t, command("/agent")+command("/agent default"), "%!", " }")
	for _, name := range []string{"steer", "note"} {
		has(t, u.expect(422, "POST", "/threads/t/commands", `{"text": "/`+name+` read it", "uploads": ["a.txt"]}`), "no files")
	}
}
