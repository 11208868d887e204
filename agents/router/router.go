// Package router joins chat platforms to agents. It admits a message, picks its agent, stores it,
// has the turn run, and delivers the answer.
package router

import (
	"context"
	"fmt"
	"sync/atomic"

	"parley/agents"
	"parley/agents/router/internal/access"
	"parley/agents/router/internal/commands"
	"parley/agents/router/internal/delivery"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/jobs"
	"parley/agents/router/internal/node"
	"parley/agents/router/internal/relay"
	"parley/agents/router/internal/turns"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/channels"
)

// Router is the [channels.Handler] of every account.
type Router struct {
	current  atomic.Pointer[hub.Hub]
	reloaded chan struct{}
	patience *access.Patience
	abort    context.CancelFunc
	// node is nil outside a cluster.
	node *node.Node

	connections connections
}

// Commands describes the chat commands, for the adapters' menus.
func Commands(locale rules.Locale) []channels.CommandInfo { return commands.Menu(locale) }

// Start returns a router that has taken up the turns and replies which an earlier one left unfinished.
// It works until [Router.Close], whatever becomes of ctx.
func Start(ctx context.Context, gateway setup.Gateway) (*Router, error) {
	lifetime, abort := context.WithCancel(context.WithoutCancel(ctx))
	r := &Router{reloaded: make(chan struct{}, 1), patience: access.NewPatience(), abort: abort}
	runner := &turns.Runner{Current: r.current.Load, Lifetime: lifetime}
	courier := delivery.New(lifetime, gateway.Store, nil, gateway.Logger)
	courier.Reported = func(ctx context.Context, job string, failure error) {
		jobs.NoteDelivery(ctx, r.current.Load(), job, failure)
	}
	registry := agents.NewRegistry(lifetime, 1, runner.Run, gateway.Logger)
	r.current.Store(&hub.Hub{Courier: courier, Registry: registry, Followers: registry, Bells: &hub.Bells{}})
	err := r.apply(gateway)
	if err == nil && gateway.Cluster == nil {
		err = r.resume(ctx)
	} else if err == nil {
		err = r.join(ctx, lifetime)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// resume takes up all that is unfinished, since no other process can be at it.
func (r *Router) resume(ctx context.Context) error {
	h := r.current.Load()
	// Model calls that were left unsettled are charged in full.
	err := h.Store.Update(ctx, func(tx state.Tx) error { return tx.Spending().Forfeit() })
	if err == nil {
		err = h.Courier.Resume(ctx)
	}
	if err == nil {
		err = r.wake(ctx, true)
	}
	if err != nil {
		return fmt.Errorf("take up unfinished work: %w", err)
	}
	return nil
}

func (r *Router) join(ctx, lifetime context.Context) error {
	h := r.current.Load() // which nothing else has seen yet
	live := relay.New(h.Cluster, h.Registry)
	h.Followers = live
	h.Courier.Join(h.Cluster)
	r.node = node.Start(lifetime, r.current.Load, live)
	return r.wake(ctx, false) // these may have come from SQLite, or have waited for an account that this node has
}

func outlets(gateway setup.Gateway) (outlets []delivery.Outlet) {
	for _, account := range gateway.Accounts {
		outlets = append(outlets, delivery.Outlet{Channel: account.Channel, Paced: account.Rules.Pacing})
	}
	return outlets
}

// Reload applies another set-up on the same store, from the next message and the next turn. An account
// whose Channel is the same one stays connected. Calls must not overlap each other or Drain.
func (r *Router) Reload(ctx context.Context, gateway setup.Gateway) error {
	if err := r.apply(gateway); err != nil {
		return err
	}
	return r.wake(ctx, false) // these may have waited for their account
}

func (r *Router) apply(gateway setup.Gateway) error {
	if _, known := gateway.Agent(gateway.DefaultAgent); !known {
		return fmt.Errorf("the default agent %q does not exist", gateway.DefaultAgent)
	}
	h := *r.current.Load()
	h.Gateway, h.Roster = gateway, access.Roster{Access: gateway.Access, Links: gateway.Sessions.IdentityLinks}
	h.Courier.SetOutlets(outlets(gateway))
	h.Registry.SetLimit(max(gateway.Limits.MaxConcurrentTurns, 1))
	r.current.Store(&h)
	select {
	case r.reloaded <- struct{}{}:
	default:
	}
	return nil
}

// wake looks again at the sessions that have work. A sub-agent's must not be woken while it may be running.
func (r *Router) wake(ctx context.Context, subAgentsToo bool) error {
	h := r.current.Load()
	busy, err := state.Read(ctx, h.Store, func(tx state.Tx) ([]state.Item, error) { return tx.Inbox().Busy(subAgentsToo) })
	if len(busy) == 0 {
		return err
	}
	return h.Update(ctx, func(c *hub.Change) error {
		for _, item := range busy {
			c.Wake(item.Session, item.Input.Speaker.Rank)
		}
		return nil
	})
}

// Drain waits until every stored message is answered, or is left to another node. If ctx ends first, it
// aborts the router and returns ctx's error. It must not be called beside Handle or Run.
func (r *Router) Drain(ctx context.Context) error {
	inTime := context.AfterFunc(ctx, r.abort)
	if r.node != nil {
		r.node.Drain()
	}
	r.wait()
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
	if r.node != nil {
		r.node.Wait()
	}
	r.wait()
}

// wait takes the turns first, since they feed the courier.
func (r *Router) wait() {
	r.current.Load().Registry.Wait()
	r.current.Load().Courier.Wait()
}
