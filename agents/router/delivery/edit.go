package delivery

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/agents/router/txn"
	"parley/channels"
)

// After this many failed edits, a reply is better sent as a new message.
const maxEditAttempts = 8

// replace edits a kept message into this one, or deletes it if this has no text. A reply does not wait
// a second or more for a rate limit on edits, but is sent as a new message.
func (s *sending) replace() error {
	if s.account = s.queue.courier.account(s.To.Account); s.account == nil {
		return errNoAccount
	}
	ctx := s.queue.ctx
	keptID, err := s.queue.courier.keptID(ctx, s.Replaces)
	_, canEdit := s.account.channel.(channels.Editor)
	switch onlyEdit, kept := s.OnlyEdit || s.Chunk.Text == "", canEdit && keptID != ""; {
	case onlyEdit && !kept:
		return err
	case onlyEdit:
		s.messageID = keptID
		return s.edit(keptID, s.Reply, true)
	case !kept:
		return s.send()
	}
	if !s.wasSentAnew(ctx, keptID) && s.edit(keptID, s.Reply, false) == nil {
		s.messageID = keptID
		return nil
	}
	// What cannot be finished must not stay half-written. If this fails for good, it was gone or out of reach.
	gone := channels.Reply{To: s.To}
	stays := s.edit(keptID, gone, false) != nil
	if err = s.send(); stays && s.messageID != keptID {
		_ = s.edit(keptID, gone, true)
	}
	return err
}

// wasSentAnew reports whether an earlier process has posted the reply, and not got to delete its preview.
func (s *sending) wasSentAnew(ctx context.Context, keptID string) bool {
	if !s.doubtful {
		return false
	}
	arrived, _ := s.settle(ctx) // if that cannot be told, it is far likelier that it has not
	return arrived && s.messageID != keptID
}

func (s *sending) edit(messageID string, reply channels.Reply, waitsOutLimits bool) error {
	q := s.queue
	_, err := backoff.Retry(q.ctx, func() (struct{}, error) {
		account := cmp.Or(q.courier.account(q.account), s.account)
		editor, canEdit := account.channel.(channels.Editor)
		if !canEdit {
			return struct{}{}, backoff.Permanent(errors.ErrUnsupported)
		}
		if err := s.awaitTurn(q.ctx, account); err != nil {
			return struct{}{}, backoff.Permanent(err)
		}
		err := q.call(account, func(ctx context.Context) error {
			if reply.Chunk.Text == "" {
				return editor.Delete(ctx, messageID, reply.To)
			}
			return editor.Edit(ctx, messageID, reply)
		})
		switch refused, isRefusal := errors.AsType[*channels.SendError](err); {
		case !isRefusal: // an edit is safe to repeat, whatever became of it
		case refused.Refusal == channels.Unavailable && refused.RetryAfter == 0:
		case refused.Refusal == channels.Unavailable && (waitsOutLimits || refused.RetryAfter < time.Second):
			err = errors.Join(err, &backoff.RetryAfterError{Duration: refused.RetryAfter})
		case refused.Refusal == channels.BadMarkup && !reply.AsPlain:
			reply.AsPlain = true
		default:
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxTries(maxEditAttempts), backoff.WithMaxElapsedTime(0))
	return err
}

// keptID returns the id of a kept message, or "" if it has not been sent.
func (c *Courier) keptID(ctx context.Context, key string) (string, error) {
	return txn.Read(ctx, c.db, func(tx Tx) (string, error) { return tx.Outbox().KeptID(key) })
}
