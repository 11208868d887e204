package discord

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"parley/channels"
	"parley/channels/channeltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestContract(t *testing.T) {
	t.Parallel()
	channeltest.Contract(t,
		func(t *testing.T) channeltest.Service { return channeltest.NewDiscord(t) },
		func(t *testing.T, service channeltest.Service, options channels.Options) channels.Channel {
			channel, err := New(Settings{Token: service.Tokens()[0], APIURL: service.URL()}, options, nil)
			must(t, err)
			return channel
		})
}

var ada = channeltest.Person{Number: 1, Name: "Ada"}

// bench is an adapter and a double, with a front between them that can answer in the double's place.
type bench struct {
	*channeltest.Discord
	t        *testing.T
	settings Settings
	options  channels.Options
	record   channels.AvatarRecord
	adapter  *adapter
	receiver *channeltest.Receiver
	double   http.Handler

	mu        sync.Mutex
	overrides map[string]http.HandlerFunc
	log       bytes.Buffer
	replies   int
	requests  []string
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	b := &bench{Discord: channeltest.NewDiscord(t), t: t, overrides: map[string]http.HandlerFunc{}}
	target, err := url.Parse(b.URL())
	must(t, err)
	b.double = &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:    &http.Transport{DisableKeepAlives: true},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	front := httptest.NewServer(b)
	t.Cleanup(front.Close)
	t.Cleanup(func() {
		if b.logged(b.Tokens()[0])+b.logged("interaction-secret") > 0 {
			t.Errorf("a token shows in the log:\n%s", &b.log)
		}
	})
	b.settings = Settings{Token: b.Tokens()[0], APIURL: front.URL}
	b.options = channels.Options{AccountID: "main", Logger: slog.New(slog.NewTextHandler(b, &slog.HandlerOptions{Level: slog.LevelDebug}))}
	b.restart()
	return b
}

// restart replaces the adapter and the receiver, as a new process would.
func (b *bench) restart() {
	channel, err := New(b.settings, b.options, b.record)
	must(b.t, err)
	b.adapter, _ = channel.(*adapter)
	b.receiver = channeltest.NewReceiver()
}

// override answers the requests of this method whose path ends so. A nil handler undoes that.
func (b *bench) override(method, ending string, handler http.HandlerFunc) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.overrides[method+" "+ending] = handler
}

func (b *bench) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler := b.double
	b.mu.Lock()
	b.requests = append(b.requests, r.Method+" "+r.URL.Path)
	for route, override := range b.overrides {
		if method, ending, _ := strings.Cut(route, " "); override != nil && r.Method == method && strings.HasSuffix(r.URL.Path, ending) {
			handler = override
		}
	}
	b.mu.Unlock()
	handler.ServeHTTP(w, r)
}

// once answers the next such request only.
func (b *bench) once(method, ending string, handler http.HandlerFunc) {
	b.override(method, ending, func(w http.ResponseWriter, r *http.Request) {
		b.override(method, ending, nil)
		handler(w, r)
	})
}

// asked counts the requests of this method whose path has this part.
func (b *bench) asked(method, part string) (count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, request := range b.requests {
		if strings.HasPrefix(request, method) && strings.Contains(request, part) {
			count++
		}
	}
	return count
}

func answering(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func refusing(status, code int) http.HandlerFunc {
	return answering(status, fmt.Sprintf(`{"code":%d,"message":"refused"}`, code))
}

// Write takes the adapter's log.
func (b *bench) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.log.Write(line)
}

func (b *bench) logged(text string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Count(b.log.String(), text)
}

func (b *bench) awaitLog(text string) {
	b.t.Helper()
	channeltest.Until(b.t, "the log says "+text, func() bool { return b.logged(text) > 0 })
}

// listen returns once the adapter is connected. stop ends Listen and waits for it.
func (b *bench) listen() (stop func()) {
	b.t.Helper()
	ctx, cancel := context.WithCancel(b.t.Context())
	adapter, receiver, before := b.adapter, b.receiver, len(b.receiver.Connections())
	var running sync.WaitGroup
	running.Go(func() { _ = adapter.Listen(ctx, receiver) })
	stop = func() { cancel(); running.Wait() }
	b.t.Cleanup(stop)
	channeltest.Until(b.t, "the adapter connects", func() bool { return len(receiver.Connections()) > before })
	return stop
}

func (b *bench) hear(saying channeltest.Saying) channels.Message {
	b.t.Helper()
	saying.From = ada
	return b.receiver.AwaitSaid(b.t, b.Say(saying))
}

func (b *bench) room() channels.Address {
	return channels.Address{Place: channels.Place{Chat: b.RoomID(1)}}
}

// question posts in room 1, and returns the address of an answer in a new thread.
func (b *bench) question() channels.Address {
	said := b.Say(channeltest.Saying{From: ada, Room: 1, Text: "question"})
	return channels.Address{Place: channels.Place{Chat: said.Chat, Thread: said.ID}, NewThread: "A question"}
}

func (b *bench) reply(to channels.Address, text string) channels.Reply {
	b.replies++
	return channels.Reply{Key: fmt.Sprint("key", b.replies), To: to, Chunk: channels.Chunk{Text: text}, Created: time.Now()}
}

// post sends a reply that must succeed, and returns its post.
func (b *bench) post(reply channels.Reply) channeltest.Post {
	b.t.Helper()
	id, err := b.adapter.Send(b.t.Context(), reply)
	must(b.t, err)
	for _, post := range b.Posts() {
		if post.ID == id {
			return post
		}
	}
	b.t.Fatalf("no post has the id %q", id)
	return channeltest.Post{}
}

// sendInto makes a send whose outcome must be unknown.
func (b *bench) sendInto(mishap channeltest.Mishap, reply channels.Reply) {
	b.t.Helper()
	b.NextSends(mishap)
	_, err := b.adapter.Send(b.t.Context(), reply)
	if _, known := errors.AsType[*channels.SendError](err); known || err == nil || strings.Contains(err.Error(), "interaction-secret") {
		b.t.Fatalf("want an unknown outcome and no token, got %v", err)
	}
}

func wantRefusal(t *testing.T, want channels.Refusal, err error) {
	t.Helper()
	if refused, ok := errors.AsType[*channels.SendError](err); !ok || refused.Refusal != want {
		t.Errorf("want refusal %d, got %v", want, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
