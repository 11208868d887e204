package state

import (
	"parley/agents/session"
	"parley/channels"
)

// Outgoing is one rendered message in the outbox.
type Outgoing struct {
	channels.Reply
	// Position is set on a message that is read from the outbox.
	Position int64 `json:"-"`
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
	// Turn is the one that posted it, for the log.
	Turn TurnRef `json:"turn,omitzero"`
}

// Outbox holds each message until it is sent or given up.
type Outbox interface {
	Add(Outgoing) error
	// List returns them in the order in which they were added, and without their files' content.
	List() ([]Outgoing, error)
	// After is List for one account of a cluster, where a later message has a higher position.
	After(account channels.Account, position int64) ([]Outgoing, error)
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
