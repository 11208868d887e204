package setup

import (
	"context"
	"errors"

	"parley/agents/session"
	"parley/scope"
)

// Cluster is the nodes that share a store, as one of them sees them.
type Cluster interface {
	// Work has workers run the sessions that this node comes to own, about limit at once, until ctx ends or
	// drain is called. Drain returns when it owns none.
	Work(ctx context.Context, limit int, workers Workers) (drain func())
	// WhileOwned returns the function that those workers have to call in place of turn.
	WhileOwned(turn Turn) Turn
	// Remind has sessions looked at that the queue may not know of, after all that it does know.
	Remind(ctx context.Context, sessions []session.ID) error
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

// Turn runs a session's next turn, and reports whether another may be waiting.
type Turn = func(context.Context, session.ID) (more bool, err error)

// Workers run one process's turns, as an [agents.Registry] does.
type Workers interface {
	Wake(session.ID, scope.Rank)
	Interrupt(session.ID, session.InputID)
}

// Candidate is a node that could do a duty. The others count on it from its first TryLease until Withdraw.
type Candidate interface {
	// TryLease is the [Cluster]'s, but first leaves a free duty for a moment to nodes that have fewer.
	// It then calls nudge, which should make them try.
	TryLease(ctx context.Context, nudge func()) (Lease, error)
	// ShouldYield reports whether the holder should release the duty, for a node that has two fewer or, unlike it, is fit.
	ShouldYield() bool
	// SetFit says whether this node can do the duty, as is assumed at first. One that cannot has it only while no other is fit.
	SetFit(fit bool)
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
