package delivery

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/agents/router/state"
	"parley/channels"
)

// After this many failed edits, a reply is better sent as a new message.
const maxEditAttempts = 8

// replace edits a kept message into this one, or deletes it if this has no text. A reply does not wait
// a second or more for a rate limit on edits, but is sent as a new message.
func (s *sending) replace(ctx context.Context, message state.Outgoing) error {
	keptID, err := s.round.KeptID(ctx, message.Replaces)
	editor, canEdit := s.account.channel.(channels.Editor)
	switch onlyEdit, kept := message.OnlyEdit || message.Chunk.Text == "", canEdit && keptID != ""; {
	case onlyEdit && !kept:
		return err
	case onlyEdit:
		s.messageID = keptID
		return s.edit(editor, keptID, s.reply, true)
	case !kept:
		return s.run(ctx)
	}
	if !s.wasSentAnew(ctx, keptID) && s.edit(editor, keptID, s.reply, false) == nil {
		s.messageID = keptID
		return nil
	}
	// What cannot be finished must not stay half-written. If this fails for good, it was gone or out of reach.
	gone := channels.Reply{To: s.reply.To}
	stays := s.edit(editor, keptID, gone, false) != nil
	if err = s.run(ctx); stays && s.messageID != keptID {
		_ = s.edit(editor, keptID, gone, true)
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

func (s *sending) edit(editor channels.Editor, messageID string, reply channels.Reply, waitsOutLimits bool) error {
	r, account := s.round, s.account
	_, err := backoff.Retry(r.ctx, func() (struct{}, error) {
		if err := account.pacer.wait(r.ctx, reply.To); err != nil {
			return struct{}{}, err
		}
		err := r.call(account, func(ctx context.Context) error {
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

// KeptID returns the id of a kept message, or "" if it has not been sent.
func (c *Courier) KeptID(ctx context.Context, key string) (string, error) {
	return state.Read(ctx, c.store, func(tx state.Tx) (string, error) { return tx.Outbox().KeptID(key) })
}
