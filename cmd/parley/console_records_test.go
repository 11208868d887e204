package main

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/agents/router/gate"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/channels/channeltest"
	"parley/internal/store"
)

func consoleStandsInForARoom(_ *testing.T, b *tab) {
	b.start("{channels: {CHANNEL: {groupPolicy: allowlist}}, agents: {list: [{id: main}, {id: helper}]}}")
	b.askInRoom(ada, "/allow")
	b.askInRoom(ada, "/agent helper")
	b.signIn(1)
	b.open("playground")
	b.see("h1", "Playground")
	b.send("at home")
	b.seeOnly(".verdict .badge", "no-mention")
	b.pressIn("summary", "Stand in")
	b.fill("Room id", b.RoomID(1))
	b.send("@bot hello")
	b.see(".bot", "re: hello")
	b.see(".verdict", "agent helper")
	b.askInRoom(ada, "/pause")
	b.send("still there, @bot?")
	b.seeOnly(".verdict .badge", "mention|paused")
	b.fits()
	b.replace("Room id", b.RoomID(2))
	b.send("@bot and here?")
	b.seeOnly(".verdict .badge", "room-not-allowed")
}

// addPast gives room 1 a name, and 150 old messages that nobody answered.
func (w *world) addPast(name string) {
	db, err := store.Open(w.t.Context(), w.path("state/parley.db"))
	w.must(err)
	room := channels.Place{Account: channels.Account{Platform: w.Platform(), ID: channels.DefaultAccount}, Chat: w.RoomID(1)}
	w.must(db.Update(w.t.Context(), func(tx store.Tx) (err error) {
		for i := 0; i < 150 && err == nil; i++ {
			sender := session.Speaker{ID: "telegram:99", Name: fmt.Sprint("Chatterbox ", i)}
			_, err = tx.Receipts().Add(state.Receipt{Place: room, MessageID: fmt.Sprint("old", i), Time: time.Now(), Sender: sender, Rule: gate.NoMention})
		}
		return errors.Join(err, gate.ChangePlace(tx, room, func(s *state.PlaceSettings) { s.Name = name }))
	}))
	w.must(db.Close())
}

func consoleSaysWhatBecameOfMessages(t *testing.T, b *tab) {
	needsSQLite(t)
	b.model.Script(func(r llmtest.Request) llmtest.Reply {
		if r.LastLine() == "fail" {
			return llmtest.Reply{Status: http.StatusUnauthorized}
		}
		return llmtest.Reply{Text: "re: " + r.LastLine(), Usage: llm.Usage{Input: 61234}}
	})
	o := b.start("limits: {dailyTokens: {person: 150000}, dailyUsd: {total: 5}}").asOperator()
	b.askInRoom(gus, "hello")
	b.askInDM(mia, "fail")
	b.NextSends(channeltest.Forbidden)
	b.Say(saying{From: mia, Text: "refused"})
	b.awaitOutput("could not be delivered")
	b.askInDM(mia, "spend")
	b.askInDM(mia, "too much")
	o.awaitIn("/metrics", "parley_outbox_depth 0")
	b.signIn(1)
	b.send("fail")
	b.press("Retry")
	b.awaitRequests(6)
	b.addPast("Harbour")

	const outcomes = "td[data-label=Outcome]"
	b.open("messages")
	b.see("td", "Chatterbox 149")
	b.press("Older")
	b.see("td", "Chatterbox 0")
	b.see("main", "Page 2")
	b.fill("Person", "mia")
	b.seeOnly(outcomes, "over budget|answered|not delivered|failed")
	b.fits()
	b.replace("Person", "default")
	b.seeOnly(outcomes, "failed|failed")
	b.replace("Person", "")
	b.fill("Room", "harb")
	b.eval(`() => { const list = document.querySelector("select"); list.value = "answered"; list.dispatchEvent(new Event("input")) }`)
	b.seeOnly("td strong", "Gus")
	b.see("td", "Telegram · Harbour")

	b.open("usage")
	b.see(".share", "Harbour")
	has(t, b.texts(".share"), "DMs$0.2449", "Mia$0.2449", "Gus88.8K tokens left", "$4.63 left")
	b.tick("Exact figures")
	b.see(".totals", "$0.367404")
	b.see(".totals", "183,702")
	b.see(".budget", "88,766 tokens left")
	b.fits()
}

func consoleManagesSchedules(t *testing.T, b *tab) {
	o := b.start(`schedules:
  - {id: stand-up, every: 1s, message: Time to talk, target: telegram, to: "ROOM1", timezone: Asia/Tokyo}
  - {id: stranded, every: 1h, message: Hello, target: slack, to: C1}`).asOperator()
	b.mustCLI("schedule", "add", "--at", time.Now().Format(time.RFC3339), "--message", "Only once")
	b.signIn(1)
	b.open("schedules")
	const states = ".schedule > .row > .badge"
	b.seeOnly(states, "active|cannot run|finished")
	b.see(".runs", "runs since")
	has(t, b.texts(".schedule"), "Asia/Tokyo", "GMT+9", "no such account has a token", "telegram "+b.RoomID(1))
	b.fits()

	b.press("Pause")
	b.seeOnly(states, "paused|cannot run|finished")
	b.press("Run now")
	o.awaitIn("schedules", `"requested":true`)
	has(t, o.get("schedules"), `"state":"paused"`)
	b.press("Resume")
	b.seeOnly(states, "active|cannot run|finished")
	b.press("Remove")
	b.see("dialog", "Only once")
	b.pressIn("dialog button", "Remove")
	b.seeOnly(states, "active|cannot run")
	o.call("DELETE", "schedules/stand-up", "", 409)
}
