// Package approvals puts a waiting call before those who may decide on it, and takes their decision
// back to the turn.
package approvals

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"parley/agents/llm"
	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/phrases"
	"parley/agents/router/sessions"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/mask"
	"parley/scope"
)

const requested txn.Signal = "approval requested"

// Change is what approvals store.
type Change interface {
	sessions.Change
	gate.Tx
	Standing() state.Standing
}

// Approvals asks under one config.
type Approvals struct {
	DB       *txn.DB
	Gate     gate.Gate
	Composer delivery.Composer
	Logger   *slog.Logger
}

// Add stores an approval that has been asked for.
func Add(c Change, approval state.Approval) error {
	c.Signal(requested)
	return c.Approvals().Add(approval)
}

// Request stores an approval and posts it. The messages for its own place go through inPlace first.
func (s Approvals) Request(c Change, agent setup.Agent, approval state.Approval, inPlace func([]state.Outgoing) ([]state.Outgoing, error)) error {
	here := approval.Item.ReplyTo
	// In a room the admins can see it; in someone else's DM, or for a heartbeat, they cannot.
	approval.Forwarded = approval.Connector == "" && (approval.Item.Unattended || here.Direct && approval.Item.Input.Speaker.Rank < scope.Admin)
	var deciders []channels.Address
	if approval.Forwarded {
		admins, err := s.Gate.Roster.AdminsToTell(c)
		if err != nil {
			return err
		}
		deciders = s.Gate.DirectAddresses(slices.Concat(admins, agent.Approvers), here.Account)
	}
	own := s.compose(agent, approval, here, !approval.Forwarded, len(deciders) > 0)
	if approval.Item.Unattended {
		own = nil
	}
	messages, err := inPlace(own)
	if err != nil {
		return err
	}
	for _, to := range deciders {
		messages = append(messages, s.compose(agent, approval, to, true, true)...)
	}
	return post(c, approval, messages)
}

func post(c Change, approval state.Approval, messages []state.Outgoing) error {
	for i := range messages {
		if messages[i].Keep = len(messages[i].Buttons) > 0; messages[i].Keep {
			approval.Posts = append(approval.Posts, messages[i])
		}
	}
	c.Post(messages...)
	return Add(c, approval)
}

// Offer is Request for a question to the turn's own speaker. Its options are numbered, for those who would rather type.
func (s Approvals) Offer(c Change, agent setup.Agent, approval state.Approval, inPlace func([]state.Outgoing) ([]state.Outgoing, error)) error {
	const labelRunes = 40
	draft := delivery.Draft{To: approval.Item.ReplyTo, From: agent.Identity(), ByAgent: true, Text: approval.Choice.Question + "\n"}
	for i, option := range approval.Choice.Options {
		option = mask.Text(strings.Join(strings.Fields(option), " "), s.Composer.Secrets)
		draft.Text += fmt.Sprintf("\n%d. %s", i+1, channels.Escape(option))
		if runes := []rune(option); len(runes) > labelRunes {
			option = string(runes[:labelRunes-1]) + "…"
		}
		draft.Buttons = append(draft.Buttons, channels.Button{Label: option, Command: fmt.Sprint("/choose ", approval.ID, " ", i+1)})
	}
	messages, err := inPlace(s.Composer.Compose(draft))
	if err != nil {
		return err
	}
	return post(c, approval, messages)
}

func (s Approvals) compose(agent setup.Agent, approval state.Approval, to channels.Address, decidedHere, anyoneAsked bool) []state.Outgoing {
	// What approvers are to read, in a room or forwarded, stays in the gateway's language.
	if to == approval.Item.ReplyTo && (to.Direct || !decidedHere) {
		s.Composer = s.Composer.For(approval.Item.Sender)
	}
	asker := approval.Item.Input.Speaker
	block, escaped := phrases.Block(Subject(approval.Call))
	draft := delivery.Draft{To: to, From: agent.Identity()}
	draft.Text = s.Composer.Text(phrases.ApprovalWanted, phrases.Inline(asker.Name)+" ("+asker.ID+")", approval.Call.Name, block) + "\n"
	if escaped {
		draft.Text += s.Composer.Text(phrases.ApprovalEscaped) + "\n"
	}
	switch {
	case decidedHere:
		how := phrases.ApprovalHow
		if approval.Connector != "" {
			how = phrases.ApprovalYours
		}
		draft.Text += s.Composer.Text(how, s.Composer.Prefix(to), approval.ID)
		draft.Buttons = []channels.Button{
			{Label: s.Composer.Text(phrases.ApproveButton), Command: "/approve " + approval.ID, Primary: true},
			{Label: s.Composer.Text(phrases.DenyButton), Command: "/deny " + approval.ID, Danger: true},
		}
	case anyoneAsked:
		draft.Text += s.Composer.Text(phrases.ApprovalForwarded)
	default:
		draft.Text += s.Composer.Text(phrases.ApprovalNobody, s.Composer.Prefix(to), approval.ID)
	}
	return s.Composer.Compose(draft)
}

// Subject returns what a person has to see of a call: its one text argument as it is, or else all of them.
func Subject(call llm.ToolCall) string {
	var texts map[string]string
	if json.Unmarshal([]byte(call.Arguments), &texts) == nil && len(texts) == 1 {
		for _, text := range texts {
			return text
		}
	}
	return call.Arguments
}

// Decide uses up an approval, and sends the decision to its session.
func Decide(c Change, approval state.Approval, by session.Speaker, approved bool) error {
	return decide(c, approval, session.ApprovalDecided{Approved: approved, By: by})
}

// Answer is Decide for a choice.
func Answer(c Change, approval state.Approval, by session.Speaker, answer string) error {
	return decide(c, approval, session.ApprovalDecided{Approved: true, By: by, Answer: answer})
}

func decide(c Change, approval state.Approval, decision session.ApprovalDecided) error {
	decision.ID, decision.Call, decision.Consent = approval.ID, approval.Call, approval.Consent
	if err := sessions.CloseApproval(c, approval); err != nil {
		return err
	}
	asked := approval.Item
	return txn.Enqueue(c, state.Item{Session: approval.Session, DecidesFor: approval.Turn, Sender: asked.Sender, ReplyTo: asked.ReplyTo, Space: asked.Space, Unattended: asked.Unattended,
		Room: state.RoomContext{Place: asked.Room.Place, Conversation: asked.Room.Conversation}, Input: session.Input{
			Kind: session.Decision, Speaker: asked.Input.Speaker, Time: time.Now(), Options: asked.Input.Options, Decision: &decision,
		}})
}

// Expire ends each approval when it expires, until ctx ends. It looks once a minute at least, since a
// sleeping machine stops timers.
func (s Approvals) Expire(ctx context.Context) {
	s.DB.Repeat(ctx, requested, func() time.Duration {
		open, err := txn.Read(ctx, s.DB, func(tx sessions.Tx) ([]state.Approval, error) { return tx.Approvals().List() })
		for _, approval := range open {
			if left := time.Until(approval.Expires); left > 0 {
				return min(left, time.Minute)
			}
			agent, known := s.Gate.Agents.Load(approval.Agent)
			if err = txn.Update(ctx, s.DB, func(c Change) error { return s.expire(c, approval, agent, known) }); err != nil {
				break
			}
		}
		if err != nil && ctx.Err() == nil {
			s.Logger.Warn("could not end expired approvals", "error", err)
		}
		return time.Minute
	})
}

func (s Approvals) expire(c Change, approval state.Approval, agent setup.Agent, hasAgent bool) error {
	stillOpen := false
	if err := sessions.CloseApprovals(c, func(a state.Approval) bool {
		stillOpen = stillOpen || a.ID == approval.ID
		return a.ID == approval.ID
	}); err != nil || !stillOpen {
		return err
	}
	composer := s.Composer.For(approval.Item.Sender)
	awaited, notice := "approval", composer.Text(phrases.ApprovalExpired, approval.ID)
	if consent := approval.Consent; consent != nil {
		awaited, notice = "a connection to "+consent.Service, composer.Text(phrases.ConsentExpired, phrases.Inline(consent.Service))
	}
	if hasAgent && !approval.Item.Unattended && approval.Choice == nil {
		s.Composer.Say(c, delivery.Draft{To: approval.Item.ReplyTo, From: agent.Identity(), Text: notice})
	}
	items, err := c.Inbox().Of(approval.Session)
	if waiting := slices.DeleteFunc(items, func(item state.Item) bool { return item.Input.ID != approval.Turn }); err != nil || len(waiting) > 0 {
		return errors.Join(err, sessions.Halt(c, waiting...))
	}
	return txn.Enqueue(c, state.Item{Session: approval.Session, Input: session.Input{ // the model has been promised word of it
		Kind: session.Inject, Speaker: session.Speaker{ID: "gateway", Name: "gateway"}, Time: time.Now(),
		Text: "The call of " + approval.Call.Name + " that was awaiting " + awaited + " has expired, and was not run.",
	}})
}
