package router

import (
	"slices"
	"sync"

	"parley/agents"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/scope"
)

// stored is a session's record and its inbox.
type stored struct {
	record state.Session
	items  []state.Item
}

func readStored(tx Change, id session.ID) (s stored, err error) {
	err = tx.Together(
		txn.Into(&s.record, func() (state.Session, error) { return tx.Sessions().Get(id) }),
		txn.Into(&s.items, func() ([]state.Item, error) { return tx.Inbox().Of(id) }),
	)
	return s, err
}

// headStart lets an idle session's turn begin while the transaction of its message is still open, so that
// the message and the turn's first step share one commit. The model is still asked only after that. A turn
// that takes too long to get there, or finds no free worker, has a commit of its own.
type headStart struct {
	registry *agents.Registry
	// offered holds what no view can see yet, by session.
	offered sync.Map
}

// give must be the last thing that a change does. If it reports true, end has to follow the commit. That
// still wakes the session, for a turn that has lost the offer and looked too early.
func (s *headStart) give(c Change, id session.ID, rank scope.Rank) (given bool, err error) {
	if !c.AwaitNext() {
		return false, nil
	}
	uncommitted, err := readStored(c, id)
	if err != nil || slices.ContainsFunc(uncommitted.items, func(item state.Item) bool { return !waits(item) }) {
		return false, err
	}
	s.offered.Store(id, uncommitted)
	s.registry.Wake(id, rank)
	return true, nil
}

// read takes what has been offered, or else what is committed.
func (s *headStart) read(tx Change, id session.ID) (stored, error) {
	offered, _ := s.offered.LoadAndDelete(id)
	if uncommitted, found := offered.(stored); found {
		return uncommitted, nil
	}
	return readStored(tx, id)
}

// end has a turn that has begun look again if the commit has failed.
func (s *headStart) end(id session.ID, failure error) {
	if s.offered.Delete(id); failure != nil {
		s.registry.Interrupt(id, agents.AnyTurn)
	}
}
