package state

import (
	"time"

	"parley/channels"
	"parley/scope"
)

// Person is someone who has been paired or blocked. ID is "<channel>:<id>".
type Person struct {
	ID      string
	Name    string
	Rank    scope.Rank
	Blocked bool
}

// People holds what pairings and /block have made of people.
type People interface {
	// Get returns a guest for anyone else.
	Get(id string) (Person, error)
	// List returns them in the order in which they were first stored.
	List() ([]Person, error)
	// Admins returns the ids of those who were paired as admins, in the same order.
	Admins() ([]string, error)
	// Put forgets a guest who is not blocked.
	Put(Person) error
}

// Pairing is a stranger's request to be let in.
type Pairing struct {
	Code    string
	Person  string
	Name    string
	Expires time.Time
}

// Pairings are the requests that wait for approval, at most one for each person.
type Pairings interface {
	// List returns those that have not expired, oldest first.
	List(now time.Time) ([]Pairing, error)
	Put(Pairing) error
	Remove(person string) error
}

// PlaceSettings is what commands have set for a chat or a thread, whichever agent answers there.
type PlaceSettings struct {
	// Name is a room's, as its last message had it.
	Name     string `json:"name,omitempty"`
	Admitted bool   `json:"admitted,omitempty"`
	// Paused is nil in a thread that goes by its chat.
	Paused *bool `json:"paused,omitempty"`
	// PausedByAsker says that the guest who started the thread has paused it, and so may resume it.
	PausedByAsker bool   `json:"pausedByAsker,omitempty"`
	Agent         string `json:"agent,omitempty"`
	HelpDesk      bool   `json:"helpDesk,omitempty"`
	Ticket        Ticket `json:"ticket,omitzero"`
	// Welcomed is when the chat's last welcome was posted.
	Welcomed time.Time `json:"welcomed,omitzero"`
	// BotTurns counts the turns that bots have had in a chat since a person had one.
	BotTurns    int       `json:"botTurns,omitempty"`
	LastBotTurn time.Time `json:"lastBotTurn,omitzero"`
}

// Places holds their settings. A chat that gets a new id goes on being stored under its first.
type Places interface {
	// Get returns zero settings for a place that has none.
	Get(channels.Place) (PlaceSettings, error)
	// GetForUpdate is Get before a Put. Most changes only look, and must not wait for each other to do so.
	GetForUpdate(channels.Place) (PlaceSettings, error)
	Put(channels.Place, PlaceSettings) error
	// Home returns the place under its chat's first id.
	Home(channels.Place) (channels.Place, error)
	// Rename says that a place's chat had another id before.
	Rename(place channels.Place, formerChat string) error
}
