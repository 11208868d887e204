package main

import (
	"fmt"
	"strings"
	"testing"

	"parley/channels/channeltest"
)

func TestAPasteThatTelegramCutsIsOneTurn(t *testing.T) {
	for name, mentionIn := range map[string]int{"in a DM": -1, "mention first": 0, "mention last": 2} {
		t.Run(name, func(t *testing.T) {
			w := onTelegram(t)
			parts := []string{strings.Repeat("one ", 1000) + "first", strings.Repeat("two ", 1000) + "second", "the end"}
			for i, part := range parts {
				w.Say(saying{From: mia, Room: min(mentionIn+1, 1), Mention: i == mentionIn, Text: part})
			}
			w.start("")
			w.await("the end")
			w.stop()
			equal(t, "model requests", len(w.model.Requests()), 1)
			has(t, readByModel(w.lastRequest()), strings.Join(parts, "\n"))
		})
	}
}

// Telegram reports the first reaction to a message as an edit that changes nothing.
func TestAReactionOnTelegramStartsNoTurn(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	w := newWorld(t, telegram).start("")
	for _, question := range []saying{{From: mia, Text: "in private"}, {From: mia, Room: 1, Mention: true, Text: "in the room"}} {
		said := w.Say(question)
		w.await("re: " + question.Text)
		telegram.Edit(said, question)
		question.Text = "after " + question.Text
		w.Say(question)
		w.await("re: " + question.Text)
	}
	w.stop()
	equal(t, "model requests", len(w.model.Requests()), 4)
}

func TestAPasteBeyondTheLimitIsCutAloud(t *testing.T) {
	w := onTelegram(t)
	for i := range 35 {
		w.Say(saying{From: mia, Room: 1, Mention: i == 0, Text: strings.Repeat("word ", 799) + fmt.Sprintf("<%03d>", i)})
	}
	w.start("")
	w.await("re: ")
	w.stop()
	equal(t, "notices", len(w.postsWith("only the first 128 KB")), 1)
	has(t, readByModel(w.lastRequest()), "<031>", "lack of room: 3\n")
	lacks(t, readByModel(w.lastRequest()), "<032>")
}
