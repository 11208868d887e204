package delivery

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
)

const (
	// retryFor is how long a platform may fail before a message is given up.
	retryFor = 24 * time.Hour
	// maxBlindSends bounds those that got no answer at all, and so may well have arrived, where the
	// outcome cannot be looked up.
	maxBlindSends = 2
	// maxFailedChecks keeps a broken history call from holding a chat's replies for a day.
	maxFailedChecks = 12
)

var errNoAccount = &channels.SendError{Refusal: channels.Unauthorized, Err: errors.New("the account is not set up")}

// drain sends a lane's messages in order, and records what became of each.
func (q *queue) drain(key lane) {
	for p, found := q.next(key); found; p, found = q.next(key) {
		if p.recheck && !q.isLeft(p) {
			q.release(p)
			continue
		}
		s := &sending{queue: q, pending: p}
		parked, err := s.deliver()
		switch {
		case err != nil && q.ctx.Err() != nil:
			return
		case errors.Is(err, errWithdrawn):
			q.release(p)
		case parked:
			s.logger().Error("a message stays in the outbox until its account has a token that works", "error", err)
		default:
			q.courier.record(p.Outgoing, s.messageID, err)
			q.release(p)
		}
	}
}

// sending is the attempts to deliver one message.
type sending struct {
	queue *queue
	pending
	// account is looked up for each attempt, so that a new token or address applies at once.
	account *account

	messageID    string
	unknownSends int
	blindSends   int
	failedChecks int
	moved        bool
}

func (s *sending) logger() *slog.Logger { return s.queue.courier.loggerFor(s.Outgoing) }

func (s *sending) deliver() (parked bool, err error) {
	for {
		if s.Replaces != "" {
			err = txn.Guard(s.replace)
		} else {
			err = txn.Guard(s.send)
		}
		if refused, ok := errors.AsType[*channels.SendError](err); !ok || refused.Refusal != channels.Unauthorized {
			return false, err
		} else if s.queue.park(s.pending, s.account) {
			return true, err
		}
	}
}

// send returns nil once the message has arrived.
func (s *sending) send() error {
	ctx, waits := s.queue.ctx, backoff.NewExponentialBackOff()
	for began, warned := time.Now(), false; ; warned = true {
		if s.account = s.queue.courier.account(s.To.Account); s.account == nil {
			return errNoAccount
		}
		err := s.attempt(ctx)
		if _, final := errors.AsType[*backoff.PermanentError](err); err == nil || final || ctx.Err() != nil || time.Since(began) > retryFor {
			return err
		}
		if !warned {
			s.logger().Warn("a send failed; trying again", "error", err)
		}
		if !txn.Await(ctx, s.account.replaced, waits.NextBackOff()) {
			return err
		}
	}
}

func (s *sending) attempt(ctx context.Context) error {
	if s.doubtful {
		if arrived, err := s.settle(ctx); arrived || err != nil {
			return err
		}
		s.doubtful = false
	}
	if s.Paced { // which holds for one attempt
		s.Paced = false
	} else if err := s.awaitTurn(ctx, s.account); err != nil {
		return backoff.Permanent(err)
	}
	err := s.callWithReply(func(ctx context.Context, reply channels.Reply) (err error) {
		s.messageID, err = s.account.channel.Send(ctx, reply)
		return err
	})
	if refused, ok := errors.AsType[*channels.SendError](err); ok {
		return s.afterRefusal(ctx, refused)
	} else if err != nil {
		s.doubtful = true
		s.unknownSends++
		if !errors.Is(err, channels.ErrServerFailed) {
			s.blindSends++
		}
	}
	return err
}

// callWithReply has a file in memory only while a request needs it.
func (s *sending) callWithReply(request func(context.Context, channels.Reply) error) error {
	return s.queue.call(s.account, func(ctx context.Context) error {
		reply := s.Reply
		if reply.File == nil {
			return request(ctx, reply)
		}
		content, err := txn.Read(ctx, s.queue.courier.db, func(tx Tx) ([]byte, error) { return tx.Outbox().FileContent(reply.Key) })
		if errors.Is(err, state.ErrNotFound) {
			return &channels.SendError{Refusal: channels.Rejected, Err: errors.New("the file has left the outbox")}
		} else if err != nil {
			return &channels.SendError{Refusal: channels.Unavailable, Err: fmt.Errorf("read the file: %w", err)}
		}
		reply.File = &channels.File{Name: reply.File.Name, Content: content}
		return request(ctx, reply)
	})
}

func (s *sending) afterRefusal(ctx context.Context, refused *channels.SendError) error {
	switch {
	case refused.Refusal == channels.Unavailable:
		s.account.pacer.chat(s.To).hold(refused.RetryAfter)
		return refused
	case refused.Refusal == channels.BadMarkup && !s.AsPlain:
		s.logger().Warn("the platform refused a message's markup; sending it plain", "error", refused)
		s.AsPlain = true
	case refused.Refusal == channels.Moved && !s.moved:
		s.moved = true
		s.To.Chat, s.To.ReplyTo = refused.MovedTo, ""
	default:
		return backoff.Permanent(refused)
	}
	return s.attempt(ctx)
}

// settle finds out what it can about a send of unknown outcome. With no error and no arrival, the
// message is to be sent again.
func (s *sending) settle(ctx context.Context) (arrived bool, err error) {
	finder, canLook := s.account.channel.(channels.Finder)
	if !canLook {
		return false, s.awaitPlatform()
	}
	if err := s.account.pacer.chat(s.To).waitOutHold(ctx); err != nil {
		return false, err
	}
	err = s.callWithReply(func(ctx context.Context, reply channels.Reply) (err error) {
		s.messageID, arrived, err = finder.Find(ctx, reply)
		return err
	})
	refused, isRefusal := errors.AsType[*channels.SendError](err)
	switch {
	case arrived:
		return true, nil
	case isRefusal && refused.Refusal == channels.Unavailable:
		s.account.pacer.chat(s.To).hold(refused.RetryAfter)
		return false, err
	case err != nil && !isRefusal && s.failedChecks < maxFailedChecks:
		s.failedChecks++
		return false, err
	case err != nil:
		s.logger().Warn("could not check whether a message arrived, so it may appear twice", "error", err)
		return false, s.mayRepeatBlindly()
	default:
		return false, nil
	}
}

// awaitPlatform keeps the one blind repeat from being spent on an outage. Typing is the call that
// shows whether the platform answers without posting anything.
func (s *sending) awaitPlatform() error {
	if err := s.mayRepeatBlindly(); err != nil || s.unknownSends == 0 {
		return err
	}
	err := s.queue.call(s.account, func(ctx context.Context) error { return s.account.channel.Typing(ctx, s.To) })
	if refused, ok := errors.AsType[*channels.SendError](err); ok && refused.Refusal != channels.Unavailable {
		return nil
	}
	return err
}

func (s *sending) mayRepeatBlindly() error {
	if s.blindSends >= maxBlindSends {
		return backoff.Permanent(fmt.Errorf("none of %d sends was confirmed", s.unknownSends))
	}
	return nil
}
