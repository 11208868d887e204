package router

import (
	"context"
	"path/filepath"

	"parley/agents/llm"
	"parley/agents/router/delivery"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/scope"
)

func (h *host) workspace() string { return h.agent.Scope().WorkspaceID(h.conversation()) }

// Preapproved implements [agents.Host].
func (h *host) Preapproved(ctx context.Context, call llm.ToolCall) (bool, error) {
	wanted := state.StandingApproval{
		Agent: state.StandingFor(h.agent.ID(), h.machineFor(call)), Tool: call.Name, Arguments: call.Arguments, Workspace: state.HoldsIn(call.Name, h.workspace()),
	}
	h.standingRun = h.owner.standingRuns.Begin(wanted.Workspace)
	found, err := txn.Read(ctx, h.router.db, func(tx Tx) (bool, error) { return tx.Standing().Has(wanted) })
	if !found || wanted.Workspace == state.Anywhere {
		h.endStandingRun()
	}
	return found, err
}

func (h *host) endStandingRun() {
	if h.standingRun != nil {
		h.standingRun()
		h.standingRun = nil
	}
}

// Changing implements [agents.Host]. A command that runs by a standing approval does only what was approved.
func (h *host) Changing(ctx context.Context, change func()) error {
	defer h.endStandingRun()
	if h.opener.Input.Speaker.Rank == scope.Admin {
		change()
		return nil
	}
	preapproved := h.standingRun != nil
	if !preapproved {
		if err := h.lapseStanding(ctx); err != nil {
			return err
		}
	}
	change()
	h.endStandingRun()
	ctx = context.WithoutCancel(ctx)
	if !preapproved { // once more, for those that were given meanwhile
		if err := h.lapseStanding(ctx); err != nil {
			return err
		}
	}
	return h.tellOfHeld(ctx)
}

// lapseStanding ends the standing approvals of others in the turn's workspace, and waits for their commands.
func (h *host) lapseStanding(ctx context.Context) error {
	workspace, speaker := h.workspace(), h.opener.Input.Speaker.ID
	found, err := txn.Read(ctx, h.router.db, func(tx Tx) (bool, error) { return tx.Standing().HasIn(workspace, speaker) })
	if found {
		err = h.update(ctx, func(c Change) error { return c.Standing().Lapse(workspace, speaker) })
	}
	if err != nil {
		return err
	}
	return h.owner.standingRuns.Await(ctx, workspace)
}

// tellOfHeld tells the admins, once for each, of the instructions that wait for them.
func (h *host) tellOfHeld(ctx context.Context) error {
	held := h.agent.Scope().Held()
	if len(held) == 0 {
		return nil
	}
	text := h.router.composer.Text(phrases.InstructionsHeld, phrases.Inline(filepath.Base(held[0].Path)), len(held))
	return h.update(ctx, func(c Change) error {
		subject := "held"
		for _, file := range held {
			subject += " " + file.ID
		}
		return h.router.admins.Tell(c, delivery.Ever, subject[:min(len(subject), 1000)], text)
	})
}

// Discloses implements [agents.Host].
func (h *host) Discloses(ctx context.Context, call llm.ToolCall, holds session.Exposure) bool {
	return h.reach.Discloses(ctx, call, holds)
}
