package router

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"parley/agents"
	"parley/agents/router/budget"
	"parley/agents/router/delivery"
	"parley/agents/router/helpdesk"
	"parley/agents/router/history"
	"parley/agents/router/rooms"
	"parley/agents/router/sessions"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/scope"
)

// host is the [session.Log] and [agents.Host] of one turn. It stores each answer in the outbox within
// the transaction that logs it, so that a crash can neither lose nor repeat it.
type host struct {
	owner  *Router
	router *routing
	logger *slog.Logger
	agent  setup.Agent
	record state.Session
	// opener is the turn's first item as prepared, and items the inbox as last read or changed.
	opener state.Item
	items  []state.Item
	// revoked says that the opener's sender has been blocked since, or has lost their API token.
	revoked bool
	// log is the session's as it was loaded, and lessons the revision of its agent's.
	log     []session.Event
	lessons string
	// backlog is how long its answer would wait for the platform's rates.
	backlog time.Duration
	// machines are the connectors that the turn may use.
	machines []setup.Connector
	// reach is nil outside a chat. roomName is that of the room in which it answers.
	reach    *rooms.Reach
	roomName string

	meter    *budget.Meter
	models   modelWatch
	progress *delivery.Progress
	// previewed says that the session may have a preview, from this run of the turn or an earlier one.
	previewed bool
	// reference is nil for an agent without knowledge. question is the opener's, until its first commit.
	reference  *helpdesk.Reference
	question   state.Question
	handedOver bool
	// heard says how far into the room's history the context of each prepared input reaches.
	heard map[session.InputID]state.LineID
	// standingRun is set while a command runs by a standing approval, and ends that.
	standingRun func()
	// notices go out with the turn's first commit.
	notices []state.Outgoing
	ended   bool
	// answered is the last input that has had its answer while a steer keeps the turn open.
	answered session.InputID
}

// runTurn runs a session's next turn for the registry, and reports whether another may be waiting.
// A turn that fails again and again while the database works is set aside.
func (r *Router) runTurn(ctx context.Context, id session.ID) (more bool, err error) {
	for try := 1; ; try++ {
		current := r.current.Load()
		h := &host{owner: r, router: current, logger: current.setup.Logger}
		err = txn.Guard(func() (err error) {
			more, err = h.run(ctx, id)
			return err
		})
		if err == nil || ctx.Err() != nil || txn.IsUnavailable(err) || errors.Is(err, session.ErrConflict) {
			return more, err
		} else if try == maxTries {
			return h.setAside(ctx, id, err)
		}
	}
}

func (h *host) run(ctx context.Context, id session.ID) (more bool, err error) {
	if err := txn.View(ctx, h.router.db, func(tx Change) error { return h.load(tx, id) }); errors.Is(err, state.ErrNotFound) {
		return false, nil // it has been erased
	} else if err != nil || h.opener.Input.ID == 0 {
		return false, err
	}
	h.router.db.Registry.Begin(id, h.opener.Input.ID)
	h.logger = h.turn().Mark(h.logger)
	if ready, more, err := h.admit(ctx); !ready {
		return more, err
	}
	h.reference, h.previewed = helpdesk.Open(h.router.db, h.agent, h.lessons), h.opener.Input.Status != session.Waiting
	h.open()
	defer h.close()
	if h.opener.Input.Status == session.Waiting {
		if ready, err := h.prepare(ctx); !ready {
			return true, err
		}
	} else if err := h.wakeOrphans(ctx); err != nil {
		return false, err
	}
	h.reach = h.router.rooms.Reach(h.agent, h.record, h.opener)
	turn := h.agent.NextTurn(h.session(), h.log, h.inbox())
	if turn == nil {
		return false, nil
	}
	h.showProgress(ctx)
	defer func() { h.progress.Stop() }()
	err = turn.Run(ctx) // which calls Append at each step
	_, more = sessions.Inputs(h.items).Opener()
	return more, err
}

func (h *host) session() agents.Session {
	sources := h.router.grants.Sources(h.opener)
	for _, machine := range h.machines {
		sources = append(sources, machine.Source)
	}
	s := agents.Session{
		ID: h.record.ID, Conversation: h.conversation(), Log: h, Meter: h.meter, Host: h, Emit: h.router.db.Registry.Emit,
		Sources: sources, Unattended: h.opener.Unattended, InChat: h.reach != nil && h.isAttended(),
	}
	if s.Tools = slices.Concat(h.reference.Tools(), h.reach.Tools(h.isAttended())); h.record.Parent == "" {
		s.Tools = slices.Concat(s.Tools, h.tools(), h.handOverTool(), h.router.jobs.Tools(h.record, h.opener))
		s.Where = rooms.Where(h.opener.ReplyTo, h.roomName)
	}
	return s
}

// isAttended reports whether a person waits for the turn's own answer.
func (h *host) isAttended() bool {
	return h.opener.Sender != nil && !h.opener.Unattended && h.record.Parent == ""
}

// Append stores a step's events, and in the same transaction its answer, artifacts and cost.
func (h *host) Append(ctx context.Context, batch session.Batch) error {
	_, ends := batch.Events[len(batch.Events)-1].Data.(session.TurnEnd)
	post := func(Change) error { return nil }
	if batch.Answer != nil {
		var err error
		if post, err = h.answer(ctx, *batch.Answer); err != nil {
			return err
		}
	}
	models := h.models
	keepArtifacts, tellAdmins := h.artifacts(batch.Events), h.watchModels(batch.Events)
	if err := h.update(ctx, func(c Change) error {
		c.Post(h.notices...)
		if batch.Answer != nil && h.opener.Room.AtHelpDesk {
			if _, err := h.ticket(c); err != nil { // which locks it before the session, as a message does
				return err
			}
		}
		if err := h.store(c, batch, ends); err != nil {
			return err
		}
		for _, step := range []func(Change) error{h.recovered, keepArtifacts, post, tellAdmins} {
			if err := step(c); err != nil {
				return err
			}
		}
		return h.meter.Join(h.router.db, c)
	}); err != nil {
		h.models = models // after [agents.ErrTight] or [session.ErrSteered] the same events come again
		return err
	}
	h.notices, h.question, h.ended = nil, state.Question{}, ends
	h.warn(ctx)
	for i := range h.items {
		if input := &h.items[i].Input; slices.Contains(batch.Claims, input.ID) {
			input.Status = h.statusOnceClaimed(input.ID)
		}
	}
	if batch.Answer != nil && batch.Answer.Reason == session.Answered && !ends {
		h.showProgress(ctx) // for the steer that has kept the turn open
	}
	return nil
}

func (h *host) store(c Change, batch session.Batch, ends bool) error {
	if err := c.Sessions().Append(h.record.ID, batch.Events); err != nil {
		return err
	}
	if h.question.ID != 0 {
		if err := c.Questions().Put(h.question); err != nil {
			return err
		}
	}
	heard := h.record.Heard
	for _, id := range batch.Claims {
		if err := c.Inbox().Move(h.record.ID, id, session.Waiting, h.statusOnceClaimed(id)); err != nil {
			return err
		}
		heard = max(heard, h.heard[id])
	}
	if heard > h.record.Heard {
		c.After(func() { h.record.Heard = heard })
		if err := c.Sessions().SetHeard(h.record.ID, heard); err != nil {
			return err
		}
	}
	// A /stop or /pause that came after the turn last looked still holds its answer back.
	if batch.Answer != nil && batch.Answer.Reason == session.Answered {
		if err := c.Inbox().Move(h.record.ID, h.opener.Input.ID, session.Claimed, session.Claimed); err != nil {
			return err
		}
	}
	if batch.UnlessSteered {
		if err := c.Inbox().Unsteered(h.record.ID); err != nil {
			return err
		}
	}
	if ends {
		return c.Inbox().Release(h.record.ID)
	}
	return nil
}

// answer renders an answer, and returns the step that posts it, from where [delivery.Courier] sends it.
func (h *host) answer(ctx context.Context, answer session.Answer) (post func(Change) error, err error) {
	item := h.opener
	if at := slices.IndexFunc(h.items, func(item state.Item) bool { return item.Input.ID == answer.To }); at >= 0 {
		if item.ReplyTo, item.Receipt = h.items[at].ReplyTo, h.items[at].Receipt; h.items[at].Room.Conversation != "" {
			item.Room = h.items[at].Room
		}
	} else if answer.Reason == session.Stopped { // a turn that was set aside is only being closed
		item.Receipt = 0
	}
	switch {
	case answer.Postponed:
		return h.postpone, h.endProgress(ctx, false)
	case answer.Approval != nil:
		return h.askApproval(item, answer), h.endProgress(ctx, true)
	case item.ReportsTo != nil:
		return func(c Change) error { return h.reportBack(c, answer) }, nil
	case item.Unattended && h.record.Parent == "":
		return h.report(ctx, item, answer)
	}
	draft := h.draft(item, answer)
	messages := h.router.composer.Compose(draft)
	return func(c Change) error { return h.post(c, item, answer, draft, messages) }, h.endProgress(ctx, len(messages) > 0)
}

func (h *host) post(c Change, item state.Item, answer session.Answer, draft delivery.Draft, messages []state.Outgoing) error {
	question, err := h.endQuestion(c, answer, draft)
	messages = slices.Clone(messages)
	switch h.offerFeedback(messages, question); {
	case err != nil:
	case answer.Reason == session.Answered && len(messages) == 0 && (draft.Text == "" || h.record.Place.Account.Platform != state.API):
		err = c.Receipts().SetEnding(item.Receipt, "silent")
	case answer.Reason != session.Answered && answer.Reason != session.Compacted:
		err = h.setEndings(c, item, answer.Reason)
	default:
		c.After(func() { h.answered = answer.To })
	}
	if err == nil && draft.ByAgent {
		err = history.KeepAnswer(c, h.agent.GroupChat, h.record, item, draft.Text, messages)
	} else if err == nil && len(messages) > 0 {
		messages, err = h.unlessSaid(c, item, answer, messages)
	}
	if err == nil && h.previewed {
		messages, err = delivery.EndPreview(c, h.record.ID, messages)
	}
	c.Post(messages...)
	return err
}

func (h *host) turn() state.TurnRef {
	return state.TurnRef{Session: h.record.ID, Turn: h.opener.Input.ID}
}

func (h *host) update(ctx context.Context, change func(Change) error) error {
	return txn.Update(ctx, h.router.db, func(c Change) error {
		c.SetTurn(h.turn())
		return change(c)
	})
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
	if h.opener.Input.Speaker.Rank == scope.Guest {
		payer.Class = state.OfGuests
	} else if h.opener.Unattended {
		payer.Class = state.OfJobs
	}
	h.meter = h.router.budget.NewMeter(payer)
}

// close records what the turn has spent since its last commit. Other turns may be waiting for that.
func (h *host) close() {
	h.endStandingRun()
	// The pause must not grow: after an outage a node takes no turn until those that were cut off have closed.
	for first, lifetime := true, h.owner.lifetime; h.meter.Unrecorded(); first = false {
		err := txn.Update(context.WithoutCancel(lifetime), h.router.budget.DB, h.meter.Record)
		if first && txn.IsUnavailable(err) {
			h.logger.Error("turn held up; trying again", "error", err)
		}
		if err != nil && (!txn.IsUnavailable(err) || !txn.Sleep(lifetime, time.Second)) {
			h.logger.Error("could not record what a turn has spent", "error", err)
			return
		}
	}
	h.warn(h.owner.lifetime)
}

func (h *host) warn(ctx context.Context) {
	if err := h.meter.Warn(ctx); err != nil && ctx.Err() == nil {
		h.logger.Warn("could not look whether a budget is nearly spent", "error", err)
	}
}

func (h *host) inbox() session.Inbox {
	inbox := sessions.Inputs(h.items)
	if at := slices.IndexFunc(inbox, func(input session.Input) bool { return input.ID == h.opener.Input.ID }); at >= 0 {
		inbox[at] = h.opener.Input
	}
	return inbox
}

func (h *host) Waiting(ctx context.Context) (session.Inbox, error) {
	waiting, err := txn.Read(ctx, h.router.db, func(tx Tx) ([]state.Item, error) {
		waiting, err := tx.Inbox().Waiting(h.record.ID)
		for _, steer := range sessions.Inputs(waiting).Steering(h.opener.Input.Speaker) {
			at := slices.IndexFunc(waiting, func(item state.Item) bool { return item.Input.ID == steer.ID })
			err = errors.Join(err, h.addContext(tx, &waiting[at]))
		}
		return waiting, err
	})
	if err != nil {
		return nil, err
	}
	h.items = h.passOverStranded(append(slices.DeleteFunc(h.items, waits), waiting...))
	return sessions.Inputs(slices.DeleteFunc(slices.Clone(h.items), func(item state.Item) bool { return !waits(item) })), nil
}

func waits(item state.Item) bool { return item.Input.Status == session.Waiting }

func (h *host) statusOnceClaimed(id session.InputID) session.Status {
	if id == h.opener.Input.ID {
		return session.Claimed
	}
	return session.Joined
}
