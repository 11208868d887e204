package state

import (
	"log/slog"

	"parley/agents/session"
	"parley/channels"
)

// Outgoing is one rendered message in the outbox.
type Outgoing struct {
	channels.Reply
	// Lane keeps the answers to one person's commands from waiting behind any other message.
	Lane string `json:"lane,omitempty"`
	// Job is set on the first message of a job's report, so that the job learns whether it arrived.
	Job string `json:"job,omitempty"`
	// Keep has the message's id kept once it is sent, so that another can replace it.
	Keep bool `json:"keep,omitempty"`
	// Replaces is the key of a kept message that is edited into this one, or deleted if this has no text.
	// Where that cannot be done, this is sent as a new message unless it is OnlyEdit.
	Replaces string `json:"replaces,omitempty"`
	OnlyEdit bool   `json:"onlyEdit,omitempty"`
	// Paced says that it has had its turn in the platform's rate already.
	Paced bool `json:"paced,omitempty"`
	// Urgent goes before whatever else waits for the platform's rate.
	Urgent bool `json:"urgent,omitempty"`
	// Answers is the message that counts as undelivered if this one is.
	Answers ReceiptID `json:"answers,omitempty"`
	// Question is the one that a reaction to it rates.
	Question session.InputID `json:"question,omitempty"`
	// Line is the one in its room's history that gets its id.
	Line LineID `json:"line,omitempty"`
	// Turn is the one that posted it, for the log.
	Turn TurnRef `json:"turn,omitzero"`
}

// TurnRef names a turn, by its session and its first input. The zero value is none.
type TurnRef struct {
	Session session.ID      `json:"session"`
	Turn    session.InputID `json:"turn"`
}

// Mark returns a logger that names the turn, if there is one, on each line.
func (t TurnRef) Mark(logger *slog.Logger) *slog.Logger {
	if t.Session == "" {
		return logger
	}
	return logger.With("session", t.Session, "turn", t.Turn)
}

// Outbox holds each message until it is sent or given up.
type Outbox interface {
	Add(Outgoing) error
	// Of returns an account's messages, besides those with certain keys, in the order in which they were
	// added, and without their files' content.
	Of(account channels.Account, besides []string, limit int) ([]Outgoing, error)
	// Oldest returns the first message of each account.
	Oldest() ([]Outgoing, error)
	// Count returns how many wait for an address's account, and how many of those for its chat.
	Count(channels.Address) (ofAccount, ofChat int, err error)
	// To returns those that wait for an address's chat, oldest first.
	To(channels.Address) ([]Outgoing, error)
	FileContent(key string) ([]byte, error)
	// Has reports whether a message is still to be sent.
	Has(key string) (bool, error)
	// Done removes a message. Its id, if it was sent, is kept or not as the message says, and that of
	// the one which it replaces is forgotten.
	Done(message Outgoing, messageID string) error
	// KeptID returns "" for a message that has not been sent.
	KeptID(key string) (string, error)
}

// Previews are the messages that show a reply while it is written, at most one for each session.
type Previews interface {
	Get(session.ID) (placeholder Outgoing, err error)
	Put(id session.ID, placeholder Outgoing) error
	Remove(session.ID) error
}

// Notices remember what has been said that is to be said only once.
type Notices interface {
	// First reports true the first time that it is given a day, such as "2006-01-02", and a subject.
	First(day, subject string) (bool, error)
	// Given reports whether First has been given them.
	Given(day, subject string) (bool, error)
}
