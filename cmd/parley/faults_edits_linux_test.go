package main

import (
	"slices"
	"strings"

	"parley/agents/router/state"
	"parley/channels"
	"parley/channels/channeltest"
	"parley/internal/store"
)

func (r *faultRun) makeEdits() {
	for _, edit := range r.edits {
		r.total.add("edits", 1)
		edit()
	}
	r.edits = nil
}

// mentionLater says something in a room that only an edit makes a question.
func (r *faultRun) mentionLater(service channeltest.Service, from channeltest.Person) {
	said := saying{From: from, Room: pick(r.plan, 1, 2), Text: "a draft"}
	message := service.Say(said)
	r.edits = append(r.edits, func() {
		said.Mention, said.Text = true, string(r.expect(service, lateQuestion, said))
		service.Edit(message, said)
	})
}

// askAndTouchUp asks a question whose edit must not have it answered again.
func (r *faultRun) askAndTouchUp(service channeltest.Service, kind string, said saying) {
	q, message := r.put(service, kind, said)
	said.Text = string(q) + "\nplease"
	r.edits = append(r.edits, func() { service.Edit(message, said) })
}

// afterRevision edits or deletes a question while it waits. Neither the kill nor catching up may bring it back.
func (r *faultRun) afterRevision(service channeltest.Service) bool {
	r.stormy.Store(false)
	db, done := r.openStore()
	defer done()
	waits := func(q query) bool {
		items, err := store.Read(r.t.Context(), db, func(tx store.Tx) ([]state.Item, error) {
			return tx.Inbox().From(string(service.Platform())+":"+service.UserID(quietPerson), "")
		})
		r.must(err)
		return slices.ContainsFunc(items, func(item state.Item) bool { return slices.Contains(strings.Fields(item.Input.Text), string(q)) })
	}
	said := saying{From: quietPerson}
	if ahead, _ := r.put(service, heldQuestion, said); !soon(func() bool { return r.heard.of(string(ahead)) > 0 }) {
		return false
	}
	q, message := r.put(service, plainQuestion, said)
	if !soon(func() bool { return service.Connected() && waits(q) }) {
		return false
	}
	r.asked[len(r.asked)-1].withdrawn = true
	if service.Platform() != channels.Telegram && r.plan.oneIn(2) { // which tells of no deletion
		service.Delete(message)
	} else {
		said.Text = string(r.expect(service, plainQuestion, said))
		service.Edit(message, said)
	}
	r.until("the gateway has stored the change to "+string(q), func() bool { return !waits(q) })
	return true
}
