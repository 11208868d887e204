//go:build linux

package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/agents/router/state"
	"parley/channels/channeltest"
)

// These tests follow the three guides as a newcomer would. What they type and paste must be on the page.

// reader is a person who follows one guide.
type reader struct {
	*world
	page string
}

func readGuide(t *testing.T, name string, service channeltest.Service) reader {
	w := newWorld(t, service)
	page, err := os.ReadFile("../../docs/" + name)
	w.must(err)
	return reader{w, string(page)}
}

// quote returns text, which the page must hold.
func (r reader) quote(text string) string {
	r.t.Helper()
	if !strings.Contains(r.page, text) {
		r.t.Fatalf("the guide does not say %q", text)
	}
	return text
}

// run runs a command line of the page.
func (r reader) run(line string) string {
	r.t.Helper()
	return r.mustCLI(strings.Fields(r.quote(line))[1:]...)
}

// block returns the page's first code block in a language that holds text.
func (r reader) block(language, text string) string {
	r.t.Helper()
	for _, found := range regexp.MustCompile("(?s)```"+language+"\n(.*?) *```").FindAllStringSubmatch(r.page, -1) {
		if strings.Contains(found[1], text) {
			return found[1]
		}
	}
	r.t.Fatalf("the guide has no %s block with %q", language, text)
	return ""
}

// setUp answers init in a terminal, and makes Ada the admin. Its flags only lead to the doubles.
func (r reader) setUp(docs string) {
	r.t.Helper()
	s := r.sitDown(strings.Fields(r.quote("parley init"))[1], r.apiURLFlag(),
		"--model=anthropic", "--model-url="+r.model.URL(), "--model-key="+modelKey)
	s.answer("Choose", string(r.Platform()))
	for _, token := range r.Tokens() {
		s.answer("hidden", token)
	}
	s.answer("Choose", "")
	s.answer("all guests", "")
	s.answer("git address", docs)
	s.await("Send a direct message")
	r.until("init connects", r.Connected)
	s.answer("Code", regexp.MustCompile(`[A-Z2-9]{8}`).FindString(r.askInDM(ada, "hello")))
	s.await("is now an admin")
	equal(r.t, "init's status", s.leave(), 0)
}

// save replaces the config, and waits until a running gateway has applied it.
func (r reader) save(text string) {
	r.t.Helper()
	before := strings.Count(r.output.String(), "config reloaded")
	r.write("config.yaml", text)
	r.mustCLI("config", "check")
	r.until("the config applies", func() bool {
		return r.gateway == nil || strings.Count(r.output.String(), "config reloaded") > before
	})
}

func (r reader) add(block string) {
	r.t.Helper()
	r.save(r.read("config.yaml") + "\n" + block)
}

func (r reader) merge(block string) {
	r.t.Helper()
	var merged, extra map[string]any
	r.must(yaml.Unmarshal([]byte(r.read("config.yaml")), &merged))
	r.must(yaml.Unmarshal([]byte(block), &extra))
	mergeInto(merged, extra)
	text, err := yaml.Marshal(merged)
	r.must(err)
	r.save(string(text))
}

// understand has the model make the calls for a request that holds their key, and report their results.
func (r reader) understand(calls map[string][]llm.ToolCall) {
	r.model.Script(func(request llmtest.Request) llmtest.Reply {
		var results []string
		for _, message := range slices.Backward(request.Messages) {
			if message.Role != llm.Tool {
				break
			}
			results = append(results, message.Text)
		}
		if len(results) > 0 {
			return llmtest.Reply{Text: "result: " + strings.Join(results, "\n")}
		}
		for words, made := range calls {
			if strings.Contains(request.Messages[len(request.Messages)-1].Text, words) {
				return llmtest.Reply{Calls: slices.Clone(made)}
			}
		}
		return llmtest.Reply{Text: "re: " + request.LastLine()}
	})
}

// hear says something, and returns the next post that holds answer.
func (r reader) hear(s saying, answer string) channeltest.Post {
	r.t.Helper()
	return r.awaitNew(answer, func() { r.Say(s) })
}

// invoke types a slash command of the page, and returns its answer.
func (r reader) invoke(from channeltest.Person, room int, typed string) string {
	r.t.Helper()
	line := strings.TrimPrefix(strings.TrimPrefix(r.quote(typed), "/parley "), "/")
	return r.next(func() { r.Invoke(from, room, line) }).Text
}

func TestTheHelpDeskGuideAnswersAStrangerFromTheDocs(t *testing.T) {
	t.Parallel()
	const staff = "1200000000000000002"
	discord := channeltest.NewDiscord(t)
	discord.GiveRole(mia, staff)
	r := readGuide(t, "help-desk.md", discord)
	r.write("kb/billing/refunds.md", "# Refunds\n\nA refund is paid within 14 days.\n")
	r.setUp("kb")
	r.restart()
	has(t, r.invoke(ada, 1, "/allow helpdesk"), "without a mention")
	r.save(strings.Replace(r.read("config.yaml"), "# url: ", "url: ", 1))

	r.Say(saying{From: gil, Room: 1, Text: "Can I pay by invoice?"})
	answer := r.hear(saying{From: gus, Room: 1, Text: "How long does a refund take?"}, "re: How long")
	has(t, readByModel(r.lastRequest()), "within 14 days", "https://docs.example.org/billing/refunds")
	r.until("the other question is open", func() bool { return strings.Contains(r.run("parley questions --open"), "by invoice") })
	has(t, r.run("parley why"), "documents have nothing on it")

	handoff := r.block("yaml", "handoff:")
	if strings.Contains(handoff, "knowledge:") {
		t.Fatal("the block would replace the documentation that init was given")
	}
	r.merge(strings.NewReplacer("1200000000000000001", r.RoomID(1), "1200000000000000003", r.RoomID(2)).Replace(handoff))
	r.until("the account has connected anew, to read the role", func() bool { return strings.Count(r.output.String(), "account connected") > 1 })
	r.Say(saying{From: gus, Room: 1, Thread: answer.Thread, Text: r.quote("/human")})
	r.awaitPostsWith("needs help from a person", 2)
	r.await("I have called a person")
	told := r.postsWith("needs help from a person")
	has(t, fmt.Sprint(told[0].Chat, told[1].Chat, told[0].Pings, told[1].Pings), r.RoomID(1), r.RoomID(2), staff)
	r.Join(channeltest.Person{Number: 50, Name: "New"}, 1)
	r.await(r.quote("Welcome! Ask your question here."))

	has(t, r.invoke(ada, 1, "/teach Invoices are possible from $500."), "everyone")
	r.write("next.yaml", r.read("config.yaml"))
	has(t, r.run("parley eval --config next.yaml --since 7d"), "billing/refunds.md", "re: Can I pay by invoice?")
	r.write("FILE", r.block("json", "question"))
	has(t, r.run("parley eval --search-only FILE"), "first for 1 of 1")
}

func TestTheTeamGuidePostsADigestOnSlack(t *testing.T) {
	t.Parallel()
	const dev, ops, team = 1, 2, 3
	r := readGuide(t, "team.md", channeltest.NewSlack(t))
	for room, name := range map[int]string{dev: "dev", ops: "ops", team: "team"} {
		r.NameRoom(room, name)
	}
	r.setUp("")
	r.add(regexp.MustCompile(`(?m)^   `).ReplaceAllString(r.block("yaml", "members:"), ""))
	r.restart()
	for _, room := range []int{dev, ops, team} {
		has(t, r.invoke(ada, room, "/parley allow"), "Anyone here")
	}
	has(t, r.invoke(mia, team, "/parley whoami"), "member", r.RoomID(team))
	r.Say(saying{From: gus, Room: dev, Text: "We go with Postgres."})
	r.Say(saying{From: gil, Room: ops, Text: "The disk is replaced."})

	request := r.quote("Every weekday at 9, sum up what happened in #dev and #ops since the previous weekday.")
	r.understand(map[string][]llm.ToolCall{
		request: {toolCall("schedule", `{"action": "add", "cron": "0 9 * * 1-5", "prompt": "Sum up #dev and #ops."}`)},
	})
	r.hear(saying{From: mia, Room: team, Mention: true, Text: request}, "09:00 +0")
	r.understand(map[string][]llm.ToolCall{
		"Sum up #dev and #ops": {toolCall("read_chat", `{"chat": "#dev", "since": "24h"}`), toolCall("read_chat", `{"chat": "#ops", "since": "24h"}`)},
	})
	checkDigest := func(run func()) {
		t.Helper()
		digest := r.awaitNew("We go with Postgres.", run)
		has(t, digest.Text, "The disk is replaced.")
		equal(t, "the digest's room and thread", digest.Chat+digest.Thread, r.RoomID(team))
	}
	id := r.jobs()[0].ID
	has(t, r.invoke(mia, team, "/parley schedules"), id)
	checkDigest(func() { r.mustCLI("schedule", "run", id) })

	r.add(strings.ReplaceAll(r.block("yaml", "schedules:"), "C0123456789", r.RoomID(team)))
	checkDigest(func() { r.run("parley schedule run digest") })
}

func TestThePersonalGuideRemembersAndReminds(t *testing.T) {
	t.Parallel()
	r := readGuide(t, "personal.md", channeltest.NewTelegram(t))
	say := func(text, answer string) { t.Helper(); r.hear(saying{From: ada, Text: r.quote(text)}, answer) }
	r.setUp("")
	r.restart()
	say("hello", "re: hello")
	r.merge(r.block("yaml", "dmPolicy:"))
	r.Say(saying{From: gus, Text: "let me in"})

	note, reminder := "Remember that I am vegetarian.", "Remind me tomorrow at 8 to call the dentist."
	day := time.Now().AddDate(0, 0, 2).Format(time.DateOnly) // ahead in every time zone
	r.understand(map[string][]llm.ToolCall{
		note:           {toolCall("memory_write", `{"text": "Is vegetarian."}`)},
		reminder:       {toolCall("schedule", `{"action": "add", "at": "`+day+`T08:00", "prompt": "Call the dentist."}`)},
		"Read todo.md": {toolCall("read_file", `{"path": "todo.md"}`)},
	})
	say(note, "result: ")
	has(t, r.lastRequest().System, "Alex", "metric units")
	r.askInDM(ada, r.quote("/new"))
	say("hello", "re: hello")
	has(t, readByModel(r.lastRequest()), "Is vegetarian.")
	lacks(t, readByModel(r.lastRequest()), note)
	say("/memory", "Is vegetarian.")
	r.askInDM(ada, r.quote("/forget vegetarian"))
	lacks(t, r.askInDM(ada, "/memory"), "Is vegetarian.")

	say(reminder, "08:00 +0")
	r.stop()
	r.restart()
	say("/schedules", "Call the dentist.")
	reminded := r.awaitNew("re: ", func() { r.mustCLI("schedule", "run", r.jobs()[0].ID) })
	has(t, readByModel(r.lastRequest()), "Call the dentist.")
	equal(t, "the reminder's chat", reminded.Chat, r.DirectID(ada))

	r.merge(r.block("yaml", "heartbeat:"))
	r.write("notes/todo.md", "Water the ferns today.")
	r.run("parley schedule run heartbeat:main")
	r.until("the heartbeat has run", func() bool {
		runs := r.history("heartbeat:main")
		return len(runs) > 0 && runs[0].Outcome != state.RunUnderWay
	})
	equal(t, "the heartbeat's chat", r.await("Water the ferns").Chat, r.DirectID(ada))
	equal(t, "the stranger is answered", slices.ContainsFunc(r.Posts(), func(p channeltest.Post) bool { return p.Chat == r.DirectID(gus) }), false)
}
