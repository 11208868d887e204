package commands

import (
	"parley/agents/router/internal/intake"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/scope"
)

func (r *request) enqueue(kind session.Kind, text string) error {
	entry, err := r.NewEntry(kind, text, r.InPlace())
	if err != nil {
		return err
	}
	return r.Enqueue(entry.Item)
}

func note(r *request) error {
	if r.args == "" {
		return r.tellUsage()
	}
	if err := r.enqueue(session.Inject, r.args); err != nil {
		return err
	}
	return r.tell(phrases.Noted)
}

func compact(r *request) error {
	conversation, err := r.Conversation()
	if err != nil {
		return err
	} else if conversation.Session == "" {
		return r.tell(phrases.NothingYet)
	}
	if err := r.enqueue(session.Compact, ""); err != nil {
		return err
	}
	return r.acknowledge()
}

// acknowledge answers a native command whose turn will post its own answer, which may take a while.
func (r *request) acknowledge() error {
	if r.IsNative() {
		r.Tell(phrases.OnIt)
	}
	return nil
}

// steer joins the running turn if it is the sender's or a lower rank's. With none, it starts one.
// A turn in someone else's DM is theirs alone, even in a shared session: it may reach their machine.
func steer(r *request) error {
	if r.args == "" {
		return r.tellUsage()
	}
	conversation, err := r.Conversation()
	if err != nil {
		return err
	}
	items, err := r.Inbox().Of(conversation.Session)
	if err != nil {
		return err
	}
	running, isRunning := intake.Running(items)
	owner := running.Input.Speaker
	switch {
	case !isRunning:
		if allowed, err := r.has(owners); err != nil || !allowed {
			return err
		}
		if err := r.Ask(r.args); err != nil {
			return err
		}
		return r.acknowledge()
	case owner.ID != r.Who.ID && r.Message.Place.Direct:
		return r.tell(phrases.NotYourDM)
	case owner.ID != r.Who.ID && owner.Rank >= r.Who.Rank:
		return r.tell(phrases.NotYoursToSteer)
	}
	entry, err := r.NewEntry(session.Steer, r.args, running.ReplyTo)
	if err != nil {
		return err
	}
	entry.Input.Joins = owner.ID
	r.Tell(phrases.Steered)
	return r.Enqueue(entry.Item)
}

// confirmPlan carries the plan out with the rights of whoever confirms it. A button names its plan,
// and the steps are said again, so that nobody confirms what they have not read.
func confirmPlan(r *request) error {
	conversation, _, err := r.choices()
	if err != nil {
		return err
	}
	log, err := r.log(conversation.Session)
	if err != nil {
		return err
	}
	todos := log.Todos()
	plan := session.Plan(todos.Todos)
	switch _, open := log.Turn(); {
	case conversation.Options.Mode != scope.PlanMode || log.Mode() != scope.PlanMode || !todos.Plan || len(plan) == 0:
		return r.tell(phrases.NoPlan, r.prefix)
	case open:
		return r.tell(phrases.StillWorking)
	case r.args != "" && r.args != plan.ID():
		return r.tell(phrases.StalePlan)
	case todos.Rank > r.Who.Rank:
		return r.tell(phrases.NotYourPlan)
	}
	if err := r.change(func(c *state.Conversation) { c.Options.Mode = scope.AgentMode }); err != nil {
		return err
	}
	if err := r.enqueue(session.Followup, plan.String()+"\nI confirm this plan. Carry it out now."); err != nil {
		return err
	}
	return r.tell(phrases.CarryingOut)
}
