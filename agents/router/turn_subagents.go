package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/agents"
	"parley/agents/router/helpdesk"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
)

// Agent implements [agents.Host].
func (h *host) Agent(id string) (*agents.Agent, error) {
	agent, err := h.subAgent(id)
	return agent.Agent, err
}

func (h *host) subAgent(id string) (setup.Agent, error) {
	agent, known := h.router.setup.Agents.Load(id)
	if !known || agent.Owner != "" && id != h.record.Agent { // allowAgents: "*" does not reach users' own
		return agent, errors.New("there is no such agent")
	}
	return agent, nil
}

// child returns the records of a sub-agent's session, which has this one's audience and files.
func (h *host) child(agentID string, input session.Input) (state.Session, state.Item) {
	record := h.record
	record.ID, record.Agent, record.Parent, record.Created = session.NewID(), agentID, h.record.ID, time.Now()
	return record, state.Item{Session: record.ID, Input: input, Sender: h.opener.Sender, Space: h.opener.Space, Unattended: h.opener.Unattended}
}

// runsInParent reports whether the turn is a sub-agent's that runs within its parent's call, and nowhere else.
func (h *host) runsInParent() bool { return h.record.Parent != "" && h.opener.ReportsTo == nil }

// Spawn implements [agents.Host].
func (h *host) Spawn(ctx context.Context, agentID string, input session.Input) (agents.Session, func(), error) {
	agent, err := h.subAgent(agentID)
	if err != nil {
		return agents.Session{}, nil, err
	}
	child := &host{owner: h.owner, router: h.router, logger: h.logger, agent: agent, reach: h.reach}
	child.record, child.opener = h.child(agentID, input)
	if err := h.update(ctx, func(tx Change) error {
		if _, err := tx.Sessions().Get(h.record.ID); err != nil { // it has been erased
			return err
		}
		if err := errors.Join(tx.Sessions().Add(child.record), tx.Inbox().Add(child.opener)); err != nil {
			return err
		}
		items, err := tx.Inbox().Of(child.record.ID)
		if err == nil {
			child.opener = items[0]
		}
		return err
	}); err != nil {
		return agents.Session{}, nil, err
	}
	if child.reference, err = helpdesk.OpenIn(ctx, h.router.db, agent); err != nil {
		return agents.Session{}, nil, err
	}
	child.open()
	return child.session(), func() {
		if child.close(); !child.ended {
			_ = h.wake(h.owner.lifetime, child.record.ID) // which ends its turn in the log; at worst it stays open
		}
	}, nil
}

// Start implements [agents.Host]. The task has its starter's address, by which their rank is checked and /stop finds it.
func (h *host) Start(ctx context.Context, agentID string, input session.Input, limit int) error {
	record, item := h.child(agentID, input)
	item.ReplyTo = h.opener.ReplyTo
	item.ReportsTo = &state.Report{
		Session: h.record.ID, Options: h.opener.Input.Options, PrivateThread: h.record.InPrivateThread(),
		Room: state.RoomContext{Place: h.opener.Room.Place, Conversation: h.opener.Room.Conversation},
	}
	return h.update(ctx, func(c Change) error {
		own, err := c.Inbox().From(input.Speaker.ID, "")
		if err == nil && len(tasksIn(own)) >= limit {
			return fmt.Errorf("one person may have %d tasks in the background; wait for one to end", limit)
		}
		// A /stop that came after the turn last looked must not leave a task behind.
		if err = cmp.Or(err, c.Inbox().Move(h.record.ID, h.opener.Input.ID, session.Claimed, session.Claimed), c.Sessions().Add(record)); err != nil {
			return err
		}
		return txn.Enqueue(c, item)
	})
}

func tasksIn(items []state.Item) []state.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item state.Item) bool { return item.ReportsTo == nil || item.Input.Status == session.Halted })
}

// reportBack hands a background task's result to the conversation that has started it, in the transaction
// that ends the task. Of one that was stopped, the model only gets a note.
func (h *host) reportBack(c Change, answer session.Answer) error {
	const maxResultBytes = 32 << 10
	task, to := h.opener, h.opener.ReportsTo
	result, _ := answer.Visible()
	input := session.Input{
		Kind: session.Followup, Speaker: task.Input.Speaker, Time: time.Now(), Options: to.Options,
		ResultOf: &session.Task{Personal: task.Input.Task.Personal}, Inherits: answer.Holds,
		Text:    "(The background task has ended. Tell me what came of it.)",
		Context: []session.Quote{{Name: "the task", Text: session.Clip(task.Input.Text, 300)}},
	}
	switch answer.Reason {
	case session.Answered:
		input.Context = append(input.Context, session.Quote{Name: "its result", Text: session.Clip(result, maxResultBytes)})
	case session.Stopped:
		input.Kind, input.Text = session.Inject, "(The background task was stopped.)"
	default:
		input.Text = fmt.Sprintf("(The background task has ended without a result: %s. Tell me so.)", cmp.Or(string(answer.Failure), string(answer.Reason)))
	}
	for i := range input.Context {
		input.Context[i].Rank = task.Input.Speaker.Rank
	}
	return txn.Enqueue(c, state.Item{Session: to.Session, Input: input, Sender: task.Sender, ReplyTo: task.ReplyTo, Space: task.Space, Room: to.Room})
}

// wakeOrphans ends the turns of the sub-agents that were cut off with this one, which no queue knows of.
func (h *host) wakeOrphans(ctx context.Context) error {
	var orphans []session.ID
	if err := txn.View(ctx, h.router.db, func(tx Tx) error {
		children, err := tx.Sessions().List(state.SessionFilter{Folder: h.record.Folder, Parent: h.record.ID})
		for i := 0; i < len(children) && err == nil; i++ {
			var items []state.Item
			if items, err = tx.Inbox().Of(children[i].ID); len(items) > 0 {
				orphans = append(orphans, children[i].ID)
			}
		}
		return err
	}); err != nil || len(orphans) == 0 {
		return err
	}
	return h.wake(ctx, orphans...)
}

func (h *host) wake(ctx context.Context, ids ...session.ID) error {
	return h.update(ctx, func(c Change) error {
		for _, id := range ids {
			c.Wake(id, h.opener.Input.Speaker.Rank)
		}
		return nil
	})
}
