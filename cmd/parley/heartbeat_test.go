package main

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/agents/router/state"
	"parley/channels/channeltest"
	"parley/scope/sandbox"
)

func TestAHeartbeatSpeaksOnlyWhenItHasSomethingToSay(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		var beats atomic.Int32
		w.model.Script(func(llmtest.Request) llmtest.Reply {
			if beats.Add(1) == 2 {
				return llmtest.Reply{Text: "The disk is full."}
			}
			return llmtest.Reply{Text: "**HEARTBEAT_OK**"}
		})
		w.write("agent/HEARTBEAT.md", "- check the disk")
		w.start(`agents: {defaults: {identity: {perChannelPrefix: {CHANNEL: "🤖"}}, heartbeat: {every: 1s, prompt: Look round, model: test/two}}}`)
		alert := w.await("disk is full")
		w.stop()
		equal(t, "alert", alert.Chat+" "+alert.Text, w.DirectID(ada)+" 🤖 The disk is full.")
		equal(t, "posts", len(w.Posts()), 1)
		request := w.lastRequest()
		has(t, request.Messages[0].Text, "Look round", "check the disk")
		equal(t, "messages in a later beat", len(request.Messages), 1)
		equal(t, "model", request.Model, "two")
	})
}

func TestAFixedHeartbeatGoesToATopicWithoutAModel(t *testing.T) {
	w := onTelegram(t)
	topic := w.StartThread(1)
	w.start(`agents: {defaults: {heartbeat: {every: 1s, message: Stand-up time, target: telegram, to: "ROOM1:` + topic + `"}}}`)
	post := w.await("Stand-up time")
	equal(t, "place", post.Chat+":"+post.Thread, w.RoomID(1)+":"+topic)
	equal(t, "model requests", len(w.model.Requests()), 0)
}

func TestTheLastTargetIsNeverAGuests(t *testing.T) {
	w := onTelegram(t).start("")
	w.ask(saying{From: mia, Room: 2, Mention: true, Text: "hello"})
	w.ask(saying{From: gus, Text: "hello"})
	w.stop()
	w.start(`agents: {defaults: {heartbeat: {every: 1s, message: tick, target: last}}}`)
	equal(t, "chat", w.await("tick").Chat, w.RoomID(2))
}

func TestAHeartbeatWithNothingToDoOrNobodyToTellCostsNothing(t *testing.T) {
	for warning, config := range map[string]string{
		"HEARTBEAT.md": `agents: {defaults: {heartbeat: {every: 1s}}}`,
		"no admin to":  `{access: {admins: []}, agents: {defaults: {heartbeat: {every: 1s, prompt: Look round}}}}`,
	} {
		t.Run(warning, func(t *testing.T) {
			w := onTelegram(t).start(config)
			w.awaitOutput("job skipped")
			w.stop()
			has(t, w.output.String(), warning)
			equal(t, "reported at the start", strings.Contains(w.output.String(), "cannot run as things stand"), warning == "no admin to")
			equal(t, "model requests", len(w.model.Requests()), 0)
		})
	}
}

func TestACheckWakesTheModelOnlyWhenItsOutputChanges(t *testing.T) {
	w := onTelegram(t)
	if _, err := sandbox.New(sandbox.Settings{Mode: sandbox.Auto}, nil); err != nil {
		t.Skip(err)
	}
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.Messages[0].Text, "disk-full") {
			return llmtest.Reply{Text: "The disk is full."}
		}
		return llmtest.Reply{Text: "HEARTBEAT_OK"}
	})
	w.write("work/status", "green")
	w.start(`agents: {defaults: {heartbeat: {every: 1s, prompt: Look, check: cat status}}}`)
	w.awaitRun("heartbeat:main", state.RunUnchanged)
	w.stop()
	w.write("work/status", "disk-full")
	w.restart()
	w.await("disk is full")
	w.until("a later check is unchanged", func() bool { return w.history("heartbeat:main")[0].Outcome == state.RunUnchanged })
	w.stop()
	equal(t, "model requests", len(w.model.Requests()), 2)
	equal(t, "posts", len(w.Posts()), 1)
}

func TestAnAlertComesAgainOnlyAfterAnAllClear(t *testing.T) {
	w := onTelegram(t)
	var beats atomic.Int32
	w.model.Script(func(llmtest.Request) llmtest.Reply {
		replies := []string{"The disk is full.", "The disk is **full**", "HEARTBEAT_OK", "The disk is full.", "Done"}
		return llmtest.Reply{Text: replies[min(int(beats.Add(1)), len(replies))-1]}
	})
	w.start(`agents: {defaults: {heartbeat: {every: 1s, prompt: Look}}}`).await("Done")
	w.stop()
	equal(t, "alerts", len(w.postsWith("disk is")), 2)
	has(t, w.model.Requests()[1].Messages[0].Text, "The disk is full.")
}

func TestAFailingJobIsPausedAndAnAdminToldOnce(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: http.StatusUnauthorized} })
	w.start(`schedules: [{id: digest, cron: "@yearly", prompt: Sum up, target: telegram, to: "ROOM1"}]`)
	for n := 1; n <= 5; n++ {
		w.mustCLI("schedule", "run", "digest")
		w.until("the run fails", func() bool { runs := w.history("digest"); return len(runs) == n && runs[0].Outcome == state.RunFailed })
	}
	equal(t, "chat", w.await("failed 5 times").Chat, w.DirectID(ada))
	has(t, w.ask(saying{From: ada, Text: "/schedules"}).Text, "digest", "paused")
	has(t, w.ask(saying{From: ada, Text: "/schedules remove digest"}).Text, "config file")
	w.ask(saying{From: ada, Text: "/schedules resume digest"})
	has(t, w.mustCLI("schedule", "list"), "next ", "last failed")
	w.stop()
	equal(t, "posts", len(w.Posts()), 4)
}

func TestRunsOfOneJobNeverOverlap(t *testing.T) {
	w := onTelegram(t)
	release := w.holdModel("")
	w.start(`schedules: [{id: slow, every: 1s, prompt: Think hard}]`)
	has(t, w.awaitRun("slow", state.RunSkipped).Detail, "had not ended")
	w.awaitRequests(1)
	equal(t, "model requests", len(w.model.Requests()), 1)
	release()
	w.until("it runs again, and may say the same", func() bool { return len(w.Posts()) >= 2 })
}

func TestAnAlertCanBeDiscussed(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(`schedules:
  - {id: private, cron: "@yearly", message: The vault is open}
  - {id: public, cron: "@yearly", message: The roof leaks, target: CHANNEL, to: "ROOM1"}`)
		w.mustCLI("schedule", "run", "private")
		w.mustCLI("schedule", "run", "public")
		w.await("vault")
		alert := w.await("roof")
		told := func(s saying) string {
			before := len(w.model.Requests())
			w.Say(s)
			w.awaitRequests(before + 1)
			w.await(s.Text)
			return string(w.lastRequest().Body)
		}
		lacks(t, told(saying{From: mia, Text: "anything new"}), "vault", "roof")
		lacks(t, told(saying{From: mia, Room: 2, Mention: true, Text: "and here"}), "vault", "roof")
		has(t, told(saying{From: ada, Text: "tell me more"}), "vault")
		equal(t, "times it is given", strings.Count(told(saying{From: ada, Text: "go on"}), "vault"), 1)
		has(t, told(saying{From: mia, Room: 1, Mention: true, Text: "since when"}), "A scheduled run", "roof")
		has(t, told(saying{From: ada, Room: 1, Mention: true, ReplyTo: alert.ID, Text: "how bad"}), "A scheduled run", "roof")
	})
}

func TestTheLastTargetMayBeARoleMembersRoomInAnAdmittedGuild(t *testing.T) {
	t.Parallel()
	discord := channeltest.NewDiscord(t)
	discord.GiveRole(gus, "77")
	w := newWorld(t, discord).start(`access: {members: ["discord:role:77"]}
channels: {discord: {groupPolicy: allowlist, rooms: [{id: "` + channeltest.DiscordGuild + `"}]}}
schedules: [{id: tick, cron: "@yearly", message: tick, target: last}]`)
	w.ask(saying{From: gus, Room: 1, Mention: true, Text: "hello"})
	equal(t, "outcome", w.runJob("tick").Outcome, state.RunSent)
}

func TestAnAnswerThatIsCutOffBeforeItBeginsIsNoAllClear(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "<think>The disk", Finish: llm.Truncated}
	})
	w.start(`agents: {defaults: {heartbeat: {cron: "@yearly", prompt: Look}}}`)
	equal(t, "outcome", w.runJob("heartbeat:main").Outcome, state.RunFailed)
}

func TestAJobKeepsItsFolderThroughIdleEntries(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if len(r.Messages) > 1 {
			return llmtest.Reply{Text: "HEARTBEAT_OK"}
		}
		return llmtest.Reply{Calls: []llm.ToolCall{{Name: "write_file", Arguments: `{"path": "seen", "content": "7"}`}}}
	})
	w.write("agent/HEARTBEAT.md", "- check the disk")
	w.start(`agents: {list: [{id: main, agentDir: agent, heartbeat: {cron: "@yearly"}}]}`)
	w.runJob("heartbeat:main")
	folders, err := filepath.Glob(w.path("state/threads/job_*"))
	if w.must(err); len(folders) != 1 {
		t.Fatalf("the job has the folders %q", folders)
	}
	w.stop()
	w.write("agent/HEARTBEAT.md", "")
	for range 20 {
		w.cli("", "schedule", "run", "heartbeat:main")
	}
	_, err = os.Stat(folders[0])
	w.must(err)
}

func TestAJobWhoseChatRefusesItsReportsFailsAndBacksOff(t *testing.T) {
	w := onTelegram(t)
	w.NextSends(channeltest.Forbidden, channeltest.Forbidden)
	w.start(`schedules: [{id: digest, every: 2s, prompt: Report, target: telegram, to: "ROOM1"}]`)
	w.until("a report arrives", func() bool { return len(w.Posts()) > 0 })
	w.stop()
	history := w.mustCLI("schedule", "history", "digest")
	equal(t, "failed runs", strings.Count(history, "could not be delivered"), 2)
	has(t, history, "skipped")
}

func TestAnEditedJobRepeatsItsAlertOnlyToANewTarget(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "The disk is full."} })
	beat := func(keys string) string { return `agents: {defaults: {heartbeat: {` + keys + `}}}` }
	w.start(beat("every: 1s, prompt: Look")).await("disk is")
	w.reload(beat("every: 2s, prompt: Look closely"))
	w.until("it has run twice since", func() bool {
		return len(slices.DeleteFunc(w.model.Requests(), func(r llmtest.Request) bool { return !strings.Contains(r.Messages[0].Text, "closely") })) > 1
	})
	equal(t, "alerts", len(w.postsWith("disk is")), 1)

	hold := make(chan struct{})
	var asked atomic.Bool
	w.model.Script(func(llmtest.Request) llmtest.Reply {
		asked.Store(true)
		return llmtest.Reply{Text: "The disk is full.", Hold: hold}
	})
	w.until("a run for the old target is under way", asked.Load)
	w.reload(beat(`every: 1s, prompt: Look, target: CHANNEL, to: "ROOM1"`))
	close(hold)
	w.until("the room is told", func() bool {
		return slices.ContainsFunc(w.postsWith("disk is"), func(p channeltest.Post) bool { return p.Chat == w.RoomID(1) })
	})
}
