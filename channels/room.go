package channels

import (
	"context"
	"errors"
	"time"
)

// Directory can tell who may read a room. Its answers are at most a minute old, and where the platform
// does not tell, they are errors.
type Directory interface {
	// Room fails with [ErrNoRoom] if nothing matches.
	Room(ctx context.Context, query RoomQuery) (Room, error)
	// Rights returns what a person may do in a room, or in its thread if it has one.
	Rights(ctx context.Context, room Room, userID string) (Rights, error)
}

// ErrNoRoom says that the bot can see no room of that name, or several.
var ErrNoRoom = errors.New("there is no such room")

// RoomQuery is a room as a person or a model has written it.
type RoomQuery struct {
	// Text is an id, "<chat>:<thread>", a name with or without "#", or a link to a room or a message.
	Text string
	// Space is where a name is looked for first.
	Space string
	// Known are the ids of chats that the bot has heard from, for a platform that cannot list them.
	Known []string
}

// Room is a chat, or a thread in one.
type Room struct {
	Place Place
	// Space is empty on a platform that has none.
	Space, Name string
	// Visibility is that of the chat, also for a thread.
	Visibility    Visibility
	PrivateThread bool
	// Shared says that people of another organisation can read it.
	Shared bool
	// With is the person of a DM.
	With string
	// MessageID is set if a link has named a message, and MessageTime too if the id tells it.
	MessageID   string
	MessageTime time.Time
}

// Visibility says who can read a room.
type Visibility int

// The visibilities.
const (
	Personal Visibility = iota // a DM, also among several people
	Private                    // those who are let in
	Public                     // all of its Space
)

// Rights are a person's in a room.
type Rights struct{ Read, Post bool }

// Archive can page back through a room.
type Archive interface {
	// Before returns, newest first, the last messages that were posted from since and before until: those of a
	// thread, or of a chat with the replies in its public threads. It makes a few requests, within the platform's
	// rates. Reached is the until that goes on from there, and zero if nothing is left.
	Before(ctx context.Context, place Place, since, until time.Time) (messages []Posted, reached time.Time, err error)
}

// Posted is a message from an [Archive].
type Posted struct {
	Quote
	Time   time.Time
	Thread string
}

// Reactor can put an emoji on a message.
type Reactor interface {
	// React takes the emoji itself, or a name such as ":eyes:". It is safe to repeat. The error of one that the
	// platform does not have says what to use.
	React(ctx context.Context, place Place, messageID, emoji string) error
}
