package state

import (
	"time"

	"parley/agents/session"
	"parley/channels"
	"parley/scope"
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
}

// Activity counts one person's recent messages by outcome.
type Activity struct {
	Turns, Commands, SlowDowns int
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
	// LastSeenAs returns the people who had this rank when they last used the bot, if that was since a moment.
	LastSeenAs(rank scope.Rank, since time.Time) ([]string, error)
	// LastTurn returns the last message by which someone of at least this rank got a turn from the agent.
	LastTurn(agent string, rank scope.Rank) (Receipt, error)
}

// Remark is what is kept of a chat message, until a turn has had it or it is deleted. One with no
// MessageID and no Use is no message: it stands for those that are Missing, if any.
type Remark struct {
	Sender    session.Speaker `json:"sender,omitzero"`
	Bot       bool            `json:"bot,omitempty"`
	ByUs      bool            `json:"byUs,omitempty"`
	MessageID string          `json:"messageId,omitempty"`
	Edited    time.Time       `json:"edited,omitzero"`
	// Lead is what the gateway puts before Text, such as the skill that a command names.
	Lead        string                `json:"lead,omitempty"`
	Text        string                `json:"text,omitempty"`
	Forwards    []channels.Forward    `json:"forwards,omitempty"`
	Album       string                `json:"album,omitempty"`
	Attachments []channels.Attachment `json:"attachments,omitempty"`
	Use         Use                   `json:"use,omitempty"`
	// Missing counts messages that there was no room for. In the [Chatter], they are the ones that made room for it.
	Missing int `json:"missing,omitempty"`
}

// Size returns the bytes of its words.
func (r Remark) Size() int {
	size := len(r.Text)
	for _, forward := range r.Forwards {
		size += len(forward.Text)
	}
	return size
}

// Use is what a [Remark] is to the turn that gets it.
type Use string

// The uses.
const (
	Overheard    Use = ""
	BeginsThread Use = "begins-thread"
	RepliedTo    Use = "replied-to"
	Asks         Use = "asks"
)

// Chatter holds a room's unanswered messages until a mention takes them.
type Chatter interface {
	// Add drops all but the place's newest keep remarks, and counts those in the new one's Missing.
	Add(place channels.Place, remark Remark, keep int) error
	// Change replaces a message's remark, if there is one, but keeps its Missing.
	Change(place channels.Place, messageID string, change func(Remark) Remark) error
	// Take removes a place's remarks and returns them, oldest first.
	Take(channels.Place) ([]Remark, error)
	RemoveFrom(sender string) error
}

// Coverage is the span during which an account has missed nothing.
type Coverage struct {
	From, Until time.Time
}

// Listening is what catching up needs to know of each account.
type Listening interface {
	// Coverage is zero for an account that has never been connected.
	Coverage(channels.Account) (Coverage, error)
	SetCoverage(channels.Account, Coverage) error
	// Known returns the places that an account has heard from or spoken in, the most recent first.
	Known(account channels.Account, threadsSince time.Time, limit int) ([]channels.Place, error)
}
