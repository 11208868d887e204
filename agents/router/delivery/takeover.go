package delivery

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"parley/agents/router/txn"
	"parley/channels"
)

const (
	// settleAfter lets the last requests of the node before arrive, or a look would not find them.
	settleAfter = 2 * time.Second
	// finishWithin is how long a request that is on its way may outlast its lease, so that its outcome is known.
	finishWithin = 4 * time.Second
)

var errLeaseLost = errors.New("this node has lost the account")

// Takeover is the sending of one account's outbox by the node of a cluster that has its lease.
type Takeover struct {
	queue       *queue
	stopServing func()
}

// TakeOver sends an account's messages until ctx ends, and only while leased holds. It must be closed.
func (c *Courier) TakeOver(ctx context.Context, account channels.Account, leased func() bool) *Takeover {
	q := c.newQueue(ctx, account, new(sync.WaitGroup))
	q.leased = leased
	c.mu.Lock()
	c.queues[account] = q
	c.mu.Unlock()
	return &Takeover{queue: q, stopServing: c.cluster.Serve(progressCalls(account), q.answerProgress)}
}

// Collect starts sending what other nodes have put into the outbox.
func (t *Takeover) Collect() error { return t.queue.collect() }

// Close returns when all that was collected is sent or, once the context has ended, when the sends
// under way are recorded.
func (t *Takeover) Close() {
	q := t.queue
	t.stopServing()
	q.courier.mu.Lock()
	maps.DeleteFunc(q.courier.queues, func(_ channels.Account, current *queue) bool { return current == q })
	q.courier.mu.Unlock()
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.running.Wait()
}

// fenced returns the context for one request. No platform takes a fencing token, so the lease is
// looked at once more at the last moment: when the request is written but has not left the process.
func (q *queue) fenced() (context.Context, func()) {
	var conn atomic.Pointer[net.Conn]
	request, cancel := context.WithCancel(httptrace.WithClientTrace(q.courier.ctx, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { conn.Store(&info.Conn) },
		WroteHeaders: func() {
			if open := conn.Load(); open != nil && !q.leased() {
				_ = (*open).Close() // which fails the request
			}
		},
	}))
	stop := context.AfterFunc(q.ctx, func() {
		txn.Sleep(request, finishWithin) // either way it is over
		cancel()
	})
	return request, func() {
		stop()
		cancel()
	}
}
