package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"parley/channels"
	"parley/channels/channeltest"
)

func wantRemedy(t *testing.T, err error, remedy string) {
	t.Helper()
	if fatal, ok := errors.AsType[*channels.FatalError](err); !ok || fatal.Remedy != remedy {
		t.Errorf("got %v, want the remedy %q", err, remedy)
	}
}

func wantPassing(t *testing.T, err error, says string) {
	t.Helper()
	if _, fatal := errors.AsType[*channels.FatalError](err); fatal || err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want an error that says %q and allows a reconnect", err, says)
	}
}

func TestBadTokensNameTheirRemedy(t *testing.T) {
	t.Parallel()
	tokens := channeltest.NewSlack(t).Tokens()
	bot, app := tokens[0], tokens[1]
	for name, test := range map[string]struct{ bot, app, remedy string }{
		"swapped":         {app, bot, swappedRemedy},
		"no bot token":    {"", app, botTokenRemedy},
		"no app token":    {bot, "", appTokenRemedy},
		"wrong bot token": {"xoxb-wrong", app, botTokenRemedy},
		"wrong app token": {bot, "xapp-wrong", appTokenRemedy},
		"bot token twice": {bot, bot, appTokenRemedy},
		"app token twice": {app, app, botTokenRemedy},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.adapter = connect(t, Settings{BotToken: test.bot, AppToken: test.app, APIURL: w.URL()}, channels.Options{})
			w.start()
			wantRemedy(t, w.end(), test.remedy)
		})
	}
}

func TestBadSetUpNamesItsRemedy(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		spoil  func(*workspace)
		remedy string
	}{
		"no connections:write": {func(w *workspace) { w.Intercept("apps.connections.open", refusing("missing_scope")) }, appTokenRemedy},
		"Socket Mode off":      {(*workspace).TurnOffSocketMode, socketModeRemedy},
		"a person's token": {func(w *workspace) {
			w.Intercept("auth.test", answering(http.StatusOK, `{"ok":true,"user_id":"U1"}`))
		}, botTokenRemedy},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			test.spoil(w)
			w.start()
			wantRemedy(t, w.end(), test.remedy)
			if len(w.receiver.Connections()) > 0 {
				t.Error("it counted as connected")
			}
		})
	}
}

func TestSocketModeTurnedOffInUseIsFatal(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	w.TurnOffSocketMode()
	wantRemedy(t, w.end(), socketModeRemedy)
}

func TestOnlyOurOwnRevocationIsFatal(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	w.SendEvent(`{"type":"tokens_revoked","tokens":{"oauth":["U0P1"]}}`)
	w.hear(channeltest.Saying{Text: "still there?"})
	w.Uninstall()
	wantRemedy(t, w.end(), botTokenRemedy)
}

func socketAt(address string) http.HandlerFunc {
	return answering(http.StatusOK, fmt.Sprintf(`{"ok":true,"url":%q}`, strings.Replace(address, "http", "ws", 1)))
}

func TestOutagesAllowAReconnect(t *testing.T) {
	t.Parallel()
	for _, method := range []string{"auth.test", "apps.connections.open"} {
		for says, answer := range map[string]http.HandlerFunc{
			"503":            answering(http.StatusServiceUnavailable, ""),
			"rate limit":     answering(http.StatusTooManyRequests, ""),
			"internal_error": refusing("internal_error"),
		} {
			t.Run(method+" "+says, func(t *testing.T) {
				w := newWorkspace(t)
				w.Intercept(method, answer)
				w.start()
				wantPassing(t, w.end(), says)
			})
		}
	}
}

func TestAFailedSocketKeepsItsTicketSecret(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/gone?ticket=secret-1", "/%zz?ticket=secret-1"} {
		t.Run(path, func(t *testing.T) {
			w := newWorkspace(t)
			w.Intercept("apps.connections.open", socketAt(w.URL()+path))
			w.start()
			wantPassing(t, w.end(), "opening the socket")
		})
	}
}

func TestCancelEndsEveryStageOfConnecting(t *testing.T) {
	t.Parallel()
	for _, stage := range []string{"auth.test", "apps.connections.open", "handshake"} {
		t.Run(stage, func(t *testing.T) {
			w := newWorkspace(t)
			w.Intercept("apps.connections.open", socketAt(w.URL()+"/api/handshake"))
			w.Intercept(stage, stalling)
			w.start()
			channeltest.Until(t, "it waits", func() bool { return len(w.Calls(stage)) > 0 })
			w.stop()
			if err := w.end(); !errors.Is(err, context.Canceled) {
				t.Errorf("Listen returned %v", err)
			}
		})
	}
}

func TestPingsKeepASocketAndSilenceEndsIt(t *testing.T) {
	w := newWorkspace(t)
	w.adapter.timeouts.silence = 2 * time.Second
	w.listen()
	select {
	case <-w.ended:
		t.Fatalf("an idle socket was dropped: %v", w.result)
	case <-time.After(w.adapter.timeouts.silence * 5 / 4):
	}
	w.GoSilent()
	wantPassing(t, w.end(), "no ping")
}

func TestARefreshIsNoOutage(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	for i, reason := range []string{"warning", "refresh_requested"} {
		w.SendFrame(`{"type":"disconnect","reason":"` + reason + `"}`)
		channeltest.Until(t, "a new socket stands beside the old", func() bool { return w.Sockets() == i+2 })
		w.hear(channeltest.Saying{Text: "after " + reason})
	}
	if got := w.receiver.Connections(); len(got) != 1 {
		t.Errorf("Connected was called %d times", len(got))
	}
	w.stop()
	if err := w.end(); !errors.Is(err, context.Canceled) {
		t.Errorf("Listen returned %v", err)
	}
	channeltest.Until(t, "all sockets are closed", func() bool { return !w.Connected() })
}

func TestTheOldSocketServesUntilTheNewOneIsOpen(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	w.Intercept("apps.connections.open", stalling)
	w.SendFrame(`{"type":"disconnect","reason":"warning"}`)
	w.SendFrame(`{"type":"disconnect","reason":"refresh_requested"}`)
	w.Say(channeltest.Saying{From: ada, Text: "in between"})
	if got := w.settled(); len(got) != 1 {
		t.Errorf("reported %+v", got)
	}
}

func TestEndlessRefreshesAreAnOutage(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	for i := range refreshBurst + 1 {
		channeltest.Until(t, "a new socket stands", func() bool { return w.Sockets() == i+1 })
		w.SendFrame(`{"type":"disconnect","reason":"refresh_requested"}`)
	}
	wantPassing(t, w.end(), "over and over")
}

func TestTooManySocketsIsAnOutage(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	w.SendFrame(`{"type":"disconnect","reason":"too_many_websockets"}`)
	wantPassing(t, w.end(), "too_many_websockets")
}

func TestABrokenSocketKeepsTheCommandInHand(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	release := w.receiver.Block()
	w.Invoke(ada, 1, "stop")
	channeltest.Until(t, "Handle is called", func() bool { return len(w.receiver.Attempts()) > 0 })
	w.SendFrame(`{"type":"disconnect","reason":"too_many_websockets"}`)
	channeltest.Until(t, "the socket is closed", func() bool { return !w.Connected() })
	release()
	wantPassing(t, w.end(), "disconnected")
	w.receiver.Await(t, "/stop")
}

func TestNoMessageOvertakesOneThatWasNotStored(t *testing.T) {
	w := newWorkspace(t)
	w.Say(channeltest.Saying{From: ada, Text: "first"})
	w.Say(channeltest.Saying{From: ada, Text: "second"})
	w.receiver.FailNext(1)
	w.start()
	if err := w.end(); !errors.Is(err, channeltest.ErrNotStored) {
		t.Errorf("Listen returned %v", err)
	}
	if got := w.receiver.Messages(); len(got) > 0 || w.Unacknowledged() != 2 {
		t.Errorf("stored %+v, and left %d unacknowledged", got, w.Unacknowledged())
	}
}

func TestChatsAreHandledSideBySide(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	defer w.receiver.Block()()
	for room := range 4 {
		w.Say(channeltest.Saying{From: ada, Room: room, Text: "hello"})
	}
	channeltest.Until(t, "all four are in Handle", func() bool { return len(w.receiver.Attempts()) == 4 })
}
