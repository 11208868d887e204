// Package router joins chat platforms to agents. It admits a message, picks its agent, stores it, has
// the turn run, and delivers the answer. Read receive.go, and then turn.go.
package router

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"parley/agents"
	"parley/agents/router/approvals"
	"parley/agents/router/budget"
	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/grants"
	"parley/agents/router/helpdesk"
	"parley/agents/router/jobs"
	"parley/agents/router/node"
	"parley/agents/router/rooms"
	"parley/agents/router/sessions"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
)

// Tx is the tables that the router and its parts use.
type Tx interface {
	jobs.Tx
	delivery.Tx
	grants.Tx
	helpdesk.Tx
	rooms.Tx
	Standing() state.Standing
	Spending() state.Spending
	APIUsers() state.APIUsers
}

// Change is a [Tx] that may post and wake.
type Change interface {
	Tx
	txn.Tx
}

// Router is the [channels.Handler] of every account. It holds what outlasts a reload.
type Router struct {
	current  atomic.Pointer[routing]
	reloaded chan struct{}

	// lifetime ends when the router closes.
	lifetime context.Context
	abort    context.CancelFunc
	running  sync.WaitGroup

	db           *txn.DB
	courier      *delivery.Courier
	eraser       *sessions.Eraser
	headStart    *headStart
	refusals     *refusalLimiter
	menus        menus
	connections  connections
	standingRuns approvals.Runs
	thinkers     thinkers
	// realBudget is nil outside a trial.
	realBudget func() *budget.Budget
	// node is nil outside a cluster.
	node *node.Node
}

// routing is the router under one config. A reload builds a whole new one, and what is under way goes
// on with the one that it began with.
type routing struct {
	setup   setup.Gateway
	db      *txn.DB
	courier *delivery.Courier

	gate          gate.Gate
	conversations sessions.Conversations
	composer      delivery.Composer
	admins        delivery.Admins
	budget        *budget.Budget
	approvals     approvals.Approvals
	grants        grants.Grants
	desk          helpdesk.Desk
	jobs          *jobs.Jobs
	rooms         rooms.Rooms
}

func newRouting(g setup.Gateway, db *txn.DB, courier *delivery.Courier) *routing {
	r := &routing{setup: g, db: db, courier: courier, gate: gate.New(g), composer: courier.Composer(g.Locale)}
	r.composer.Secrets = g.Secrets
	r.conversations = sessions.Conversations{Rules: g.Sessions, Queue: g.Queue.Mode, Timezone: g.Timezone}
	r.admins = delivery.Admins{Gate: r.gate, Composer: r.composer, Logger: g.Logger}
	r.budget = &budget.Budget{DB: db, Limits: g.Limits, Timezone: g.Timezone, Admins: &r.admins}
	r.approvals = approvals.Approvals{DB: db, Gate: r.gate, Composer: r.composer, Logger: g.Logger}
	r.grants = grants.Grants{DB: db, OAuth: g.OAuth, Composer: r.composer, Logger: g.Logger}
	r.desk = helpdesk.Desk{Gate: r.gate, Composer: r.composer, Timezone: g.Timezone}
	r.rooms = rooms.Rooms{DB: db, Gate: r.gate, Composer: r.composer, Timezone: g.Timezone}
	r.jobs = &jobs.Jobs{
		DB: db, Configured: jobs.Configured(g.Agents.Configured, g.Schedules, g.Timezone), Gate: r.gate, Conversations: r.conversations,
		Composer: r.composer, Timezone: g.Timezone, PerPerson: g.Limits.SchedulesPerPerson, Logger: g.Logger,
	}
	return r
}

// Jobs returns a gateway's for a process in which no router runs.
func Jobs(gateway setup.Gateway) *jobs.Jobs {
	return newRouting(gateway, &txn.DB{Store: gateway.Store}, nil).jobs
}

// Start returns a router that has taken up the turns and replies which an earlier one left unfinished.
// It works until [Router.Close], whatever becomes of ctx.
func Start(ctx context.Context, gateway setup.Gateway) (*Router, error) {
	return StartTrial(ctx, gateway, nil)
}

// StartTrial is Start for a store that is thrown away. Its model calls cost real money all the same, so
// they count against the budget that spend returns at each reload.
func StartTrial(ctx context.Context, gateway setup.Gateway, spend func() *budget.Budget) (*Router, error) {
	r := &Router{reloaded: make(chan struct{}, 1), refusals: newRefusalLimiter(), realBudget: spend}
	r.lifetime, r.abort = context.WithCancel(context.WithoutCancel(ctx))
	r.menus = newMenus(r.lifetime)
	turn := r.runTurn
	if gateway.Cluster != nil {
		turn = gateway.Cluster.WhileOwned(turn)
	}
	r.db = &txn.DB{Store: gateway.Store, Registry: agents.NewRegistry(r.lifetime, 1, turn, gateway.Logger), Clustered: gateway.Cluster != nil}
	r.courier = delivery.New(r.lifetime, r.db, gateway.Cluster, gateway.Logger)
	r.db.Courier, r.headStart = r.courier, &headStart{registry: r.db.Registry}
	r.courier.Reported = func(ctx context.Context, job string, failure error) { r.Jobs().NoteDelivery(ctx, job, failure) }
	r.eraser = sessions.NewEraser(r.db, gateway.Storage, r.answerErasure)
	err := r.Reload(gateway)
	if err == nil {
		err = r.resume(ctx, gateway)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	r.running.Go(func() { r.eraser.Run(r.lifetime, gateway.Logger) })
	return r, nil
}

// resume takes up what is unfinished. In a cluster that is left to the queue, but for what may have
// come from SQLite, or have waited for an account that this node has.
func (r *Router) resume(ctx context.Context, gateway setup.Gateway) (err error) {
	if r.db.Clustered {
		r.node = node.Start(r.lifetime, gateway.Cluster, r.db, r.courier, max(gateway.Limits.MaxConcurrentTurns, 1), gateway.Logger)
	} else if err = txn.Update(ctx, r.db, budget.Forfeit); err == nil {
		err = r.courier.Resume(ctx)
	}
	if err == nil {
		err = r.wake(ctx, !r.db.Clustered)
	}
	if err != nil {
		return fmt.Errorf("take up unfinished work: %w", err)
	}
	return nil
}

// Reload applies another set-up on the same store, from the next message and the next turn: all of it
// or, after an error, none. An account whose Channel is the same one stays connected. Calls must not
// overlap each other or Drain.
func (r *Router) Reload(gateway setup.Gateway) error {
	if _, known := gateway.Agents.Load(gateway.Agents.Default); !known {
		return fmt.Errorf("the default agent %q does not exist", gateway.Agents.Default)
	}
	r.courier.SetAccounts(gateway.Accounts)
	r.db.Registry.SetLimit(max(gateway.Limits.MaxConcurrentTurns, 1))
	next := newRouting(gateway, r.db, r.courier)
	if r.realBudget != nil {
		next.budget = r.realBudget()
	}
	r.current.Store(next)
	select {
	case r.reloaded <- struct{}{}:
	default:
	}
	return nil
}

// wake looks again at the sessions that have work. A sub-agent's must not be woken while it may be running.
func (r *Router) wake(ctx context.Context, subAgentsToo bool) error {
	busy, err := txn.Read(ctx, r.db, func(tx Tx) ([]state.Item, error) { return tx.Inbox().Busy(subAgentsToo) })
	if len(busy) == 0 {
		return err
	} else if cluster := r.current.Load().setup.Cluster; cluster != nil {
		sessions := make([]session.ID, len(busy))
		for i, item := range busy {
			sessions[i] = item.Session
		}
		return cluster.Remind(ctx, sessions)
	}
	return txn.Update(ctx, r.db, func(c txn.Change) error {
		for _, item := range busy {
			c.Wake(item.Session, item.Input.Speaker.Rank)
		}
		return nil
	})
}

// DB returns the database for those who put work into inboxes themselves. Like Handle, it must not be
// used beside Drain.
func (r *Router) DB() *txn.DB { return r.db }

// Composer returns the one of the config in force.
func (r *Router) Composer() delivery.Composer { return r.current.Load().composer }

// Jobs returns those of the config in force.
func (r *Router) Jobs() *jobs.Jobs { return r.current.Load().jobs }

// Budget returns the one of the config in force.
func (r *Router) Budget() *budget.Budget { return r.current.Load().budget }

// Grants returns those of the config in force.
func (r *Router) Grants() grants.Grants { return r.current.Load().grants }

// Eraser returns what deletes the files of erased sessions.
func (r *Router) Eraser() *sessions.Eraser { return r.eraser }

// Subscribe follows a session's live events, on whichever node it runs: see [agents.Watchers.Join].
func (r *Router) Subscribe(id session.ID, watch func(agents.LiveEvent)) (stop func()) {
	if r.node != nil {
		return r.node.Live.Subscribe(id, watch)
	}
	return r.db.Registry.Join(id, watch)
}

// Drain waits until every stored message is answered, or is left to another node. If ctx ends first, it
// aborts the router and returns ctx's error. It must not be called beside Handle or Run.
func (r *Router) Drain(ctx context.Context) error {
	const eraseWithin = 10 * time.Second
	inTime := context.AfterFunc(ctx, r.abort)
	erasing, cancel := context.WithTimeout(r.lifetime, eraseWithin)
	defer cancel()
	_ = r.eraser.Finish(erasing) // someone may wait for its answer; what fails stays on record
	if r.node != nil {
		r.node.Drain(r.current.Load().setup.Accounts)
	}
	r.db.Registry.Wait() // first, since turns feed the courier
	r.courier.Wait()
	if !inTime() {
		return ctx.Err()
	}
	return nil
}

// Abort is Close without the wait, and may be called beside anything.
func (r *Router) Abort() { r.abort() }

// Close cuts off the turns and sends under way. The next Start on the same store takes them up.
func (r *Router) Close() {
	r.abort()
	r.running.Wait()
	if r.node != nil {
		r.node.Wait()
	}
	r.db.Registry.Wait()
	r.courier.Wait()
}
