package setup

import (
	"context"
	"errors"

	"parley/agents/session"
)

// Cluster is the nodes that share a store, as one of them sees them.
type Cluster interface {
	// Work runs the turns that are handed to this node, at most limit at once, until ctx ends or drain is
	// called. Drain returns when they have ended. Turn reports whether the session may have another.
	Work(ctx context.Context, limit int, turn func(context.Context, session.ID) (more bool)) (drain func())
	// TryLease gives this node a duty that one node has at a time. It fails with [ErrTaken] if another
	// has it, and otherwise if that cannot be told just now.
	TryLease(duty string) (Lease, error)
	// Candidate is for a duty of the kind that is spread evenly over the nodes which ask for it.
	Candidate(duty string) Candidate
	// Alone reports whether no other node is known to be present.
	Alone(ctx context.Context) bool

	// Publish tells every node that is listening, this one included. Hear must return at once.
	Publish(topic string, body []byte) error
	Subscribe(topic string, hear func(body []byte)) (stop func())
	// Serve has this node answer the calls of a name, from whichever node they come.
	Serve(name string, answer func(ctx context.Context, request []byte) []byte) (stop func())
	Call(ctx context.Context, name string, request []byte) ([]byte, error)
}

// Candidate is a node that could do a duty. The others count on it from its first TryLease until Withdraw.
type Candidate interface {
	// TryLease is the [Cluster]'s, but first leaves a free duty for a moment to nodes that have fewer.
	// It then calls nudge, which should make them try.
	TryLease(ctx context.Context, nudge func()) (Lease, error)
	// ShouldYield reports whether the holder should release the duty, for a node that has two fewer.
	ShouldYield() bool
	Withdraw()
}

// ErrTaken says that another node has a duty.
var ErrTaken = errors.New("another node has it")

// Lease is a duty that this node has.
type Lease struct {
	// Held ends when the lease is lost or released.
	Held context.Context
	// Valid goes by the clock, and so is right even at the moment when a paused process goes on.
	Valid   func() bool
	Release func()
}
