package router

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/helpdesk"
	"parley/agents/router/history"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

const (
	// maxTries is how often a message or a turn may fail, while the database works, before it is set aside.
	maxTries = 3
	// After this long without one, bots' turns are no longer in a row.
	botTurnsForgotten = time.Hour
	clockSkew         = 30 * time.Second
	longestDowntime   = 14 * 24 * time.Hour
	// Of a message that never arrived, nothing tells whether an edit has added the mention. It counts while the question is fresh.
	unseenEditsCount = 24 * time.Hour
)

// Handle stores a message, its verdict and what follows from it in one transaction. A message that
// it has handled before starts nothing, and only brings what is kept of it up to date. After an error
// the platform delivers the message again, so one that can never be handled is set aside instead.
func (r *Router) Handle(ctx context.Context, message channels.Message) error {
	for try := 1; ; try++ {
		in := &incoming{router: r.current.Load(), headStart: r.headStart, refusals: r.refusals, menus: r.menus}
		err := txn.Guard(func() error { return in.receive(ctx, message) })
		if err == nil || ctx.Err() != nil || txn.IsUnavailable(err) || errors.Is(err, gate.ErrNoAccount) {
			return err
		} else if try == maxTries {
			return r.setAside(ctx, message, err)
		}
	}
}

// incoming is one message on its way into an inbox, or to a command.
type incoming struct {
	gate.Arrival
	router    *routing
	headStart *headStart
	refusals  *refusalLimiter
	menus     menus
	command   invocation

	// tx is the view or the transaction under way.
	tx Change
	// receipt is set once the message is recorded.
	receipt state.ReceiptID
	// destination is set if that has been read ahead. opens is the session whose turn may begin at once.
	destination *destination
	opens       session.ID
	// album is the waiting item that has the other parts of the message's album.
	album state.Item
	// forHelpDesk says that it is taken up without having addressed the bot.
	forHelpDesk bool
	// lastMinute is what its sender has had lately.
	lastMinute state.Activity
	// answers are what the gateway itself has to say to it.
	answers []state.Outgoing
	// thread is set for a command that was typed in a thread of the HTTP API.
	thread *ThreadCommand
}

// receive does all that may be slow first, since others may wait for its transaction.
func (in *incoming) receive(ctx context.Context, message channels.Message) (err error) {
	db := in.router.db
	if message.FormerChat != "" {
		return txn.Update(ctx, db, func(tx gate.Tx) error { return tx.Places().Rename(message.Place, message.FormerChat) })
	}
	if in.Arrival, err = in.router.gate.Arrive(ctx, db, message); err != nil {
		return err
	}
	switch {
	case message.Thumb != nil:
		return in.takeThumb(ctx)
	case message.Joined:
		return in.welcome(ctx)
	case message.Command != nil:
		if err := in.readCommand(ctx); err != nil {
			return err
		}
	}
	before, hasHeadStart := *in, false
	err = txn.Update(ctx, db, func(c Change) (err error) {
		*in = before // in case this runs again
		in.tx = c
		if err = in.store(); err == nil && in.opens != "" {
			hasHeadStart, err = in.headStart.give(c, in.opens, in.Who.Rank)
		}
		return err
	})
	if hasHeadStart {
		in.headStart.end(in.opens, err)
	}
	return err
}

// store records the message with the gate's verdict, and acts on that.
func (in *incoming) store() error {
	if isNew, err := in.takeRevision(); err != nil || !isNew {
		return err
	}
	verdict, err := in.judge()
	if err != nil {
		return err
	}
	steps := []func() error{txn.Into(&in.receipt, func() (state.ReceiptID, error) { return in.record(verdict) })}
	if verdict.Action == gate.Answer {
		steps = append(steps, func() error { return in.findDestination(in.answerAddress().Thread) })
	}
	if err := in.tx.Together(steps...); err != nil || in.receipt == 0 {
		return err // it is a second delivery
	}
	if err := in.keepRoomName(verdict); err != nil {
		return err
	}
	if err = in.act(verdict); errors.Is(err, errTooManyWaiting) {
		in.refuse(in.text(phrases.TooManyWait))
		err = in.tx.Receipts().SetEnding(in.receipt, "too-many-waiting")
	}
	for _, answer := range in.answers {
		answer.Answers = in.receipt
		in.tx.Post(answer)
	}
	return err
}

// judge gathers the facts, on which the gate decides.
func (in *incoming) judge() (verdict gate.Verdict, err error) {
	m, room, perMinute := in.Message, in.Where.Room, in.router.setup.Limits.TurnsPerMinute
	facts := gate.Facts{
		Message: m, Age: in.Now.Sub(cmp.Or(m.Edited, m.Time, in.Now)), Account: in.Via.Rules, GroupChat: in.For.GroupChat,
		KnownCommand: in.command.known, CommandIsTurn: in.command.isTurn,
		Sender: gate.Sender{Rank: in.Who.Rank, Blocked: in.Who.Blocked, TurnsPerMinute: perMinute},
		Place:  gate.Place{Listed: in.Where.Admitted(), MentionOptional: room.RequireMention != nil && !*room.RequireMention, Paused: in.Where.Paused()},
	}
	if in.Now.Sub(in.Where.Chat.LastBotTurn) < botTurnsForgotten {
		facts.Place.BotTurns = in.Where.Chat.BotTurns
	}
	if m.Place.Thread != "" {
		conversation, err := in.conversation()
		if err != nil {
			return verdict, err
		}
		facts.Place.SendersThread = conversation.Starter == in.Who.ID && !conversation.OfGuest
	}
	if perMinute > 0 && in.Who.Rank < scope.Admin {
		if facts.Sender.LastMinute, err = in.tx.Receipts().Activity(in.Who.ID, in.written().Add(-time.Minute), in.written().Add(clockSkew)); err != nil {
			return verdict, err
		}
	}
	if facts.Desk, err = in.deskFacts(); err != nil {
		return verdict, err
	}
	in.lastMinute = facts.Sender.LastMinute
	in.album, facts.InAlbum, err = in.waitingAlbum()
	return gate.Decide(facts), err
}

func (in *incoming) record(verdict gate.Verdict) (state.ReceiptID, error) {
	receipt := receiptOf(in.Message, verdict.Rule)
	receipt.Time, receipt.Sender, receipt.Agent = in.written(), in.Who.Speaker, in.For.ID()
	switch action := verdict.Action; {
	case action == gate.Answer, action == gate.RunCommand && in.command.isTurn:
		receipt.Outcome = state.GotTurn
	case action == gate.RunCommand:
		receipt.Outcome = state.RanCommand
	case action == gate.SlowDown:
		receipt.Outcome = state.ToldToSlowDown
	}
	return in.tx.Receipts().Add(receipt)
}

func receiptOf(m channels.Message, rule string) state.Receipt {
	return state.Receipt{Place: m.Place, Space: m.Space, BotID: m.BotID, MessageID: m.ID, Rule: rule}
}

func (in *incoming) act(verdict gate.Verdict) error {
	action := verdict.Action
	if in.forHelpDesk = verdict.Rule == gate.ForHelpDesk; action == gate.RunCommand {
		return errors.Join(in.renewMenu(), in.runCommand())
	} else if action == gate.Answer || action == gate.KeepAsContext {
		if err := in.stepBack(); err != nil {
			return err
		}
	}
	in.answers = nil // of a command that may not run after all
	switch action {
	case gate.Answer:
		if err := errors.Join(in.renewMenu(), in.countBotTurns()); err != nil {
			return err
		}
		return in.ask(in.Message.Text)
	case gate.JoinAlbum:
		return in.joinAlbum()
	case gate.KeepAsContext:
		return in.keepAsContext()
	case gate.OfferPairing:
		return in.offerPairing()
	case gate.HintAllow:
		in.refuse(in.allowHint())
	case gate.Refuse:
		in.tell(phrases.NotAvailable)
	case gate.SlowDown:
		in.slowDown()
		return in.keepAsContext()
	case gate.PassOver:
		return errors.Join(in.tellOfDowntime(), in.keepAsContext())
	}
	return nil
}

// ask puts the message into its session's inbox, with its files, and so wakes
// the session: see [Router.runTurn]. Text stands for the message's own.
func (in *incoming) ask(text string) error {
	if in.thread != nil {
		in.thread.Asks = text
		return nil
	}
	e, err := in.newEntry(session.Followup, strings.TrimSpace(text), in.answerAddress())
	if err != nil {
		return err
	}
	if err := errors.Join(history.AddRepliedTo(in.tx, in.router.gate, in.Arrival, &e.Item), in.placeInRoom(e)); err != nil {
		return err
	}
	if taken, err := in.answerChoice(e); taken || err != nil {
		return err
	}
	debounce := in.router.setup.Queue.Debounce
	wait := debounce
	if e.Album = in.Message.Album; e.Album != "" {
		wait = max(wait, albumWait)
	}
	if wait > 0 {
		e.NotBefore, e.JoinUntil = in.Now.Add(wait), in.Now.Add(maxDebounces*debounce)
	}
	if in.forHelpDesk {
		e.NotBefore, e.JoinUntil = in.Now.Add(max(wait, linesWait)), in.Now.Add(longestLines)
	}
	return in.queueUp(e)
}

// takeRevision applies an edit or a deletion, and reports whether the message is still to be decided.
func (in *incoming) takeRevision() (isNew bool, err error) {
	m := in.Message
	// An app can change its post, and a link get its preview, without the platform calling that an edit.
	if m.Edited.IsZero() && !m.Deleted && !m.Sender.Bot && len(m.Forwards) == 0 {
		return true, nil
	}
	earlier, err := in.tx.Receipts().Of(m)
	if err != nil || earlier.ID == 0 && m.Edited.IsZero() && !m.Deleted {
		return true, err
	}
	if err := errors.Join(history.Revise(in.tx, in.Arrival, earlier), helpdesk.Revise(in.tx, m)); err != nil {
		return false, err
	}
	unanswered := earlier.Rule == gate.NoMention && earlier.Ending == "" || earlier.Ending == string(state.NothingFound)
	switch {
	case m.Deleted && earlier.ID == 0: // the platform may yet deliver it
		_, err = in.record(gate.Verdict{Rule: state.Deleted})
	case m.Deleted && unanswered: // or an edit of it
		err = in.tx.Receipts().SetEnding(earlier.ID, state.Deleted)
	case m.Deleted, m.Edited.IsZero(), !gate.Mentions(m, in.For.GroupChat):
	case unanswered:
		return true, history.Reopen(in.tx, in.Arrival, earlier)
	case earlier.ID == 0:
		return in.Now.Sub(m.Time) < unseenEditsCount, nil
	}
	return false, err
}

// written keeps messages that were spread over a downtime from counting as a burst. A platform's clock
// is not believed where it would put a message into the future, or among the decisions that are pruned.
func (in *incoming) written() time.Time {
	written := cmp.Or(in.Message.Edited, in.Message.Time)
	if age := in.Now.Sub(written); age > clockSkew && age < longestDowntime {
		return written
	}
	return in.Now
}

func (in *incoming) countBotTurns() error {
	byBot := in.Message.Sender.Bot
	if !byBot && in.Where.Chat.BotTurns == 0 {
		return nil
	}
	return gate.ChangePlace(in.tx, in.Where.ChatPlace(), func(chat *state.PlaceSettings) {
		if !byBot || in.Now.Sub(chat.LastBotTurn) >= botTurnsForgotten {
			chat.BotTurns = 0
		}
		if byBot {
			chat.BotTurns, chat.LastBotTurn = chat.BotTurns+1, in.Now
		}
	})
}

func (in *incoming) keepRoomName(verdict gate.Verdict) error {
	name := in.Message.RoomName
	if name == "" || name == in.Where.Chat.Name || verdict.Action == gate.Ignore || verdict.Action == gate.HintAllow {
		return nil
	}
	return gate.ChangePlace(in.tx, in.Where.ChatPlace(), func(chat *state.PlaceSettings) { chat.Name = name })
}
