package turns

import (
	"context"
	"errors"
	"time"

	"parley/agents"
	"parley/agents/router/internal/hub"
	"parley/agents/router/state"
	"parley/agents/session"
)

// Spawn implements [agents.Host].
func (h *host) Spawn(ctx context.Context, agentID string, input session.Input) (*agents.Agent, agents.Session, func(), error) {
	agent, known := h.Hub.Agent(agentID)
	if !known || agent.Owner != "" && agentID != h.record.Agent { // allowAgents: "*" does not reach users' own
		return nil, agents.Session{}, nil, errors.New("there is no such agent")
	}
	child := &host{Runner: h.Runner, Hub: h.Hub, agent: agent, record: h.record}
	child.record.ID, child.record.Agent, child.record.Parent, child.record.Created = session.NewID(), agentID, h.record.ID, time.Now()
	child.opener = state.Item{Session: child.record.ID, Input: input, Sender: h.opener.Sender}
	if err := h.Hub.Store.Update(ctx, func(tx state.Tx) error {
		if err := tx.Sessions().Add(child.record); err != nil {
			return err
		}
		if err := tx.Inbox().Add(child.opener); err != nil {
			return err
		}
		items, err := tx.Inbox().Of(child.record.ID)
		if err == nil {
			child.opener = items[0]
		}
		return err
	}); err != nil {
		return nil, agents.Session{}, nil, err
	}
	child.open()
	return agent.Agent, child.session(), func() {
		if child.close(); !child.ended {
			_ = h.wake(h.Lifetime, child.record.ID) // which ends its turn in the log; at worst it stays open
		}
	}, nil
}

// wakeOrphans ends the turns of the sub-agents that were cut off with this one, which no queue knows of.
func (h *host) wakeOrphans(ctx context.Context) error {
	var orphans []session.ID
	if err := h.Hub.Store.View(ctx, func(tx state.Tx) error {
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

func (h *host) wake(ctx context.Context, sessions ...session.ID) error {
	return h.Hub.Update(ctx, func(c *hub.Change) error {
		for _, id := range sessions {
			c.Wake(id, h.opener.Input.Speaker.Rank)
		}
		return nil
	})
}
