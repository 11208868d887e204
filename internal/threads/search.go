package threads

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/internal/store"
	"parley/scope"
)

// Status is what a thread is doing.
type Status string

// The states of a thread.
const (
	Idle    Status = "idle"
	Busy    Status = "busy"
	Waiting Status = "interrupted" // for an approval
	Failed  Status = "error"       // its last turn
)

// Summary is a thread without its log.
type Summary struct {
	store.Thread
	Title string
	// Excerpt is where a search has found its words among the messages.
	Excerpt string
	Status  Status
	// NextMode is the mode of the next run.
	NextMode  scope.Mode
	Approvals []Approval
	inbox     []state.Item
}

// Query selects threads. What is empty selects all.
type Query struct {
	Metadata      map[string]json.RawMessage
	Status        Status
	Limit, Offset int
	// Text is words that the title, or one message, must all have.
	Text string
}

// Search lists the threads that a user may read, the most recently used first.
func (s *Service) Search(ctx context.Context, user User, query Query) (found []Summary, err error) {
	const pageSize = 200
	filter := store.ThreadFilter{User: user.Name, Channels: user.Operator, Limit: pageSize}
	err = txn.View(ctx, s.Router.DB(), func(tx Tx) error {
		for ; ctx.Err() == nil; filter.Offset += pageSize {
			page, err := tx.Threads().List(filter)
			if err != nil || len(page) == 0 {
				return err
			}
			if found, err = query.collect(s, tx, page, found); err != nil || len(found) == query.Limit {
				return err
			}
		}
		return ctx.Err()
	})
	return found, err
}

func (q *Query) collect(s *Service, tx Tx, page []store.Thread, found []Summary) ([]Summary, error) {
	for _, thread := range page {
		if len(found) == q.Limit || !holds(thread.Metadata, q.Metadata) {
			continue
		}
		s.Setup().Agents.Load(thread.Session.Agent)
		summary, err := s.summarize(tx, thread)
		if err != nil {
			return nil, err
		}
		switch matches, err := summary.find(tx, q.Text); {
		case err != nil:
			return nil, err
		case !matches, q.Status != "" && q.Status != summary.Status:
		case q.Offset > 0:
			q.Offset--
		default:
			found = append(found, summary)
		}
	}
	return found, nil
}

func holds(metadata, wanted map[string]json.RawMessage) bool {
	for key, value := range wanted {
		var has, wants any
		if json.Unmarshal(metadata[key], &has) != nil || json.Unmarshal(value, &wants) != nil || !reflect.DeepEqual(has, wants) {
			return false
		}
	}
	return true
}

func (s *Service) summarize(tx Tx, thread store.Thread) (summary Summary, err error) {
	id := thread.Session.ID
	summary = Summary{Thread: thread, Status: Idle, NextMode: thread.Mode}
	glance, err := tx.Threads().Glance(id)
	if err != nil {
		return summary, err
	}
	summary.Title = titleOf(thread, glance)
	if summary.inbox, err = tx.Inbox().Of(id); err != nil {
		return summary, err
	}
	open, err := tx.Approvals().List()
	for _, approval := range open {
		if approval.Session == id {
			summary.Approvals = append(summary.Approvals, describe(approval))
		}
	}
	if agent, known := s.Setup().Agents.Loaded(thread.Session.Agent); known {
		summary.NextMode = agent.Resolve(session.Options{Mode: thread.Mode}).Mode
	}
	switch {
	case len(summary.working()) > 0:
		summary.Status = Busy
	case len(summary.Approvals) > 0:
		summary.Status = Waiting
	case failed(glance.LastEnd):
		summary.Status = Failed
	}
	return summary, err
}

// working returns the inputs that wait for a turn, or have one that does not wait for an approval.
func (s Summary) working() []state.Item {
	return slices.DeleteFunc(slices.Clone(s.inbox), func(item state.Item) bool {
		return item.Input.Kind == session.Inject || item.Input.Status == session.Joined || s.asks(item.Input.ID)
	})
}

// occupied leaves out a run that is being stopped, which is in nobody's way.
func (s Summary) occupied() bool {
	return slices.ContainsFunc(s.working(), func(item state.Item) bool { return item.Input.Status != session.Halted })
}

func (s Summary) asks(turn session.InputID) bool {
	return slices.ContainsFunc(s.Approvals, func(a Approval) bool { return a.Turn == turn })
}

// AwaitsAnswer reports whether the thread waits for nothing but the answer to a question.
func (s Summary) AwaitsAnswer() bool {
	return s.Status == Waiting && !slices.ContainsFunc(s.Approvals, func(a Approval) bool { return a.Choice == nil })
}

// ActiveRun returns the oldest run that has not ended, or 0.
func (s Summary) ActiveRun() session.InputID {
	for _, item := range s.inbox {
		if item.Input.Kind != session.Inject {
			return item.Input.ID
		}
	}
	return 0
}

func failed(reason session.Reason) bool {
	return !slices.Contains([]session.Reason{"", session.Answered, session.Compacted, session.Stopped, session.Forked, session.AwaitingApproval}, reason)
}
