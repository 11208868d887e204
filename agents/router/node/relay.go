package node

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"parley/agents"
	"parley/agents/router/setup"
	"parley/agents/session"
)

const (
	topic = "live"
	// Pieces of text are gathered for a moment, since each signal is a commit.
	gatherFor   = 25 * time.Millisecond
	remindEvery = 10 * time.Second
	wantedFor   = 3 * remindEvery
	maxGathered = 10_000
)

// Relay brings a session's live events to the nodes on which somebody follows it. The events of a
// session that nobody follows never leave their node.
type Relay struct {
	cluster  setup.Cluster
	registry *agents.Registry
	origin   string
	// remote are those who follow, for the events of other nodes.
	remote  agents.Watchers
	pending chan struct{}

	// wantedMu is taken before the registry's locks, and mu under them.
	wantedMu sync.Mutex
	wanted   map[session.ID]*interest

	mu       sync.Mutex
	followed map[session.ID]int
	next     batch
}

// interest is another node's in a session.
type interest struct {
	until time.Time
	stop  func()
}

// batch is what a node has to say: the sessions that it follows, and the events that others want.
type batch struct {
	Origin  string             `json:"origin"`
	Follows []session.ID       `json:"follows,omitempty"`
	Events  []agents.LiveEvent `json:"events,omitempty"`
}

// newRelay returns a relay that does nothing until it is run.
func newRelay(cluster setup.Cluster, registry *agents.Registry) *Relay {
	return &Relay{
		cluster: cluster, registry: registry, origin: rand.Text(), pending: make(chan struct{}, 1),
		wanted: map[session.ID]*interest{}, followed: map[session.ID]int{},
	}
}

// Subscribe is [agents.Watchers.Join] for a session that may run on any node.
func (r *Relay) Subscribe(id session.ID, watch func(agents.LiveEvent)) (stop func()) {
	stopLocal, stopRemote := r.registry.Join(id, watch), r.remote.Join(id, watch)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.followed[id]++
	r.next.Follows = append(r.next.Follows, id)
	r.nudge()
	return func() {
		stopLocal()
		stopRemote()
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.followed[id]--; r.followed[id] == 0 {
			delete(r.followed, id)
		}
	}
}

// expect has a session's events passed on for a while, before any node has asked for them.
func (r *Relay) expect(id session.ID) {
	r.wantedMu.Lock()
	defer r.wantedMu.Unlock()
	if r.wanted[id] == nil {
		r.wanted[id] = &interest{stop: r.registry.Join(id, r.gather)}
	}
	r.wanted[id].until = time.Now().Add(wantedFor)
}

func (r *Relay) gather(event agents.LiveEvent) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.next.Events) < maxGathered {
		r.next.Events = append(r.next.Events, event)
	}
	r.nudge()
}

func (r *Relay) nudge() {
	select {
	case r.pending <- struct{}{}:
	default:
	}
}

// run sends and hears batches until ctx ends.
func (r *Relay) run(ctx context.Context) {
	defer r.cluster.Subscribe(topic, r.hear)()
	for remind := time.Tick(remindEvery); ; time.Sleep(gatherFor) {
		select {
		case <-ctx.Done():
			r.publish(false)
			return
		case <-r.pending:
			r.publish(false)
		case <-remind:
			r.forget()
			r.publish(true)
		}
	}
}

func (r *Relay) publish(remind bool) {
	r.mu.Lock()
	b := r.next
	if r.next = (batch{}); remind {
		b.Follows = slices.Collect(maps.Keys(r.followed))
	}
	r.mu.Unlock()
	b.Origin, b.Events = r.origin, joinDeltas(b.Events)
	if body, err := json.Marshal(b); err == nil && len(b.Follows)+len(b.Events) > 0 {
		_ = r.cluster.Publish(topic, body) // a follower reads the log anyway, and misses only what is live
	}
}

// joinDeltas makes one event of the pieces of text that a session has written in a row.
func joinDeltas(events []agents.LiveEvent) (joined []agents.LiveEvent) {
	last := map[session.ID]int{}
	for _, event := range events {
		if at, seen := last[event.Session]; seen && event.Type == agents.TextDelta && joined[at].Type == agents.TextDelta {
			joined[at].Text += event.Text
			continue
		}
		last[event.Session], joined = len(joined), append(joined, event)
	}
	return joined
}

func (r *Relay) forget() {
	r.wantedMu.Lock()
	defer r.wantedMu.Unlock()
	maps.DeleteFunc(r.wanted, func(id session.ID, theirs *interest) bool {
		over := time.Now().After(theirs.until)
		if over {
			theirs.stop()
			r.gather(agents.LiveEvent{Type: agents.AgentStatus, Session: id, Status: agents.Idle}) // or they would keep its text
		}
		return over
	})
}

func (r *Relay) hear(body []byte) {
	var b batch
	if json.Unmarshal(body, &b) != nil || b.Origin == r.origin {
		return
	}
	for _, id := range b.Follows {
		r.expect(id)
	}
	for _, event := range b.Events {
		r.remote.Emit(event)
	}
}
