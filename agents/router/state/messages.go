package state

import (
	"time"

	"parley/agents/session"
	"parley/channels"
)

// Receipt is what became of an incoming message. It does not keep the message's text.
type Receipt struct {
	// ID is set on one that is read.
	ID        ReceiptID
	Place     channels.Place
	Space     string
	BotID     string
	MessageID string
	Time      time.Time
	Sender    session.Speaker
	Agent     string
	// Rule names the rule that decided.
	Rule    string
	Outcome Outcome
	// Ending says why no answer followed where one was due. It is empty for any other.
	Ending string
}

// Deleted is the Ending of a message that was deleted before any turn had it. It is the Rule of one that
// was deleted before it arrived, which has no Sender and is recorded only so that it is never answered.
const Deleted = "deleted"

// Failed is the Rule of a message that was set aside, since handling it failed again and again.
const Failed = "failed"

// Undelivered is the Ending of a message whose answer was refused by the platform, or given up.
const Undelivered = "undelivered"

// Paused is the Ending of a message whose answer was withdrawn by /pause before it was sent.
const Paused = "paused"

// SteppedBack is the Ending of a message that a person took up before the help desk did.
const SteppedBack = "stepped-back"

// Dropped is the Ending of a message that was cancelled before any turn had it.
const Dropped = "dropped"

// ReceiptID names a [Receipt].
type ReceiptID int64

// Outcome is what a message cost. The numbers are stored.
type Outcome int

// The outcomes.
const (
	NoWork Outcome = iota
	GotTurn
	RanCommand
	ToldToSlowDown
)

// ReceiptFilter selects receipts. An empty field selects all.
type ReceiptFilter struct {
	Account                 channels.Account
	Chat, MessageID, Sender string
	Limit                   int
	// Among, with Chat, keeps the search to the chat's last so many.
	Among int
	// Before keeps those that are older than it.
	Before ReceiptID
	// Person is a sender's id, with or without its platform, or a part of their name.
	Person string
}

// Activity counts one person's recent messages by outcome.
type Activity struct {
	Turns, Commands, SlowDowns int
	// FirstTurn and FirstCommand are when the oldest of each was written.
	FirstTurn, FirstCommand time.Time
}

// Receipts records each incoming message once.
type Receipts interface {
	// Add returns 0, and changes nothing, if the message was recorded before.
	Add(Receipt) (ReceiptID, error)
	// Of returns the zero Receipt for a message that has none.
	Of(channels.Message) (Receipt, error)
	Remove(ReceiptID) error
	SetEnding(id ReceiptID, ending string) error
	// Recent returns the last receipts on messages that arrived, oldest first.
	Recent(ReceiptFilter) ([]Receipt, error)
	Activity(sender string, since, until time.Time) (Activity, error)
	// Admins returns the people who were admins when they last used the bot, if that was since a moment.
	Admins(since time.Time) ([]string, error)
	// LastStaffTurn returns the last message by which a member or an admin got a turn from the agent.
	LastStaffTurn(agent string) (Receipt, error)
}
