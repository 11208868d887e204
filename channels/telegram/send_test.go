package telegram_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"parley/channels"
	"parley/channels/channeltest"
	"parley/channels/telegram"
)

func (b *bench) reply() channels.Reply {
	return channels.Reply{
		To:    channels.Address{Place: channels.Place{Chat: b.RoomID(1)}},
		Chunk: channels.Chunk{Text: "<b>Ops &lt;ops@example.test&gt;</b>", Plain: "Ops <ops@example.test>"},
	}
}

func TestSendsThatArriveInTheRoomItself(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*channels.Reply){
		"HTML":                    func(*channels.Reply) {},
		"plain text":              func(r *channels.Reply) { r.AsPlain = true },
		"to General":              func(r *channels.Reply) { r.To.Thread = "1" },
		"quoting a deleted one":   func(r *channels.Reply) { r.To.ReplyTo = "12345" },
		"quoting what is no id":   func(r *channels.Reply) { r.To.ReplyTo = "heartbeat" },
		"a thread on a lost root": func(r *channels.Reply) { r.To.Thread, r.To.NewThread = "12345", "Title" },
	} {
		b := newBench(t)
		reply := b.reply()
		change(&reply)
		id, err := b.channel.Send(t.Context(), reply)
		want := []channeltest.Post{{Chat: b.RoomID(1), ID: id, Text: "Ops <ops@example.test>"}}
		if diff := cmp.Diff(want, b.Posts(), cmpopts.IgnoreFields(channeltest.Post{}, "At", "Versions")); err != nil || diff != "" {
			t.Errorf("%s: error %v, posts (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestSendErrorsAreClassified(t *testing.T) {
	t.Parallel()
	rejected, badMarkup := &channels.SendError{Refusal: channels.Rejected}, &channels.SendError{Refusal: channels.BadMarkup}
	for name, test := range map[string]struct {
		answer  http.HandlerFunc
		asPlain bool
		want    *channels.SendError // nil is an unknown outcome
	}{
		"bad HTML":            {answer: refusal(400, "Bad Request: can't parse entities: Unsupported start tag", ""), want: badMarkup},
		"too many entities":   {answer: refusal(400, "Bad Request: ENTITIES_TOO_LONG", ""), want: badMarkup},
		"too much markup":     {answer: refusal(400, "Bad Request: text is too long", ""), want: badMarkup},
		"plain and refused":   {answer: refusal(400, "Bad Request: message is too long", ""), asPlain: true, want: rejected},
		"no such chat":        {answer: refusal(400, "Bad Request: chat not found", ""), want: rejected},
		"closed topic":        {answer: refusal(400, "Bad Request: TOPIC_CLOSED", ""), want: rejected},
		"blocked":             {answer: refusal(403, "Forbidden: bot was blocked by the user", ""), want: rejected},
		"revoked token":       {answer: refusal(401, "Unauthorized", ""), want: &channels.SendError{Refusal: channels.Unauthorized}},
		"too big for a proxy": {answer: answer(413, "<html>too large</html>"), want: rejected},
		"upgraded group": {
			answer: refusal(400, "Bad Request: group chat was upgraded to a supergroup chat", `"migrate_to_chat_id":-1009876543210`),
			want:   &channels.SendError{Refusal: channels.Moved, MovedTo: "-1009876543210"},
		},
		"a proxy's rate limit": {
			answer: func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Retry-After", "7")
				answer(429, "slow down")(w, r)
			},
			want: &channels.SendError{Refusal: channels.Unavailable, RetryAfter: 7 * time.Second},
		},
		"a proxy's refusal":    {answer: answer(403, `{"message":"no"}`), want: &channels.SendError{Refusal: channels.Unavailable}},
		"a server error":       {answer: refusal(500, "Internal Server Error", "")},
		"a gateway's page":     {answer: answer(504, "<html>timed out</html>")},
		"half an answer":       {answer: answer(200, `{"ok":true,"resu`)},
		"a redirect":           {answer: http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP},
		"the token said again": {answer: func(w http.ResponseWriter, r *http.Request) { refusal(500, r.URL.Path, "")(w, r) }},
	} {
		b := newBench(t)
		b.Intercept("sendMessage", test.answer)
		reply := b.reply()
		reply.AsPlain = test.asPlain
		_, err := b.channel.Send(t.Context(), reply)
		got, _ := errors.AsType[*channels.SendError](err)
		if diff := cmp.Diff(test.want, got, cmpopts.IgnoreFields(channels.SendError{}, "Err")); err == nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		} else if strings.Contains(err.Error(), b.Tokens()[0]) {
			t.Errorf("%s: the token shows in %v", name, err)
		}
	}
}

func TestASendThatIsNeverAnsweredIsUnknownAndNotRepeated(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	var attempts atomic.Int32
	b.Intercept("sendMessage", func(_ http.ResponseWriter, r *http.Request) {
		attempts.Add(1)
		giveUp()
		<-r.Context().Done()
	})
	_, err := b.channel.Send(ctx, b.reply())
	if _, known := errors.AsType[*channels.SendError](err); known || err == nil || attempts.Load() != 1 {
		t.Errorf("%d attempts ended in %T: %v", attempts.Load(), err, err)
	}
}

func TestASendThatTheProxyWillNotTunnelIsUnavailable(t *testing.T) {
	t.Parallel()
	b, proxy := newBench(t), channeltest.NewProxy(t)
	proxy.Shut()
	settings := telegram.Settings{BotToken: b.Tokens()[0], APIURL: strings.Replace(b.URL(), "http:", "https:", 1)}
	_, err := open(t, settings, channels.Options{Proxy: proxy.URL()}).Send(t.Context(), b.reply())
	if refused, ok := errors.AsType[*channels.SendError](err); !ok || refused.Refusal != channels.Unavailable {
		t.Errorf("got %T: %v", err, err)
	}
}

func TestAnAcceptedSendSucceedsWithoutAnID(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Intercept("sendMessage", answer(200, `{"ok":true,"result":true}`))
	if id, err := b.channel.Send(t.Context(), b.reply()); id != "" || err != nil {
		t.Errorf("got %q, %v", id, err)
	}
}

func TestDrafts(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	drafter, reply := ability[channels.Drafter](t, b.channel), b.reply()
	if err := drafter.Draft(t.Context(), reply); !isRefusal(err, channels.Rejected) {
		t.Errorf("in a room: %v", err)
	}
	reply.To = channels.Address{User: b.UserID(ada), ReplyTo: "7"}
	for _, key := range []string{"one", "one", "two"} {
		reply.Key = key
		if err := drafter.Draft(t.Context(), reply); err != nil {
			t.Fatal(err)
		}
	}
	got := b.Drafts()
	if len(got) != 3 || got[0] != got[1] || got[2].ID == got[0].ID || got[0].Chat != b.DirectID(ada) || got[0].Text != reply.Chunk.Plain || len(b.Posts()) > 0 {
		t.Errorf("the drafts are %+v, and the posts %+v", got, b.Posts())
	}
	b.RefuseDrafts()
	if err := drafter.Draft(t.Context(), reply); !isRefusal(err, channels.Rejected) {
		t.Errorf("on an older server: %v", err)
	}
}

func TestTypingNamesGeneralOnlyInAForum(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	threads := make(chan string, 1)
	b.Intercept("sendChatAction", func(w http.ResponseWriter, r *http.Request) {
		threads <- r.Form.Get("message_thread_id")
		answer(200, `{"ok":true,"result":true}`)(w, r)
	})
	wantThread := func(chat, want string) {
		t.Helper()
		if err := b.channel.Typing(t.Context(), channels.Address{Place: channels.Place{Chat: chat}}); err != nil {
			t.Fatal(err)
		}
		if got := <-threads; got != want {
			t.Errorf("typing in %s names the thread %q, want %q", chat, got, want)
		}
	}
	wantThread(b.RoomID(1), "1") // a forum that nothing has been heard from
	b.Intercept("getChat", refusal(500, "Internal Server Error", ""))
	wantThread(b.RoomID(1), "1")
	wantThread(b.RoomID(2), "")

	b.Say(channeltest.Saying{From: ada, Room: 2, Text: "in a forum"})
	b.Push("message", inRoomWith(`"text":"in a plain group"`))
	b.supervise(t)
	b.awaitAcknowledgement(t)
	wantThread(b.RoomID(2), "1")
	wantThread("-100", "")
	wantThread(b.DirectID(ada), "")
}
