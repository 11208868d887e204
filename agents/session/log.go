package session

import (
	"context"
	"errors"
)

// ErrConflict means that a batch was made from a stale view: the log has grown since, or an input
// that it claims is gone. Nothing of it was stored.
var ErrConflict = errors.New("the session changed meanwhile")

// ErrSteered means that a batch was not stored because of its UnlessSteered.
var ErrSteered = errors.New("a steer is waiting")

// Log is one session's storage.
type Log interface {
	// Waiting returns the inputs that no turn has claimed.
	Waiting(ctx context.Context) (Inbox, error)
	// Append stores a whole batch durably, or none of it.
	Append(ctx context.Context, batch Batch) error
}

// Batch is one atomic change to a session. A [TurnEnd] in it removes all claimed inputs from the inbox.
type Batch struct {
	// Events go on from the log's last sequence number.
	Events []Event
	// Claims are the waiting inputs that the events take.
	Claims []InputID
	// Answer, if it is not nil, is owed to someone from the moment the events are stored.
	Answer *Answer
	// UnlessSteered makes it fail with [ErrSteered] if the inbox has a [Steer] waiting.
	UnlessSteered bool
}
