package sessions

import (
	"errors"
	"slices"

	"parley/agents/router/delivery"
	"parley/agents/router/state"
	"parley/agents/session"
)

// Inputs returns the inputs of items.
func Inputs(items []state.Item) session.Inbox {
	inbox := make(session.Inbox, len(items))
	for i, item := range items {
		inbox[i] = item.Input
	}
	return inbox
}

// Running returns the item whose turn is under way.
func Running(items []state.Item) (state.Item, bool) {
	for _, item := range items {
		if item.Input.Status == session.Claimed {
			return item, true
		}
	}
	return state.Item{}, false
}

// Halt drops waiting items, and stops the turns that claimed ones have opened. That is stored, so a
// crash does not bring a turn back.
func Halt(c Change, items ...state.Item) error {
	for _, item := range items {
		var err error
		switch item.Input.Status {
		case session.Waiting:
			err = errors.Join(c.Inbox().Remove(item.Input.ID), c.Receipts().SetEnding(item.Receipt, state.Dropped))
		case session.Claimed:
			err = haltTurn(c, item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// haltTurn also ends what the turn waits for, and a decision that it has not yet acted on.
func haltTurn(c Change, opener state.Item) error {
	c.Interrupt(opener.Session, opener.Input.ID)
	if err := c.Inbox().Move(opener.Session, opener.Input.ID, session.Claimed, session.Halted); err != nil {
		return err
	}
	if err := CloseApprovals(c, func(a state.Approval) bool { return a.Turn == opener.Input.ID }); err != nil {
		return err
	}
	items, err := c.Inbox().From(opener.Input.Speaker.ID, opener.Session)
	if err != nil {
		return err
	}
	return Halt(c, slices.DeleteFunc(items, func(item state.Item) bool {
		return item.DecidesFor != opener.Input.ID || item.Input.Status != session.Waiting
	})...)
}

// CloseApprovals closes the open approvals that match.
func CloseApprovals(c Change, matches func(state.Approval) bool) error {
	open, err := c.Approvals().List()
	for i := 0; i < len(open) && err == nil; i++ {
		if matches(open[i]) {
			err = CloseApproval(c, open[i])
		}
	}
	return err
}

// CloseApproval removes one that the change has found open, and takes down its buttons.
func CloseApproval(c Change, approval state.Approval) error {
	for _, post := range approval.Posts {
		c.Post(delivery.WithoutButtons(post))
	}
	return c.Approvals().Remove(approval)
}
