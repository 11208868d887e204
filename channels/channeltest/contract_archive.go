package channeltest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
)

func archiving() clauses {
	return clauses{
		"reads a stretch of a room's past":  readsStretch,
		"reads a thread's past":             readsThreadsPast,
		"pages back through a room's past":  pagesBack,
		"pages back through a long thread":  pagesBackInThread,
		"has no past of a room that is not": hasNoPastOfNoRoom,
	}
}

// lastMonth is a whole second, so that every platform keeps it as it is.
func lastMonth() time.Time {
	return time.Now().AddDate(0, -1, 0).Truncate(time.Second)
}

// past pages to the end, and holds each call to its stretch of time and to a few requests.
func (c *trial) past(place channels.Place, since, until time.Time) (all []channels.Posted, texts []string) {
	c.t.Helper()
	const mostRequests = 20 // of a process that has yet to learn who it is
	for more := true; more; {
		c.restart("") // with its rates unspent
		calls := c.count(func(int64) bool { return false })
		page, reached, err := ability[channels.Archive](c).Before(c.t.Context(), place, since, until)
		if c.checked(err) != nil || calls.Load() > mostRequests || !reached.Before(until) {
			c.t.Fatalf("Before(%v) reached %v after %d requests: %v", until, reached, calls.Load(), err)
		}
		for _, posted := range page {
			if posted.Time.Before(reached) || !posted.Time.Before(until) {
				c.t.Errorf("from %v until %v came %+v", reached, until, posted)
			}
			all, texts = append(all, posted), append(texts, posted.Text)
		}
		until, more = reached, !reached.IsZero()
	}
	return all, texts
}

func readsStretch(t *testing.T, c *trial) {
	ability[channels.Archive](c)
	start := lastMonth()
	say := func(minute int, thread, text string) string {
		return c.Backdate(Saying{From: contractPerson, Room: 1, Thread: thread, Text: text}, start.Add(time.Duration(minute)*time.Minute)).ID
	}
	root := say(0, "", "too early")
	say(1, "", "a < b")
	reply := say(2, root, "reply")
	say(3, "", "too late")
	say(4, root, "a late reply")
	c.Backdate(Saying{From: contractOther, Room: 2, Text: "elsewhere"}, start.Add(time.Minute))
	got, texts := c.past(c.room(), start.Add(time.Minute), start.Add(3*time.Minute))
	if !slices.Equal(texts, []string{"reply", "a < b"}) {
		t.Fatalf("got %q", texts)
	}
	want := channels.Posted{
		Quote: channels.Quote{ID: reply, Sender: channels.Sender{ID: c.UserID(contractPerson), Name: contractPerson.Name}, Text: "reply"},
		Time:  start.Add(2 * time.Minute), Thread: root,
	}
	if diff := cmp.Diff(want, got[0]); diff != "" || got[1].Thread != "" {
		t.Errorf("after %+v, the reply (-want +got):\n%s", got[1], diff)
	}
	c.post(c.reply(channels.Address{Place: c.room()}, "ours"))
	if got, texts = c.past(c.room(), time.Time{}, time.Now().Add(time.Minute)); len(got) != 6 || texts[0] != "ours" || !got[0].ByUs || got[1].ByUs {
		t.Errorf("all of it is %+v", got)
	}
}

func readsThreadsPast(t *testing.T, c *trial) {
	ability[channels.Archive](c)
	start, thread := lastMonth(), c.room()
	thread.Thread = c.Backdate(Saying{From: contractOther, Room: 1, Text: "root"}, start).ID
	if _, got := c.past(thread, time.Time{}, time.Now()); !slices.Equal(got, []string{"root"}) {
		t.Errorf("before its first reply, the thread is %q", got)
	}
	c.Backdate(Saying{From: contractPerson, Room: 1, Text: "beside it"}, start.Add(time.Minute))
	c.Backdate(Saying{From: contractPerson, Room: 1, Thread: thread.Thread, Text: "reply"}, start.Add(2*time.Minute))
	for since, want := range map[time.Time][]string{start: {"reply", "root"}, start.Add(time.Second): {"reply"}} {
		if _, got := c.past(thread, since, time.Now()); !slices.Equal(got, want) {
			t.Errorf("since %v, got %q", since, got)
		}
	}
}

// pagesBack has more messages than a page holds, and more threads than a call reads, each answered twice while others begin.
func pagesBack(t *testing.T, c *trial) {
	ability[channels.Archive](c)
	var want, ids []string
	start := lastMonth()
	for i := range 330 {
		saying := Saying{From: contractPerson, Room: 1, Text: fmt.Sprint("message ", i)}
		if age := map[int]int{3: 13, 7: 27}[i%10]; age > 0 && i >= age && i < 200 {
			saying.Thread = ids[i-age]
		}
		ids, want = append(ids, c.Backdate(saying, start.Add(time.Duration(i)*time.Minute)).ID), append(want, saying.Text)
	}
	slices.Reverse(want)
	if _, got := c.past(c.room(), time.Time{}, time.Now()); !slices.Equal(got, want) {
		t.Errorf("the messages (-want +got):\n%s", cmp.Diff(want, got))
	}
}

func pagesBackInThread(t *testing.T, c *trial) {
	ability[channels.Archive](c)
	var want []string
	start, thread := lastMonth(), c.room()
	for i := range 320 {
		saying := Saying{From: contractPerson, Room: 1, Thread: thread.Thread, Text: fmt.Sprint("message ", i)}
		if said := c.Backdate(saying, start.Add(time.Duration(i)*time.Second)); i == 0 {
			thread.Thread = said.ID
		}
		want = slices.Insert(want, 0, saying.Text)
	}
	for _, place := range []channels.Place{thread, c.room()} {
		if _, got := c.past(place, start, time.Now()); !slices.Equal(got, want) {
			t.Errorf("in %+v (-want +got):\n%s", place, cmp.Diff(want, got))
		}
	}
}

func hasNoPastOfNoRoom(t *testing.T, c *trial) {
	archive, foreign := ability[channels.Archive](c), c.StartThread(2)
	c.Say(Saying{From: contractPerson, Room: 2, Thread: foreign, Text: "of another room"})
	for _, place := range []channels.Place{{Chat: c.RoomID(9)}, {Chat: c.RoomID(1), Thread: foreign}} {
		if got, _, err := archive.Before(t.Context(), place, time.Time{}, time.Now().Add(time.Minute)); c.checked(err) == nil || got != nil {
			t.Errorf("%+v has %+v, %v", place, got, err)
		}
	}
}
