package router

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"parley/agents/router/phrases"
	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/scope"
)

// startAfresh lets the old session answer what it has been asked already.
func startAfresh(in *incoming) error {
	in.tell(phrases.NewConversation)
	return in.change(func(c *state.Conversation) { c.Session = "" })
}

// fork makes the copy first, and goes on in it only if the original has not grown since.
func fork(ctx context.Context, in *incoming) (write, error) {
	var conversation state.Conversation
	err := in.view(ctx, func() (err error) {
		conversation, err = in.conversation()
		return err
	})
	source := conversation.Session
	if source == "" {
		return nil, cmp.Or(err, in.answer(phrases.NothingYet))
	}
	ctx, cancel := context.WithTimeout(ctx, filesTimeout)
	defer cancel()
	copied, length, err := sessions.Fork(ctx, in.router.db, in.router.setup.Storage, source, 0)
	switch {
	case txn.IsUnavailable(err):
		return nil, err
	case errors.Is(err, scope.ErrTooLargeToCopy):
		return nil, in.answer(phrases.TooLargeToFork)
	case err != nil:
		return nil, in.fail(err)
	}
	return func(in *incoming) error {
		if busy, err := in.hasChanged(source, length); err != nil || busy {
			return cmp.Or(err, in.answer(phrases.StillWorking), sessions.Erase(in.tx, copied))
		}
		in.tell(phrases.Forked, copied.ID, source)
		return in.change(func(c *state.Conversation) { c.Session = copied.ID })
	}, nil
}

// hasChanged reports whether a session has gone on since its log was read up to seq, or is about to.
func (in *incoming) hasChanged(id session.ID, seq int64) (bool, error) {
	unfinished, err := in.tx.Inbox().Of(id)
	if err != nil || slices.ContainsFunc(unfinished, func(item state.Item) bool { return item.Input.Kind != session.Inject }) {
		return true, err
	}
	later, err := in.tx.Sessions().EventsAfter(id, seq)
	return len(later) > 0, err
}

// work is what is under way in a chat: turns that run or wait, and approvals whose turns have ended.
type work struct {
	items     []state.Item
	approvals []state.Approval
}

func (in *incoming) workInChat() (w work, err error) {
	place := in.Message.Place
	if w.items, err = in.tx.Inbox().InChat(place.Account, place.Chat); err != nil {
		return w, err
	}
	if w.approvals, err = in.tx.Approvals().List(); err != nil {
		return w, err
	}
	return w.where(func(item state.Item) bool {
		status := item.Input.Status
		return item.ReplyTo.Account == place.Account && item.ReplyTo.Chat == place.Chat && (status == session.Waiting || status == session.Claimed)
	}), nil
}

// where judges an approval as the running turn that it came from.
func (w work) where(keep func(state.Item) bool) work {
	return work{
		items: slices.DeleteFunc(slices.Clone(w.items), func(item state.Item) bool { return !keep(item) }),
		approvals: slices.DeleteFunc(slices.Clone(w.approvals), func(a state.Approval) bool {
			a.Item.Input.Status = session.Claimed
			return !keep(a.Item)
		}),
	}
}

func (w work) empty() bool { return len(w.items)+len(w.approvals) == 0 }

func (in *incoming) end(w work) error {
	if err := sessions.Halt(in.tx, w.items...); err != nil {
		return err
	}
	err := sessions.CloseApprovals(in.tx, func(open state.Approval) bool {
		return slices.ContainsFunc(w.approvals, func(a state.Approval) bool { return a.ID == open.ID })
	})
	return err
}

// stop ends the turn that runs here, and drops the caller's waiting messages.
func stop(in *incoming) error {
	inChat, err := in.workInChat()
	if err != nil {
		return err
	}
	isOwn := func(item state.Item) bool { return item.Input.Speaker.ID == in.Who.ID }
	runs := func(item state.Item) bool { return item.Input.Status == session.Claimed }
	inChat = inChat.where(func(item state.Item) bool { return item.Input.Kind != session.Inject })
	here := inChat.where(func(item state.Item) bool { return item.ReplyTo.Thread == in.Message.Place.Thread })
	targets := here.where(func(item state.Item) bool {
		return isOwn(item) || runs(item) && in.Who.Rank >= max(scope.Member, item.Input.Speaker.Rank)
	})
	if targets.empty() && in.Message.Place.Thread == "" {
		targets = inChat.where(isOwn) // said in the room, it reaches the caller's turns in its threads
	}
	switch {
	case !targets.empty():
		in.tell(phrases.Stopped)
		return in.end(targets)
	case !here.where(runs).empty():
		return in.answer(phrases.NotYoursToStop)
	default:
		return in.answer(phrases.NothingToStop)
	}
}

func (in *incoming) enqueue(kind session.Kind, text string) error {
	e, err := in.newEntry(kind, text, in.inPlace())
	if err != nil {
		return err
	}
	return txn.Enqueue(in.tx, e.Item)
}

func note(in *incoming) error {
	if in.args() == "" {
		return in.tellUsage()
	}
	if err := in.enqueue(session.Inject, in.args()); err != nil {
		return err
	}
	return in.answer(phrases.Noted)
}

func compact(in *incoming) error {
	conversation, err := in.conversation()
	if err != nil {
		return err
	} else if conversation.Session == "" {
		return in.answer(phrases.NothingYet)
	}
	if err := in.enqueue(session.Compact, ""); err != nil {
		return err
	}
	return in.acknowledge()
}

// acknowledge answers a native command whose turn will post its own answer, which may take a while.
func (in *incoming) acknowledge() error {
	if in.isNative() {
		in.tell(phrases.OnIt)
	}
	return nil
}

// steer joins the running turn if it is the sender's or a lower rank's. With none, it starts one.
// A turn in someone else's DM is theirs alone, even in a shared session: it may reach their machine.
func steer(in *incoming) error {
	if in.args() == "" {
		return in.tellUsage()
	}
	running, isRunning, err := in.runningHere()
	if err != nil {
		return err
	}
	owner := running.Input.Speaker
	switch {
	case !isRunning:
		if allowed, err := in.has(starters); err != nil || !allowed {
			return err
		}
		if err := in.ask(in.args()); err != nil {
			return err
		}
		return in.acknowledge()
	case owner.ID != in.Who.ID && in.Message.Place.Direct:
		return in.answer(phrases.NotYourDM)
	case owner.ID != in.Who.ID && owner.Rank >= in.Who.Rank:
		return in.answer(phrases.NotYoursToSteer)
	}
	e, err := in.newEntry(session.Steer, in.args(), running.ReplyTo)
	if err != nil {
		return err
	}
	e.Session, e.Input.Joins = running.Session, owner.ID
	in.tell(phrases.Steered)
	return txn.Enqueue(in.tx, e.Item)
}

// runningHere returns the turn of the sender's conversation or else, for staff, of a guest's own in the
// same place: the one that is replied to, or the newest.
func (in *incoming) runningHere() (running state.Item, found bool, err error) {
	conversation, err := in.conversation()
	if err != nil {
		return running, false, err
	}
	items, err := in.tx.Inbox().Of(conversation.Session)
	place := in.Message.Place
	if running, found = sessions.Running(items); found || err != nil || place.Direct || in.Who.Rank == scope.Guest {
		return running, found, err
	}
	items, err = in.tx.Inbox().InChat(place.Account, place.Chat)
	for _, item := range items {
		if item.Input.Status == session.Claimed && item.Input.Speaker.Rank == scope.Guest && item.ReplyTo.Place == place && !item.Unattended && item.ReportsTo == nil {
			if running, found = item, true; in.Message.Quoted != nil && item.Sender != nil && item.Sender.ID == in.Message.Quoted.Sender.ID {
				break
			}
		}
	}
	return running, found, err
}

// confirmPlan carries the plan out with the rights of whoever confirms it. A button names its plan,
// and the steps are said again, so that nobody confirms what they have not read.
func confirmPlan(ctx context.Context, in *incoming) (write, error) {
	var (
		conversation state.Conversation
		log          *session.State
	)
	if err := in.view(ctx, func() (err error) {
		if conversation, _, err = in.choices(); err == nil {
			log, err = in.log(conversation.Session)
		}
		return err
	}); err != nil {
		return nil, err
	}
	todos := log.Todos()
	plan := session.Plan(todos.Todos)
	switch _, open := log.Turn(); {
	case conversation.Options.Mode != scope.PlanMode || log.Mode() != scope.PlanMode || !todos.Plan || len(plan) == 0:
		return nil, in.answer(phrases.NoPlan, in.prefix())
	case open:
		return nil, in.answer(phrases.StillWorking)
	case in.args() != "" && in.args() != plan.ID():
		return nil, in.answer(phrases.StalePlan)
	case todos.Rank > in.Who.Rank:
		return nil, in.answer(phrases.NotYourPlan)
	}
	return func(in *incoming) error {
		if now, _, err := in.choices(); err != nil || now.Options.Mode != scope.PlanMode { // someone else was quicker
			return cmp.Or(err, in.answer(phrases.NoPlan, in.prefix()))
		}
		if err := in.change(func(c *state.Conversation) { c.Options.Mode = scope.AgentMode }); err != nil {
			return err
		}
		if err := in.enqueue(session.Followup, plan.String()+"\nI confirm this plan. Carry it out now."); err != nil {
			return err
		}
		return in.answer(phrases.CarryingOut)
	}, nil
}
