package agents

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/agents/session"
	"parley/scope"
)

// Status is what a session's agent is doing.
type Status string

// The states of a live agent. An idle one waits for a free worker, or is about to be disposed of.
const (
	Idle    Status = "idle"
	Running Status = "running"
)

// Registry holds the live agents: one for each session that has work, and none for any other. It
// shares a bounded number of workers among them, a turn at a time, staff before guests.
type Registry struct {
	ctx     context.Context
	turn    func(context.Context, session.ID) (more bool, err error)
	logger  *slog.Logger
	running sync.WaitGroup
	Watchers

	mu             sync.Mutex
	live           map[session.ID]*liveAgent
	staff, guests  []*liveAgent
	workers, limit int
}

type liveAgent struct {
	session   session.ID
	forStaff  bool
	woken     bool               // since its turn began
	interrupt context.CancelFunc // nil unless it is running
	turn      session.InputID    // 0 until the running turn has said which it is
}

// NewRegistry returns a registry with at most limit workers, which stop when ctx ends. Each calls turn,
// which runs a session's next one and reports whether another may be waiting. After an error it is called again.
func NewRegistry(ctx context.Context, limit int, turn func(context.Context, session.ID) (more bool, err error), logger *slog.Logger) *Registry {
	return &Registry{ctx: ctx, turn: turn, limit: limit, logger: logger, live: map[session.ID]*liveAgent{}}
}

// SetLimit changes the number of workers. Those that are too many finish their turns.
func (r *Registry) SetLimit(limit int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.limit = limit
	for waiting := len(r.staff) + len(r.guests); waiting > 0 && r.workers < r.limit && r.ctx.Err() == nil; waiting-- {
		r.hire()
	}
}

// Wake says that a session has work for someone of the given rank, and creates its agent if need be.
func (r *Registry) Wake(id session.ID, rank scope.Rank) {
	r.mu.Lock()
	defer r.mu.Unlock()
	agent, known := r.live[id]
	if !known {
		agent = &liveAgent{session: id}
		r.live[id] = agent
		r.Emit(LiveEvent{Type: AgentCreated, Session: id})
	}
	promoted := rank >= scope.Member && !agent.forStaff
	agent.woken, agent.forStaff = true, agent.forStaff || promoted
	if !known || promoted && agent.interrupt == nil {
		r.enqueue(agent) // take passes over the entry that this leaves among the guests
	}
	if !known && r.workers < r.limit {
		r.hire()
	}
}

func (r *Registry) hire() {
	r.workers++
	r.running.Go(r.work)
}

// AnyTurn stands for whichever turn a session is running.
const AnyTurn session.InputID = 0

// Begin is how a running turn says which it is, before it does anything that an interrupt would spoil.
func (r *Registry) Begin(id session.ID, turn session.InputID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if agent := r.live[id]; agent != nil {
		agent.turn = turn
	}
}

// Interrupt cancels a session's turn, if it is running here. One that comes late leaves the next turn alone.
func (r *Registry) Interrupt(id session.ID, turn session.InputID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if agent := r.live[id]; agent != nil && agent.interrupt != nil && (turn == AnyTurn || agent.turn == 0 || agent.turn == turn) {
		agent.interrupt()
	}
}

// Lookup returns the status of a session's agent in this process, and whether it has one at all.
func (r *Registry) Lookup(id session.ID) (status Status, live bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	agent, live := r.live[id]
	if live && agent.interrupt != nil {
		return Running, true
	}
	return Idle, live
}

// Wait returns when no session has work, or the registry's context has ended and its workers with
// it. Only a running turn may call Wake meanwhile.
func (r *Registry) Wait() { r.running.Wait() }

func (r *Registry) enqueue(agent *liveAgent) {
	if agent.forStaff {
		r.staff = append(r.staff, agent)
	} else {
		r.guests = append(r.guests, agent)
	}
}

// growStack takes at once the stack that a turn needs. Left alone, it would double four times deep
// within calls, where copying it is dear.
//
//go:noinline
func growStack(zero int) byte {
	var frame [20 << 10]byte
	return frame[zero]
}

func (r *Registry) work() {
	growStack(0)
	for {
		ctx, interrupt := context.WithCancel(r.ctx)
		agent := r.take(interrupt)
		if agent != nil {
			r.release(agent, r.runTurn(ctx, agent.session))
		}
		if interrupt(); agent == nil {
			return
		}
	}
}

func (r *Registry) take(interrupt context.CancelFunc) *liveAgent {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.staff)+len(r.guests) > 0 && r.workers <= r.limit && r.ctx.Err() == nil {
		queue := &r.staff
		if len(r.staff) == 0 {
			queue = &r.guests
		}
		agent := (*queue)[0]
		if *queue = (*queue)[1:]; agent.forStaff && queue == &r.guests {
			continue
		}
		agent.woken, agent.interrupt = false, interrupt
		r.Emit(LiveEvent{Type: AgentStatus, Session: agent.session, Status: Running})
		return agent
	}
	r.workers--
	return nil
}

func (r *Registry) release(agent *liveAgent, more bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	agent.interrupt, agent.turn = nil, 0
	r.Emit(LiveEvent{Type: AgentStatus, Session: agent.session, Status: Idle})
	if more || agent.woken {
		r.enqueue(agent)
		return
	}
	delete(r.live, agent.session)
	r.Emit(LiveEvent{Type: AgentDisposed, Session: agent.session})
}

// runTurn outlasts a failing store, such as a full disk, since the turn is owed to someone.
func (r *Registry) runTurn(ctx context.Context, id session.ID) (more bool) {
	more, err := backoff.Retry(ctx, func() (bool, error) {
		more, err := r.turn(ctx, id)
		if errors.Is(err, session.ErrConflict) {
			return true, nil // its view was stale, which the next look mends
		}
		return more, err
	}, backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, wait time.Duration) {
		r.logger.Error("turn held up; trying again", "session", id, "error", err, "in", wait.Round(time.Millisecond))
	}))
	return more || err != nil
}
