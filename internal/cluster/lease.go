package cluster

import (
	"context"
	"errors"
	"time"

	"parley/agents/router/setup"
)

// headStart lets each node take its own duties back after a restart of Postgres. It alone knows
// which replies it has sent meanwhile, and still has its connections.
const headStart = 5 * time.Second

var errPatient = errors.New("the node that had it may yet come back")

// termFor returns the current term, unless this node may not take the duty yet.
func (n *Node) termFor(duty string) (*term, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.duties[duty] && time.Now().Before(n.term.patientUntil) {
		return nil, errPatient
	}
	return n.term, nil
}

// TryLease implements [setup.Cluster].
func (n *Node) TryLease(duty string) (setup.Lease, error) {
	t, err := n.termFor(duty)
	if err != nil {
		return setup.Lease{}, err
	}
	var got bool
	if err := t.use(func(ctx context.Context) (err error) {
		got, err = t.TryLock(ctx, duty)
		return err
	}); err != nil {
		return setup.Lease{}, err
	}
	if n.noteDuty(duty, got); !got {
		return setup.Lease{}, setup.ErrTaken
	}
	held, release := context.WithCancel(t.ctx)
	return setup.Lease{Held: held, Valid: func() bool { return t.valid() && held.Err() == nil }, Release: func() {
		release()
		if t.use(func(ctx context.Context) error { return t.Unlock(ctx, duty) }) == nil {
			n.noteDuty(duty, false)
		}
	}}, nil
}

func (n *Node) noteDuty(duty string, has bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.duties[duty] = true; !has {
		delete(n.duties, duty)
	}
}
