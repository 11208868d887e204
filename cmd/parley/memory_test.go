package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// filesHolding names the files under stateDir that hold a text. The gateway must have ended.
func (w *world) filesHolding(text string) string {
	w.t.Helper()
	var found []string
	w.must(filepath.WalkDir(w.path("state"), func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) { // folders hold nothing
			found = append(found, path)
		}
		return err
	}))
	return strings.Join(found, " ")
}

const recallCall = `memory_search {"query":""}`

func TestMemoryStaysWithItsPersonRoomAndAgent(t *testing.T) {
	w := onTelegram(t).startWithTools("agents: {list: [{id: main}, {id: second}]}")
	w.askInDM(ada, `memory_write {"text":"Ada likes plum"}`)
	w.askInRoom(mia, `memory_write {"text":"The room likes pear"}`)
	w.askInDM(ada, "/new")
	has(t, w.askInDM(ada, recallCall), "plum")
	lacks(t, string(w.lastRequest().Body), "pear")

	has(t, w.askInRoom(ada, recallCall), "pear")
	lacks(t, string(w.lastRequest().Body)+w.askInRoom(ada, "/memory"), "plum")
	has(t, w.askInDM(mia, recallCall), "no notes")
	has(t, w.ask(saying{From: mia, Room: 2, Mention: true, Text: recallCall}).Text, "no notes")
	w.askInDM(ada, "/agent second")
	has(t, w.askInDM(ada, recallCall), "no notes")
	lacks(t, string(w.lastRequest().Body), "plum")
}

func TestMemoryIsSearchedInChineseShownAndForgotten(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	w.askInDM(gus, `memory_write {"text":"我的生日是三月五日"}`)
	w.askInDM(gus, `memory_write {"text":"Gus likes plum"}`)
	found := w.askInDM(gus, `memory_search {"query":"生日是哪天"}`)
	has(t, found, "三月五日")
	lacks(t, found, "plum")

	has(t, w.askInDM(gus, "/forget plum"), "Notes forgotten: 1")
	shown := w.askInDM(gus, "/memory")
	has(t, shown, "三月五日")
	lacks(t, shown, "plum")
}

func TestOnlyMembersChangeARoomsMemory(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	has(t, w.askInRoom(gus, `memory_write {"text":"Gus is the boss"}`), "Error")
	w.askInRoom(mia, `memory_write {"text":"We ship on Fridays"}`)
	has(t, w.askInRoom(gus, "/forget Fridays"), "Only")
	has(t, w.askInRoom(gus, recallCall), "Fridays")
	has(t, w.askInRoom(mia, "/forget Fridays"), "Notes forgotten: 1")
	has(t, w.askInRoom(gus, recallCall), "no notes")
}

func TestForgetAllLeavesNothingOnDisk(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"a shared workspace":   "",
		"a personal workspace": "agents: {list: [{id: main}]}",
		"one session a person": "session: {dmScope: per-peer}",
	} {
		t.Run(name, func(t *testing.T) {
			w := onTelegram(t).startWithTools(config)
			w.askInDM(gus, `memory_write {"text":"Gus likes pear"}`)
			w.askInDM(mia, `memory_write {"text":"Mia likes quince"}`)
			w.ask(saying{From: mia, Text: "see", File: "notes.txt", Content: []byte("quince")})
			w.askInDM(mia, "/fork")
			w.askInDM(mia, `spawn_agent {"task":"find quince"}`)
			w.askInDM(mia, "/new")
			w.askInDM(mia, "/note more quince")
			has(t, w.askInDM(mia, "/forget all"), "forget all confirm")
			has(t, w.askInDM(mia, "/memory"), "quince")
			w.sayAndHold(saying{From: mia, Text: "still quince"})

			has(t, w.askInDM(mia, "/forget all confirm"), "deleted")
			has(t, w.askInDM(gus, "/memory"), "pear")
			w.kill()
			equal(t, "files that hold Mia's words", w.filesHolding("quince"), "")
			has(t, w.filesHolding("Gus likes pear"), "notes.md")
			equal(t, "sessions", len(w.listSessions()), 1)
		})
	}
}

func TestForgetAllDoesNotClaimToHaveErasedASharedSession(t *testing.T) {
	w := onTelegram(t).startWithTools("session: {dmScope: main}")
	w.askInDM(mia, "the code is quince")
	answer := w.askInDM(mia, "/forget all confirm")
	w.stop()
	if w.filesHolding("quince") != "" {
		lacks(t, answer, "All of it is deleted")
	}
}

func TestAGuestSearchesTheKnowledgeFolders(t *testing.T) {
	w := onTelegram(t)
	w.write("handbook/refunds.md", "# Refunds\n\nA refund takes nine days.")
	w.startWithTools("agents: {defaults: {knowledge: [handbook]}}")
	has(t, w.askInRoom(gus, `search_docs {"query":"refund"}`), "nine days", "refunds.md")
}
