package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/agents/router/state"
	"parley/channels/channeltest"
)

func (w *world) jobs() (jobs []jobRecord) {
	w.t.Helper()
	w.must(json.Unmarshal([]byte(w.mustCLI("schedule", "list", "--json")), &jobs))
	return jobs
}

func (w *world) history(id string) (runs []state.Run) {
	w.t.Helper()
	w.must(json.Unmarshal([]byte(w.mustCLI("schedule", "history", id, "--json")), &runs))
	return runs
}

func (w *world) awaitRun(id string, outcome state.RunOutcome) (run state.Run) {
	w.t.Helper()
	w.until(fmt.Sprint(id, " has a run that is ", outcome), func() bool {
		return slices.ContainsFunc(w.history(id), func(r state.Run) bool { run = r; return r.Outcome == outcome })
	})
	return run
}

// runJob asks the gateway for a run, and returns it once it has ended.
func (w *world) runJob(id string) (run state.Run) {
	w.t.Helper()
	before := len(w.history(id))
	w.mustCLI("schedule", "run", id)
	w.until(id+" has run", func() bool {
		runs := w.history(id)
		if len(runs) > before {
			run = runs[0]
		}
		return len(runs) > before && run.Outcome != state.RunUnderWay
	})
	return run
}

// useSchedule has the model call the tool, and returns the post with its result.
func (w *world) useSchedule(s saying, arguments string) channeltest.Post {
	w.t.Helper()
	before := len(w.postsWith("result: "))
	s.Text, s.Mention = "schedule {"+arguments+"}", s.Room != 0
	w.Say(s)
	w.until("the tool has answered", func() bool { return len(w.postsWith("result: ")) > before })
	return w.postsWith("result: ")[before]
}

const (
	addYearly = `"action": "add", "cron": "@yearly", "prompt": `
)

func TestAReminderAnswersWhereItWasMadeAndOnlyOnce(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.obeyTools()
		w.start("")
		at := time.Now().Add(time.Second).Format(time.RFC3339)
		made := w.useSchedule(saying{From: mia, Room: 1}, `"action": "add", "prompt": "water the plants", "at": "`+at+`"`)
		post := w.await("re: ")
		equal(t, "place", post.Chat+":"+post.Thread, made.Chat+":"+made.Thread)
		requests := w.model.Requests() // the maker's last step may come after it
		request := requests[slices.IndexFunc(requests, func(r llmtest.Request) bool { return strings.Contains(r.LastLine(), "scheduled earlier") })]
		has(t, request.Messages[0].Text, "water the plants", `"Mia"`, ", member, ")
		equal(t, "messages", len(request.Messages), 1)
		equal(t, "it can make jobs", slices.Contains(request.Tools, "schedule"), false)
		w.stop()
		w.restart()
		has(t, w.ask(saying{From: mia, Text: "/schedules"}).Text, "no schedules")
		w.stop()
		equal(t, "reminders", len(w.postsWith("re: ")), 1)
		lacks(t, w.mustCLI("usage"), " - ")
	})
}

func TestTheScheduleToolConfirmsOrRefuses(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	w.start("limits: {schedulesPerPerson: 2}")
	for _, c := range [][2]string{
		{`"cron": "CRON_TZ=Asia/Tokyo"`, "five fields"},
		{`"cron": "0 0 30 2 *"`, "never fires"},
		{`"every": "59s"`, "once a minute"},
		{`"cron": "@every 5s"`, "once a minute"},
		{`"every": "-1d"`, "not a length of time"},
		{`"every": "1h", "cron": "@daily"`, "exactly one"},
		{`"at": "2001-01-01T00:00:00Z"`, "has passed"},
		{`"at": "tomorrow"`, "not a time"},
		{`"every": "1d", "timezone": "Berlin"`, "not a time zone"},
		{`"cron": "0 9 * * 1-5", "timezone": "Asia/Tokyo"`, "09:00 +09:00"},
		{`"cron": "0 9 * * 1-5", "timezone": "Asia/Tokyo"`, "already"},
		{`"at": "2099-07-01T08:00", "timezone": "Europe/Berlin"`, "Wed 2099-07-01 08:00 +02:00"},
		{`"every": "1d"`, "may have 2"},
	} {
		has(t, w.useSchedule(saying{From: mia}, `"action": "add", "prompt": "stand up", `+c[0]).Text, c[1])
	}
	id := w.jobs()[0].ID
	has(t, w.useSchedule(saying{From: mia}, `"action": "list"`).Text, id, "stand up")
	has(t, w.useSchedule(saying{From: mia}, `"action": "remove", "id": "`+id+`"`).Text, "Removed")
	w.ask(saying{From: gus, Text: "hello"})
	equal(t, "a guest has the tool", slices.Contains(w.lastRequest().Tools, "schedule"), false)
	equal(t, "jobs", len(w.jobs()), 1)
}

func TestPeopleSeeAndRemoveOnlyTheirOwnSchedules(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	w.start("")
	w.useSchedule(saying{From: mia}, addYearly+`"see the doctor"`)
	w.useSchedule(saying{From: mia, Room: 1}, addYearly+`"plan the party"`)
	w.useSchedule(saying{From: ada, Room: 1}, addYearly+`"renew the domain"`)
	jobs := w.jobs()
	inRoom := w.ask(saying{From: mia, Room: 1, Text: "/schedules"}).Text
	has(t, inRoom, "party")
	lacks(t, inRoom, "doctor", "domain")
	forAdmin := w.ask(saying{From: ada, Text: "/schedules"}).Text
	has(t, forAdmin, jobs[0].ID, "party", "domain")
	lacks(t, forAdmin, "doctor")
	has(t, w.ask(saying{From: mia, Room: 1, Text: "/schedules remove " + jobs[2].ID}).Text, "no such schedule")
	has(t, w.useSchedule(saying{From: mia, Room: 1}, `"action": "remove", "id": "`+jobs[2].ID+`"`).Text, "no schedule with that id")
	has(t, w.ask(saying{From: ada, Room: 1, Text: "/schedules remove " + jobs[2].ID}).Text, "removed")

	run := w.runJob(jobs[1].ID)
	w.await("re: ")
	w.ask(saying{From: mia, Text: "/forget all confirm"})
	equal(t, "jobs", len(w.jobs()), 0)
	lacks(t, w.mustCLI("sessions", "list"), string(run.Session))
}

func TestAJobRunsOnlyWhileItsMakerCouldAsk(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	w.start("")
	w.useSchedule(saying{From: mia, Room: 1}, addYearly+`"report"`)
	id, asked := w.jobs()[0].ID, len(w.model.Requests())
	for _, c := range [][3]string{{"/pause", "/resume", "paused"}, {"/block " + w.person(mia), "/unblock " + w.person(mia), "blocked"}} {
		w.ask(saying{From: ada, Room: 1, Text: c[0]})
		has(t, w.runJob(id).Detail, c[2])
		w.ask(saying{From: ada, Room: 1, Text: c[1]})
	}
	w.asOperator().call("POST", "schedules/"+id+"/pause", "", 204)
	has(t, w.askInRoom(mia, "/schedules resume "+id), "Only an admin")
	has(t, w.useSchedule(saying{From: mia, Room: 1}, `"action": "list"`).Text, "paused by the operator")
	lacks(t, w.askInRoom(ada, "/schedules resume "+id), "Only an admin")
	asked += 2 // for the list
	for config, reason := range map[string]string{
		"access: {members: []}":                         "may no longer use",
		"channels: {CHANNEL: {groupPolicy: allowlist}}": "room-not-allowed",
		"limits: {dailyTokens: {person: 10}}":           "spending limit",
	} {
		w.stop()
		has(t, w.start(config).runJob(id).Detail, reason)
	}
	equal(t, "model requests", len(w.model.Requests()), asked)
	w.stop()
	equal(t, "outcome", w.start(fmt.Sprintf("access: {admins: [%q]}", w.person(mia))).runJob(id).Outcome, state.RunSent)
	has(t, w.lastRequest().Messages[0].Text, `"Mia"`, ", member, ")
}

func TestAJobStopsWhenItsMakerLosesTheirRole(t *testing.T) {
	t.Parallel()
	discord := channeltest.NewDiscord(t)
	discord.GiveRole(gus, "77")
	w := newWorld(t, discord)
	w.obeyTools()
	w.start(`access: {members: ["discord:role:77"]}`)
	w.useSchedule(saying{From: gus, Room: 1}, addYearly+`"report"`)
	id := w.jobs()[0].ID
	equal(t, "with the role", w.runJob(id).Outcome, state.RunSent)
	discord.TakeRole(gus, "77")
	equal(t, "without it", w.runJob(id).Outcome, state.RunSkipped)
}

func TestAReminderThatCannotRunStillShowsItsWords(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: http.StatusUnauthorized} })
	add := func(config, prompt string) {
		w.configure(config)
		w.mustCLI("schedule", "add", "--at", time.Now().Add(-31*time.Second).Format(time.RFC3339), "--prompt", prompt)
	}
	add("agents: {defaults: {heartbeat: {catchUpAge: 0s}}}", "too late")
	add("", "no model")
	w.restart()
	has(t, w.await("too late").Text, "could not")
	has(t, w.await("no model").Text, "could not")
	jobs := w.jobs()
	equal(t, "outcomes", jobs[0].History[0].Outcome+" "+jobs[1].History[0].Outcome, "missed failed")
}

func TestAJobsCallWaitsForAnAdminUnlessItMayRunByItself(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if len(r.Messages) > 1 {
			return llmtest.Reply{Text: "Listed."}
		}
		return llmtest.Reply{Calls: []llm.ToolCall{{Name: "ls", Arguments: "{}"}}}
	})
	w.start(`agents: {defaults: {tools: {ask: [ls]}}}
schedules:
  - {id: free, cron: "@yearly", prompt: List, target: none, autoRun: true}
  - {id: asking, cron: "@yearly", prompt: List, target: telegram, to: "ROOM1"}`)
	equal(t, "outcome", w.runJob("free").Outcome, state.RunSent)
	request := w.next(func() { w.mustCLI("schedule", "run", "asking") })
	equal(t, "asked in", request.Chat, w.DirectID(ada))
	w.Say(saying{From: ada, Text: "/approve"})
	equal(t, "answered in", w.await("Listed.").Chat, w.RoomID(1))
	w.awaitRun("asking", state.RunSent)
}

func TestScheduleCommandsWorkWithNoGateway(t *testing.T) {
	w := onTelegram(t)
	w.configure(`schedules: [{id: digest, cron: "@yearly", prompt: Sum up}]`)
	has(t, w.mustCLI("schedule", "list"), "digest", "not run yet")
	for range 22 {
		has(t, w.mustCLI("schedule", "run", "digest"), "sent")
	}
	equal(t, "posts", len(w.Posts()), 22)
	equal(t, "history kept", len(w.history("digest")), 20)
	equal(t, "sessions kept", strings.Count(w.mustCLI("sessions", "list"), "\n"), 20)
	w.configure("")
	w.restart()
	w.until("a job that left the config takes its sessions", func() bool { return !strings.Contains(w.mustCLI("sessions", "list"), "session_") })

	equal(t, "times", w.mustCLI("schedule", "next", "15 2 * * 7", "--tz", "America/New_York", "--from", "2027-03-13T12:00:00Z", "--count", "2"),
		"2027-03-14T03:00:00-04:00\n2027-03-21T02:15:00-04:00\n")
	for line, want := range map[string]int{
		"next TZ=UTC": exitMisuse, "add --every 1h": exitMisuse, "add --prompt x": exitMisuse, "add --every 1h --prompt x --to 5": exitMisuse,
		"add --every 1h --prompt x --agent nobody": exitMisuse, "remove nothing": exitFailure, "run nothing": exitFailure,
	} {
		_, status := w.cli("", strings.Fields("schedule "+line)...)
		equal(t, line, status, want)
	}
}

func TestARunningGatewayNoticesJobsFromTheCommandLine(t *testing.T) {
	w := onTelegram(t).start("")
	w.mustCLI("schedule", "add", "--every", "1s", "--message", "tick", "--target", "telegram", "--to", w.RoomID(1))
	equal(t, "chat", w.await("tick").Chat, w.RoomID(1))
	w.mustCLI("schedule", "remove", w.jobs()[0].ID)
	w.stop()
	equal(t, "jobs", len(w.jobs()), 0)
}

func TestAJobStopsWhenItsMakerNoLongerReachesItsAgent(t *testing.T) {
	t.Parallel()
	discord := channeltest.NewDiscord(t)
	discord.GiveRole(mia, "77")
	w := newWorld(t, discord)
	w.obeyTools()
	w.start(`agents: {list: [{id: main}, {id: ops}]}
bindings: [{agentId: ops, match: {channel: discord, guildId: "` + channeltest.DiscordGuild + `", roles: ["77"]}}]`)
	w.useSchedule(saying{From: mia, Room: 1}, addYearly+`"report"`)
	job := w.jobs()[0]
	equal(t, "agent", job.Agent, "ops")
	equal(t, "with the role", w.runJob(job.ID).Outcome, state.RunSent)
	discord.TakeRole(mia, "77")
	has(t, w.runJob(job.ID).Detail, "another agent")
}

func TestAReminderWhoseRoomHasAnotherAgentStillShowsItsWords(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	agents := "agents: {list: [{id: main}, {id: other}]}\n"
	w.start(agents)
	at := time.Now().Add(5 * time.Second).Format(time.RFC3339)
	w.useSchedule(saying{From: mia, Room: 1}, `"action": "add", "prompt": "water the plants", "at": "`+at+`"`)
	w.stop()
	w.start(agents + "bindings: [{agentId: other, match: {channel: telegram}}]")
	has(t, w.await("water the plants").Text, "could not")
}

func TestAutoRunOffReachesTheJobsThatWereMadeBefore(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	w.start("agents: {defaults: {tools: {ask: [ls], autoRun: true}}}")
	w.useSchedule(saying{From: mia, Room: 1}, addYearly+`"list the files"`)
	w.ask(saying{From: ada, Room: 1, Text: "/autorun off"})
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if len(r.Messages) > 1 {
			return llmtest.Reply{Text: "Listed."}
		}
		return llmtest.Reply{Calls: []llm.ToolCall{{Name: "ls", Arguments: "{}"}}}
	})
	request := w.next(func() { w.mustCLI("schedule", "run", w.jobs()[0].ID) })
	equal(t, "asked in", request.Chat, w.DirectID(ada))
}

func TestRemindersThatAreOverMakeRoomForNewOnes(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	w.start("limits: {schedulesPerPerson: 2}")
	remind := func(prompt string) string {
		return w.useSchedule(saying{From: mia}, `"action": "add", "prompt": "`+prompt+`", "at": "`+time.Now().Format(time.RFC3339)+`"`).Text
	}
	for i := range 3 {
		has(t, remind(fmt.Sprint("task ", i)), "Scheduled")
		w.until("it has run", func() bool { return len(w.postsWith("re: ")) > i })
	}
	equal(t, "the sessions of the chat and of two runs", strings.Count(w.mustCLI("sessions", "list"), "session_"), 3)

	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.LastLine(), "scheduled earlier") {
			return llmtest.Reply{Hold: t.Context().Done()}
		}
		return obedientReply(r)
	})
	for i := range 2 {
		asked := len(w.model.Requests())
		has(t, remind(fmt.Sprint("slow ", i)), "Scheduled")
		w.awaitRequests(asked + 3)
	}
	has(t, remind("one more"), "may have 2")
}

func TestRetentionLeavesTheFilesOfALiveJob(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	const own = "agents: {list: [{id: main, agentDir: agent}]}\n"
	w.start(own)
	w.ask(saying{From: ada, Room: 1, Mention: true, Text: `write_file {"path": "seen", "content": "7"}`})
	w.useSchedule(saying{From: ada, Room: 1}, addYearly+`"report"`)
	files := func() int {
		found, err := filepath.Glob(w.path("state/threads/*/user-data/workspace/seen"))
		w.must(err)
		return len(found)
	}
	w.reload(own + "session: {retention: 1s}")
	w.until("the log is erased", func() bool { return !strings.Contains(w.mustCLI("sessions", "list"), "session_") })
	equal(t, "files of the job", files(), 1)
	w.mustCLI("schedule", "remove", w.jobs()[0].ID)
	equal(t, "files after it", files(), 0)
}

func TestAnIntervalMayBeWrittenInDays(t *testing.T) {
	w := onTelegram(t)
	for _, spec := range []string{"1d", "@every 1d"} {
		has(t, w.mustCLI("schedule", "next", spec, "--tz", "UTC", "--from", "2027-03-13T12:00:00Z", "--count", "1"), "2027-03-14")
	}
}
