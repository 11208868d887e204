package turns

import (
	"errors"
	"slices"
	"strings"

	"parley/agents/router/internal/intake"
	"parley/agents/router/state"
	"parley/agents/session"
)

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
	if user, overHTTP := strings.CutPrefix(input.Speaker.ID, state.APIPerson("")); overHTTP {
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
