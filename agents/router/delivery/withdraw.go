package delivery

import (
	"context"
	"errors"
	"time"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
	"parley/identity"
)

// recheckAfter is how long a message must have waited before it is worth asking whether it is still wanted.
const recheckAfter = 500 * time.Millisecond

var errWithdrawn = errors.New("the message has left the outbox")

// Withdraw takes the replies that wait for a chat, or for one thread of it, out of the outbox, and has their
// previews deleted. Answers to commands, requests with buttons and tidying edits stay.
func Withdraw(c Change, place channels.Place) error {
	waiting, err := c.Outbox().To(channels.Address{Place: place})
	for _, message := range waiting {
		isReply := message.Lane == "" && len(message.Buttons) == 0 && !message.OnlyEdit && (message.Chunk.Text != "" || message.File != nil)
		if !isReply || place.Thread != "" && message.To.Thread != place.Thread {
			continue
		}
		if message.Replaces != "" {
			deletion := Blank(message.To, identity.Identity{})
			deletion.Replaces, message.Replaces = message.Replaces, ""
			c.Post(deletion)
		}
		if err := errors.Join(c.Outbox().Done(message, ""), c.Receipts().SetEnding(message.Answers, state.Paused)); err != nil {
			return err
		}
	}
	return err
}

// awaitTurn waits for the platform's rate. A message that is withdrawn meanwhile is not sent, and one that
// was withdrawn before takes no turn from the others.
func (s *sending) awaitTurn(ctx context.Context, account *account) error {
	if s.withdrawn(ctx) {
		return errWithdrawn
	}
	began := time.Now()
	err := account.pacer.wait(ctx, s.To, s.Urgent)
	if err == nil && time.Since(began) > recheckAfter && s.withdrawn(ctx) {
		return errWithdrawn
	}
	return err
}

func (s *sending) withdrawn(ctx context.Context) bool {
	if time.Since(s.Created) < recheckAfter {
		return false
	}
	left, err := txn.Read(ctx, s.queue.courier.db, func(tx Tx) (bool, error) { return tx.Outbox().Has(s.Key) })
	return err == nil && !left
}
