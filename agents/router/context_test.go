package router_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func (w *world) lastRead() string {
	requests := w.model.Requests()
	return fmt.Sprint(requests[len(requests)-1].Messages)
}

func TestALongTextKeepsItsEarlierPartsWhereNoHistoryIsKept(t *testing.T) {
	w := newWorld(t, func(w *world) { w.gateway.Agents.Configured[0].GroupChat.HistoryLimit = 0 })
	for _, text := range []string{"part one", "part two", "part three"} {
		m := w.message("member", "room", text)
		m.Album, m.Mentioned = "paste", text == "part three"
		w.must(w.Handle(t.Context(), m))
	}
	if w.await("re part three"); !strings.Contains(w.lastRead(), "part one\npart two\npart three") {
		t.Errorf("the model read %s", w.lastRead())
	}
}

func TestEachNewThreadStartsFromTheRoomsMessages(t *testing.T) {
	w := newWorld(t, nil)
	remark := w.message("member", "room", "we go with Postgres")
	remark.Mentioned = false
	w.must(w.Handle(t.Context(), remark))
	for _, question := range []string{"first", "second"} {
		m := w.message("admin", "room", question)
		m.CanStartThread = true
		w.must(w.Handle(t.Context(), m))
		if w.await("re " + question); !strings.Contains(w.lastRead(), "Postgres") {
			t.Errorf("for the %s question the model read %s", question, w.lastRead())
		}
	}
}

func TestOldMessagesArePassedOverWithOneNotice(t *testing.T) {
	w := newWorld(t, func(w *world) { w.gateway.Accounts[0].Rules.CatchUpAge = 10 * time.Minute })
	for i := range 3 {
		m := w.message(fmt.Sprint("guest", i), "room", "is the call starting")
		m.Time = time.Now().Add(-time.Hour)
		if w.must(w.Handle(t.Context(), m)); w.receipt(m).Rule != "too-old" {
			t.Errorf("its receipt is %+v", w.receipt(m))
		}
	}
	w.say("member", "room", "hello")
	w.await("re hello")
	if w.await("I was away"); len(w.posts("I was away")) != 1 || len(w.model.Requests()) != 1 {
		t.Errorf("the posts are %+v", w.posts(""))
	}
}
