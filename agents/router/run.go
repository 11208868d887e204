package router

import (
	"context"
	"maps"
	"slices"
	"sync"

	"parley/agents/router/internal/approvals"
	"parley/agents/router/internal/catchup"
	"parley/agents/router/internal/grants"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/jobs"
	"parley/agents/router/internal/sessions"
	"parley/agents/router/internal/turns"
	"parley/agents/router/setup"
	"parley/agents/router/threads"
	"parley/channels"
)

// Run listens on every account and does all timed work, until ctx ends. An account that fails for
// good is logged, and the others go on.
func (r *Router) Run(ctx context.Context) {
	listening := map[channels.Channel]*task{}
	for ctx.Err() == nil {
		select {
		case <-r.reloaded: // already part of the hub that is loaded next
		default:
		}
		h := r.current.Load()
		r.listen(ctx, h, listening)
		timed := start(ctx, func(ctx context.Context) {
			if r.node == nil {
				doTimedWork(ctx, h)
			} else {
				r.node.Lead(ctx, func(ctx context.Context) { doTimedWork(ctx, h) })
			}
		})
		select {
		case <-r.reloaded:
		case <-ctx.Done():
		}
		timed.stop()
	}
	for _, listener := range listening {
		listener.stop()
	}
}

func doTimedWork(ctx context.Context, h *hub.Hub) {
	start(ctx,
		func(ctx context.Context) { approvals.Expire(ctx, h) },
		func(ctx context.Context) { turns.Retry(ctx, h) },
		func(ctx context.Context) { sessions.Retain(ctx, h.Gateway, jobs.LiveFolders) },
		func(ctx context.Context) { threads.StopRevoked(ctx, h) },
		func(ctx context.Context) { grants.KeepRevoking(ctx, h) },
		func(ctx context.Context) { jobs.Run(ctx, h) }).wait()
}

// listen stops a replaced account before it starts the new one, since a platform may allow only one connection.
func (r *Router) listen(ctx context.Context, h *hub.Hub, listening map[channels.Channel]*task) {
	maps.DeleteFunc(listening, func(channel channels.Channel, listener *task) bool {
		gone := !slices.ContainsFunc(h.Accounts, func(account setup.Account) bool { return account.Channel == channel })
		if gone {
			listener.stop()
		}
		return gone
	})
	for _, account := range h.Accounts {
		if listening[account.Channel] == nil {
			channel := catchup.Wrap(account.Channel, func() setup.Gateway { return r.current.Load().Gateway })
			link := r.connections.watch(account.Channel, channel, r, h.Logger)
			listening[account.Channel] = start(ctx, func(ctx context.Context) {
				if r.node == nil {
					link.Keep(ctx, func() {})
				} else {
					r.node.Serve(ctx, account.Channel, link)
				}
			})
		}
	}
}

// task is goroutines that end together.
type task struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func start(ctx context.Context, parts ...func(context.Context)) *task {
	ctx, cancel := context.WithCancel(ctx)
	t := &task{cancel: cancel}
	for _, part := range parts {
		t.running.Go(func() { part(ctx) })
	}
	return t
}

// wait returns when the parts have ended by themselves.
func (t *task) wait() {
	t.running.Wait()
	t.cancel()
}

func (t *task) stop() {
	t.cancel()
	t.running.Wait()
}
