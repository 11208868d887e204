package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"parley/channels"
	"parley/channels/channeltest"
)

// playedPigeon has [playSurroundings] add a made-up platform to the list, which is all the wiring that it gets.
const playedPigeon = "PARLEY_TEST_PIGEON"

var pigeonPlatform = channels.Descriptor{
	Name: "pigeon", Title: "Pigeon Post", APIURL: "http://127.0.0.1:1",
	Tokens:        []channels.Token{{Name: "leg ring", Key: "legRing", Variable: "PIGEON_LEG_RING", Flag: "pigeon-ring"}},
	SetupSteps:    "  1. Catch a pigeon.",
	CommandPrefix: "/coo ",
	Links:         []channels.Link{{Pattern: `pigeon\.example/(\w+)`, MessageID: "$1"}},
	Open: func(c channels.Connection, options channels.Options) (channels.Channel, error) {
		return &pigeon{c, channels.Account{Platform: "pigeon", ID: options.AccountID}}, nil
	},
}

// pigeon is that platform's adapter.
type pigeon struct {
	channels.Connection
	account channels.Account
}

func (p pigeon) Account() channels.Account                    { return p.account }
func (pigeon) Limits() channels.Limits                        { return channels.Limits{} }
func (pigeon) Typing(context.Context, channels.Address) error { return nil }

func (p pigeon) Check(ctx context.Context) (checkup channels.Checkup, err error) {
	err = p.call(ctx, "/name", nil, &checkup.Bot)
	return checkup, err
}

func (p pigeon) Listen(ctx context.Context, receiver channels.Receiver) (err error) {
	receiver.Connected("Coo")
	for err == nil {
		message := channels.Message{Place: channels.Place{Account: p.account}, Time: time.Now()}
		if err = p.call(ctx, "/next", nil, &message); err == nil {
			err = receiver.Handle(ctx, message)
		}
	}
	return err
}

func (p pigeon) Send(ctx context.Context, reply channels.Reply) (id string, err error) {
	err = p.call(ctx, "/send", reply, &id)
	return id, err
}

func (p pigeon) call(ctx context.Context, path string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.APIURL+"/"+p.Tokens[0]+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	return errors.Join(json.NewDecoder(response.Body).Decode(out), response.Body.Close())
}

const legRing = "ring-of-the-test"

// newLoft serves that platform. It has one message for the bot, and records what the bot sends.
func newLoft(t *testing.T, message string) (url string, sent *lockedBuffer) {
	sent = new(lockedBuffer)
	waiting := make(chan string, 1)
	waiting <- message
	mux := http.NewServeMux()
	handle := func(path string, answer func(*http.Request) string) {
		mux.HandleFunc("/"+legRing+path, func(w http.ResponseWriter, r *http.Request) {
			if _, err := io.Copy(sent, r.Body); err == nil {
				_, _ = io.WriteString(w, answer(r)) // the gateway may be gone
			}
		})
	}
	handle("/name", func(*http.Request) string { return `"Coo"` })
	handle("/send", func(*http.Request) string { return `"2"` })
	handle("/next", func(r *http.Request) (next string) {
		select {
		case next = <-waiting:
		case <-r.Context().Done():
		}
		return next
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL, sent
}

func TestAPlatformIsOneLineOfWiring(t *testing.T) {
	t.Parallel()
	loft, sent := newLoft(t, `{"ID": "m1", "Place": {"chat": "roof"}, "Sender": {"ID": "7", "Name": "Pia"}, "Text": "any post?", "Mentioned": true}`)
	w := newWorld(t, channeltest.NewTelegram(t))
	w.env = append(w.env, playedPigeon+"=1")

	has(t, w.mustCLI("init", "--config", "none/config.yaml"), "To make a bot on Pigeon Post", "Catch a pigeon")
	has(t, w.mustCLI("init", "--pigeon-ring", legRing, "--api-url", "pigeon="+loft), "pigeon/default: signed in as Coo", "type /coo allow")
	has(t, w.read(".env"), "PIGEON_LEG_RING", legRing)

	w.configure(`
agents: {list: [{id: main}, {id: keeper, identity: {perChannelPrefix: {pigeon: COO}}}], defaults: {tools: {deny: [bash]}}}
channels: {pigeon: {apiUrl: "` + loft + `", rooms: [roof]}}
bindings: [{agentId: keeper, match: {channel: pigeon}}]
schedules: [{id: feed, cron: "0 9 29 2 *", message: Feed them, target: pigeon, to: roof}]`)
	shown := w.mustCLI("config", "show")
	has(t, shown, "legRing: '********'")
	lacks(t, shown, legRing)
	has(t, w.mustCLI("doctor"), "pigeon/default: signed in as Coo")

	w.restart()
	w.until("the mention is answered", func() bool { return strings.Contains(sent.String(), "COO re: any post?") })
	has(t, sent.String(), `"chat":"roof"`)
	has(t, w.mustCLI("why", "https://pigeon.example/m1"), "Pia (pigeon:7)", "mention")
	operator := w.asOperator()
	operator.awaitIn("channels", `"platform":"pigeon"`, `"bot":"Coo"`)
	equal(t, "the playground's rule", operator.play(`{"text": "/coo help", "platform": "pigeon"}`).Rule, "command")
	w.stop()
	lacks(t, w.output.String(), legRing)
}
