package router

import (
	"cmp"
	"context"
	"errors"
	"time"

	"parley/agents/router/internal/access"
	"parley/agents/router/internal/commands"
	"parley/agents/router/internal/gate"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/intake"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/channels"
	"parley/scope"
)

const (
	// After this long without one, bots' turns are no longer in a row.
	botTurnsForgotten = time.Hour
	clockSlack        = 30 * time.Second
	longestDowntime   = 14 * 24 * time.Hour
	// Of a message that never arrived, nothing tells whether an edit has added the mention. It counts while the question is fresh.
	unseenEditsCount = 24 * time.Hour
)

// Handle stores a message, its verdict and what follows from it in one transaction. A message that
// it has handled before starts nothing, and only brings what is kept of it up to date.
func (r *Router) Handle(ctx context.Context, message channels.Message) error {
	var detour commands.Detour
	err := r.handle(ctx, message, &detour)
	if errors.Is(err, commands.ErrDetour) {
		detour.Take(ctx)
		err = r.handle(ctx, message, &detour)
	}
	return err
}

func (r *Router) handle(ctx context.Context, message channels.Message, detour *commands.Detour) error {
	return r.current.Load().Update(ctx, func(change *hub.Change) error {
		if message.FormerChat != "" {
			return change.Places().Rename(message.Place, message.FormerChat)
		}
		arrival, err := intake.Receive(change, message)
		if err != nil {
			return err
		}
		h := &handling{Arrival: arrival, patience: r.patience, detour: detour}
		if isNew, err := h.takeRevision(); err != nil || !isNew {
			return err
		}
		verdict, err := h.judge()
		if err != nil {
			return err
		}
		if h.Decision, err = h.record(verdict); err != nil || h.Decision == 0 {
			return err
		}
		if err = h.act(ctx, verdict.Action); errors.Is(err, intake.ErrTooManyWaiting) {
			h.turnAway(h.Text(phrases.TooManyWait))
			return h.Decisions().SetEnding(h.Decision, "too-many-waiting")
		}
		return err
	})
}

// handling is one message on its way through the gate.
type handling struct {
	*intake.Arrival
	patience *access.Patience
	command  commands.Command
	detour   *commands.Detour
	album    state.Item
}

// takeRevision applies an edit or a deletion, and reports whether the message is still to be decided.
func (h *handling) takeRevision() (isNew bool, err error) {
	m := h.Message
	// An app can change its post, and a link get its preview, without the platform calling that an edit.
	if m.Edited.IsZero() && !m.Deleted && !m.Sender.Bot && len(m.Forwards) == 0 {
		return true, nil
	}
	earlier, err := h.Decisions().Of(m)
	if err != nil || earlier.ID == 0 && m.Edited.IsZero() && !m.Deleted {
		return true, err
	}
	if err := h.Revise(earlier); err != nil {
		return false, err
	}
	unanswered := earlier.Rule == gate.NoMention && earlier.Ending == ""
	switch {
	case m.Deleted && earlier.ID == 0: // the platform may yet deliver it
		_, err = h.record(gate.Verdict{Rule: state.Deleted})
	case m.Deleted && unanswered: // or an edit of it
		err = h.Decisions().SetEnding(earlier.ID, state.Deleted)
	case m.Deleted, m.Edited.IsZero(), !gate.Mentions(m, h.For.GroupChat):
	case unanswered:
		return true, h.Reopen(earlier)
	case earlier.ID == 0:
		return h.Now.Sub(m.Time) < unseenEditsCount, nil
	}
	return false, err
}

func (h *handling) judge() (verdict gate.Verdict, err error) {
	m, room := h.Message, h.Where.Room
	facts := gate.Facts{
		Message: m, Account: h.Via.Rules, GroupChat: h.For.GroupChat,
		Sender: gate.Sender{Rank: h.Who.Rank, Blocked: h.Who.Blocked, TurnsPerMinute: h.Limits.TurnsPerMinute},
		Place:  gate.Place{Listed: h.Where.Admitted(), MentionOptional: room.RequireMention != nil && !*room.RequireMention, Paused: h.Where.Paused()},
	}
	if h.Now.Sub(h.Where.Chat.LastBotTurn) < botTurnsForgotten {
		facts.Place.BotTurns = h.Where.Chat.BotTurns
	}
	if m.Command != nil {
		h.command, facts.KnownCommand = commands.Find(h.Arrival)
		facts.CommandIsTurn = h.command.IsTurn()
	}
	if m.Place.Thread != "" {
		conversation, err := h.Conversation()
		if err != nil {
			return verdict, err
		}
		facts.Place.SendersThread = conversation.Starter == h.Who.ID
	}
	if h.Limits.TurnsPerMinute > 0 && h.Who.Rank < scope.Admin {
		if facts.Sender.LastMinute, err = h.Decisions().Activity(h.Who.ID, h.written().Add(-time.Minute), h.written().Add(clockSlack)); err != nil {
			return verdict, err
		}
	}
	h.album, facts.InAlbum, err = h.WaitingAlbum()
	return gate.Decide(facts), err
}

// written keeps messages that were spread over a downtime from counting as a burst. A platform's clock
// is not believed where it would put a message into the future, or among the decisions that are pruned.
func (h *handling) written() time.Time {
	written := cmp.Or(h.Message.Edited, h.Message.Time)
	if age := h.Now.Sub(written); age > clockSlack && age < longestDowntime {
		return written
	}
	return h.Now
}

func (h *handling) record(verdict gate.Verdict) (state.DecisionID, error) {
	m := h.Message
	decision := state.Decision{
		Place: m.Place, Space: m.Space, BotID: m.BotID, MessageID: m.ID, Time: h.written(), Sender: h.Who.Speaker, Agent: h.For.ID(), Rule: verdict.Rule,
	}
	switch action := verdict.Action; {
	case action == gate.Answer, action == gate.RunCommand && h.command.IsTurn():
		decision.Outcome = state.GotTurn
	case action == gate.RunCommand:
		decision.Outcome = state.RanCommand
	case action == gate.SlowDown:
		decision.Outcome = state.ToldToSlowDown
	}
	return h.Decisions().Add(decision)
}

func (h *handling) act(ctx context.Context, action gate.Action) error {
	switch action {
	case gate.Answer:
		if err := h.countBotTurns(); err != nil {
			return err
		}
		return h.Ask(h.Message.Text)
	case gate.JoinAlbum:
		return h.JoinAlbum(h.album)
	case gate.KeepAsContext:
		return h.KeepAsContext()
	case gate.RunCommand:
		if h.inClosedRoom() && h.Who.Rank < scope.Admin && !h.bearsWith() {
			return nil
		}
		return h.command.Run(ctx, h.Arrival, h.detour)
	case gate.OfferPairing:
		return h.offerPairing()
	case gate.HintAllow:
		h.turnAway(h.allowHint())
	case gate.Refuse:
		h.Tell(phrases.NotAvailable)
	case gate.SlowDown:
		h.Tell(phrases.SlowDown)
	}
	return nil
}

func (h *handling) inClosedRoom() bool {
	return !h.Message.Place.Direct && !h.Where.Admitted() && h.Via.Rules.GroupPolicy != rules.GroupOpen
}

func (h *handling) countBotTurns() error {
	chat := h.Where.Chat
	if !h.Message.Sender.Bot && chat.BotTurns == 0 {
		return nil
	}
	if !h.Message.Sender.Bot || h.Now.Sub(chat.LastBotTurn) >= botTurnsForgotten {
		chat.BotTurns = 0
	}
	if h.Message.Sender.Bot {
		chat.BotTurns, chat.LastBotTurn = chat.BotTurns+1, h.Now
	}
	return h.Places().Put(h.Where.ChatPlace(), chat)
}
