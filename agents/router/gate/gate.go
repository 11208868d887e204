// Package gate knows who a message is from, which agent it is for, and whether it is to be answered.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
)

// Tx is what the gate stores.
type Tx interface {
	People() state.People
	Pairings() state.Pairings
	Places() state.Places
	Receipts() state.Receipts
	Together(steps ...func() error) error
}

// Gate is what one config says of people, places and agents.
type Gate struct {
	Roster   Roster
	Accounts setup.Accounts
	Agents   setup.Agents
	Bindings []rules.Binding
}

// New returns a gateway's gate.
func New(g setup.Gateway) Gate {
	return Gate{Roster: Roster{Access: g.Access, Links: g.Sessions.IdentityLinks}, Accounts: g.Accounts, Agents: g.Agents, Bindings: g.Bindings}
}

// Arrival is a message with its circumstances.
type Arrival struct {
	Now     time.Time
	Message channels.Message
	Via     setup.Account
	Who     Identity
	Where   Where
	// For is the agent that the message goes to.
	For setup.Agent
}

// Audience names those who can read the message's room: its chat, or the thread alone if that is private.
func (a Arrival) Audience() string {
	home := a.Where.Home
	if a.Message.PrivateThread {
		return string(home.Account.Platform) + ":" + home.Chat + ":" + home.Thread
	}
	return string(home.Account.Platform) + ":" + home.Chat
}

// Where is what is known of a message's place.
type Where struct {
	// Home is the place under its chat's first id, which is what it is stored under.
	Home channels.Place
	// Room is the config's entry, if InConfig.
	Room     rules.Room
	InConfig bool
	// Here is what commands have set for the place. Chat is the same for a thread's chat, or else for the place.
	Here, Chat state.PlaceSettings
}

// Paused reports whether someone has taken over the place.
func (w Where) Paused() bool { return *cmp.Or(w.Here.Paused, w.Chat.Paused, new(bool)) }

// IsHelpDesk reports whether the config or an admin has made the room one.
func (w Where) IsHelpDesk() bool { return *cmp.Or(w.Room.HelpDesk, &w.Chat.HelpDesk) }

// Admitted reports whether the config or an admin has named the room.
func (w Where) Admitted() bool { return w.InConfig || w.Chat.Admitted }

// ChatPlace returns Home without its thread.
func (w Where) ChatPlace() channels.Place {
	chat := w.Home
	chat.Thread = ""
	return chat
}

// ErrNoAccount says that a message has come through an account which has just left the config.
var ErrNoAccount = errors.New("the account is not set up")

// Arrive finds out who a message is from, where it stands, and which agent it is for.
func (g Gate) Arrive(ctx context.Context, store txn.Store, message channels.Message) (Arrival, error) {
	a, err := txn.Read(ctx, store, func(tx Tx) (Arrival, error) { return g.identify(tx, message) })
	if err == nil {
		a.For = g.bind(a, g.Agents.Load)
	}
	return a, err
}

// ArriveWithin is Arrive within a write transaction: see [setup.Agents.Loaded].
func (g Gate) ArriveWithin(tx Tx, message channels.Message) (Arrival, error) {
	a, err := g.identify(tx, message)
	if err == nil {
		a.For = g.bind(a, g.Agents.Loaded)
	}
	return a, err
}

func (g Gate) identify(tx Tx, message channels.Message) (a Arrival, err error) {
	account, known := g.Accounts.Get(message.Place.Account)
	if !known {
		return a, fmt.Errorf("%s: %w", message.Place.Account, ErrNoAccount)
	}
	a = Arrival{Now: time.Now(), Message: message, Via: account}
	err = tx.Together(
		txn.Into(&a.Where, func() (Where, error) { return Locate(tx, account, message) }),
		txn.Into(&a.Who, func() (Identity, error) { return g.Identify(tx, message.Place.Account, message.Sender) }),
	)
	return a, err
}

// bind prefers what /agent has chosen to the config's bindings.
func (g Gate) bind(a Arrival, find func(id string) (setup.Agent, bool)) setup.Agent {
	bound, _ := pick(g.Bindings, a.Via.Channel.Limits(), a.Message, a.Where.Home)
	for _, id := range []string{a.Where.Here.Agent, a.Where.Chat.Agent, bound} {
		if agent, known := find(id); known {
			return agent
		}
	}
	agent, _ := find(g.Agents.Default)
	return agent
}

// Locate returns what is known of a message's place. The config may name a chat by its first id or its present one.
func Locate(tx Tx, account setup.Account, message channels.Message) (w Where, err error) {
	w.Home = message.Place
	if !message.Place.Direct {
		if w.Home, err = tx.Places().Home(message.Place); err != nil {
			return w, err
		}
		w.Room, w.InConfig = account.Rules.RoomFor(account.Channel.Limits(), message.Space, message.Place, w.Home)
	}
	if w.Chat, err = tx.Places().Get(w.ChatPlace()); err != nil || w.Home.Thread == "" {
		w.Here = w.Chat
		return w, err
	}
	w.Here, err = tx.Places().Get(w.Home)
	return w, err
}

// ChangePlace changes a place's settings as they are now, which may be later than a message's arrival.
func ChangePlace(tx Tx, place channels.Place, change func(*state.PlaceSettings)) error {
	settings, err := tx.Places().GetForUpdate(place)
	if err != nil {
		return err
	}
	change(&settings)
	return tx.Places().Put(place, settings)
}

// DefaultAgentOf returns the agent that gets an account's messages when no narrower binding matches.
func (g Gate) DefaultAgentOf(account channels.Account) setup.Agent {
	id, _ := pickForAccount(g.Bindings, account)
	agent, _ := g.Agents.Loaded(cmp.Or(id, g.Agents.Default))
	return agent
}
