package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"

	"parley/agents"
	"parley/agents/router/setup"
	"parley/agents/session"
	"parley/internal/store"
	"parley/scope"
)

// Unless a node is alone, one in directShare of its turns may go without the queue, and no more than mostDirect,
// so that load spreads. With a smaller limit none does, which keeps the queue's order exact where each worker counts.
const directShare, mostDirect = 16, 8

// sessions are those that a node owns during one term. It keeps a session that it has woken itself if it can
// run that at once, which saves the queue's round trips. The others go through the queue, to whichever node is free.
type sessions struct {
	postgres *store.Postgres
	node     store.NodeID
	// begun is closed once queue, limit and workers are set.
	begun   chan struct{}
	queue   *store.Queue
	limit   int
	workers setup.Workers
	// hasSurplus is given a token when surplus grows.
	hasSurplus chan struct{}

	mu    sync.Mutex
	owned map[session.ID]*ownership
	// direct counts those that have not come through the queue.
	direct int
	// surplus are on their way into the queue.
	surplus        []session.ID
	running, alone bool
	// strays were this node's without its knowing, when it last looked.
	strays []session.ID
}

type ownership struct {
	direct bool
	// begun says that it has had a worker, and waited that it had none when the node last looked.
	begun, waited bool
	ended         chan struct{}
}

func newSessions(postgres *store.Postgres, node store.NodeID) *sessions {
	return &sessions{postgres: postgres, node: node, begun: make(chan struct{}), hasSurplus: make(chan struct{}, 1), owned: map[session.ID]*ownership{}}
}

func (s *sessions) begin(queue *store.Queue, limit int, workers setup.Workers) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue, s.limit, s.workers, s.running = queue, limit, workers, true
	close(s.begun)
}

// drain sends each session to the queue once its present turn has ended.
func (s *sessions) drain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = false
}

func (s *sessions) setAlone(alone bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alone = alone
}

// admit follows a commit that has woken a session.
func (s *sessions) admit(w store.Wake) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !w.Owns:
		if s.owned[w.Session] != nil {
			s.workers.Wake(w.Session, w.Rank)
		}
	// In the queue, staff would stand behind the guests that this node has fetched while its workers were busy.
	case s.running && s.limit >= directShare && (s.direct < min(s.limit/directShare, mostDirect) || s.alone && (len(s.owned) < s.limit || w.Rank >= scope.Member)):
		s.start(w, true)
	default:
		s.addSurplus(w.Session)
	}
}

func (s *sessions) start(w store.Wake, direct bool) *ownership {
	o := &ownership{direct: direct, ended: make(chan struct{})}
	if s.owned[w.Session] = o; direct {
		s.direct++
	}
	s.workers.Wake(w.Session, w.Rank)
	return o
}

func (s *sessions) addSurplus(id session.ID) {
	s.surplus = append(s.surplus, id)
	select {
	case s.hasSurplus <- struct{}{}:
	default:
	}
}

// takeQueued returns when the session has left this node again, so that the queue hands it no more than its limit.
func (s *sessions) takeQueued(ctx context.Context, w store.Wake) error {
	<-s.begun
	w, err := s.postgres.Own(ctx, w)
	if err != nil || !w.Owns {
		return err
	}
	s.mu.Lock()
	o := s.start(w, false)
	s.mu.Unlock()
	select {
	case <-o.ended:
		if !o.begun { // it is given back, and with a free place this node might fetch it again
			pause(ctx, tickEvery/2)
		}
	case <-ctx.Done(): // it is rescued as an owned one
	}
	return nil
}

// run runs a turn of a session that is still this node's, and gives the session up unless it may have another.
func (s *sessions) run(ctx context.Context, id session.ID, turn setup.Turn) (more bool, err error) {
	s.mu.Lock()
	o, running := s.owned[id], s.running
	if o != nil {
		o.begun = true
	}
	s.mu.Unlock()
	if o == nil {
		return false, nil
	} else if !running {
		s.end(id, o, true)
		return false, nil
	}
	if more, err = turn(ctx, id); err != nil {
		return more, err
	}
	if more && !o.direct && s.queue.OthersWait(ctx) {
		s.end(id, o, true)
		return false, nil
	} else if !more {
		if more, _ = s.postgres.Release(id, s.node); !more { // after an error it may be a stray
			s.end(id, o, false)
		}
	}
	return more, nil
}

func (s *sessions) end(id session.ID, o *ownership, enqueue bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endLocked(id, o, enqueue)
}

func (s *sessions) endLocked(id session.ID, o *ownership, enqueue bool) {
	if o.direct {
		s.direct--
	}
	if close(o.ended); s.owned[id] != o { // it has been woken, and so become this node's anew
		return
	}
	if delete(s.owned, id); enqueue {
		s.addSurplus(id)
	}
}

// keepEnqueuing moves all that has come together in one transaction, until ctx ends. What fails is left as a stray.
func (s *sessions) keepEnqueuing(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.hasSurplus:
		}
		s.mu.Lock()
		leaving := slices.Clip(s.surplus)
		s.mu.Unlock()
		limited, cancel := context.WithTimeout(ctx, trustedFor)
		_ = s.postgres.Enqueue(limited, s.node, leaving)
		cancel()
		s.mu.Lock()
		s.surplus = s.surplus[len(leaving):]
		s.mu.Unlock()
	}
}

// giveBack enqueues the sessions that still wait for a worker here, if other nodes may have one. The queue
// does not count the direct turns, and so hands a node more than it can run.
func (s *sessions) giveBack(ctx context.Context) {
	othersAreBusy := s.queue.HasWaiting(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, o := range s.owned {
		if !o.begun && o.waited && !othersAreBusy {
			s.endLocked(id, o, true)
		}
		o.waited = true
	}
}

// findStrays enqueues the sessions that are this node's without its knowing, since the answer to a commit
// was lost. Each has to be found twice, or that answer might just be on its way.
func (s *sessions) findStrays() error {
	stored, err := s.postgres.Owned(s.node)
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.strays
	s.strays = nil
	for _, id := range stored {
		switch {
		case s.owned[id] != nil || slices.Contains(s.surplus, id):
		case slices.Contains(before, id):
			s.addSurplus(id)
		default:
			s.strays = append(s.strays, id)
		}
	}
	return err
}

func (s *sessions) ids() []session.ID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.AppendSeq(append([]session.ID{}, s.surplus...), maps.Keys(s.owned))
}

// interrupt cuts off the turns under way.
func (s *sessions) interrupt() {
	s.drain()
	for _, id := range s.ids() {
		s.workers.Interrupt(id, agents.AnyTurn)
	}
}
