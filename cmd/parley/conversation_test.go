package main

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels"
	"parley/channels/channeltest"
)

func TestAMentionIsAnsweredUnderItAndTheThreadRemembers(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`agents: {defaults: {identity: {name: Alex, perChannelPrefix: {CHANNEL: "🤖"}}}}`)
		question := w.Say(saying{From: gus, Room: 1, Mention: true, Text: "first"})
		answer := w.await("re: first")
		equal(t, "text", answer.Text, "🤖 re: first")
		if w.Platform() == channels.Telegram {
			equal(t, "quoted message", answer.ReplyTo, question.ID)
		} else {
			equal(t, "thread", answer.Thread, question.ID)
		}
		if system := w.lastRequest().System; !strings.HasPrefix(system, "You are Alex, a helpful AI assistant.") {
			t.Errorf("the prompt opens %.60q", system)
		}

		w.Redeliver(question)
		followUp := w.ask(saying{From: gil, Room: 1, Thread: answer.Thread, Mention: true, Text: "second"})
		equal(t, "the follow-up's thread", followUp.Thread, answer.Thread)
		has(t, string(w.lastRequest().Body), "re: first", "Gus", "Gil")
		w.ask(saying{From: gus, Room: 1, Thread: w.StartThread(1), Mention: true, Text: "third"})
		lacks(t, string(w.lastRequest().Body), "re: first")
		w.stop()
		equal(t, "posts", len(w.Posts()), 3)
	})
}

func TestThreadModeOffAnswersInTheRoom(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`agents: {defaults: {groupChat: {threadMode: "off", mentionPatterns: ["(?i)^alex\\b"]}}}`)
		answer := w.ask(saying{From: gus, Room: 1, Text: "Alex, first"})
		equal(t, "thread and quote", answer.Thread+answer.ReplyTo, "")
		w.ask(saying{From: gil, Room: 1, Mention: true, Text: "second"})
		has(t, string(w.lastRequest().Body), "re: Alex, first")
	})
}

func TestWithoutThreadsADiscordRoomIsOneConversation(t *testing.T) {
	t.Parallel()
	discord := channeltest.NewDiscord(t)
	discord.RefuseThreads(1)
	w := newWorld(t, discord).start("")
	for _, text := range []string{"one", "two", "three"} {
		answer := w.ask(saying{From: gus, Room: 1, Mention: true, Text: text})
		if answer.Thread != "" || answer.ReplyTo == "" {
			t.Errorf("want a reply in the room, got %+v", answer)
		}
	}
	has(t, string(w.lastRequest().Body), "re: two")
}

func TestTurnsRunInOrderWithinASessionAndSideBySideAcrossThem(t *testing.T) {
	w := onTelegram(t)
	release := w.holdModel("slow")
	w.start(fmt.Sprintf("access: {members: [%q, %q, %q]}", w.person(mia), w.person(gus), w.person(gil)))
	people := []channeltest.Person{ada, gus, gil}
	var questions []channeltest.Said
	for i, person := range people {
		questions = append(questions, w.Say(saying{From: person, Room: 1, Mention: true, Text: fmt.Sprint("slow ", i)}))
	}
	w.awaitRequests(1)
	has(t, w.ask(saying{From: mia, Text: "quick"}).Text, "re: quick")
	has(t, w.ask(saying{From: mia, Room: 1, Text: "/status"}).Text, "working, 2 waiting", "test/one")
	release()
	w.await("re: slow 2")
	for i, answer := range w.postsWith("re: slow") {
		equal(t, "answer", answer.Text+" to "+answer.ReplyTo, fmt.Sprint("re: slow ", i, " to ", questions[i].ID))
	}
}

func TestAMessageDuringOnesOwnTurn(t *testing.T) {
	for mode, want := range map[string]string{"steer": "re: slow|re: c", "followup": "re: slow|re: b|re: c"} {
		t.Run(mode, func(t *testing.T) {
			w := onTelegram(t)
			release := w.holdModel("slow")
			w.start(`queue: {mode: ` + mode + `}`)
			w.Say(saying{From: mia, Text: "slow"})
			w.awaitRequests(1)
			w.Say(saying{From: mia, Text: "b"})
			w.Say(saying{From: mia, Text: "c"})
			w.rules(3)
			release()
			w.stop()
			var texts []string
			for _, post := range w.Posts() {
				texts = append(texts, post.Text)
			}
			equal(t, "answers", strings.Join(texts, "|"), want)
			has(t, string(w.lastRequest().Body), `\nb`, `\nc`)
		})
	}
}

func TestBindingsLeadToScopedAgents(t *testing.T) {
	w := onTelegram(t)
	w.write("repo/CLAUDE.md", "far rule")
	w.write("repo/agents/back/AGENTS.md", "near rule")
	w.write("repo/back/CLAUDE.md", "workspace rule")
	w.write("repo/back/note.txt", "back note")
	w.obeyTools()
	w.start(`
channels: {CHANNEL: {rooms: [{id: ROOM2, requireMention: false, systemPrompt: room rule}]}}
bindings: [{agentId: back, match: {channel: CHANNEL, peer: {kind: group, id: ROOM2}}}]
agents:
  list:
    - {id: front, workspace: repo/front}
    - {id: back, workspace: repo/back, agentDir: repo/agents/back, model: test/two}
    - {id: forgotten}`)
	w.awaitOutput("nothing routes to forgotten")
	has(t, w.output.String(), "test/one ($2 in, $8 out", w.path("repo/agents/back/AGENTS.md"))
	lacks(t, w.output.String(), "nothing routes to back", "nothing routes to front")

	has(t, w.ask(saying{From: ada, Room: 2, Text: `read_file {"path": "note.txt"}`}).Text, "back note")
	request := w.lastRequest()
	if !regexp.MustCompile(`(?s)near rule.*workspace rule.*far rule.*room rule`).MatchString(request.System) || request.Model != "two" {
		t.Errorf("model %s got the prompt %q", request.Model, request.System)
	}
	has(t, w.ask(saying{From: ada, Room: 1, Mention: true, Text: `read_file {"path": "../back/note.txt"}`}).Text, "outside the workspace")
	lacks(t, w.lastRequest().System, "rule")
}

func TestWithNoWorkspaceEachPersonHasTheirOwn(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	w.start(`agents: {list: [{id: main}]}`)
	w.ask(saying{From: mia, Text: `write_file {"path": "diary.txt", "content": "dear diary"}`})
	w.ask(saying{From: mia, Text: "/new"})
	read := `read_file {"path": "diary.txt"}`
	has(t, w.ask(saying{From: mia, Text: read}).Text, "dear diary")
	lacks(t, w.ask(saying{From: ada, Text: read}).Text, "dear diary")
	lacks(t, w.ask(saying{From: mia, Room: 1, Mention: true, Text: read}).Text, "dear diary")
}

func TestInternalTextNeverReachesTheChat(t *testing.T) {
	w := onTelegram(t)
	replies := map[string]llmtest.Reply{
		"silent":   {Text: "<think>hmm</think> NO_REPLY"},
		"thought":  {Text: "<think>hmm</think>Done"},
		"refused":  {Status: http.StatusBadRequest, Text: "provider detail"},
		"empty":    {Text: "<think>hmm"},
		"long":     {Text: "As I was sa", Finish: llm.Truncated},
		"runaway":  {Calls: []llm.ToolCall{{Name: "ls", Arguments: "{}"}}},
		"bad auth": {Status: http.StatusUnauthorized, Text: "bad key " + modelKey},
	}
	w.model.Script(func(r llmtest.Request) llmtest.Reply { return replies[r.LastLine()] })
	w.start(`{queue: {mode: followup}, limits: {maxSteps: 3}}`)
	for _, text := range []string{"silent", "thought", "refused", "empty", "long", "runaway", "bad auth"} {
		w.Say(saying{From: mia, Text: text})
	}
	w.await("API key")
	posts := w.Posts()
	equal(t, "posts", len(posts), 6)
	for i, want := range []string{"Done", "refused the request", "no answer", "output limit", "more steps"} {
		has(t, posts[i].Text, want)
		lacks(t, posts[i].Text, "hmm", "NO_REPLY", "provider detail")
	}
	has(t, w.output.String(), "provider detail")
}

func TestFailoverCarriesAToolTurnToAnotherProvider(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		switch results := len(r.Messages) / 2; {
		case results == 2:
			return llmtest.Reply{Text: "finished by " + r.Model}
		case results == 1 && r.Model == "one":
			return llmtest.Reply{Status: http.StatusTooManyRequests}
		default:
			return llmtest.Reply{Thinking: "musing of " + r.Model, Calls: []llm.ToolCall{{Name: "ls", Arguments: "{}"}}}
		}
	})
	w.start(`agents: {defaults: {thinkingDefault: low, model: {primary: test/one, fallbacks: [other/three]}}}`)
	equal(t, "answer", w.ask(saying{From: mia, Text: "look"}).Text, "finished by three")
	lacks(t, string(w.lastRequest().Body), "musing of one")
}

func TestALongReplyArrivesWholeAndInOrder(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		text := "@everyone <!channel>\n```\n"
		for i := range 600 {
			text += fmt.Sprintf("row%03d < 🌧 and some more\n", i)
		}
		w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: text + "```\nthe end"} })
		w.start(`agents: {defaults: {identity: {perChannelPrefix: {CHANNEL: "🤖"}}}}`)
		w.Say(saying{From: mia, Room: 1, Mention: true, Text: "go"})
		w.await("the end")
		var rows []string
		for i, post := range w.Posts() {
			rows = append(rows, regexp.MustCompile(`row\d+`).FindAllString(post.Text, -1)...)
			equal(t, "prefix", strings.HasPrefix(post.Text, "🤖"), i == 0)
			equal(t, "mass ping", post.PingsAll, false)
		}
		if len(rows) != 600 || !slices.IsSorted(rows) {
			t.Errorf("want 600 rows in order, got %v", rows)
		}
	})
}

func TestHumanDelayShowsTypingFirst(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		release := w.holdModel("hello")
		w.start(`agents: {defaults: {identity: {humanDelay: {minMs: 50, maxMs: 50}}}}`)
		thread := w.StartThread(1)
		w.Say(saying{From: mia, Room: 1, Thread: thread, Mention: true, Text: "hello"})
		w.until("the bot types", func() bool { return len(w.Typings()) > 0 })
		equal(t, "where it types", w.Typings()[0].Thread, thread)
		release()
		w.await("re: hello")
	})
}
