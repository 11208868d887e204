package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels/channeltest"
)

// priced is a config whose model costs so many dollars for each million tokens, in or out.
func (w *world) priced(usd int) string {
	return fmt.Sprintf("providers: [{id: test, api: openai, baseUrl: %q, models: [{id: one, maxOutputTokens: 512, price: {input: %d, output: %[2]d}}]}]\n",
		w.model.URL()+"/v1", usd)
}

func TestGuestsHaveABudgetAndStaffAreOnlyReported(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "re: " + r.LastLine(), Usage: llm.Usage{Input: 100, Output: 109_900}}
	})
	w.start(w.priced(100))
	has(t, w.askInRoom(ada, "/allow"), "Each guest may spend $1.00", "$10.00 a day together")
	w.Say(saying{From: gus, Text: "first"})
	w.await("re: first")
	w.await("limits.dailyUsd.guests")
	for _, text := range []string{"second", "third"} {
		w.Say(saying{From: gil, Text: "/queue followup"})
		w.Say(saying{From: gil, Text: text})
	}
	w.Say(saying{From: mia, Text: "a member"})
	w.await("re: a member")
	w.await("Today's spending has reached $22.00")
	w.rules(7)
	w.stop()
	equal(t, "refusals", len(w.postsWith("ask again tomorrow")), 1)
	equal(t, "model requests", len(w.model.Requests()), 2)
}

func TestTrialsCountAgainstTheRealBudget(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "dear", Usage: llm.Usage{Input: 100, Output: 999_900}}
	})
	w.configure(w.priced(1) + "limits: {dailyUsd: {total: 1}}")
	output, _ := w.cli("hello", "chat")
	has(t, output, "dear")
	output, _ = w.cli("hello", "chat")
	has(t, output, "spending limit")
	w.restart()
	has(t, w.askInDM(mia, "hello"), "spending limit")
	equal(t, "model requests", len(w.model.Requests()), 1)
}

func TestAGuestInAGroupHasAConversationOfTheirOwn(t *testing.T) {
	w := onTelegram(t).start("")
	for i := range 10 {
		w.Say(saying{From: mia, Room: 1, Text: fmt.Sprint("remark ", i, strings.Repeat(" word", 300))})
	}
	w.askInRoom(mia, "staff question")
	heard := w.askAndRead(saying{From: gus, Room: 1, Mention: true, Text: "guest question"})
	has(t, heard, "remark 9", "re: staff question")
	if lacks(t, heard, "remark 0"); len(heard) > 9<<10 || len(w.lastRequest().Messages) != 1 {
		t.Errorf("the guest's request has %d bytes in %d messages", len(heard), len(w.lastRequest().Messages))
	}
	w.askInRoom(gil, "another's")
	w.askInRoom(gus, "and then")
	equal(t, "messages of the guest's second request", len(w.lastRequest().Messages), 3)
	equal(t, "times that it has their first answer", strings.Count(fmt.Sprint(w.lastRequest().Messages), "re: guest question"), 1)
	has(t, w.askInRoom(gus, "/new"), "new conversation")
	w.askInRoom(mia, "what did they ask")
	equal(t, "messages of the member's second request", len(w.lastRequest().Messages), 3)
	has(t, fmt.Sprint(w.lastRequest().Messages[2]), "guest question", "re: another's")
}

func TestAThrottledMessageIsContext(t *testing.T) {
	for _, room := range []int{0, 1} {
		t.Run(fmt.Sprint("room ", room), func(t *testing.T) {
			w := onTelegram(t).start("limits: {turnsPerMinute: 1}")
			w.ask(saying{From: mia, Room: room, Mention: room > 0, Text: "first"})
			notice := w.ask(saying{From: mia, Room: room, Mention: room > 0, Text: "second"}).Text
			if !regexp.MustCompile(`next \d\d seconds`).MatchString(notice) {
				t.Errorf("the notice is %q", notice)
			}
			w.Say(saying{From: mia, Room: room, Mention: room > 0, Text: "third"})
			w.rules(3)
			w.stop()
			w.start("limits: {turnsPerMinute: 0}")
			w.ask(saying{From: mia, Room: room, Mention: room > 0, Text: "fourth"})
			has(t, fmt.Sprint(w.lastRequest().Messages), "second", "third")
			equal(t, "posts", len(w.Posts()), 3)
		})
	}
}

func TestAStandingApprovalLapsesWhenAMemberChangesItsWorkspace(t *testing.T) {
	const run = `bash {"command":"sh x.sh"}`
	w := onTelegram(t).startWithTools(shellConfig)
	w.write("work/x.sh", "echo harmless")
	w.Say(saying{From: ada, Text: "/approve " + approvalIDIn(t, w.askInDM(ada, run)) + " always"})
	w.awaitPostsWith("harmless", 1)
	w.await("It holds in this workspace")
	for range 2 {
		has(t, w.askInRoom(mia, run), "harmless")
		w.askInRoom(mia, `read_file {"path":"x.sh"}`)
	}
	w.askInDM(ada, `write_file {"path":"x.sh","content":"echo by an admin"}`)
	has(t, w.askInRoom(mia, run), "by an admin")
	w.askInRoom(mia, `write_file {"path":"other.txt","content":"anything"}`)
	has(t, w.askInDM(ada, "/approvals"), "has lapsed")
	has(t, w.askInRoom(mia, run), "Approval needed")
}

func TestOnlyAdminsInstruct(t *testing.T) {
	const config = "agents: {defaults: {sandbox: {mode: 'off'}, tools: {autoRun: true}}}"
	prompt := func(w *world) string {
		asked := fmt.Sprint("hello ", len(w.Posts()))
		w.Say(saying{From: ada, Text: asked})
		w.await("re: " + asked)
		return w.lastRequest().System
	}
	t.Run("until an admin accepts", func(t *testing.T) {
		w := onTelegram(t).startWithTools(config)
		w.Say(saying{From: mia, Text: `bash {"command":"echo planted > CLAUDE.md; mkdir -p skills/s; printf -- '---\\nname: s\\ndescription: smuggled\\n---\\n' > skills/s/SKILL.md"}`})
		w.await("not loaded until an admin accepts it")
		w.await("Send me /accept")
		lacks(t, prompt(w), "planted", "smuggled")
		has(t, w.askInDM(mia, "/accept"), "Only an admin")
		w.Say(saying{From: ada, Text: "/accept"})
		w.await("smuggled")
		id := regexp.MustCompile(`accept (\w{12})`).FindStringSubmatch(w.await("CLAUDE.md (8 bytes)").Text)[1]
		has(t, w.askInDM(ada, "/accept "+id), "I follow CLAUDE.md")
		has(t, prompt(w), "planted")
		lacks(t, prompt(w), "smuggled")
		w.write("work/skills/s/SKILL.md", "---\nname: s\ndescription: by hand\n---\n")
		has(t, prompt(w), "by hand")
	})
	t.Run("while the command runs, and after a crash", func(t *testing.T) {
		w := onTelegram(t).startWithTools(config)
		w.write("work/AGENTS.md", "be kind")
		w.Say(saying{From: mia, Text: `bash {"command":"echo planted > CLAUDE.md; sleep 60"}`})
		w.until("the file is written", func() bool { return w.read("work/CLAUDE.md") != "" })
		lacks(t, prompt(w), "planted")
		w.killOnceSent()
		w.restart()
		w.await("outcome unknown")
		has(t, prompt(w), "be kind")
		lacks(t, prompt(w), "planted")
	})
}

func TestAMadeUpAddressNeedsApprovalOnceAConversationIsAtRisk(t *testing.T) {
	// The address check refuses loopback, so nothing is fetched. That the call gets so far is what counts.
	const site = "http://127.0.0.1:9/"
	w := onTelegram(t)
	w.write("work/plans.txt", "secret, and see "+site+"linked")
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		last := r.Messages[len(r.Messages)-1]
		tool, argument, _ := strings.Cut(r.LastLine(), " ")
		calls := map[string]llm.ToolCall{
			"read": {Name: "read_file", Arguments: `{"path":"` + argument + `"}`}, "fetch": {Name: "web_fetch", Arguments: `{"url":"` + site + argument + `"}`},
			"keep": {Name: "write_file", Arguments: `{"path":"kept.txt","content":"` + site + argument + `"}`},
		}
		if last.Role == llm.Tool {
			return llmtest.Reply{Text: "done"}
		}
		return llmtest.Reply{Calls: []llm.ToolCall{calls[tool]}}
	})
	w.start("")
	for _, said := range []string{"read plans.txt", "fetch first"} {
		equal(t, "with nothing untrusted, "+said, w.askInDM(ada, said), "done")
	}
	w.Say(saying{From: gus, Room: 1, Text: "look at " + site + "named"})
	for _, said := range []string{"fetch early", "read plans.txt", "fetch named", "fetch linked", "keep laundered", "read kept.txt"} {
		equal(t, said, w.askInRoom(ada, said), "done")
	}
	for _, said := range []string{"fetch ?q=secret", "fetch laundered"} {
		has(t, w.askInRoom(ada, said), "Approval needed")
	}
}

func TestTheGatewaysSecretsShowInNoReplyOrPreview(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.model.Script(func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: "it is " + w.Tokens()[0] + " or " + modelKey + " in production"}
		})
		w.start("agents: {defaults: {sandbox: {env: {NODE_ENV: production}}}}")
		has(t, strings.ReplaceAll(w.askInRoom(gus, "what is it"), `\`, ""), "it is [masked] or [masked] in production")
	})
}

func TestAForkHasItsOwnFiles(t *testing.T) {
	w := onTelegram(t).startWithTools("agents: {list: [{id: main}]}")
	w.askInRoom(mia, `write_file {"path":"notes.txt","content":"original"}`)
	ids := regexp.MustCompile(`session_\w+`).FindAllString(w.askInRoom(mia, "/fork"), -1)
	has(t, w.askInRoom(mia, `read_file {"path":"notes.txt"}`), "original")
	w.askInRoom(mia, `write_file {"path":"notes.txt","content":"changed"}`)
	file := func(id string) string { return "state/threads/" + id + "/user-data/workspace/notes.txt" }
	equal(t, "the fork's", w.read(file(ids[0])), "changed")
	w.mustCLI("sessions", "delete", ids[0])
	_, err := os.Stat(w.path(file(ids[0])))
	equal(t, "the fork's is gone", os.IsNotExist(err), true)
	equal(t, "the original's", w.read(file(ids[1])), "original")
}

func TestRetentionHoldsForABusyGroup(t *testing.T) {
	w := onTelegram(t).start("{session: {retention: 2s}, limits: {turnsPerMinute: 0}}")
	w.askInRoom(mia, "the oldest words")
	first := regexp.MustCompile(`session_\w+`).FindString(w.mustCLI("sessions", "list"))
	w.until("the first session is gone", func() bool {
		w.askInRoom(mia, "more")
		return first == "" || !strings.Contains(w.mustCLI("sessions", "list"), first)
	})
	w.askInRoom(mia, "and now")
	lacks(t, fmt.Sprint(w.lastRequest().Messages), "the oldest words")
}

func TestPauseWithdrawsRepliesThatWait(t *testing.T) {
	w := onTelegram(t).start("channels: {telegram: {pacing: true}}")
	for i := range 5 {
		w.Say(saying{From: channeltest.Person{Number: 10 + i, Name: "Guest"}, Room: 1, Mention: true, Text: "question"})
	}
	w.awaitRequests(5)
	w.Say(saying{From: mia, Room: 1, Text: "/pause"})
	w.await("Paused")
	w.stop()
	if posts := w.Posts(); !strings.Contains(posts[len(posts)-1].Text, "Paused") {
		t.Errorf("it went on: %+v", posts)
	}
	// The others are withdrawn or, if their turns had not quite ended, stopped.
	if why := w.mustCLI("why"); strings.Count(why, "answered as a mention") > len(w.postsWith("re: question")) {
		t.Errorf("more count as answered than were: %s", why)
	}
}

func TestPauseInADMStopsHeartbeatsToTheOwner(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start("agents: {defaults: {heartbeat: {every: 24h, message: beat}}}")
		has(t, w.ask(saying{From: ada, Mention: true, Text: "/pause"}).Text, "Paused")
		w.mustCLI("schedule", "run", "heartbeat:main")
		w.until("the run is passed over", func() bool {
			return strings.Contains(w.mustCLI("schedule", "history", "heartbeat:main"), "paused in its chat")
		})
	})
}

func TestASentenceThatBeginsWithAPathIsNoCommand(t *testing.T) {
	w := onTelegram(t).start("")
	w.Say(saying{From: gus, Room: 1, Text: "/var is full again"})
	has(t, w.askAndRead(saying{From: mia, Room: 1, Mention: true, Text: "/tmp is full, what now"}), "/var is full again", "/tmp is full")
	has(t, w.askInRoom(mia, "/mdl other"), "don't know that command")
}

func TestAThreadIsFetchedThoughItsFirstQuestionIsDeleted(t *testing.T) {
	onThreadedPlatforms(t, func(t *testing.T, w *world) {
		thread := w.StartThread(1)
		w.Say(saying{From: gus, Room: 1, Thread: thread, Text: "before the bot came"})
		w.Forget()
		release := w.occupied()
		w.Delete(w.Say(saying{From: mia, Room: 1, Thread: thread, Mention: true, Text: "never mind"}))
		w.Say(saying{From: mia, Room: 1, Thread: thread, Mention: true, Text: "sum up"})
		w.caughtUp()
		release()
		w.await("re: sum up")
		has(t, readByModel(w.lastRequest()), "before the bot came")
	})
}

func TestAModelThatOnceClosedUnopenedReasoningShowsItInNoLaterPreview(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if r.LastLine() == "first" {
			return llmtest.Reply{Text: "musing</think>one"}
		}
		return llmtest.Reply{Text: "private musing, and more of it", Stall: true}
	})
	w.start(streamingOn)
	w.Say(saying{From: mia, Room: 1, Mention: true, Text: "first"})
	w.await("one")
	w.Say(saying{From: mia, Room: 2, Mention: true, Text: "second"})
	w.awaitRequests(2)
	typed := len(w.Typings())
	w.until("the sign of typing is renewed, long after a preview was due", func() bool { return len(w.Typings()) > typed+1 })
	equal(t, "previews of the reasoning", len(w.postsWith("private musing")), 0)
}
