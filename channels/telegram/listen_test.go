package telegram_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
	"parley/channels/channeltest"
	"parley/channels/telegram"
)

func texts(messages []channels.Message) (all []string) {
	for _, message := range messages {
		all = append(all, message.Text)
	}
	return all
}

func TestOnlyWhatWasHandledIsConfirmed(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for _, saying := range []channeltest.Saying{
		{Room: 1, Text: "before"}, {Room: 1, Text: "fails"}, {Room: 1, Text: "behind"}, {Room: 2, Text: "elsewhere"},
	} {
		saying.From = ada
		b.Say(saying)
	}
	stored := channeltest.NewReceiver()
	err := b.channel.Listen(t.Context(), receiverFunc(func(ctx context.Context, m channels.Message) error {
		if m.Text == "fails" {
			return channeltest.ErrNotStored
		}
		return stored.Handle(ctx, m)
	}))
	if !errors.Is(err, channeltest.ErrNotStored) {
		t.Errorf("Listen: %v", err)
	}
	if got := slices.Sorted(slices.Values(texts(stored.Messages()))); !slices.Equal(got, []string{"before", "elsewhere"}) {
		t.Errorf("stored %q", got)
	}

	b.supervise(t)
	b.awaitAcknowledgement(t)
	if got := slices.Sorted(slices.Values(texts(b.receiver.Messages()))); !slices.Equal(got, []string{"behind", "elsewhere", "fails"}) {
		t.Errorf("the next connection got %q", got)
	}
}

func TestAMigrationDoesNotOvertakeTheOldChat(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Push("message", inGroupWith(`"text":"before"`))
	b.Push("message", inGroupWith(`"migrate_to_chat_id":-100`))
	b.Push("message", inRoomWith(`"text":"after"`))
	b.receiver.FailNext(1)
	if err := b.channel.Listen(t.Context(), b.receiver); !errors.Is(err, channeltest.ErrNotStored) {
		t.Errorf("Listen: %v", err)
	}
	if got := texts(b.receiver.Attempts()); !slices.Equal(got, []string{"before"}) {
		t.Errorf("Handle was given %q", got)
	}
}

func TestChatsOfOnePollAreHandledSideBySide(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const people = 250 // more than two polls hold
	for i := range people {
		b.Say(channeltest.Saying{From: channeltest.Person{Number: 10000 + i, Name: "Guest"}, Text: "hi"})
	}
	release := b.receiver.Block()
	b.supervise(t)
	channeltest.Until(t, "a whole poll is being handled", func() bool { return len(b.receiver.Attempts()) == 100 })
	release()
	b.awaitAcknowledgement(t)
	if got := len(b.receiver.Messages()); got != people {
		t.Errorf("%d messages were reported", got)
	}
}

func TestAnUnreadableUpdateBlocksNothing(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Push("message", inRoomWith(`"media_group_id":{"not":"a string"},"entities":7,"text":"odd"`))
	b.Say(channeltest.Saying{From: ada, Room: 1, Text: "fine"})
	b.Push("message", `17`)
	b.supervise(t)
	b.awaitAcknowledgement(t)
	if got := slices.Sorted(slices.Values(texts(b.receiver.Messages()))); !slices.Equal(got, []string{"fine", "odd"}) || len(b.log.with("cannot be read")) != 2 {
		t.Errorf("reported %q, logged %q", got, b.log.with(""))
	}
}

func TestUpdateNumbersMayStartAfresh(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	var mu sync.Mutex
	var offsets []string
	results := []string{`[{"update_id":500}]`, `[]`, `[{"update_id":3}]`, `[{"no":"id"}]`}
	b.Intercept("getUpdates", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		answer(http.StatusOK, `{"ok":true,"result":`+results[len(offsets)]+`}`)(w, r)
		offsets = append(offsets, r.Form.Get("offset"))
	})
	if err := b.channel.Listen(t.Context(), b.receiver); err == nil || !strings.Contains(err.Error(), "no update has an id") {
		t.Errorf("Listen: %v", err)
	}
	mu.Lock()
	defer mu.Unlock()
	if want := []string{"", "501", "", "4"}; !slices.Equal(offsets, want) {
		t.Errorf("the offsets were %q, want %q", offsets, want)
	}
}

func TestConflictWarnsOnceAndRecovers(t *testing.T) {
	t.Parallel()
	for remedy, description := range map[string]string{
		"another program":            "Conflict: terminated by other getUpdates request",
		"keeps the waiting messages": "Conflict: can't use getUpdates method while webhook is active",
	} {
		t.Run(remedy, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			// As with a real rival, only the polls that wait are thrown out.
			b.Intercept("getUpdates", func(w http.ResponseWriter, r *http.Request) {
				if r.Form.Has("timeout") {
					answer(http.StatusConflict, fmt.Sprintf(`{"ok":false,"error_code":409,"description":%q}`, description))(w, r)
				} else {
					answer(http.StatusOK, `{"ok":true,"result":[]}`)(w, r)
				}
			})
			waiting := b.Say(channeltest.Saying{From: ada, Text: "waiting"})
			b.supervise(t)
			channeltest.Until(t, "two attempts have failed", func() bool { return len(b.log.with("Conflict")) >= 2 })
			b.Intercept("getUpdates", nil)
			b.receiver.AwaitSaid(t, waiting)
			b.log.wantOneWarning(t, remedy)
		})
	}
}

func TestWhichRefusalsAreFatal(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		status int
		body   string
		fatal  bool
	}{
		{401, `{"ok":false,"error_code":401,"description":"Unauthorized"}`, true},
		{404, `{"ok":false,"error_code":404,"description":"Not Found"}`, true},
		{404, `<html>a proxy whose server is down</html>`, false},
		{502, `{"ok":false,"error_code":502,"description":"Bad Gateway"}`, false},
		{200, `{"ok":true,"result":"nonsense"}`, false},
	} {
		for _, method := range []string{"getMe", "getUpdates"} {
			b := newBench(t)
			b.Intercept(method, answer(test.status, test.body))
			err := b.channel.Listen(t.Context(), b.receiver)
			if _, fatal := errors.AsType[*channels.FatalError](err); err == nil || fatal != test.fatal {
				t.Errorf("%s answered with %s: %v", method, test.body, err)
			}
		}
	}
}

func TestAMistypedTokenIsFatalAndUnseen(t *testing.T) {
	t.Parallel()
	for _, token := range []string{"1:hunter2", "1:hunter2\nx", "1:hunter2%zz", "1:hunter2?x#y"} {
		channel := open(t, telegram.Settings{BotToken: token, APIURL: channeltest.NewTelegram(t).URL() + "/"}, channels.Options{})
		err := channel.Listen(t.Context(), channeltest.NewReceiver())
		if _, fatal := errors.AsType[*channels.FatalError](err); !fatal || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", token, err)
		}
	}
}

func TestARateLimitedPollWaitsItsTime(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Intercept("getUpdates", answer(429, `{"ok":false,"error_code":429,"parameters":{"retry_after":1}}`))
	start := time.Now()
	if err := b.channel.Listen(t.Context(), b.receiver); err == nil || time.Since(start) < time.Second {
		t.Errorf("Listen gave %v after %v", err, time.Since(start))
	}
}

func TestPrivacyModeIsReportedOnce(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ReportPrivacyMode()
	for range 2 {
		b.Disconnect()
		if err := b.channel.Listen(t.Context(), b.receiver); err == nil {
			t.Error("Listen outlived its connection")
		}
	}
	b.log.wantOneWarning(t, "/setprivacy")
}

func TestMenuHoldsWhatTelegramAccepts(t *testing.T) {
	t.Parallel()
	commands := []channels.CommandInfo{
		{Name: "code-review", Description: "Not a name that Telegram takes"},
		{Name: "long", Description: strings.Repeat("é", 300)},
		{Name: "bare"},
	}
	for i := range 120 {
		commands = append(commands, channels.CommandInfo{Name: fmt.Sprint("skill", i), Description: "A skill"})
	}
	b := newBench(t, commands...)
	b.supervise(t)
	channeltest.Until(t, "the menu is set", func() bool { return len(b.Menu()) > 0 })
	want := append([]channels.CommandInfo{
		{Name: "long", Description: strings.Repeat("é", 256)}, {Name: "bare", Description: "bare"},
	}, commands[3:101]...)
	if diff := cmp.Diff(want, b.Menu()); diff != "" {
		t.Errorf("the menu (-want +got):\n%s", diff)
	}
}

func TestASlowAndFailingMenuOnlyWarns(t *testing.T) {
	t.Parallel()
	b := newBench(t, channels.CommandInfo{Name: "help", Description: "List the commands"})
	heard := make(chan struct{})
	b.Intercept("setMyCommands", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-heard:
			answer(429, `{"ok":false,"error_code":429,"description":"Too Many Requests"}`)(w, r)
		case <-r.Context().Done():
		}
	})
	b.supervise(t)
	b.receiver.AwaitSaid(t, b.Say(channeltest.Saying{From: ada, Text: "before the menu"}))
	close(heard)
	channeltest.Until(t, "the failure is logged", func() bool { return len(b.log.with("Too Many Requests")) > 0 })
	b.receiver.AwaitSaid(t, b.Say(channeltest.Saying{From: ada, Text: "after it"}))
	b.log.wantOneWarning(t, "command menu")
}

func TestPollsThatBringNothingNewAreSpacedOut(t *testing.T) {
	t.Parallel()
	for _, result := range []string{`[]`, `[{"update_id":5}]`} {
		b := newBench(t)
		var polls atomic.Int32
		b.Intercept("getUpdates", func(w http.ResponseWriter, r *http.Request) {
			polls.Add(1)
			answer(http.StatusOK, `{"ok":true,"result":`+result+`}`)(w, r)
		})
		start := time.Now()
		b.supervise(t)
		channeltest.Until(t, "it has polled four times", func() bool { return polls.Load() >= 4 })
		if took := time.Since(start); took < 500*time.Millisecond {
			t.Errorf("%s: %d polls in %v", result, polls.Load(), took)
		}
	}
}
