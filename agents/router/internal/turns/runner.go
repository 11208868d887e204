// Package turns hosts an agent's turn: it gives it its session's log and inbox, its budget and the
// chat's own tools, and turns what it says into messages.
package turns

import (
	"context"
	"errors"
	"slices"

	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/intake"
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
	if h.opener.Input.Status == session.Claimed && !h.opener.Retry.At.IsZero() {
		return false, nil // Retry wakes it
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
