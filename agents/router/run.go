package router

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"parley/agents/router/sessions"
	"parley/agents/router/setup"
	"parley/agents/router/txn"
	"parley/channels"
)

// Run listens on every account and does all timed work, until ctx ends. An account that fails for
// good is logged, and the others go on.
func (r *Router) Run(ctx context.Context) {
	listening := map[channels.Channel]*task{}
	for reloaded := false; ctx.Err() == nil; reloaded = true {
		select {
		case <-r.reloaded: // already part of the routing that is loaded next
		default:
		}
		current := r.current.Load()
		r.listen(ctx, current.setup, listening)
		timed := start(ctx, func(ctx context.Context) {
			// Some sessions may have waited for an account that is set up now.
			for waking := reloaded; waking && r.wake(ctx, false) != nil; {
				waking = txn.Sleep(ctx, time.Second)
			}
			if r.node == nil {
				current.doTimedWork(ctx)
			} else {
				r.node.Lead(ctx, current.doTimedWork)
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

func (r *routing) doTimedWork(ctx context.Context) {
	retention := sessions.Retention{DB: r.db, After: r.setup.Sessions.Retention, Spared: r.jobs.LiveFolders, Logger: r.setup.Logger}
	work := []func(context.Context){r.approvals.Expire, r.retryTurns, retention.Run, r.grants.KeepRevoking, r.jobs.Run, r.courier.Prune}
	if r.setup.KeepKnowledge != nil {
		work = append(work, r.setup.KeepKnowledge)
	}
	start(ctx, work...).wait()
}

// listen stops a replaced account before it starts the new one, since a platform may allow only one connection.
func (r *Router) listen(ctx context.Context, gateway setup.Gateway, listening map[channels.Channel]*task) {
	maps.DeleteFunc(listening, func(channel channels.Channel, listener *task) bool {
		gone := !slices.ContainsFunc(gateway.Accounts, func(account setup.Account) bool { return account.Channel == channel })
		if gone {
			listener.stop()
		}
		return gone
	})
	for _, account := range gateway.Accounts {
		if listening[account.Channel] == nil {
			listening[account.Channel] = start(ctx, accountListener{r, account.Channel, gateway.Logger}.run)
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
