package delivery

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/agents/router/state"
	"parley/channels"
)

const (
	// retryFor is how long a platform may be out of reach before a message is given up.
	retryFor        = 24 * time.Hour
	maxUnknownSends = 10
	// maxBlindSends bounds those that got no answer at all, and so may well have arrived, where the
	// outcome cannot be looked up.
	maxBlindSends = 2
	// maxFailedChecks keeps a broken history call from holding a chat's replies for a day.
	maxFailedChecks = 12
)

// sending is the attempts to deliver one message.
type sending struct {
	round   *round
	account *account
	reply   channels.Reply
	logger  *slog.Logger

	messageID    string
	doubtful     bool
	unknownSends int
	blindSends   int
	failedChecks int
	moved        bool
}

// run returns nil once the message has arrived.
func (s *sending) run(ctx context.Context) error {
	warned := false
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, s.attempt(ctx) },
		backoff.WithMaxElapsedTime(retryFor),
		backoff.WithNotify(func(err error, _ time.Duration) {
			if !warned {
				s.logger.Warn("a send failed; trying again", "error", err)
			}
			warned = true
		}))
	return err
}

func (s *sending) attempt(ctx context.Context) error {
	if s.doubtful {
		if arrived, err := s.settle(ctx); arrived || err != nil {
			return err
		}
		s.doubtful = false
	}
	if err := s.account.pacer.wait(ctx, s.reply.To); err != nil {
		return err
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
	return s.round.call(s.account, func(ctx context.Context) error {
		reply := s.reply
		if reply.File == nil {
			return request(ctx, reply)
		}
		content, err := state.Read(ctx, s.round.store, func(tx state.Tx) ([]byte, error) { return tx.Outbox().FileContent(reply.Key) })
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
		s.account.pacer.hold(s.reply.To, refused.RetryAfter)
		return refused
	case refused.Refusal == channels.BadMarkup && !s.reply.AsPlain:
		s.logger.Warn("the platform refused a message's markup; sending it plain", "error", refused)
		s.reply.AsPlain = true
	case refused.Refusal == channels.Moved && !s.moved:
		s.moved = true
		s.reply.To.Chat, s.reply.To.ReplyTo = refused.MovedTo, ""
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
	if err := s.account.pacer.waitOutHold(ctx, s.reply.To); err != nil {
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
		s.account.pacer.hold(s.reply.To, refused.RetryAfter)
		return false, err
	case err != nil && !isRefusal && s.failedChecks < maxFailedChecks:
		s.failedChecks++
		return false, err
	case err != nil:
		s.logger.Warn("could not check whether a message arrived, so it may appear twice", "error", err)
		return false, s.mayRepeatBlindly()
	default:
		return false, s.mayRepeat()
	}
}

// awaitPlatform keeps the one blind repeat from being spent on an outage. Typing is the call that
// shows whether the platform answers without posting anything.
func (s *sending) awaitPlatform() error {
	if err := s.mayRepeatBlindly(); err != nil || s.unknownSends == 0 {
		return err
	}
	err := s.round.call(s.account, func(ctx context.Context) error { return s.account.channel.Typing(ctx, s.reply.To) })
	if refused, ok := errors.AsType[*channels.SendError](err); ok && refused.Refusal != channels.Unavailable {
		return nil
	}
	return err
}

func (s *sending) mayRepeatBlindly() error {
	if s.blindSends >= maxBlindSends {
		return s.giveUp()
	}
	return s.mayRepeat()
}

func (s *sending) mayRepeat() error {
	if s.unknownSends >= maxUnknownSends {
		return s.giveUp()
	}
	return nil
}

func (s *sending) giveUp() error {
	return backoff.Permanent(fmt.Errorf("none of %d sends was confirmed", s.unknownSends))
}
