package intake

import (
	"cmp"
	"strings"

	"parley/agents/router/internal/sessions"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

const threadTitleRunes = 60

// Conversation returns the one in which the message stands.
func (a *Arrival) Conversation() (state.Conversation, error) {
	return a.conversationIn(a.Message.Place.Thread)
}

func (a *Arrival) conversationIn(thread string) (state.Conversation, error) {
	place := a.Where.Home
	place.Thread = thread
	return a.Conversations().Get(a.For.ID(), sessions.Key(a.Gateway.Sessions.DMScope, place, a.Who.ID))
}

// Choices returns a conversation with what it leaves open filled in from its chat's, and from the config.
func (a *Arrival) Choices(c state.Conversation) (state.Conversation, error) {
	if c.Place.Thread != "" {
		chat, err := a.conversationIn("")
		if err != nil {
			return c, err
		}
		c.Queue = cmp.Or(c.Queue, chat.Queue)
		c.Options = session.Options{
			Model: cmp.Or(c.Options.Model, chat.Options.Model), Mode: cmp.Or(c.Options.Mode, chat.Options.Mode),
			Thinking: cmp.Or(c.Options.Thinking, chat.Options.Thinking), AutoRun: cmp.Or(c.Options.AutoRun, chat.Options.AutoRun),
		}
	}
	c.Queue, c.Options.Instructions = cmp.Or(c.Queue, a.Queue.Mode, rules.QueueSteer), a.Where.Room.SystemPrompt
	return c, nil
}

// answerAddress also decides the session: an answer that opens a thread belongs to that thread's.
func (a *Arrival) answerAddress() channels.Address {
	m := a.Message
	if !a.answersUnderQuestion() || !m.CanStartThread {
		return a.InPlace()
	}
	to := channels.Address{Place: m.Place, NewThread: cmp.Or(threadTitle(m.Text), a.For.Identity().Name)}
	to.Thread = m.ID
	return to
}

// InPlace is the address of an answer that opens no thread.
func (a *Arrival) InPlace() channels.Address {
	to := channels.Address{Place: a.Message.Place}
	if a.answersUnderQuestion() && !a.IsNative() {
		to.ReplyTo = a.Message.ID
	}
	return to
}

func threadTitle(text string) string {
	title := []rune(strings.Join(strings.Fields(text), " "))
	if len(title) > threadTitleRunes {
		return string(title[:threadTitleRunes-1]) + "…"
	}
	return string(title)
}

// open returns the conversation that answers at an address, with a session in it, and whether that is its first.
func (a *Arrival) open(to channels.Address) (c state.Conversation, first bool, err error) {
	if c, err = a.conversationIn(to.Thread); err != nil {
		return c, false, err
	}
	if c.Session != "" {
		if due, err := a.resetDue(c.Session); err != nil || !due {
			return c, false, err
		}
	}
	record := state.Session{ID: session.NewID(), Agent: a.For.ID(), Place: to.Place, Created: a.Now}
	if !to.Direct {
		record.Room = a.Audience()
	} else if a.Gateway.Sessions.DMScope != rules.MainDirect {
		record.Owner = a.Who.ID
	}
	if first, c.Session, c.Begun = !c.Begun, record.ID, true; to.NewThread != "" {
		c.Starter = a.Who.ID
	}
	if err := a.Tx.Sessions().Add(record); err != nil {
		return c, false, err
	}
	return c, first, a.Conversations().Put(c)
}

func (a *Arrival) resetDue(id session.ID) (bool, error) {
	reset := a.Gateway.Sessions.Reset
	if reset == (rules.Reset{}) {
		return false, nil
	}
	record, err := a.Tx.Sessions().Get(id)
	if err != nil || !reset.Due(record.Updated, a.Now.In(a.Timezone)) {
		return false, err
	}
	unfinished, err := a.Inbox().Of(id)
	_, waits := Inputs(unfinished).Opener()
	_, runs := Running(unfinished)
	return !waits && !runs, err
}

// Audience names those who can read the message's room: its chat, or the thread alone if that is private.
func (a *Arrival) Audience() string {
	home := a.Where.Home
	if a.Message.PrivateThread {
		return string(home.Account.Platform) + ":" + home.Chat + ":" + home.Thread
	}
	return string(home.Account.Platform) + ":" + home.Chat
}

// Inputs returns the inputs of items.
func Inputs(items []state.Item) session.Inbox {
	inbox := make(session.Inbox, len(items))
	for i, item := range items {
		inbox[i] = item.Input
	}
	return inbox
}

// Running returns the item whose turn is under way.
func Running(items []state.Item) (state.Item, bool) {
	for _, item := range items {
		if item.Input.Status == session.Claimed {
			return item, true
		}
	}
	return state.Item{}, false
}
