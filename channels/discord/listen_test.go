package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"parley/channels"
	"parley/channels/channeltest"
)

const (
	helloFrame          = `{"op":10,"d":{"heartbeat_interval":41250}}`
	readyFrame          = `{"op":0,"t":"READY","s":1,"d":{"session_id":"s","user":{"id":"1","username":"bot"},"application":{"id":"1"}}}`
	reconnectFrame      = `{"op":7}`
	invalidSessionFrame = `{"op":9,"d":false}`
	heartbeatAckFrame   = `{"op":11}`
)

// script stands in for the gateway: it greets, and answers each identify and each resume.
type script struct {
	readyEvent, identified, resumed []string
	identifies, resumes, beats      atomic.Int64
}

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.Close() }()
	for frames := s.readyEvent; ; {
		for _, frame := range frames {
			_ = socket.WriteMessage(websocket.TextMessage, []byte(frame))
		}
		var heard struct {
			Op int
			D  json.RawMessage
		}
		if socket.ReadJSON(&heard) != nil {
			return
		}
		switch frames = nil; {
		case heard.Op == 1 && string(heard.D) == "1":
			s.beats.Add(1)
		case heard.Op == 2:
			frames = s.identified
			s.identifies.Add(1)
		case heard.Op == 6:
			frames = s.resumed
			s.resumes.Add(1)
		}
	}
}

func (b *bench) play(s *script) {
	server := httptest.NewServer(s)
	b.t.Cleanup(server.Close)
	b.override("GET", "/gateway/bot", answering(200, `{"url":"ws://`+server.Listener.Addr().String()+`"}`))
}

func wantRetryable(t *testing.T, err error, text string) {
	t.Helper()
	if _, fatal := errors.AsType[*channels.FatalError](err); fatal || err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("want an error that allows a reconnect and says %q, got %v", text, err)
	}
}

func TestAFailedHandshakeEndsTheConnection(t *testing.T) {
	t.Parallel()
	for name, stuck := range map[string]*script{
		"no hello":                     {},
		"no READY":                     {readyEvent: []string{helloFrame}},
		"reconnect before hello":       {readyEvent: []string{reconnectFrame}},
		"reconnect before READY":       {readyEvent: []string{helloFrame}, identified: []string{reconnectFrame}},
		"acknowledgement before READY": {readyEvent: []string{helloFrame}, identified: []string{heartbeatAckFrame}},
		"invalid session before READY": {readyEvent: []string{helloFrame}, identified: []string{invalidSessionFrame}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.play(stuck)
			b.adapter.gateway.readyWithin = 500 * time.Millisecond
			wantRetryable(t, b.adapter.Listen(t.Context(), b.receiver), "the gateway")

			b.override("GET", "/gateway/bot", nil)
			b.adapter.gateway.readyWithin = readyWithin
			b.listen()
			b.hear(channeltest.Saying{Text: "back again"})
		})
	}
}

func TestSilenceEndsTheConnection(t *testing.T) {
	b := newBench(t)
	b.play(&script{readyEvent: []string{helloFrame}, identified: []string{readyFrame}})
	b.adapter.gateway.longestSilence = 500 * time.Millisecond
	wantRetryable(t, b.adapter.Listen(t.Context(), b.receiver), "silent")
}

func TestHeartbeatsComeUnaskedAndOnRequest(t *testing.T) {
	t.Parallel()
	for name, gateway := range map[string]*script{
		"unasked":    {readyEvent: []string{`{"op":10,"d":{"heartbeat_interval":20}}`}, identified: []string{readyFrame}},
		"on request": {readyEvent: []string{`{"op":10,"d":{"heartbeat_interval":1e12}}`}, identified: []string{readyFrame, `{"op":1}`, `{"op":1}`}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.play(gateway)
			b.listen()
			channeltest.Until(t, "two heartbeats have the sequence", func() bool { return gateway.beats.Load() >= 2 })
		})
	}
}

func TestWhichEndsOfAConnectionAreResumed(t *testing.T) {
	t.Parallel()
	const resumedFrame = `{"op":0,"t":"RESUMED","s":2,"d":{}}`
	for name, c := range map[string]struct {
		end, onResume       string
		identifies, resumes int64
	}{
		"a request to reconnect":      {reconnectFrame, resumedFrame, 1, 1},
		"a resumable invalid session": {`{"op":9,"d":true}`, resumedFrame, 1, 1},
		"an invalid session":          {invalidSessionFrame, resumedFrame, 2, 0},
		"a resume that is refused":    {reconnectFrame, invalidSessionFrame, 2, 1},
		"a resume that is put off":    {reconnectFrame, reconnectFrame, 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			gateway := &script{readyEvent: []string{helloFrame}, identified: []string{readyFrame, c.end}, resumed: []string{c.onResume, c.end}}
			b.play(gateway)
			for range 2 {
				wantRetryable(t, b.adapter.Listen(t.Context(), b.receiver), "the gateway")
			}
			if gateway.identifies.Load() != c.identifies || gateway.resumes.Load() != c.resumes || len(b.receiver.Connections()) != 2 {
				t.Errorf("%d identifies, %d resumes, connections %q", gateway.identifies.Load(), gateway.resumes.Load(), b.receiver.Connections())
			}
		})
	}
}

// dropAfter connects, acts, and returns once the adapter has given up the connection that is then cut.
func (b *bench) dropAfter(act func()) {
	b.t.Helper()
	ended, before := make(chan error, 1), len(b.receiver.Connections())
	go func() { ended <- b.adapter.Listen(b.t.Context(), b.receiver) }()
	channeltest.Until(b.t, "the adapter connects", func() bool { return len(b.receiver.Connections()) > before })
	act()
	b.Disconnect()
	wantRetryable(b.t, <-ended, "")
}

func TestResumingBringsTheCommandsAndPressesOfTheGap(t *testing.T) {
	b := newBench(t)
	question := b.reply(b.room(), "May I?")
	question.Buttons = []channels.Button{{Label: "Yes", Command: "/approve K7"}}
	post := b.post(question)
	b.dropAfter(func() { b.hear(channeltest.Saying{Room: 1, Text: "before"}) })
	b.Invoke(ada, 1, "help")
	b.Press(ada, post, "Yes")
	b.say(2, "", "in the gap")
	stop := b.listen()
	for _, text := range []string{"/help", "/approve K7", "in the gap"} {
		b.receiver.Await(t, text)
	}
	b.wantMissed(channels.Place{Chat: b.RoomID(2)}, time.Time{}, "in the gap")
	if got := b.receiver.Messages(); len(got) != 4 || b.Identifies() != 1 {
		t.Errorf("after %d identifies, the reports are %+v", b.Identifies(), got)
	}
	stop()
	channeltest.Until(t, "stopping ends the session", func() bool { return !b.HasSession() })
}

func TestResumingReplaysWhatWasNotStored(t *testing.T) {
	b := newBench(t)
	b.adapter.drainTimeout = time.Millisecond
	var release func()
	b.dropAfter(func() {
		b.hear(channeltest.Saying{Text: "stored"})
		release = b.receiver.Block()
		b.say(0, "", "keep me")
		b.awaitRead()
	})
	release()
	b.listen()
	b.receiver.Await(t, "keep me")
	b.receiver.Await(t, "/help")
	if got := b.receiver.Messages(); len(got) != 3 {
		t.Errorf("the reports are %+v", got)
	}
}

func TestASessionOutlastsAnOutage(t *testing.T) {
	b := newBench(t)
	b.dropAfter(func() {})
	b.Invoke(ada, 1, "help")
	b.CloseWith(4000)
	wantRetryable(t, b.adapter.Listen(t.Context(), b.receiver), "4000")
	b.CloseWith(0)
	b.listen()
	b.receiver.Await(t, "/help")
}

func TestLastIdentifiesAreKept(t *testing.T) {
	b := newBench(t)
	b.override("GET", "/gateway/bot", answering(200, `{"session_start_limit":{"total":1000,"remaining":3,"reset_after":60000}}`))
	wantRetryable(t, b.adapter.Listen(t.Context(), b.receiver), "renews them in 1m0s")
}

func TestCancelEndsAHandshake(t *testing.T) {
	b := newBench(t)
	gateway := &script{readyEvent: []string{helloFrame}}
	b.play(gateway)
	b.adapter.gateway.readyWithin = time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- b.adapter.Listen(ctx, b.receiver) }()
	channeltest.Until(t, "it identifies", func() bool { return gateway.identifies.Load() > 0 })
	cancel()
	wantRetryable(t, <-ended, context.Canceled.Error())
}

func TestCloseCodes(t *testing.T) {
	t.Parallel()
	for code, remedy := range map[int]string{4000: "", 4008: "", 4004: "Reset Token", 4011: "shard", 4013: "update", 4014: "Message Content intent"} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			b := newBench(t)
			b.CloseWith(code)
			err := b.adapter.Listen(t.Context(), b.receiver)
			if remedy == "" {
				wantRetryable(t, err, fmt.Sprint(code))
			} else if fatal, ok := errors.AsType[*channels.FatalError](err); !ok || !strings.Contains(fatal.Remedy, remedy) {
				t.Errorf("want a remedy with %q, got %v", remedy, err)
			}
		})
	}
}

func TestWithoutTheContentIntentMentionsAndDMsGoOn(t *testing.T) {
	b := newBench(t)
	b.Configure(channeltest.DiscordApp{WithoutMessageContent: true})
	for range 2 {
		b.dropAfter(func() {
			var unread channeltest.Said
			got := b.reportsOf("", func() {
				unread = b.say(1, "", "chatter")
				b.Edit(unread, channeltest.Saying{Text: "more chatter"})
				b.raw("MESSAGE_CREATE", `{"id":"9","guild_id":"$guild","channel_id":"$room","mention_roles":["$role"]}`)
				b.raw("MESSAGE_CREATE", `{"id":"9","guild_id":"$guild","channel_id":"$room","referenced_message":{"author":{"id":"$bot"}}}`)
			})
			if len(got) != 2 || !got[0].Mentioned || !got[1].RepliesToUs || got[0].Text != withheldNote || got[1].Text != withheldNote {
				t.Errorf("of the empty messages, these are reported: %+v", got)
			}
			asked := b.hear(channeltest.Saying{Room: 1, Mention: true, ReplyTo: unread.ID, Text: "true?"})
			if direct := b.hear(channeltest.Saying{Text: "hi"}); direct.Text != "hi" || asked.Text != "true?" || asked.Quoted.Text != withheldNote {
				t.Errorf("the DM is %+v, and the mention %+v quotes %+v", direct, asked, asked.Quoted)
			}
			if slices.ContainsFunc(b.missed(asked.Place, time.Time{}), func(m channels.Message) bool { return m.ID == unread.ID }) {
				t.Error("an empty message is caught up on")
			}
		})
	}
	if b.logged("Message Content intent is off") != 1 || b.Identifies() != 2 {
		t.Errorf("after %d identifies, the log is:\n%s", b.Identifies(), &b.log)
	}

	b.Configure(channeltest.DiscordApp{})
	b.listen()
	if got := b.hear(channeltest.Saying{Room: 1, Text: "chatter"}); got.Text != "chatter" {
		t.Errorf("with the intent granted, the report is %+v", got)
	}
}

func TestAnIntentWithdrawnInUseDoesNotStopTheAccount(t *testing.T) {
	b := newBench(t)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { _ = channels.Supervise(t.Context(), b.adapter, b.receiver, b.options.Logger) })
	channeltest.Until(t, "it connects", b.Connected)
	b.Configure(channeltest.DiscordApp{WithoutMessageContent: true})
	b.awaitLog("Message Content intent is off")
	channeltest.Until(t, "it connects again", b.Connected)
	b.hear(channeltest.Saying{Room: 1, Mention: true, Text: "still there?"})
}

// awaitRead returns once the adapter has read all that was said so far.
func (b *bench) awaitRead() {
	b.Invoke(ada, 3, "help")
	channeltest.Until(b.t, "a later event is read", func() bool { return b.adapter.invocations.open.Len() == 1 })
}

func TestQueuedMessagesAreHandedOverAfterCancel(t *testing.T) {
	b := newBench(t)
	b.adapter.drainTimeout = time.Minute
	stop := b.listen()
	release := b.receiver.Block()
	for i := range 20 {
		b.Say(channeltest.Saying{From: ada, Room: 1, Text: fmt.Sprint(i)})
	}
	b.awaitRead()
	var stopping sync.WaitGroup
	stopping.Go(stop)
	channeltest.Until(t, "the connection is gone", func() bool { return !b.Connected() })
	b.receiver.FailNext(3)
	release()
	stopping.Wait()
	if n := len(b.receiver.Messages()); n != 21 {
		t.Errorf("%d of 20 messages and a command were stored", n)
	}
}

func TestTheQueueGivesUpAndSaysSo(t *testing.T) {
	b := newBench(t)
	b.adapter.drainTimeout = 10 * time.Millisecond
	stop := b.listen()
	b.receiver.Block()
	b.Say(channeltest.Saying{From: ada, Text: "never stored"})
	b.awaitRead()
	if stop(); b.logged("messages were not stored") != 1 || b.logged("count=2") != 1 {
		t.Errorf("the log is:\n%s", &b.log)
	}
}

func TestNewRefusesBadSettings(t *testing.T) {
	t.Parallel()
	for want, settings := range map[string]Settings{
		"token":  {Token: " "},
		"apiUrl": {Token: "t", APIURL: "discord.test"},
		"avatar": {Token: "t", AvatarURL: "https://pictures.test/a.png"},
	} {
		if _, err := New(settings, channels.Options{}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", settings, err)
		}
	}
}
