package slack

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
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
		func(t *testing.T) channeltest.Service { return installed(t) },
		func(t *testing.T, service channeltest.Service, options channels.Options) channels.Channel {
			return connect(t, settingsFor(service), options)
		})
}

func TestNewRefusesABadURL(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"slack.com", "ftp://slack.com", "https://"} {
		if _, err := New(Settings{APIURL: address}, channels.Options{}); err == nil {
			t.Errorf("%q was accepted", address)
		}
	}
	if got := connect(t, Settings{}, channels.Options{}).endpoint; got != "https://slack.com/api/" {
		t.Errorf("by default, requests go to %s", got)
	}
}

var ada = channeltest.Person{Number: 1, Name: "Ada"}

// installed returns a double that grants only what the manifest asks for.
func installed(t *testing.T) *channeltest.Slack {
	service := channeltest.NewSlack(t)
	service.Install(readManifest(t).app())
	return service
}

func settingsFor(service channeltest.Service) Settings {
	return Settings{BotToken: service.Tokens()[0], AppToken: service.Tokens()[1], APIURL: service.URL()}
}

func connect(t *testing.T, settings Settings, options channels.Options) *adapter {
	t.Helper()
	channel, err := New(settings, options)
	a, ok := channel.(*adapter)
	if !ok {
		t.Fatal(err)
	}
	a.timeouts.lookups = time.Minute // a busy machine must not cost a test its names
	t.Cleanup(a.http.client.CloseIdleConnections)
	return a
}

// workspace is a double with an adapter. It fails the test if a secret reaches the log or an error.
type workspace struct {
	*channeltest.Slack
	t        *testing.T
	adapter  *adapter
	receiver *channeltest.Receiver

	stop   context.CancelFunc
	ended  chan struct{}
	result error

	mu  sync.Mutex
	log strings.Builder
}

func newWorkspace(t *testing.T) *workspace {
	t.Parallel()
	w := &workspace{Slack: installed(t), t: t, receiver: channeltest.NewReceiver()}
	t.Cleanup(func() { w.noSecretIn(w.log.String()) })
	w.restart(channels.Options{})
	return w
}

// restart replaces the adapter, as a new process would.
func (w *workspace) restart(options channels.Options) {
	options.Logger = slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug}))
	w.adapter = connect(w.t, settingsFor(w), options)
}

func (w *workspace) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(line)
}

func (w *workspace) noSecretIn(text string) {
	// The double's tickets and response URLs hold "secret-".
	for _, secret := range append(w.Tokens(), "secret-") {
		if strings.Contains(text, secret) {
			w.t.Errorf("a secret shows in %q", text)
		}
	}
}

func (w *workspace) checked(err error) error {
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		w.noSecretIn(cause.Error())
	}
	return err
}

func (w *workspace) start() {
	ctx, stop := context.WithCancel(w.t.Context())
	w.stop, w.ended = stop, make(chan struct{})
	go func() {
		defer close(w.ended)
		w.result = w.checked(w.adapter.Listen(ctx, w.receiver))
	}()
	w.t.Cleanup(func() { stop(); <-w.ended })
}

func (w *workspace) listen() {
	w.t.Helper()
	w.start()
	channeltest.Until(w.t, "it is connected", func() bool { return len(w.receiver.Connections()) > 0 })
}

// end waits for Listen's result, for less time than any of the adapter's own timeouts.
func (w *workspace) end() error {
	w.t.Helper()
	select {
	case <-w.ended:
	case <-time.After(12 * time.Second):
		w.t.Fatal("it is still listening")
	}
	return w.result
}

// settled returns what was reported, once all is acknowledged.
func (w *workspace) settled() []channels.Message {
	w.t.Helper()
	channeltest.Until(w.t, "all is acknowledged", func() bool { return w.Unacknowledged() == 0 })
	return w.receiver.Messages()
}

func (w *workspace) hear(saying channeltest.Saying) channels.Message {
	w.t.Helper()
	saying.From = ada
	return w.receiver.AwaitSaid(w.t, w.Say(saying))
}

func (w *workspace) room() channels.Address {
	return channels.Address{Place: channels.Place{Account: w.adapter.Account(), Chat: w.RoomID(1)}}
}

func replyTo(to channels.Address, key string) channels.Reply {
	return channels.Reply{Key: key, To: to, Chunk: channels.Chunk{Text: key, Plain: key}, Created: time.Now()}
}

func (w *workspace) send(reply channels.Reply) (string, error) {
	id, err := w.adapter.Send(w.t.Context(), reply)
	return id, w.checked(err)
}

func (w *workspace) post(reply channels.Reply) string {
	w.t.Helper()
	id, err := w.send(reply)
	if err != nil {
		w.t.Fatalf("Send: %v", err)
	}
	return id
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func refusing(code string) http.HandlerFunc {
	return answering(http.StatusOK, `{"ok":false,"error":"`+code+`"}`)
}

func stalling(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// outcome names the class of an error from the adapter.
func outcome(err error) string {
	refused, known := errors.AsType[*channels.SendError](err)
	switch {
	case err == nil:
		return "done"
	case !known:
		return "unknown"
	}
	return map[channels.Refusal]string{
		channels.Rejected: "rejected", channels.Unauthorized: "unauthorized", channels.Unavailable: "unavailable", channels.BadMarkup: "bad markup",
	}[refused.Refusal]
}
