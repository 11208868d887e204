package main

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels"
	"parley/channels/channeltest"
)

const streamingOn = "channels: {CHANNEL: {streaming: true}}"

// stallAt starts a gateway that streams, with a model that writes this much and never ends.
func (w *world) stallAt(written string) {
	w.t.Helper()
	w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: written, Stall: true} })
	w.start(streamingOn)
}

// showHalfAReply has Gus ask in a room, and returns the post that shows an answer which the model never ends.
func (w *world) showHalfAReply(written string) channeltest.Post {
	w.t.Helper()
	w.stallAt(written)
	w.Say(saying{From: gus, Room: 1, Mention: true, Text: "tell a story"})
	return w.await("Once upon")
}

func (w *world) finishAfterAKill(reply llmtest.Reply) {
	w.t.Helper()
	w.kill()
	w.model.Script(func(llmtest.Request) llmtest.Reply { return reply })
	w.restart()
	w.awaitRequests(2)
	w.stop()
}

func TestAHalfWrittenReplyIsFinishedAfterAKill(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		half := w.showHalfAReply("Once upon a time")
		if w.Platform() == channels.Telegram { // where a send may have to be repeated
			equal(t, "the first version", half.Versions[0], "…")
		} else {
			has(t, half.Versions[0], "Once upon")
		}
		w.finishAfterAKill(llmtest.Reply{Text: "The whole story"})
		equal(t, "posts", len(w.Posts()), 1)
		equal(t, "the finished message", w.await("The whole story").ID, half.ID)
	})
}

func TestAHalfWrittenReplyGoesIfTheTurnEndsInSilence(t *testing.T) {
	w := onTelegram(t)
	w.showHalfAReply("Once upon a time")
	w.finishAfterAKill(llmtest.Reply{Text: "NO_REPLY"})
	equal(t, "posts", len(w.Posts()), 0)
}

func TestAHalfWrittenReplyGoesIfItCannotBeEdited(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	w := newWorld(t, telegram)
	w.showHalfAReply("Once upon a time")
	telegram.Intercept("editMessageText", func(answer http.ResponseWriter, _ *http.Request) {
		answer.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(answer, `{"ok":false,"error_code":400,"description":"Bad Request: message can't be edited"}`) // the client may be gone
	})
	w.finishAfterAKill(llmtest.Reply{Text: "The whole story"})
	equal(t, "whole replies", len(w.postsWith("The whole story")), 1)
	equal(t, "half-written replies", len(w.postsWith("Once upon")), 0)
}

func TestAHalfWrittenReplyGoesWithItsTurn(t *testing.T) {
	for command, answer := range map[string]string{"/stop": "Stopped", "/forget all confirm": "is deleted"} {
		t.Run(strings.Fields(command)[0][1:], func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, channeltest.NewDiscord(t))
			w.stallAt("Once upon a time")
			w.Say(saying{From: gus, Text: "tell a story"})
			w.await("Once upon")
			w.Say(saying{From: gus, Text: command})
			w.await(answer)
			w.stop()
			equal(t, "half-written replies", len(w.postsWith("Once upon")), 0)
		})
	}
}

func TestAPreviewShowsNothingInternal(t *testing.T) {
	for name, written := range map[string]string{
		"closed":     "<think>secret</think>Once upon a time",
		"open":       "Once upon a time\n<think>secret",
		"half a tag": "Once upon a time <thi",
		"half token": "Once upon a time\nNO_REP",
	} {
		t.Run(name, func(t *testing.T) {
			lacks(t, strings.Join(onTelegram(t).showHalfAReply(written).Versions, "\n"), "secret", "<", "NO")
		})
	}
}

func TestAStatusShowsWhileToolsRunAndTheReplyReplacesIt(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		hold := make(chan struct{})
		w.model.Script(func(r llmtest.Request) llmtest.Reply {
			switch {
			case r.Messages[len(r.Messages)-1].Role == llm.Tool:
				return llmtest.Reply{Text: "All done"}
			case r.LastLine() == "private task":
				return llmtest.Reply{Text: "private findings", Hold: hold}
			default:
				return llmtest.Reply{Thinking: "private musing", Calls: []llm.ToolCall{{Name: "spawn_agent", Arguments: `{"task": "private task"}`}}}
			}
		})
		w.start(streamingOn)
		w.Say(saying{From: mia, Room: 1, Mention: true, Text: "work"})
		status := w.await("Using")
		close(hold)
		done := w.await("All done")
		w.stop()
		equal(t, "the message", done.ID, status.ID)
		equal(t, "posts", len(w.Posts()), 1)
		equal(t, "its text", w.Posts()[0].Text, "All done")
		lacks(t, strings.Join(done.Versions, "\n"), "private")
	})
}

func TestAPreviewInATelegramDMIsADraft(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	w := newWorld(t, telegram)
	w.stallAt("Once upon a time")
	w.Say(saying{From: gus, Text: "tell a story"})
	w.until("a draft shows", func() bool {
		return slices.ContainsFunc(telegram.Drafts(), func(d channeltest.Draft) bool { return d.Text == "Once upon a time" })
	})
	w.finishAfterAKill(llmtest.Reply{Text: "The whole story"})
	equal(t, "posts", len(w.Posts()), 1)
	equal(t, "its versions", strings.Join(w.Posts()[0].Versions, "|"), "The whole story")
}

func TestAPreviewIsAMessageWhereDraftsAreRefused(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	telegram.RefuseDrafts()
	w := newWorld(t, telegram)
	w.stallAt("Once upon a time")
	w.Say(saying{From: gus, Text: "tell a story"})
	w.await("Once upon")
}

func TestSlacksOwnStreamIsFinishedAfterAKill(t *testing.T) {
	t.Parallel()
	slack := channeltest.NewSlack(t)
	slack.EnableStreaming()
	w := newWorld(t, slack)
	half := w.showHalfAReply("Once upon a time")
	equal(t, "open streams", slack.Streams(), 1)
	w.finishAfterAKill(llmtest.Reply{Text: "The whole story"})
	equal(t, "open streams at the end", slack.Streams(), 0)
	equal(t, "posts", len(w.Posts()), 1)
	equal(t, "the finished message", w.await("The whole story").ID, half.ID)
}

func TestARateLimitOnEditsHoldsUpNoAnswer(t *testing.T) {
	t.Parallel()
	slack := channeltest.NewSlack(t)
	limited := make(chan struct{})
	noted := sync.OnceFunc(func() { close(limited) })
	slack.Intercept("chat.update", func(answer http.ResponseWriter, _ *http.Request) {
		answer.Header().Set("Retry-After", "600")
		answer.WriteHeader(http.StatusTooManyRequests)
		noted()
	})
	w := newWorld(t, slack)
	begun := make(chan struct{})
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		switch len(r.Messages) {
		case 1:
			return llmtest.Reply{Text: "Let me see.", Calls: []llm.ToolCall{{Name: "ls", Arguments: "{}"}}}
		case 3:
			return llmtest.Reply{Hold: begun, Text: "Let me look.", Calls: []llm.ToolCall{{Name: "glob", Arguments: `{"pattern": "*"}`}}}
		default:
			return llmtest.Reply{Hold: limited, Text: "The whole story"}
		}
	})
	w.start(streamingOn)
	w.Say(saying{From: mia, Text: "tell a story"})
	w.await("Let me see.")
	close(begun)
	w.await("The whole story")
	w.stop()
	equal(t, "posts", len(w.Posts()), 1)
}
