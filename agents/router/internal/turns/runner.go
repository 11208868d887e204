// Package turns hosts an agent's turn: it gives it its session's log and inbox, its budget and the
// chat's own tools, and turns what it says into messages.
package turns

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"parley/agents"
	"parley/agents/router/internal/delivery"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/intake"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/internal/preview"
	"parley/agents/router/state"
	"parley/agents/session"
)

// Runner runs the turns of all sessions.
type Runner struct {
	Current func() *hub.Hub
	// Lifetime ends when the router closes. Until then, what a stopped turn has spent is recorded.
	Lifetime context.Context
}

// Run runs a session's next turn for an [agents.Registry], and reports whether another may be waiting.
func (r *Runner) Run(ctx context.Context, id session.ID) (more bool, err error) {
	h := &host{Runner: r, Hub: r.Current()}
	if err := h.Hub.Store.View(ctx, func(tx state.Tx) error { return h.load(tx, id) }); errors.Is(err, state.ErrNotFound) {
		return false, nil // it has been erased
	} else if err != nil || h.opener.Input.ID == 0 {
		return false, err
	}
	h.Hub = h.Hub.ForTurn(state.TurnRef{Session: id, Turn: h.opener.Input.ID})
	var known bool
	if h.agent, known = h.Hub.Agent(h.record.Agent); !known {
		if h.agentAppears(ctx) {
			return true, nil
		}
		return false, h.Hub.Update(ctx, h.abandon)
	}
	if h.stranded(h.opener) {
		// Its work is kept for the account's return, unless that would hold up others in the session.
		others := slices.DeleteFunc(slices.Clone(h.items), h.stranded)
		if _, wait := intake.Inputs(others).Opener(); !wait {
			h.Hub.Logger.Warn("a message waits for an account that is not set up", "account", h.opener.ReplyTo.Account.String())
			return false, nil
		}
		h.Hub.Logger.Warn("stopping a turn whose account is not set up, since others wait", "account", h.opener.ReplyTo.Account.String())
		h.opener.Input.Status = session.Halted
	}
	h.open()
	defer h.close()
	if h.opener.Input.Status == session.Waiting {
		if ready, err := h.prepare(ctx); !ready {
			return true, err
		}
	} else if err := h.wakeOrphans(ctx); err != nil {
		return false, err
	}
	return h.run(ctx)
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

// load finds the item whose turn is open or next, and checks its sender's rank again.
func (h *host) load(tx state.Tx, id session.ID) (err error) {
	if h.record, err = tx.Sessions().Get(id); err != nil {
		return err
	}
	if h.items, err = tx.Inbox().Of(id); err != nil {
		return err
	}
	h.items = h.passOverStranded(h.items)
	at := slices.IndexFunc(h.items, func(item state.Item) bool {
		return item.Input.Status == session.Claimed || item.Input.Status == session.Halted
	})
	if next, waits := intake.Inputs(h.items).Opener(); at < 0 && waits {
		at = slices.IndexFunc(h.items, func(item state.Item) bool { return item.Input.ID == next.ID })
	} else if at < 0 {
		return nil
	}
	h.opener = h.items[at]
	input := &h.opener.Input
	rank := input.Speaker.Rank
	if user, overHTTP := strings.CutPrefix(input.Speaker.ID, string(state.API)+":"); overHTTP {
		now, err := tx.Threads().Rank(user)
		if h.revoked = errors.Is(err, state.ErrNotFound); err != nil && !h.revoked {
			return err
		}
		rank = min(rank, now)
	} else if h.opener.Sender != nil && h.record.Place.Account.Platform != state.API {
		now, err := h.Hub.Identify(tx, h.opener.ReplyTo.Account, *h.opener.Sender)
		if rank = min(rank, now.Rank); err != nil {
			return err
		}
	}
	// An open turn does not go on with rights that are lost, nor a sub-agent's outside its parent's call.
	if input.Status == session.Claimed && (h.revoked || rank < input.Speaker.Rank || h.record.Parent != "") {
		input.Status = session.Halted
	}
	input.Speaker.Rank = rank
	h.machines, err = h.ownMachines(tx)
	return err
}

// stranded reports whether an item came through an account that has left the config.
func (h *host) stranded(item state.Item) bool {
	_, known := h.Hub.Account(item.ReplyTo.Account)
	return !known && item.ReplyTo.Account.Platform != ""
}

// passOverStranded hides the messages that cannot be answered, if there is other work. They stay in the inbox.
func (h *host) passOverStranded(items []state.Item) []state.Item {
	passed := func(item state.Item) bool {
		return item.Input.Status == session.Waiting && item.Input.Kind != session.Inject && item.Input.Decision == nil && h.stranded(item)
	}
	if !slices.ContainsFunc(items, passed) {
		return items
	}
	rest := slices.DeleteFunc(slices.Clone(items), passed)
	if !slices.ContainsFunc(rest, func(item state.Item) bool { return item.Input.Kind != session.Inject }) {
		return items
	}
	return rest
}

func (h *host) run(ctx context.Context) (more bool, err error) {
	turn, err := h.agent.NextTurn(ctx, h.session(), h.inbox())
	if err != nil || turn == nil {
		return false, err
	}
	h.show(ctx)
	defer h.hide()
	err = turn.Run(ctx)
	_, more = intake.Inputs(h.items).Opener()
	return more, err
}

// abandon clears the inbox of a session whose agent has left the config. No other agent takes it
// over, since that would carry its history into another scope.
func (h *host) abandon(c *hub.Change) error {
	var notices []state.Outgoing
	for _, item := range h.items {
		if err := c.Inbox().Remove(item.Input.ID); err != nil {
			return err
		}
		if !item.Unattended && item.Input.Kind != session.Inject {
			notices = append(notices, c.Courier.Compose(delivery.Draft{To: item.ReplyTo, Text: c.Text(phrases.AgentUnavailable)})...)
		}
	}
	if _, err := c.CloseApprovals(func(a state.Approval) bool { return a.Session == h.record.ID }); err != nil {
		return err
	}
	notices, err := preview.Finish(c.Tx, h.record.ID, notices)
	c.Post(notices...)
	return err
}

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
