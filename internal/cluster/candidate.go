package cluster

import (
	"context"
	"sync"
	"time"

	"parley/agents/router/setup"
	"parley/internal/store"
)

const (
	// A node that has not renewed its lease for this long is offered nothing.
	silentAfter = 5 * tickEvery / 2
	// firstRefusal is how long a free duty is left to the nodes that have fewer.
	firstRefusal   = 2 * tickEvery
	lookAgainAfter = 20 * time.Millisecond
)

// candidate implements [setup.Candidate].
type candidate struct {
	node *Node
	duty string

	mu sync.Mutex
	// standsIn is the term in which the others know of it, or nil.
	standsIn         *term
	unfit, withdrawn bool
}

// Candidate implements [setup.Cluster].
func (n *Node) Candidate(duty string) setup.Candidate { return &candidate{node: n, duty: duty} }

func (c *candidate) TryLease(ctx context.Context, nudge func()) (setup.Lease, error) {
	nudge = sync.OnceFunc(nudge)
	for began := time.Now(); ; {
		lease, othersFirst, err := c.try(time.Since(began) < firstRefusal)
		if !othersFirst {
			return lease, err
		}
		if nudge(); !pause(ctx, lookAgainAfter) {
			return lease, ctx.Err()
		}
	}
}

func (c *candidate) try(polite bool) (lease setup.Lease, othersFirst bool, err error) {
	t, err := c.node.termFor(c.duty)
	if err != nil {
		return lease, false, err
	}
	fit, err := c.declare(t)
	if err != nil {
		return lease, false, err
	}
	duty := t.Duty(c.duty)
	err = t.withRoster(func(r roster) (err error) {
		if r.own(duty).Taken || !fit && r.hasCandidate(duty) {
			c.node.noteDuty(c.duty, false)
			return setup.ErrTaken
		}
		if othersFirst = polite && r.othersFirst(duty); !othersFirst {
			t.roster.read = time.Time{}
			lease, err = c.node.TryLease(c.duty)
		}
		return err
	})
	return lease, othersFirst, err
}

// declare has this node stand for the duty if it is fit, and else stand down.
func (c *candidate) declare(t *term) (fit bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.withdrawn:
		err = context.Canceled
	case c.unfit:
		c.standDown()
	case c.standsIn != t:
		c.standsIn = t // a failure ends the term
		err = t.use(func(ctx context.Context) error { return t.Stand(ctx, t.Duty(c.duty)) })
	}
	return !c.unfit, err
}

// standDown needs c.mu to be held.
func (c *candidate) standDown() {
	if t := c.standsIn; t != nil {
		_ = t.use(func(ctx context.Context) error { return t.StandDown(ctx, t.Duty(c.duty)) }) // a failure ends the term
	}
	c.standsIn = nil
}

func (c *candidate) SetFit(fit bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unfit = !fit
}

func (c *candidate) ShouldYield() (yields bool) {
	t, _ := c.node.current()
	duty := t.Duty(c.duty)
	if fit, err := c.declare(t); err == nil {
		_ = t.withRoster(func(r roster) error { // a failure ends the term, and with it the lease
			yields = r.toMove() == duty || !fit && r.hasCandidate(duty)
			return nil
		})
	}
	return yields
}

func (c *candidate) Withdraw() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.standDown()
	c.withdrawn = true
}

// lastRoster lets those who ask at the same time share one reading.
type lastRoster struct {
	sync.Mutex
	entries []store.Candidacy
	read    time.Time
}

// withRoster has this node make one decision at a time, on a roster that is no older than the call.
func (t *term) withRoster(decide func(roster) error) error {
	asked, last := time.Now(), &t.roster
	last.Lock()
	defer last.Unlock()
	if err := t.use(func(ctx context.Context) (err error) {
		if last.read.Before(asked) {
			last.read = time.Now()
			last.entries, err = t.Roster(ctx, silentAfter)
		}
		return err
	}); err != nil {
		return err
	}
	return decide(last.entries)
}
