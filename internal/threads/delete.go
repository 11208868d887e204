package threads

import (
	"context"
	"slices"
	"time"

	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
)

// eraseTime is how long the answer to a deletion waits for a drive.
const eraseTime = 5 * time.Second

// Delete stops a thread and erases it. Its files go too, unless they are to be kept or a branch uses them.
func (s *Service) Delete(ctx context.Context, user User, id string, keepFiles bool) (deleted Summary, err error) {
	if _, err := s.find(ctx, user, id); err != nil {
		return deleted, err
	}
	stop := func(c Change) error {
		thread, err := find(c, user, id)
		if err != nil {
			return err
		}
		if deleted, err = s.summarize(c, thread); err != nil {
			return err
		}
		return halt(c, deleted)
	}
	if err := txn.Update(ctx, s.Router.DB(), stop); err != nil {
		return deleted, err
	}
	ctx = context.WithoutCancel(ctx) // a thread that has been stopped for this is also erased
	s.awaitRest(ctx, deleted.Session.ID)
	err = txn.Update(ctx, s.Router.DB(), func(c Change) error {
		if err := stop(c); err != nil {
			return err
		}
		announce(c, deleted.Session.ID)
		if keepFiles {
			return sessions.EraseLogs(c, deleted.Session)
		}
		return sessions.Erase(c, deleted.Session)
	})
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, eraseTime)
		defer cancel()
		_ = s.Router.Eraser().Finish(ctx) // what is left is on record, and is tried again
	}
	return deleted, err
}

// awaitRest gives a stopped turn time to end, so that no tool of its writes to a folder that has been erased.
func (s *Service) awaitRest(ctx context.Context, id session.ID) {
	const longest, lookEvery = 5 * time.Second, 10 * time.Millisecond
	for deadline := time.Now().Add(longest); time.Now().Before(deadline); time.Sleep(lookEvery) {
		items, err := txn.Read(ctx, s.Router.DB(), func(tx Tx) ([]state.Item, error) { return tx.Inbox().Of(id) })
		if err != nil || !slices.ContainsFunc(items, func(item state.Item) bool { return item.Input.Status == session.Halted }) {
			return
		}
	}
}
