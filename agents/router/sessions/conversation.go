package sessions

import (
	"cmp"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

// Conversations find the session in which a message is answered.
type Conversations struct {
	Rules    rules.Sessions
	Queue    rules.QueueMode
	Timezone *time.Location
}

// guestReturnsWithin is how soon a guest must write again to go on with their own conversation in a room.
const guestReturnsWithin = 30 * time.Minute

// Of returns the one in which a message stands.
func (s Conversations) Of(tx Tx, a gate.Arrival) (state.Conversation, error) {
	return s.In(tx, a, a.Message.Place.Thread)
}

// In returns the one of a thread in the message's chat. A guest has their own where no thread gives them
// one, so that they neither pay for the room's nor wait for it.
func (s Conversations) In(tx Tx, a gate.Arrival, thread string) (state.Conversation, error) {
	ofGuest := a.Who.Rank == scope.Guest && !a.Where.Home.Direct && (thread == "" || a.Via.Channel.Limits().ThreadsAreTopics)
	if ofGuest {
		thread += "@" + a.Who.ID
	}
	c, err := tx.Conversations().GetForUpdate(a.For.ID(), s.key(a, thread))
	c.OfGuest = ofGuest
	return c, err
}

// key returns the place under which a conversation is stored. DMs that share one get a made-up place.
func (s Conversations) key(a gate.Arrival, thread string) channels.Place {
	place := a.Where.Home
	switch place.Thread = thread; {
	case !place.Direct || place.Thread != "":
		return place
	case s.Rules.DMScope == rules.PerPeer:
		return channels.Place{Chat: a.Who.ID, Direct: true}
	case s.Rules.DMScope == rules.MainDirect:
		return channels.Place{Direct: true}
	default:
		return place
	}
}

// Choices returns a conversation with what it leaves open filled in from its topic's and its chat's, and from the config.
func (s Conversations) Choices(tx Tx, a gate.Arrival, c state.Conversation) (state.Conversation, error) {
	var above []string
	if topic := a.Message.Place.Thread; c.OfGuest && topic != "" {
		above = append(above, topic)
	}
	if c.Place.Thread != "" {
		above = append(above, "")
	}
	for _, thread := range above {
		wider, err := tx.Conversations().Get(a.For.ID(), s.key(a, thread)) // with a lock, all of a room's threads would take turns
		if err != nil {
			return c, err
		}
		c.Queue = cmp.Or(c.Queue, wider.Queue)
		c.Options = session.Options{
			Model: cmp.Or(c.Options.Model, wider.Options.Model), Mode: cmp.Or(c.Options.Mode, wider.Options.Mode),
			Thinking: cmp.Or(c.Options.Thinking, wider.Options.Thinking), AutoRun: cmp.Or(c.Options.AutoRun, wider.Options.AutoRun),
		}
	}
	c.Queue, c.Options.Instructions = cmp.Or(c.Queue, s.Queue, rules.QueueSteer), a.Where.Room.SystemPrompt
	return c, nil
}

// Open gives a session to the conversation that answers at an address, and reports whether that is its first.
func (s Conversations) Open(tx Tx, a gate.Arrival, c state.Conversation, to channels.Address) (_ state.Conversation, first bool, err error) {
	before := c
	if c.Session != "" {
		if err := s.expire(tx, a, &c); err != nil {
			return c, false, err
		}
	}
	if first = !c.Begun; c.Session == "" {
		record := state.Session{ID: session.NewID(), Agent: a.For.ID(), Place: to.Place, Created: a.Now}
		if !to.Direct {
			record.Room = a.Audience()
		} else if s.Rules.DMScope != rules.MainDirect {
			record.Owner = a.Who.ID
		}
		if c.Session, c.Begun = record.ID, true; first {
			c.ID = record.ID
		}
		if opensPost := a.Where.IsHelpDesk() && a.Message.ID == to.Thread; to.NewThread != "" || c.OfGuest || opensPost {
			c.Starter = a.Who.ID
		}
		if err := tx.Sessions().Add(record); err != nil {
			return c, false, err
		}
	}
	if c.ID == "" {
		c.ID = session.NewID()
	}
	if c != before {
		err = tx.Conversations().Put(c)
	}
	return c, first, err
}

// expire takes its session from a conversation that is to go on in a new one. A room's is replaced at half
// the retention, so that it can be erased whole before any of it is too old.
func (s Conversations) expire(tx Tx, a gate.Arrival, c *state.Conversation) error {
	ages := s.Rules.Retention > 0 && !c.Place.Direct
	if s.Rules.Reset == (rules.Reset{}) && !ages && !c.OfGuest {
		return nil
	}
	record, err := tx.Sessions().Get(c.Session)
	lapsed := c.OfGuest && !a.Message.RepliesToUs && a.Now.Sub(record.Updated) > guestReturnsWithin
	due := lapsed || s.Rules.Reset.Due(record.Updated, a.Now.In(s.Timezone))
	if ages && a.Now.Sub(record.Created) > s.Rules.Retention/2 {
		c.Session = "" // even while it is busy, or a room that never rests would keep it
	} else if err != nil || !due {
		return err
	}
	unfinished, err := tx.Inbox().Of(record.ID)
	_, waits := Inputs(unfinished).Opener()
	if _, runs := Running(unfinished); !waits && !runs {
		c.Session, c.Begun = "", !lapsed
	}
	return err
}
