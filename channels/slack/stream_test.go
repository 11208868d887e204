package slack

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/channels"
	"parley/channels/channeltest"
)

// streaming returns a workspace in which Slack streams, and a thread in it.
func streaming(t *testing.T) (*workspace, channels.Address) {
	w := newWorkspace(t)
	w.EnableStreaming()
	return w, channels.Address{Place: w.in(w.StartThread(1))}
}

// previewOf has a chunk that differs from its Markdown, so that a post shows which was used.
func previewOf(to channels.Address, markdown string) channels.Reply {
	reply := replyTo(to, "key")
	reply.Chunk.Text = "rendered " + markdown
	reply.Preview = &channels.Preview{Markdown: markdown, For: "U0P1", Space: "T0TEAM"}
	return reply
}

func (w *workspace) edit(id string, reply channels.Reply, want string) (retryAfter time.Duration) {
	w.t.Helper()
	err := w.checked(w.adapter.Edit(w.t.Context(), id, reply))
	if outcome(err) != want {
		w.t.Fatalf("the edit to %.40q is %s (%v), want %s", reply.Chunk.Text, outcome(err), err, want)
	}
	if refused, ok := errors.AsType[*channels.SendError](err); ok {
		return refused.RetryAfter
	}
	return 0
}

func (w *workspace) wantShown(versions ...string) {
	w.t.Helper()
	if posts := w.Posts(); len(posts) != 1 || !slices.Equal(posts[0].Versions, versions) || w.Streams() != 0 {
		w.t.Errorf("%d streams are open, and the posts are %+v; want one that has shown %q", w.Streams(), posts, versions)
	}
}

func TestAStreamGrowsAndEndsAsTheReply(t *testing.T) {
	w, to := streaming(t)
	first := previewOf(to, "one")
	first.Persona.Name = "Alex"
	id := w.post(first)
	for _, text := range []string{"one two", "one two", "one two three"} {
		w.edit(id, previewOf(to, text), "done")
	}
	last := replyTo(to, "final")
	last.Buttons = []channels.Button{{Label: "Yes", Command: "/approve K"}}
	w.edit(id, last, "done")
	w.wantShown("one", "one two", "one two three", "final")
	if post := w.Posts()[0]; post.Persona != first.Persona || post.Thread != to.Thread || !slices.Equal(post.Buttons, last.Buttons) {
		t.Errorf("the post is %+v", post)
	}
	if edits := len(w.Calls("chat.update")); edits != 1 {
		t.Errorf("%d edits", edits)
	}
}

func TestWhereAReplyIsStreamed(t *testing.T) {
	w, thread := streaming(t)
	direct := w.Say(channeltest.Saying{From: ada, Text: "hi"})
	for _, test := range []struct {
		place   channels.Place
		forWhom string
		starts  int
	}{
		{w.room().Place, "U0P1", 0},
		{thread.Place, "", 0},
		{channels.Place{Chat: direct.Chat, Direct: true}, "U0P1", 0},
		{channels.Place{Chat: direct.Chat, Direct: true, Thread: direct.ID}, "", 1},
	} {
		reply := previewOf(channels.Address{Place: test.place}, "one")
		reply.Preview.For = test.forWhom
		if w.post(reply); len(w.Calls("chat.startStream")) != test.starts || w.Streams() != test.starts {
			t.Errorf("%+v: %d streams", test, w.Streams())
		}
	}
}

func TestARefusedStreamIsPostedAndEdited(t *testing.T) {
	for name, test := range map[string]struct {
		answer http.HandlerFunc
		starts int
	}{
		"off":      {refusing("feature_not_enabled"), 1},
		"limited":  {limiting("600"), 1},
		"not here": {refusing("channel_type_not_supported"), 2},
	} {
		t.Run(name, func(t *testing.T) {
			w, to := streaming(t)
			w.Intercept("chat.startStream", test.answer)
			w.edit(w.post(previewOf(to, "one")), previewOf(to, "one two"), "done")
			w.wantShown("rendered one", "rendered one two")
			if w.post(previewOf(to, "next")); len(w.Calls("chat.startStream")) != test.starts {
				t.Errorf("%d starts", len(w.Calls("chat.startStream")))
			}
		})
	}
}

func limiting(seconds string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", seconds)
		w.WriteHeader(http.StatusTooManyRequests)
	}
}

func TestAStreamThatCannotGoOnIsEdited(t *testing.T) {
	for name, test := range map[string]struct {
		befall func(w *workspace, id string, to channels.Address)
		shown  []string
	}{
		"it expires":      {func(w *workspace, _ string, _ channels.Address) { w.ExpireStreams() }, nil},
		"Parley restarts": {func(w *workspace, _ string, _ channels.Address) { w.restart(channels.Options{}) }, nil},
		"a person stops it": {func(w *workspace, _ string, _ channels.Address) {
			w.ExpireStreams()
			w.Intercept("chat.appendStream", refusing("stopped_by_user"))
		}, nil},
		"the model begins anew": {func(w *workspace, id string, to channels.Address) {
			w.edit(id, previewOf(to, "uno"), "done")
		}, []string{"rendered uno"}},
		"an append gets no answer": {func(w *workspace, id string, to channels.Address) {
			w.NextSends(channeltest.AnswerLost)
			w.edit(id, previewOf(to, "one two"), "unknown")
		}, []string{"one two"}},
	} {
		t.Run(name, func(t *testing.T) {
			w, to := streaming(t)
			id := w.post(previewOf(to, "one"))
			test.befall(w, id, to)
			w.edit(id, previewOf(to, "one two three"), "done")
			w.edit(id, replyTo(to, "final"), "done")
			w.wantShown(slices.Concat([]string{"one"}, test.shown, []string{"rendered one two three", "final"})...)
		})
	}
}

func TestAStreamThatWillNotStopCanBeDeleted(t *testing.T) {
	w, to := streaming(t)
	id := w.post(previewOf(to, "one"))
	w.Intercept("chat.stopStream", limiting("7"))
	if wait := w.edit(id, replyTo(to, "final"), "unavailable"); wait != 7*time.Second {
		t.Errorf("it asks for a wait of %v", wait)
	}
	if err := w.adapter.Delete(t.Context(), id, to); err != nil || len(w.Posts()) != 0 {
		t.Errorf("%v, and the posts are %+v", err, w.Posts())
	}
}

func TestFindTellsStreamsOfTheSameWordsApart(t *testing.T) {
	w, to := streaming(t)
	other, lost, unsent := previewOf(to, "Sure"), previewOf(to, "Sure"), previewOf(to, "Sure")
	other.Key, lost.Key, unsent.Key = "other", "lost", "unsent"
	w.post(other)
	w.write(to.Thread, "Sure"+markOf(unsent.Key))
	w.NextSends(channeltest.AnswerLost)
	if _, err := w.send(lost); outcome(err) != "unknown" {
		t.Fatalf("got %v", err)
	}
	w.restart(channels.Options{})
	w.wantFound(lost, w.Posts()[1].ID)
	w.wantFound(unsent, "")
}

func TestAStreamPingsAndLinksNothing(t *testing.T) {
	w, to := streaming(t)
	const text = "<!channel> @here <@U1> ![](@U1) [a](//1.2.3.4) https://a.test/x b.test\n[r]: c&#46;test"
	live := regexp.MustCompile(`<|@\w|\]\(|\]:|://|\.\w\w|&#`)
	for cut := 1; cut < len(text); cut++ {
		w.restart(channels.Options{})
		w.edit(w.post(previewOf(to, text[:cut])), previewOf(to, text), "done")
		sent := w.Calls("chat.startStream")[cut-1].Get("markdown_text") + w.Calls("chat.appendStream")[cut-1].Get("markdown_text")
		if post := w.Posts()[cut-1]; live.MatchString(strings.Replace(sent, markOf("key"), "", 1)) || post.Text != strings.ReplaceAll(text, "<", "&lt;") {
			t.Fatalf("sent %q", sent)
		}
	}
}

func TestAStreamKeepsWithinItsLimit(t *testing.T) {
	w, to := streaming(t)
	id := w.post(previewOf(to, strings.Repeat("<", 5000)))
	w.edit(id, previewOf(to, strings.Repeat("<", 9000)), "done")
	if w.Streams() != 1 || len(w.Calls("chat.appendStream")) != 0 {
		t.Errorf("the appends are %v", w.Calls("chat.appendStream"))
	}
}

func TestPreviewsShareARateThatTheLastEditIgnores(t *testing.T) {
	for method, place := range map[string]func(*workspace) channels.Place{
		"chat.update":       func(w *workspace) channels.Place { return w.room().Place },
		"chat.appendStream": func(w *workspace) channels.Place { return w.in(w.StartThread(1)) },
	} {
		begin := func(t *testing.T) (*workspace, channels.Address, []string) {
			w, _ := streaming(t)
			to := channels.Address{Place: place(w)}
			return w, to, []string{w.post(previewOf(to, "a")), w.post(previewOf(to, "a"))}
		}
		t.Run(method+" is used up", func(t *testing.T) {
			w, to, ids := begin(t)
			for i := range 50 {
				err := w.adapter.Edit(t.Context(), ids[i%2], previewOf(to, strings.Repeat("a", i+2)))
				if refused, ok := errors.AsType[*channels.SendError](err); ok {
					if refused.Refusal != channels.Unavailable || refused.RetryAfter <= 0 || len(w.Calls(method)) != i {
						t.Errorf("got %+v after %d requests", refused, len(w.Calls(method)))
					}
					w.edit(ids[0], replyTo(to, "final"), "done")
					return
				}
			}
			t.Error("previews have taken a minute's edits")
		})
		t.Run(method+" is limited", func(t *testing.T) {
			w, to, ids := begin(t)
			w.Intercept(method, limiting("600"))
			w.edit(ids[0], previewOf(to, "ab"), "unavailable")
			w.Intercept(method, nil)
			if wait := w.edit(ids[1], previewOf(to, "ab"), "unavailable"); wait < time.Minute || len(w.Calls(method)) != 1 {
				t.Errorf("a wait of %v, after %d requests", wait, len(w.Calls(method)))
			}
			w.edit(ids[1], replyTo(to, "final"), "done")
		})
	}
}

func TestNoEditIsTooLong(t *testing.T) {
	w := newWorkspace(t)
	reply := replyTo(w.room(), "key")
	id := w.post(reply)
	for _, reply.Chunk = range channels.Render(strings.Repeat("春<&> ", 1000), "", w.adapter.Limits()) {
		for _, reply.AsPlain = range []bool{false, true} {
			w.edit(id, reply, "done")
		}
	}
	reply.Chunk.Plain = strings.Repeat("春", 1400) // as an older release may have stored it
	w.edit(id, reply, "rejected")
	w.Intercept("chat.update", refusing("msg_too_long"))
	w.edit(id, replyTo(w.room(), "key"), "rejected")
}

func TestTypingOutlivesTheOlderMethod(t *testing.T) {
	w, to := streaming(t)
	w.RetireThreadStatus()
	typing := func() {
		t.Helper()
		if err := w.adapter.Typing(t.Context(), to); err != nil {
			t.Fatal(err)
		}
	}
	ended := func() bool { return !w.Processing(to.Thread) }

	w.Intercept("agents.sessions.setStatus", refusing("not_authorized"))
	if err := w.adapter.Typing(t.Context(), to); outcome(err) != "rejected" || !strings.Contains(w.log.String(), "declare the app an agent") {
		t.Errorf("got %v, and the log says %q", err, w.log.String())
	}
	w.Intercept("agents.sessions.setStatus", nil)
	if typing(); ended() {
		t.Error("no sign shows")
	}
	w.post(replyTo(to, "answer"))
	channeltest.Until(t, "the answer has ended the sign", ended)

	w.adapter.sessions.lasts = time.Millisecond
	typing()
	channeltest.Until(t, "the sign has ended with no answer", ended)
	if shown, older := len(w.Typings()), len(w.Calls("assistant.threads.setStatus")); shown != 2 || older != 2 {
		t.Errorf("%d signs, and %d calls of the older method", shown, older)
	}
}
