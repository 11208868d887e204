package sessions

import (
	"cmp"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

// Conversations find the session in which a message is answered.
type Conversations struct {
	Rules    rules.Sessions
	Queue    rules.QueueMode
	Timezone *time.Location
}

// Of returns the one in which a message stands.
func (s Conversations) Of(tx Tx, a gate.Arrival) (state.Conversation, error) {
	return s.in(tx, a, a.Message.Place.Thread)
}

func (s Conversations) in(tx Tx, a gate.Arrival, thread string) (state.Conversation, error) {
	place := a.Where.Home
	place.Thread = thread
	return tx.Conversations().Get(a.For.ID(), key(s.Rules.DMScope, place, a.Who.ID))
}

// key returns the place under which a conversation is stored. DMs that share one get a made-up place.
func key(dmScope rules.DMScope, place channels.Place, person string) channels.Place {
	switch {
	case !place.Direct || place.Thread != "":
		return place
	case dmScope == rules.PerPeer:
		return channels.Place{Chat: person, Direct: true}
	case dmScope == rules.MainDirect:
		return channels.Place{Direct: true}
	default:
		return place
	}
}

// Choices returns a conversation with what it leaves open filled in from its chat's, and from the config.
func (s Conversations) Choices(tx Tx, a gate.Arrival, c state.Conversation) (state.Conversation, error) {
	if c.Place.Thread != "" {
		chat, err := s.in(tx, a, "")
		if err != nil {
			return c, err
		}
		c.Queue = cmp.Or(c.Queue, chat.Queue)
		c.Options = session.Options{
			Model: cmp.Or(c.Options.Model, chat.Options.Model), Mode: cmp.Or(c.Options.Mode, chat.Options.Mode),
			Thinking: cmp.Or(c.Options.Thinking, chat.Options.Thinking), AutoRun: cmp.Or(c.Options.AutoRun, chat.Options.AutoRun),
		}
	}
	c.Queue, c.Options.Instructions = cmp.Or(c.Queue, s.Queue, rules.QueueSteer), a.Where.Room.SystemPrompt
	return c, nil
}

// Open returns the conversation that answers at an address, with a session in it, and whether that is its first.
func (s Conversations) Open(tx Tx, a gate.Arrival, to channels.Address) (c state.Conversation, first bool, err error) {
	if c, err = s.in(tx, a, to.Thread); err != nil {
		return c, false, err
	}
	if c.Session != "" {
		if due, err := s.resetDue(tx, c.Session, a.Now); err != nil || !due {
			return c, false, err
		}
	}
	record := state.Session{ID: session.NewID(), Agent: a.For.ID(), Place: to.Place, Created: a.Now}
	if !to.Direct {
		record.Room = a.Audience()
	} else if s.Rules.DMScope != rules.MainDirect {
		record.Owner = a.Who.ID
	}
	if first, c.Session, c.Begun = !c.Begun, record.ID, true; to.NewThread != "" {
		c.Starter = a.Who.ID
	}
	if err := tx.Sessions().Add(record); err != nil {
		return c, false, err
	}
	return c, first, tx.Conversations().Put(c)
}

func (s Conversations) resetDue(tx Tx, id session.ID, now time.Time) (bool, error) {
	reset := s.Rules.Reset
	if reset == (rules.Reset{}) {
		return false, nil
	}
	record, err := tx.Sessions().Get(id)
	if err != nil || !reset.Due(record.Updated, now.In(s.Timezone)) {
		return false, err
	}
	unfinished, err := tx.Inbox().Of(id)
	_, waits := Inputs(unfinished).Opener()
	_, runs := Running(unfinished)
	return !waits && !runs, err
}
