package slack

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
	"parley/channels/channeltest"
)

func (w *workspace) in(thread string) channels.Place {
	place := w.room().Place
	place.Thread = thread
	return place
}

// write posts in a thread of the room, or with "" at its top level.
func (w *workspace) write(thread, text string) string {
	return w.Say(channeltest.Saying{From: ada, Room: 1, Thread: thread, Text: text}).ID
}

func (w *workspace) missed(place channels.Place, since time.Time) []channels.Message {
	w.t.Helper()
	receiver := channeltest.NewReceiver()
	if err := w.adapter.Missed(w.t.Context(), place, since, receiver); err != nil {
		w.t.Fatal(err)
	}
	return receiver.Messages()
}

func (w *workspace) wantMissed(place channels.Place, since time.Time, want ...string) {
	w.t.Helper()
	var got []string
	for _, message := range w.missed(place, since) {
		got = append(got, message.Text)
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("missed %q, want %q", got, want)
	}
}

func listed(messages string) http.HandlerFunc {
	return answering(http.StatusOK, `{"ok":true,"messages":[`+messages+`]}`)
}

func TestMissedGivesWhatListenGave(t *testing.T) {
	w := newWorkspace(t)
	options := channels.Options{Roles: []string{"S1"}}
	w.restart(options)
	w.GiveRole(ada, "S1")
	w.listen()
	reply := replyTo(w.room(), "report")
	reply.Persona.Name = "Alex"
	ours, bot := w.post(reply), channeltest.Person{Number: 7, Name: "peer", Bot: true}
	var live []channels.Message
	for _, saying := range []channeltest.Saying{
		{From: ada, Room: 1, Mention: true, Text: "a < b", File: "a.png", Content: []byte("pixels")},
		{From: ada, Room: 1, Thread: ours, MentionOther: &bot, Text: "look"},
		{From: bot, Room: 1, Text: "/help"},
		{From: ada, Text: "in private"},
	} {
		live = append(live, w.receiver.AwaitSaid(t, w.Say(saying)))
	}
	w.stop()
	_ = w.end()
	w.restart(options)
	missed := append(w.missed(w.in(""), time.Time{}), w.missed(live[3].Place, time.Time{})...)
	if diff := cmp.Diff(live, missed); diff != "" {
		t.Errorf("(-live +missed):\n%s", diff)
	}
}

func TestMissedTurnsPagesAndLooksIntoActiveThreads(t *testing.T) {
	w := newWorkspace(t)
	for range 2 * pageSize {
		w.write("", "long ago")
	}
	quiet, active := w.StartThread(1), w.StartThread(1)
	w.write(active, "old")
	since := timeOf(w.write(quiet, "old"))
	var want []string
	for i := range 2*pageSize + 2 {
		want = append(want, strconv.Itoa(i))
		w.write([]string{"", active}[i%2], want[i])
	}
	w.wantMissed(w.in(""), since, want...)
	if chat, threads := len(w.Calls("conversations.history")), len(w.Calls("conversations.replies")); chat != 2 || threads != 2 {
		t.Errorf("%d pages of the room and %d of threads, want two each", chat, threads)
	}
}

func TestMissedSkipsNoticesAndKeepsOddMessages(t *testing.T) {
	w := newWorkspace(t)
	const broadcast = `{"ts":"106.1","thread_ts":"99.1","subtype":"thread_broadcast","user":"U1","text":"to both"}`
	w.Intercept("conversations.history", listed(broadcast+`,
		{"ts":"105.1","user":"U1","text":"edited since","edited":{"ts":"107.1"}},
		{"ts":"104.1","user":"U1","text":"odd","files":"none"},
		{"ts":"103.1","user":"U1","text":"left","subtype":"channel_leave"},
		{"ts":"102.1","user":"`+us+`","text":"ours"},
		{"ts":"99.1","user":"U1","text":"old","latest_reply":"106.1"}`))
	w.Intercept("conversations.replies", listed(`{"ts":"99.1","user":"U1","text":"old"},`+broadcast))
	w.wantMissed(w.in(""), time.Unix(100, 0), "odd", "edited since", "to both")
}

func TestAThreadIsReadThoughItsRootTellsOfNoReplies(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	root := w.StartThread(1)
	w.write(root, "a reply")
	w.Intercept("conversations.history", listed(fmt.Sprintf(`{"ts":%q,"user":"U1","text":"root"}`, root)))
	w.wantMissed(w.in(""), timeOf(root))
	w.wantMissed(w.in(root), timeOf(root), "a reply")
}

func TestAQuietThreadCostsNoRequestWhileConnected(t *testing.T) {
	w := newWorkspace(t)
	busy, root := w.StartThread(1), w.StartThread(1)
	w.write(busy, "old")
	since := timeOf(w.write(root, "old"))
	w.Forget()
	w.listen()
	w.wantMissed(w.in(""), since)
	w.wantMissed(w.in(root), since)
	if calls := w.Calls("conversations.replies"); len(calls) > 0 {
		t.Errorf("asked %v", calls)
	}
	w.hear(channeltest.Saying{Room: 1, Thread: busy, Text: "live"})
	w.wantMissed(w.in(busy), since, "live")

	w.Disconnect()
	_ = w.end()
	w.write(root, "unheard")
	w.wantMissed(w.in(root), since, "unheard")
}

func TestMissedWaitsOutRateLimits(t *testing.T) {
	w := newWorkspace(t)
	w.adapter.timeouts.rateLimit = time.Millisecond
	w.write("", "hello")
	w.Intercept("conversations.history", func(rw http.ResponseWriter, _ *http.Request) {
		w.Intercept("conversations.history", nil)
		rw.WriteHeader(http.StatusTooManyRequests)
	})
	w.wantMissed(w.in(""), time.Time{}, "hello")

	w.Intercept("conversations.history", refusing("ratelimited"))
	if err := w.adapter.Missed(t.Context(), w.in(""), time.Time{}, w.receiver); outcome(err) != "unavailable" {
		t.Errorf("a limit that never lifts: %v", err)
	}

	w.adapter.timeouts.rateLimit = time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := w.adapter.Missed(ctx, w.in(""), time.Time{}, w.receiver); err == nil {
		t.Error("a wait that was cut short passes for success")
	}
}

func TestMissedRejectsWhatIsNoPlace(t *testing.T) {
	w := newWorkspace(t)
	for _, place := range []channels.Place{{}, {Chat: "T0TEAM"}, w.in("100.1")} {
		if err := w.adapter.Missed(t.Context(), place, time.Time{}, w.receiver); outcome(err) != "rejected" {
			t.Errorf("%+v: got %s (%v)", place, outcome(err), err)
		}
	}
}

func TestAnEndlessHistoryIsCutShort(t *testing.T) {
	w := newWorkspace(t)
	w.Intercept("conversations.history", answering(http.StatusOK,
		`{"ok":true,"messages":[{"ts":"100.1","user":"U1","text":"newest"}],"response_metadata":{"next_cursor":"more"}}`))
	if w.wantMissed(w.in(""), time.Time{}, "newest"); len(w.Calls("conversations.history")) != historyPages {
		t.Errorf("%d pages were read", len(w.Calls("conversations.history")))
	}
}

func TestEarlierKeepsTheRootOfALongThread(t *testing.T) {
	w := newWorkspace(t)
	root := w.write("", "question")
	for range pageSize + 1 {
		w.write(root, "chatter")
	}
	w.post(replyTo(channels.Address{Place: w.in(root)}, "answer"))
	w.write(root, "last")
	before := w.write(root, "the mention")
	w.write(root, "later")
	for limit, want := range map[int][]string{0: nil, 1: {"Ada: question"}, 3: {"Ada: question", "us: answer", "Ada: last"}} {
		quotes, err := w.adapter.Earlier(t.Context(), w.in(root), before, limit)
		var got []string
		for _, quote := range quotes {
			if quote.ByUs {
				quote.Sender.Name = "us"
			}
			got = append(got, quote.Sender.Name+": "+quote.Text)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("with a limit of %d: %q, %v", limit, got, err)
		}
	}
}
