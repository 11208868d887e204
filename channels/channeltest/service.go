// Package channeltest has loopback doubles of Telegram, Discord and Slack, which the real client
// libraries talk to, and the contract that every adapter must keep.
package channeltest

import (
	"time"

	"parley/channels"
)

// Service is a chat platform as its people see it. Each double takes only its own tokens, and fails
// the test on a request that the real service would refuse as malformed or too long.
type Service interface {
	Platform() channels.Platform
	// URL is the adapter's apiUrl setting.
	URL() string
	// Tokens are the bot token, then Slack's app token.
	Tokens() []string
	UserID(Person) string
	// RoomID gives the id of a room. Rooms 1 to 3 exist.
	RoomID(room int) string
	// DirectID gives the id of the bot's DM with a person.
	DirectID(Person) string

	// Say posts a message.
	Say(Saying) Said
	// Edit has its author change a message's Text, Mention and Card.
	Edit(said Said, now Saying)
	Delete(Said)
	// Invoke runs a command, such as "model x/y", through the platform's own command interface.
	Invoke(from Person, room int, line string)
	// Press presses the button of a post that has this label.
	Press(from Person, post Post, label string)
	// Join has a person join a room.
	Join(person Person, room int)
	// StartThread opens a thread or topic, as a person would, and returns its id.
	StartThread(room int) string
	// Backdate puts a message into a room's history at a given time, and delivers it to nobody. Its Thread may be the
	// id of an earlier such message, which opens a thread on that.
	Backdate(saying Saying, at time.Time) Said
	// NameRoom renames a room, which at first is "room-1" and so on, or "Room 1" on Telegram.
	NameRoom(room int, name string)
	// MakePrivate closes a room to all but the bot and these people.
	MakePrivate(room int, members ...Person)
	// SetLanguage sets that of a person's app, such as "de". Discord tells it only with a command or a press.
	SetLanguage(person Person, tag string)
	// Redeliver delivers a message once more.
	Redeliver(Said)
	// Unacknowledged counts what the service would deliver again. On Discord it is always 0.
	Unacknowledged() int
	// Forget gives up on all that is unacknowledged, as Slack does after some minutes. Discord ends
	// a session that was dropped, and Telegram does nothing.
	Forget()

	// Posts returns the bot's messages, oldest first.
	Posts() []Post
	// TakePosts is Posts, after which they are no longer listed.
	TakePosts() []Post
	// Reactions returns the bot's, oldest first.
	Reactions() []Reaction
	// Typings returns where the bot has shown that it types.
	Typings() []Typing

	// Connected reports whether a client is polling or holds a socket.
	Connected() bool
	// Disconnect cuts the client's poll or socket without a word.
	Disconnect()
	// RevokeTokens makes the service refuse its tokens from now on, and disconnects.
	RevokeTokens()
	// NextSends makes the coming sends go wrong, one mishap each.
	NextSends(...Mishap)
	// Befall asks decide what goes wrong with each call from now on, be it a send or not.
	Befall(decide func(Call) Mishap)
	// Deserted reports whether no HTTP connection is open, so that no call can still take effect.
	Deserted() bool
}

// RoleService is a [Service] that has roles or user groups.
type RoleService interface {
	Service
	GiveRole(person Person, roleID string)
	TakeRole(person Person, roleID string)
}

// Person is the same human, or bot, on every platform.
type Person struct {
	Number int
	Name   string
	Bot    bool
}

// Saying is something that a person types.
type Saying struct {
	From Person
	// Room is 0 for the sender's DM with the bot.
	Room   int
	Thread string
	// Mention starts the text with a mention of the bot.
	Mention bool
	// MentionOther puts a mention of this person before the text, and after any mention of the bot.
	MentionOther *Person
	// ReplyTo is the id of a post or of a person's message. On Slack the message goes into its thread.
	ReplyTo string
	Text    string
	// Forward passes on another's message. On Telegram and Discord a forward has no Text of its own.
	Forward *Saying
	// Card is the title of a structured post, as an app makes it: an embed, blocks, or a rich message.
	// Text is then its body, and the platform's plain text field is empty.
	Card string
	// Novelty makes it a message of a kind with this name, which no adapter knows.
	Novelty string
	// File attaches a file of this name: a picture if it ends in .png or .jpg, a voice note if it ends
	// in .ogg, and else a document.
	File    string
	Content []byte
}

// Said is a message that the service has accepted.
type Said struct {
	// Chat is the DM or room; for a thread, its parent.
	Chat, ID string
}

// Post is a message of the bot's.
type Post struct {
	// Chat is the DM or room; for a thread, its parent.
	Chat, Thread, ReplyTo, ID string
	// Text is as sent, except that Telegram's HTML is reduced to what it shows.
	Text string
	// Versions are the texts that it has shown: the first, then one for each edit.
	Versions []string
	Buttons  []channels.Button
	// FileName and FileContent are those of an upload.
	FileName    string
	FileContent []byte
	Persona     channels.Persona
	// Native says that it answered a native command through that interface.
	Native bool
	// PingsAll says that it notified the whole room.
	PingsAll bool
	// Pings are the ids of the people and roles that it notified when it was posted.
	Pings []string
	At    time.Time
}

// Reaction is an emoji that the bot has put on a message.
type Reaction struct {
	// Chat is the DM or room; for a thread, its parent.
	Chat, MessageID string
	// Emoji is the emoji itself, on Slack too, and has no skin tone.
	Emoji string
}

// Draft is one showing of an unfinished reply that is no message.
type Draft struct {
	Chat, Thread, ID, Text string
}

// Typing is one showing of the typing sign.
type Typing struct {
	Chat, Thread string
	At           time.Time
}

// Mishap is what goes wrong with one send.
type Mishap int

// The ways in which a send can go wrong.
const (
	// RateLimited refuses the send with a retry time of one second.
	RateLimited Mishap = iota + 1
	// AnswerLost posts the message, then drops the connection without answering.
	AnswerLost
	// RequestLost answers 502 and posts nothing.
	RequestLost
	// Forbidden refuses the send for good.
	Forbidden
)
