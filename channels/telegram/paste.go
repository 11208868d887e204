package telegram

import (
	"slices"
	"strings"
	"unicode/utf16"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/channels"
)

// Telegram's apps cut a text of more than 4,096 units into messages, and nothing marks them as parts.
// The desktop app takes the best break after 2,048, and the others cut at or near the limit.
// The iOS app may cut at a much earlier line break or full stop, and so short a first part goes unrecognised.
// The figures leave room for the white space that is trimmed from each part.
const (
	shortestPart = 2000
	// shortestPair is the least that two parts in a row add up to: less would have fitted one message.
	shortestPair = 4000
	// longestPartGap is in seconds, by Telegram's clock, so that it also holds for a backlog.
	longestPartGap = 2
	// longestTypedCommand tells a command that follows a paste from a part that happens to start with a slash.
	longestTypedCommand = 200

	mostPasters = 1000
	// partsKept reaches back past a whole poll, which may be delivered again.
	partsKept = updatesPerPoll + 1
)

// pastes recognises the parts of long texts.
type pastes struct {
	recent   *lru.Cache[paster, []part] // oldest first
	commands []channels.CommandInfo
}

type paster struct {
	place  channels.Place
	sender string
}

// part is a message that is part of a paste, or that has ended one. The latter has no album.
type part struct {
	id, date int64
	length   int
	album    string
}

func newPastes(commands []channels.CommandInfo) pastes {
	recent, _ := lru.New[paster, []part](mostPasters) // fails only for a size below 1
	return pastes{recent: recent, commands: commands}
}

// isOurs tells "/stop" from "/tmp is full". The command may be nil.
func (p pastes) isOurs(command *channels.Command) bool {
	return command != nil && slices.ContainsFunc(p.commands, func(known channels.CommandInfo) bool { return known.Name == command.Name })
}

// join gives the report of m an album, if m is part of a paste or is long enough to begin one.
func (p pastes) join(report *channels.Message, m *message) {
	who := paster{place: report.Place, sender: report.Sender.ID}
	parts, _ := p.recent.Get(who)
	i, known := slices.BinarySearchFunc(parts, m.ID, func(p part, id int64) int { return int(p.id - id) })
	var previous part
	if i > 0 {
		previous = parts[i-1]
	}
	this := part{id: m.ID, date: m.Date, length: len(utf16.Encode([]rune(m.Text)))}
	typedCommand := p.isOurs(report.Command) && this.length <= longestTypedCommand && !strings.Contains(m.Text, "\n")
	switch {
	case known:
		this = parts[i]
	case !report.Edited.IsZero():
		return
	case this.follows(previous) && !typedCommand:
		this.album = previous.album
	case this.length >= shortestPart:
		this.album = pasteAlbum(m.ID)
	}
	if !known && (this.album != "" || previous.length >= shortestPart) {
		parts = slices.Insert(parts, i, this)
		p.recent.Add(who, parts[max(len(parts)-partsKept, 0):])
	}
	if this.album == "" {
		return
	}
	if report.Album = this.album; this.album != pasteAlbum(m.ID) {
		report.Command = nil // pasted words, which nobody meant to run
	}
}

func (p part) follows(previous part) bool {
	return p.length > 0 && previous.length >= shortestPart && previous.length+p.length >= shortestPair && p.date-previous.date <= longestPartGap
}

func pasteAlbum(firstID int64) string { return "paste:" + formatID(firstID) }
