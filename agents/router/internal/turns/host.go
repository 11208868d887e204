package turns

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/router/internal/budget"
	"parley/agents/router/internal/grants"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/intake"
	"parley/agents/router/internal/jobs"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/scope"
)

// host is the [session.Log] and [agents.Host] of one turn. It stores each answer in the outbox within
// the transaction that logs it, so that a crash can neither lose nor repeat it.
type host struct {
	*Runner
	Hub    *hub.Hub
	agent  setup.Agent
	record state.Session
	// opener is the turn's first item as prepared, and items the inbox as last read or changed.
	opener state.Item
	items  []state.Item
	meter  *budget.Meter
	models modelWatch
	display
	// machines are the connectors that the turn may use.
	machines machines

	// notices go out with the turn's first commit.
	notices []state.Outgoing
	ended   bool
	// revoked says that the opener is of a user of the HTTP API who has no token any more.
	revoked bool
}

func (h *host) conversation() scope.Conversation {
	conversation := scope.Conversation{Session: string(h.record.Folder), Room: h.record.Room, Rank: h.opener.Input.Speaker.Rank}
	if h.record.Place.Direct {
		conversation.Owner = h.opener.Input.Speaker.ID // in a session that all DMs share, too
	}
	return conversation
}

// open gives the turn its meter, and must be followed by close.
func (h *host) open() {
	payer := state.Payer{Agent: h.agent.ID(), Room: h.record.Room}
	if h.opener.Sender != nil {
		payer.Person = h.opener.Input.Speaker.ID
	}
	h.meter = budget.NewMeter(h.Hub, payer)
}

func (h *host) session() agents.Session {
	return agents.Session{
		ID: h.record.ID, Conversation: h.conversation(), Log: h, Meter: h.meter, Host: h, Tools: append(h.tools(), jobs.Tools(h.Hub, h.record, h.opener)...),
		Sources: append(grants.Sources(h.Hub.Gateway, h.opener), h.machines.sources()...), Unattended: h.opener.Unattended, Emit: h.Hub.Registry.Emit,
	}
}

// close records what the turn has spent since its last commit. Other turns may be waiting for that.
func (h *host) close() {
	if !h.meter.Unrecorded() {
		return
	}
	var heldUp sync.Once
	// The pause must not grow: after an outage a node takes no turn until those that were cut off have closed.
	if _, err := backoff.Retry(h.Lifetime, func() (struct{}, error) {
		return struct{}{}, h.Hub.Update(context.WithoutCancel(h.Lifetime), h.meter.Record)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
		heldUp.Do(func() { h.Hub.Logger.Error("turn held up; trying again", "error", err) })
	})); err != nil {
		h.Hub.Logger.Error("could not record what a turn has spent", "error", err)
	}
}

func (h *host) inbox() session.Inbox {
	inbox := intake.Inputs(h.items)
	if at := slices.IndexFunc(inbox, func(input session.Input) bool { return input.ID == h.opener.Input.ID }); at >= 0 {
		inbox[at] = h.opener.Input
	}
	return inbox
}

func (h *host) Waiting(ctx context.Context) (session.Inbox, error) {
	waiting, err := state.Read(ctx, h.Hub.Store, func(tx state.Tx) ([]state.Item, error) { return tx.Inbox().Waiting(h.record.ID) })
	if err != nil {
		return nil, err
	}
	h.items = h.passOverStranded(append(slices.DeleteFunc(h.items, waits), waiting...))
	return intake.Inputs(slices.DeleteFunc(slices.Clone(h.items), func(item state.Item) bool { return !waits(item) })), nil
}

func waits(item state.Item) bool { return item.Input.Status == session.Waiting }

func (h *host) Events(ctx context.Context) ([]session.Event, error) {
	return state.Read(ctx, h.Hub.Store, func(tx state.Tx) ([]session.Event, error) { return tx.Sessions().Tail(h.record.ID) })
}

func (h *host) Preapproved(ctx context.Context, call llm.ToolCall) (bool, error) {
	grantee := state.Grantee(h.agent.ID(), h.machines.running(call))
	return state.Read(ctx, h.Hub.Store, func(tx state.Tx) (bool, error) { return tx.Standing().Has(grantee, call.Name, call.Arguments) })
}

func (h *host) Append(ctx context.Context, batch session.Batch) error {
	_, ends := batch.Events[len(batch.Events)-1].Data.(session.TurnEnd)
	post := func(*hub.Change) error { return nil }
	if batch.Answer != nil {
		var err error
		if post, err = h.answer(ctx, *batch.Answer); err != nil {
			return err
		}
	}
	keepArtifacts, tellAdmins := h.artifacts(batch.Events), h.models.note(h.Hub, batch.Events)
	if err := h.Hub.Update(ctx, func(c *hub.Change) error {
		c.Post(h.notices...)
		if err := h.store(c, batch, ends); err != nil {
			return err
		}
		for _, step := range []func(*hub.Change) error{h.recovered, keepArtifacts, post, tellAdmins, h.meter.Record} {
			if err := step(c); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	h.notices, h.ended = nil, ends
	for i := range h.items {
		if input := &h.items[i].Input; slices.Contains(batch.Claims, input.ID) {
			input.Status = h.statusOnceClaimed(input.ID)
		}
	}
	if batch.Answer != nil && batch.Answer.Reason == session.Answered && !ends {
		h.show(ctx) // for the steer that has kept the turn open
	}
	return nil
}

func (h *host) store(c *hub.Change, batch session.Batch, ends bool) error {
	if err := c.Tx.Sessions().Append(h.record.ID, batch.Events); err != nil {
		return err
	}
	for _, id := range batch.Claims {
		if err := c.Inbox().Move(id, session.Waiting, h.statusOnceClaimed(id)); err != nil {
			return err
		}
	}
	if ends {
		return c.Inbox().Release(h.record.ID)
	}
	return nil
}

func (h *host) statusOnceClaimed(id session.InputID) session.Status {
	if id == h.opener.Input.ID {
		return session.Claimed
	}
	return session.Joined
}
