package delivery

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"parley/agents/router/state"
	"parley/channels"
)

const recordAgainAfter = 500 * time.Millisecond

// round is the messages that a courier has taken on, until a context ends: its own, or that of a lease.
type round struct {
	*Courier
	ctx     context.Context
	running sync.WaitGroup
	// valid and settleFrom are set under a lease: see [Courier.TakeOver].
	valid      func() bool
	settleFrom time.Time

	lanesMu sync.Mutex
	lanes   map[lane][]parcel
	// parked wait for their account to be set up, or to get a token that works.
	parked []parcel
}

type lane struct {
	account            channels.Account
	chat, user, thread string
	name               string
}

type parcel struct {
	state.Outgoing
	// doubtful says that an earlier attempt may have posted it.
	doubtful bool
}

func (c *Courier) newRound(ctx context.Context) *round {
	return &round{Courier: c, ctx: ctx, lanes: map[lane][]parcel{}}
}

// resume takes on what another process has left. Only a lane's first message can have been under way,
// and doubting it here saves a commit before every send.
func (r *round) resume(left []state.Outgoing) {
	seen := map[lane]bool{}
	for _, message := range left {
		r.enqueue(parcel{Outgoing: message, doubtful: !seen[laneOf(message)]})
		seen[laneOf(message)] = true
	}
}

func (r *round) dispatch(messages []state.Outgoing) {
	for _, message := range messages {
		r.enqueue(parcel{Outgoing: message})
	}
}

func (r *round) unpark() {
	r.lanesMu.Lock()
	parked := r.parked
	r.parked = nil
	r.lanesMu.Unlock()
	for _, p := range parked {
		r.enqueue(p)
	}
}

func laneOf(message state.Outgoing) lane {
	to := message.To
	return lane{account: to.Account, chat: to.Chat, user: to.User, thread: to.Thread, name: message.Lane}
}

func (r *round) enqueue(p parcel) {
	if p.File != nil {
		p.File = &channels.File{Name: p.File.Name} // its content waits in the outbox, for as long as an outage lasts
	}
	key := laneOf(p.Outgoing)
	r.lanesMu.Lock()
	defer r.lanesMu.Unlock()
	queue, active := r.lanes[key]
	r.lanes[key] = append(queue, p)
	if !active {
		r.running.Go(func() { r.drain(key) })
	}
}

func (r *round) drain(key lane) {
	for p, found := r.next(key); found; p, found = r.next(key) {
		if p.doubtful && r.valid != nil && !r.leftOver(p) {
			continue
		}
		logger := p.Turn.Mark(r.logger).With("account", key.account.String(), "chat", key.chat+key.user)
		messageID, err := r.deliver(p, logger)
		refused, isRefusal := errors.AsType[*channels.SendError](err)
		switch {
		case err != nil && r.ctx.Err() != nil:
			return
		case isRefusal && refused.Refusal == channels.Unauthorized:
			logger.Error("a message stays in the outbox until its account has a token that works", "error", err)
			r.park(p)
			continue
		case err != nil:
			logger.Error("a message could not be delivered", "error", err)
		}
		r.tally.count(key.account, err)
		r.record(p.Outgoing, messageID, logger)
		if p.Job != "" && r.Reported != nil {
			r.Reported(r.Courier.ctx, p.Job, err)
		}
	}
}

func (r *round) deliver(p parcel, logger *slog.Logger) (messageID string, err error) {
	account := r.account(p.To.Account)
	if account == nil {
		return "", errNoAccount
	}
	s := &sending{round: r, account: account, reply: p.Reply, doubtful: p.doubtful, logger: logger}
	if p.Replaces != "" {
		err = s.replace(r.ctx, p.Outgoing)
	} else {
		err = s.run(r.ctx)
	}
	return s.messageID, err
}

func (r *round) park(p parcel) {
	r.lanesMu.Lock()
	defer r.lanesMu.Unlock()
	r.parked = append(r.parked, p)
}

func (r *round) next(key lane) (parcel, bool) {
	r.lanesMu.Lock()
	defer r.lanesMu.Unlock()
	queue := r.lanes[key]
	if len(queue) == 0 || r.ctx.Err() != nil {
		delete(r.lanes, key)
		return parcel{}, false
	}
	r.lanes[key] = queue[1:]
	return queue[0], true
}

// record holds the lane until it succeeds, since resume doubts only a lane's first message. It outlasts
// the round, or whoever takes over would send the message again.
func (r *round) record(message state.Outgoing, messageID string, logger *slog.Logger) {
	ctx := r.Courier.ctx
	for level := slog.LevelError; ; level = slog.LevelDebug {
		err := r.store.Update(context.WithoutCancel(ctx), func(tx state.Tx) error { return tx.Outbox().Done(message, messageID) })
		if err == nil {
			return
		}
		if logger.Log(ctx, level, "could not record a send", "error", err); sleep(ctx, recordAgainAfter) != nil {
			return
		}
	}
}

// call makes one request to the platform.
func (r *round) call(a *account, request func(context.Context) error) error {
	select {
	case a.inFlight <- struct{}{}:
		defer func() { <-a.inFlight }()
	case <-r.ctx.Done():
		return r.ctx.Err()
	}
	if r.valid == nil {
		return request(r.ctx)
	} else if !r.valid() || r.ctx.Err() != nil {
		return errLeaseLost
	}
	ctx, done := r.fenced()
	defer done()
	return request(ctx)
}
