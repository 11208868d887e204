package playground

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"parley/channels"
)

const maxEntries = 200

// Entry is one message in the playground.
type Entry struct {
	ID      string         `json:"id"`
	Time    time.Time      `json:"time"`
	Place   channels.Place `json:"place"`
	Bot     bool           `json:"bot"`
	Name    string         `json:"name"`
	Text    string         `json:"text"`
	ReplyTo string         `json:"reply_to,omitempty"`

	// These are set for the operator's.
	Mention     bool   `json:"mention,omitempty"`
	Press       bool   `json:"press,omitempty"`
	Rank        string `json:"rank,omitempty"`
	Agent       string `json:"agent,omitempty"`
	Rule        string `json:"rule,omitempty"`
	Explanation string `json:"explanation,omitempty"`

	key string

	// These are set for the bot's.
	ThreadTitle string            `json:"thread_title,omitempty"`
	File        string            `json:"file,omitempty"`
	Buttons     []channels.Button `json:"buttons,omitempty"`
}

// board holds the last entries of all places.
type board struct {
	mu      sync.Mutex
	entries []Entry
	lastID  int
	version int64
	// changed is closed and replaced with each version.
	changed chan struct{}
}

// newBoard counts versions from the clock, so that a page from before a restart sees a change.
func newBoard() *board { return &board{version: time.Now().UnixMilli(), changed: make(chan struct{})} }

func (b *board) change(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
	b.version++
	close(b.changed)
	b.changed = make(chan struct{})
}

func (b *board) add(entry Entry) Entry {
	b.change(func() {
		b.lastID++
		entry.ID, entry.Time = strconv.Itoa(b.lastID), time.Now()
		b.entries = append(slices.Delete(b.entries, 0, max(len(b.entries)+1-maxEntries, 0)), entry)
	})
	return entry
}

func (b *board) edit(id string, edit func(*Entry)) (found bool) {
	b.change(func() {
		if at := b.index(id); at >= 0 {
			edit(&b.entries[at])
			found = true
		}
	})
	return found
}

func (b *board) remove(id string) {
	b.change(func() { b.entries = slices.DeleteFunc(b.entries, func(e Entry) bool { return e.ID == id }) })
}

func (b *board) clear() { b.change(func() { b.entries = nil }) }

func (b *board) find(matches func(Entry) bool) (entry Entry, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if at := slices.IndexFunc(b.entries, matches); at >= 0 {
		return b.entries[at], true
	}
	return entry, false
}

func (b *board) index(id string) int {
	return slices.IndexFunc(b.entries, func(e Entry) bool { return e.ID == id })
}

func (b *board) read(ctx context.Context, after int64) (version int64, entries []Entry) {
	b.mu.Lock()
	version, changed := b.version, b.changed
	b.mu.Unlock()
	if version == after {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.version, append([]Entry{}, b.entries...)
}
