package helpdesk

import (
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/state"
	"parley/channels"
)

// Without a thread, nothing but the time says that a message still belongs to the question before it.
const followsUpWithin, stepsBackFor = 5 * time.Minute, time.Hour

// Ticket is a [state.Ticket] with where it is stored.
type Ticket struct {
	state.Ticket
	place    channels.Place
	isThread bool
}

// TicketOf returns that of a thread, or else that of a sender in a room.
func TicketOf(tx Tx, place channels.Place, on channels.Limits, senderID string) (Ticket, error) {
	t := Ticket{place: place, isThread: place.Thread != "" && !on.ThreadsAreTopics}
	if !t.isThread {
		t.place.Thread += "@" + senderID
	}
	settings, err := tx.Places().GetForUpdate(t.place)
	t.Ticket = settings.Ticket
	return t, err
}

// IsThread reports whether it is a thread's.
func (t Ticket) IsThread() bool { return t.isThread }

// IsAnswered reports whether the help desk is in a conversation with the asker.
func (t Ticket) IsAnswered() bool {
	return !t.Answered.IsZero() && (t.isThread || time.Since(t.Answered) < followsUpWithin)
}

// HasSteppedBack reports whether the asker is left to a person.
func (t Ticket) HasSteppedBack() bool {
	return !t.SteppedBack.IsZero() && (t.isThread || time.Since(t.SteppedBack) < stepsBackFor)
}

// Save stores it.
func (t Ticket) Save(tx Tx) error {
	return gate.ChangePlace(tx, t.place, func(settings *state.PlaceSettings) { settings.Ticket = t.Ticket })
}
