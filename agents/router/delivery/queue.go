package delivery

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
)

const (
	// maxHeld bounds the messages of one account that wait in memory. Others wait in the outbox alone.
	maxHeld         = 4096
	storeAgainAfter = 500 * time.Millisecond
)

// queue is the messages of one account that a courier has taken on, until a context ends: its own,
// or that of a lease.
type queue struct {
	courier *Courier
	account channels.Account
	ctx     context.Context
	running *sync.WaitGroup
	began   time.Time
	// leased is set in a cluster, and reports whether this node may still send.
	leased func() bool

	mu sync.Mutex
	// lanes are each sent in order, by a goroutine of their own.
	lanes map[lane][]pending
	// parked wait for their account to be set up, or to get a token that works.
	parked []pending
	// held has the keys of all that is in lanes, parked or being sent.
	held map[string]bool
	// collected says that the outbox has been read, and lastFound when that last brought a message.
	collected bool
	lastFound time.Time
	// behind says that the outbox has messages which are not held, and closed that it takes on no more.
	behind, closed bool
}

type lane struct{ chat, user, thread, name string }

func laneOf(message state.Outgoing) lane {
	return lane{chat: message.To.Chat, user: message.To.User, thread: message.To.Thread, name: message.Lane}
}

type pending struct {
	state.Outgoing
	// doubtful says that an earlier attempt may have posted it, and recheck that it may have left the outbox.
	doubtful, recheck bool
}

func (c *Courier) newQueue(ctx context.Context, account channels.Account, running *sync.WaitGroup) *queue {
	return &queue{courier: c, account: account, ctx: ctx, running: running, began: time.Now(), lanes: map[lane][]pending{}, held: map[string]bool{}}
}

// offer takes on a message that has just been committed, if there is room.
func (q *queue) offer(message state.Outgoing) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.leased != nil && (q.closed || !q.collected): // it is for the next to collect, in its order
	case (q.behind || len(q.held) >= maxHeld) && !message.Urgent:
		q.behind = true
	case !q.held[message.Key]:
		q.enqueue(pending{Outgoing: message, recheck: !q.lastFound.Before(message.Created)}) // collect may have been quicker
	}
}

// collect takes on what the outbox has, as far as there is room. Of what another process has left, only
// a lane's first message can have been under way, and doubting that saves a commit before every send.
func (q *queue) collect() error {
	q.mu.Lock() // also during the read, so that nothing which it finds is sent and forgotten meanwhile
	defer q.mu.Unlock()
	room := maxHeld - len(q.held)
	if room <= 0 {
		q.behind = true
		return nil
	}
	found, err := txn.Read(q.ctx, q.courier.db, func(tx Tx) ([]state.Outgoing, error) {
		return tx.Outbox().Of(q.account, slices.Collect(maps.Keys(q.held)), room)
	})
	if err != nil {
		return err
	}
	for _, message := range found {
		_, active := q.lanes[laneOf(message)]
		doubtful := !active && (!q.collected || message.Created.Before(q.began))
		q.enqueue(pending{Outgoing: message, doubtful: doubtful, recheck: doubtful && q.leased != nil})
		q.lastFound = time.Now()
	}
	q.collected, q.behind = true, len(found) == room
	return nil
}

func (q *queue) enqueue(p pending) {
	if p.File != nil {
		p.File = &channels.File{Name: p.File.Name} // its content waits in the outbox, for as long as an outage lasts
	}
	key := laneOf(p.Outgoing)
	waiting, active := q.lanes[key]
	if q.lanes[key], q.held[p.Key] = append(waiting, p), true; !active {
		q.running.Go(func() { q.drain(key) })
	}
}

func (q *queue) next(key lane) (pending, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting := q.lanes[key]
	if len(waiting) == 0 || q.ctx.Err() != nil {
		delete(q.lanes, key)
		return pending{}, false
	}
	q.lanes[key] = waiting[1:]
	return waiting[0], true
}

// release forgets a message that has left the outbox, and fills the room that this makes.
func (q *queue) release(p pending) {
	q.mu.Lock()
	delete(q.held, p.Key)
	refill := q.behind && len(q.held) <= maxHeld/2
	q.mu.Unlock()
	for refill && q.collect() != nil {
		refill = txn.Sleep(q.ctx, storeAgainAfter)
	}
}

// park keeps a message for the next reload, unless one has replaced the account that it was tried with.
func (q *queue) park(p pending, tried *account) (parked bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if parked = q.courier.account(q.account) == tried; parked {
		q.parked = append(q.parked, p)
	}
	return parked
}

func (q *queue) unpark() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return
	}
	for _, p := range q.parked {
		p.recheck = true // it may have been pruned
		q.enqueue(p)
	}
	q.parked = nil
}

// isLeft reports whether a message is still to be sent, and false if the queue ends first. The node
// before, which may have lost no more than its lease, gets time to record the send that it had under way.
func (q *queue) isLeft(p pending) bool {
	var wait time.Duration
	if q.leased != nil && p.doubtful {
		wait = settleAfter - time.Since(q.began)
	}
	for ; txn.Sleep(q.ctx, wait); wait = storeAgainAfter {
		if left, err := txn.Read(q.ctx, q.courier.db, func(tx Tx) (bool, error) { return tx.Outbox().Has(p.Key) }); err == nil {
			return left
		}
	}
	return false
}

// call makes one request to the platform.
func (q *queue) call(a *account, request func(context.Context) error) error {
	select {
	case a.inFlight <- struct{}{}:
		defer func() { <-a.inFlight }()
	case <-q.ctx.Done():
		return q.ctx.Err()
	}
	if q.leased == nil {
		return request(q.ctx)
	} else if !q.leased() || q.ctx.Err() != nil {
		return errLeaseLost
	}
	ctx, done := q.fenced()
	defer done()
	return request(ctx)
}
