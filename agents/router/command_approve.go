package router

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/agents/router/approvals"
	"parley/agents/router/delivery"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

func approve(ctx context.Context, in *incoming) (write, error) {
	return func(in *incoming) error { return in.decide(true) }, in.loadAskers(ctx)
}

func deny(ctx context.Context, in *incoming) (write, error) {
	return func(in *incoming) error { return in.decide(false) }, in.loadAskers(ctx)
}

func listApprovals(ctx context.Context, in *incoming) (write, error) {
	return (*incoming).listApprovals, in.loadAskers(ctx)
}

// loadAskers loads the agents that approvals are for, whose approvers may decide besides the admins.
func (in *incoming) loadAskers(ctx context.Context) error {
	ids := map[string]bool{}
	err := in.view(ctx, func() error {
		open, err := in.tx.Approvals().List()
		for _, approval := range open {
			ids[approval.Agent] = true
		}
		standing, standingErr := in.tx.Standing().List()
		for _, approval := range standing {
			ids[approval.Agent] = true
		}
		return cmp.Or(err, standingErr)
	})
	for id := range ids {
		in.router.setup.Agents.Load(id)
	}
	return err
}

func (in *incoming) mayDecideFor(agentID string) bool {
	agent, _ := in.router.setup.Agents.Loaded(agentID)
	return in.Who.Rank == scope.Admin || in.Who.In(agent.Approvers)
}

// mayDecide leaves a call on someone's own machine to them.
func (in *incoming) mayDecide(approval state.Approval) bool {
	if approval.Connector != "" {
		return in.Who.Is(approval.Item.Input.Speaker.ID)
	}
	return in.mayDecideFor(approval.Agent)
}

// maySee reports whether a standing approval is the sender's to list and revoke here.
func (in *incoming) maySee(approval state.StandingApproval) bool {
	direct := in.Message.Place.Direct
	if approval.Connector() != "" {
		return direct && in.Who.Is(approval.By)
	}
	return in.mayDecideFor(approval.Agent) && (direct || approval.Agent == in.For.ID())
}

// waitsHere counts a room's threads too, and in a DM what has been forwarded.
func (in *incoming) waitsHere(approval state.Approval) bool {
	asked, here := approval.Item.ReplyTo.Place, in.Message.Place
	return asked.Account == here.Account && asked.Chat == here.Chat && (here.Thread == "" || asked.Thread == here.Thread) ||
		here.Direct && approval.Forwarded && in.mayDecideFor(approval.Agent)
}

func (in *incoming) decide(approved bool) error {
	words := strings.Fields(strings.ToUpper(in.args()))
	always := approved && slices.Contains(words, "ALWAYS")
	words = slices.DeleteFunc(words, func(word string) bool { return always && word == "ALWAYS" })
	open, err := in.tx.Approvals().List()
	if err != nil {
		return err
	}
	open = slices.DeleteFunc(open, func(a state.Approval) bool {
		return !a.IsForApprovers() || !a.Expires.After(in.Now) || a.Connector != "" && !in.mayDecide(a) ||
			len(words) == 0 && !in.waitsHere(a) || len(words) > 0 && a.ID != words[0]
	})
	switch {
	case len(open) == 0:
		return in.answer(phrases.NoApproval)
	case !slices.ContainsFunc(open, in.mayDecide):
		return in.answer(phrases.ApproversOnly)
	case len(open) > 1:
		return in.answer(phrases.WhichApproval, in.describeOpen(open))
	}
	return in.settle(open[0], approved, always)
}

func (in *incoming) settle(approval state.Approval, approved, always bool) error {
	name := phrases.Inline(in.Who.Name)
	verdict := in.text(phrases.Denied, name, approval.ID)
	if approved {
		verdict = in.text(phrases.Approved, name, approval.ID)
	}
	// Whoever asked hears of a decision that was made elsewhere.
	if asked := approval.Item.ReplyTo; asked.Chat != in.Message.Place.Chat && !approval.Item.Unattended {
		in.router.composer.Say(in.tx, delivery.Draft{To: asked, Text: verdict, From: in.For.Identity()})
	}
	if always {
		standing := approval.Always(in.Who.ID, in.Now)
		if verdict = in.text(phrases.ApprovedAlways, name, approval.ID, in.prefix()); standing.Workspace != state.Anywhere {
			verdict += " " + in.text(phrases.UntilChanged)
		}
		if err := in.tx.Standing().Add(standing); err != nil {
			return err
		}
	}
	in.tellText(verdict)
	return approvals.Decide(in.tx, approval, in.Who.Speaker, approved)
}

// describe shows a call's arguments only in a DM or where it was made, since that may be private.
func (in *incoming) describe(id string, call llm.ToolCall, madeIn channels.Place) string {
	const shownBytes = 150
	text := id + ": `" + call.Name + "`"
	if here := in.Message.Place; here.Direct || here == madeIn {
		text += " " + phrases.Inline(session.Clip(approvals.Subject(call), shownBytes))
	}
	return text
}

func (in *incoming) describeOpen(open []state.Approval) string {
	var lines []string
	for _, approval := range open {
		lines = append(lines, in.describe(approval.ID, approval.Call, approval.Item.ReplyTo.Place))
	}
	return phrases.List(lines)
}

// listApprovals shows in a room only what waits there, and the standing approvals of its agent.
func (in *incoming) listApprovals() error {
	standing, err := in.tx.Standing().List()
	if err != nil {
		return err
	}
	standing = slices.DeleteFunc(standing, func(a state.StandingApproval) bool { return !in.maySee(a) })
	open, err := in.tx.Approvals().List()
	if err != nil {
		return err
	}
	open = slices.DeleteFunc(open, func(a state.Approval) bool { return !a.IsForApprovers() || !in.waitsHere(a) })
	if !in.mayDecideFor(in.For.ID()) {
		if open = slices.DeleteFunc(open, func(a state.Approval) bool { return !in.mayDecide(a) }); len(open)+len(standing) == 0 {
			return in.answer(phrases.ApproversOnly)
		}
	}
	if in.args() != "" {
		return in.revoke(standing)
	}
	var parts, lines []string
	if len(open) > 0 {
		parts = append(parts, in.text(phrases.OpenApprovals, in.describeOpen(open)))
	}
	for _, a := range standing {
		line := in.describe(a.ID, llm.ToolCall{Name: a.Tool, Arguments: a.Arguments}, channels.Place{}) + " (" + a.Agent + ", " + a.By + ")"
		if a.Workspace == "" {
			line += " " + in.text(phrases.Lapsed)
		}
		lines = append(lines, line)
	}
	if len(lines) > 0 {
		parts = append(parts, in.text(phrases.StandingApprovals, in.prefix(), phrases.List(lines)))
	}
	if len(parts) == 0 {
		return in.answer(phrases.NoApprovals)
	}
	in.tellText(strings.Join(parts, "\n\n"))
	return nil
}

func (in *incoming) revoke(standing []state.StandingApproval) error {
	id, isRevoke := strings.CutPrefix(strings.Join(strings.Fields(strings.ToUpper(in.args())), " "), "REVOKE ")
	if !isRevoke {
		return in.tellUsage()
	}
	if !slices.ContainsFunc(standing, func(a state.StandingApproval) bool { return a.ID == id }) {
		return in.answer(phrases.NoSuchStanding)
	}
	in.tell(phrases.Revoked)
	return in.tx.Standing().Remove(id)
}

// accept shows the instructions that are held back, or lets one be loaded. Its id stands for its exact text.
func accept(_ context.Context, in *incoming) (write, error) {
	const shownFiles, shownBytes = 3, 3000
	folders := in.For.Scope()
	held := folders.Held()
	if at := slices.IndexFunc(held, func(file scope.Held) bool { return strings.EqualFold(file.ID, in.args()) }); at >= 0 {
		if err := folders.Accept(held[at]); err != nil {
			return nil, in.fail(err)
		}
		return nil, in.answer(phrases.Accepted, phrases.Inline(filepath.Base(held[at].Path)))
	} else if len(held) == 0 {
		return nil, in.answer(phrases.NothingHeld)
	} else if !in.Message.Place.Direct {
		return nil, in.answer(phrases.AcceptInDM, in.prefix())
	}
	for _, file := range held[:min(len(held), shownFiles)] {
		text, _ := phrases.Block(session.Clip(file.Text, shownBytes))
		in.tell(phrases.HeldFile, phrases.Inline(file.Path), len(file.Text), text, in.prefix(), file.ID)
	}
	return nil, nil
}
