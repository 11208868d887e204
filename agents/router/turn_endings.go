package router

import (
	"errors"

	"parley/agents/router/state"
	"parley/agents/session"
)

// setEndings records why a turn has not answered its last message, nor the others that it had taken.
func (h *host) setEndings(c Change, last state.Item, reason session.Reason) error {
	err := c.Receipts().SetEnding(last.Receipt, string(reason))
	for _, item := range h.items {
		if !waits(item) && item.Input.Kind != session.Inject && item.Input.ID > h.answered && item.Receipt != last.Receipt {
			err = errors.Join(err, c.Receipts().SetEnding(item.Receipt, string(reason)))
		}
	}
	return err
}
