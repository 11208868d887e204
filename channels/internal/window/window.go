// Package window narrows a stretch of history to what a few requests can read of it, so that the next call
// of a [parley/channels.Archive] goes on without a gap.
package window

import (
	"slices"
	"time"
)

const (
	// A thread that goes on beyond the window cannot be left to the next call, so those have a share of their own.
	endingThreads, ongoingThreads = 4, 6
	mostMessages                  = 300
)

// Window reaches from Since to just before Until.
type Window struct {
	Since, Until time.Time
	// Reached is Since once that has been moved, and zero until then.
	Reached time.Time
	tick    time.Duration
}

// New takes a zero until for no bound. Tick is the precision of the platform's times.
func New(since, until time.Time, tick time.Duration) *Window {
	if until.IsZero() {
		until = time.Now().Add(time.Hour) // past any difference of clocks
	}
	return &Window{Since: since.Add(tick - 1).Truncate(tick), Until: until.Add(tick - 1).Truncate(tick), tick: tick}
}

// Has reports whether a moment lies within.
func (w *Window) Has(moment time.Time) bool { return !moment.Before(w.Since) && moment.Before(w.Until) }

// Leave leaves a moment, and all before it, to the next call.
func (w *Window) Leave(moment time.Time) {
	if moment = moment.Truncate(w.tick); !w.Has(moment) {
		return
	}
	if next := moment.Add(w.tick); w.Has(next) { // or else no call would get any further
		moment = next
	}
	w.Since, w.Reached = moment, moment
}

// Thread has the times of a thread's start and of its last message.
type Thread struct {
	ID          string
	First, Last time.Time
}

// Choose returns the ids of the threads to read, and leaves the time of the others to the next call.
func (w *Window) Choose(threads []Thread) []string {
	// Of those that go on, the youngest are the likeliest to have a message within.
	slices.SortFunc(threads, func(a, b Thread) int {
		if a.Last.Before(w.Until) || b.Last.Before(w.Until) {
			return b.Last.Compare(a.Last)
		}
		return b.First.Compare(a.First)
	})
	var ongoing, ending []string
	for _, thread := range threads {
		switch {
		case !thread.First.Before(w.Until) || thread.Last.Before(w.Since):
		case !w.Has(thread.Last):
			ongoing = append(ongoing, thread.ID)
		case len(ending) < endingThreads:
			ending = append(ending, thread.ID)
		default:
			w.Leave(thread.Last)
		}
	}
	return append(ending, ongoing[:min(len(ongoing), ongoingThreads)]...)
}

// Newest takes messages oldest first, and returns those within, newest first. It leaves any excess to the next call.
func Newest[Message any](w *Window, messages []Message, timeOf func(Message) time.Time) []Message {
	outside := func(message Message) bool { return !w.Has(timeOf(message)) }
	messages = slices.DeleteFunc(messages, outside)
	slices.Reverse(messages)
	if len(messages) > mostMessages {
		w.Leave(timeOf(messages[mostMessages]))
	}
	return slices.DeleteFunc(messages, outside)
}
