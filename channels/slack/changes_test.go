package slack

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
	"parley/channels/channeltest"
)

// changed is a message_changed event, whose two messages have these further fields.
func changed(previous, now string) string {
	return fmt.Sprintf(`{"type":"message","subtype":"message_changed","hidden":true,"channel":"C0R1","ts":"200.5","previous_message":%s,"message":%s}`,
		inRoom(previous), inRoom(now))
}

func TestBothEventsOfAnEditAndHistoryAgree(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	said := w.Say(channeltest.Saying{From: ada, Room: 1, Thread: w.StartThread(1), Text: "when?"})
	want := w.settled()[0]
	w.Edit(said, channeltest.Saying{Mention: true, Text: "where?"})
	got := append(w.settled()[1:], w.missed(want.Place, want.Time.Add(-time.Microsecond))...)
	want.Text, want.Mentioned, want.Edited = "where?", true, got[0].Edited
	if diff := cmp.Diff([]channels.Message{want, want, want}, got); diff != "" || !want.Edited.After(want.Time) {
		t.Errorf("edited at %v (-want +got):\n%s", want.Edited, diff)
	}
}

func TestAMissedEditOfAnOlderMessageIsCaughtUp(t *testing.T) {
	w := newWorkspace(t)
	said := w.Say(channeltest.Saying{From: ada, Room: 1, Text: "barge"})
	since := timeOf(w.write("", "seen"))
	w.Edit(said, channeltest.Saying{Text: "airship"})
	w.wantMissed(w.room().Place, since, "airship")
}

func TestWhichChangesAreEdits(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	const preview, edited = `"attachments":[{"from_url":"https://a.test","title":"A"}]`, `"edited":{"ts":"150.000000"}`
	for event, want := range map[string]time.Time{
		changed(`"text":"hi"`, preview):                                                               {},
		changed(edited, edited+","+preview):                                                           timeOf("150"),
		changed(`"text":"hi"`, `"text":"ho","edited":{"ts":"100.000000"}`):                            timeOf("100.100001"),
		changed(edited, edited+`,"text":"twice in a second"`):                                         timeOf("200.5"),
		changed(byApp+`"blocks":[`+sectionOf("firing")+`]`, byApp+`"blocks":[`+sectionOf("over")+`]`): timeOf("200.5"),
		changed(`"files":[{"id":"F1"}]`, `"files":[{"id":"F1","mode":"tombstone"}]`):                  timeOf("200.5"),
	} {
		if got := w.report(event); got.ID != "100.1" || !got.Edited.Equal(want) {
			t.Errorf("%s: got %+v", event, got)
		}
	}
	before := len(w.settled())
	w.SendEvent(changed(edited, edited+`,"reply_count":3`))
	w.SendEvent(changed(`"files":[{"id":"F1"}]`, `"files":[{"id":"F1","size":5}]`))
	own := w.post(replyTo(w.room(), "ours"))
	w.edit(own, replyTo(w.room(), "changed"), "done")
	if err := w.adapter.Delete(t.Context(), own, w.room()); err != nil {
		t.Fatal(err)
	}
	if got := w.settled()[before:]; len(got) > 0 {
		t.Errorf("reported %+v", got)
	}
}

func TestDeletionsAreReported(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	root := w.write("", "secret")
	reply, last := w.write(root, "reply"), w.write(root, "last")
	for _, id := range []string{reply, root} { // the root leaves a tombstone
		before := len(w.settled())
		w.Delete(channeltest.Said{Chat: w.RoomID(1), ID: id})
		if got := w.settled()[before:]; len(got) != 1 || !got[0].Deleted || got[0].ID != id || got[0].Place.Chat != w.RoomID(1) || got[0].Text != "" {
			t.Errorf("got %+v", got)
		}
	}
	quotes, err := w.adapter.Earlier(t.Context(), w.in(root), last, 5)
	if err != nil || len(quotes) != 1 || quotes[0].Text != "This message was deleted." {
		t.Errorf("got %+v, %v", quotes, err)
	}
}

func TestEarlierCountsWhatItLeavesOut(t *testing.T) {
	w := newWorkspace(t)
	root := w.write("", "question")
	for range pageSize + 20 {
		w.write(root, "chatter")
	}
	asking := w.write(root, "the mention")
	wantSkipped := func(limit, quoted, skipped int) {
		t.Helper()
		quotes, err := w.adapter.Earlier(t.Context(), w.in(root), asking, limit)
		if err != nil || len(quotes) != quoted || quotes[0].Skipped != skipped {
			t.Errorf("with a limit of %d: %+v, %v", limit, quotes, err)
		}
	}
	wantSkipped(21, 21, pageSize)
	wantSkipped(1000, pageSize+21, 0)
	w.Intercept("conversations.replies", answering(http.StatusOK,
		`{"ok":true,"messages":[{"ts":"`+root+`","user":"U0P1","reply_count":12001}],"response_metadata":{"next_cursor":"more"}}`))
	wantSkipped(21, 1, 12000)
}
