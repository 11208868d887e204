package router

import (
	"context"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"parley/agents/router/budget"
	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
	"parley/scope"
)

// locale is that of the sentences for the sender.
func (in *incoming) locale() rules.Locale {
	return in.router.setup.Locale.For(in.Message.Sender.Language)
}

func (in *incoming) text(phrase phrases.Phrase, blanks ...any) string {
	return phrase.In(in.locale(), blanks...)
}

// prefix returns what a person types before a command's name here.
func (in *incoming) prefix() string { return in.router.composer.Prefix(in.inPlace()) }

// tell answers in the gateway's own words, where the message stands and without opening a thread.
func (in *incoming) tell(phrase phrases.Phrase, blanks ...any) {
	in.tellText(in.text(phrase, blanks...))
}

func (in *incoming) tellText(text string) {
	if in.thread != nil {
		in.thread.Answers = append(in.thread.Answers, text)
		return
	}
	in.answers = append(in.answers, in.router.composer.Fill(in.blankAnswer(), text)...)
}

func (in *incoming) blankAnswer() state.Outgoing {
	to := in.inPlace()
	if in.isNative() {
		to.Invocation = in.Message.ID
	}
	blank := delivery.Blank(to, in.For.Identity())
	blank.Lane, blank.Urgent, blank.Answers = in.Who.ID, in.Who.Rank >= scope.Member, in.receipt
	return blank
}

// isNative reports whether the platform waits for an answer to the message.
func (in *incoming) isNative() bool { return in.Message.Command != nil && in.Message.Command.Native }

// refuse tells the sender, unless they have heard enough refusals for now.
func (in *incoming) refuse(text string) {
	if in.refusals.allow(in.Message) {
		in.tellText(text)
	}
}

// slowDown says for how long its sender gets no answer.
func (in *incoming) slowDown() {
	phrase, oldest := phrases.SlowDown, in.lastMinute.FirstTurn
	if in.Message.Command != nil {
		if phrase = phrases.TooManyCommands; !in.command.isTurn {
			oldest = in.lastMinute.FirstCommand
		}
	}
	in.tell(phrase, int(min(max(oldest.Add(time.Minute).Sub(in.Now), 0), time.Minute-1).Seconds())+1)
}

// tellOfDowntime says once a day in each chat that old messages are passed over.
func (in *incoming) tellOfDowntime() error {
	m := in.Message
	if m.Sender.Bot || !m.Place.Direct && !m.RepliesToUs && m.Command == nil && !gate.Mentions(m, in.For.GroupChat) {
		return nil
	}
	first, err := in.tx.Notices().First(budget.Today(in.router.setup.Timezone), fmt.Sprint("too old ", m.Place.Account, " ", m.Place.Chat))
	if first {
		in.tell(phrases.TooOld, in.prefix())
	}
	return err
}

func (in *incoming) allowHint() string {
	if prefix := in.prefix(); prefix != "/" {
		return in.text(phrases.AllowHintPrefix, prefix)
	}
	return in.text(phrases.AllowHint)
}

func (in *incoming) offerPairing() error {
	hasAdmin, err := in.router.gate.Roster.HasAdmin(in.tx)
	if err != nil {
		return err
	}
	pairing, isNew, err := gate.RequestPairing(in.tx, in.Who.Speaker, in.Now)
	if err != nil {
		return err
	}
	text := in.text(phrases.FirstPairingCode, pairing.Code)
	if hasAdmin {
		text = in.text(phrases.PairingCode, pairing.Code)
	}
	if !isNew {
		in.refuse(text)
		return nil
	}
	in.tx.After(func() {
		in.router.setup.Logger.Info("pairing requested", "person", pairing.Person, "name", pairing.Name, "code", pairing.Code)
	})
	in.tellText(text)
	return nil
}

// setAside records a message as failed, and tells its sender if it was meant for the bot. It relies on
// nothing but the message, since anything else may be what fails.
func (r *Router) setAside(ctx context.Context, m channels.Message, failure error) error {
	current := r.current.Load()
	receipt := receiptOf(m, state.Failed)
	receipt.Time, receipt.Sender.ID = time.Now(), rules.Principal{Platform: m.Place.Account.Platform, ID: m.Sender.ID}.String()
	err := txn.Update(ctx, r.db, func(c Change) error {
		id, err := c.Receipts().Add(receipt)
		if forUs := m.Place.Direct || m.Mentioned || m.RepliesToUs || m.Command != nil && !m.Command.ForOtherBot; id != 0 && forUs && !m.Sender.Bot && r.refusals.allow(m) {
			to := channels.Address{Place: m.Place, ReplyTo: m.ID}
			if m.Command != nil && m.Command.Native {
				to.ReplyTo, to.Invocation = "", m.ID
			}
			current.composer.Say(c, delivery.Draft{To: to, Text: current.composer.For(&m.Sender).Text(phrases.SetAside)})
		}
		return err
	})
	if !txn.IsUnavailable(err) && ctx.Err() == nil {
		current.setup.Logger.Error("a message is set aside, since it fails each time", "account", m.Place.Account.String(), "chat", m.Place.Chat,
			"message", m.ID, "error", errors.Join(failure, err))
		return nil
	}
	return err
}

// refusalLimiter limits how often the bot repeats a refusal to one person, so that someone who is not
// let in cannot make it flood a chat.
type refusalLimiter struct {
	limiters *lru.Cache[string, *rate.Limiter]
}

func newRefusalLimiter() *refusalLimiter {
	const peopleTracked = 10_000
	limiters, _ := lru.New[string, *rate.Limiter](peopleTracked) // fails only on a size below 1
	return &refusalLimiter{limiters: limiters}
}

// allow reports whether a message's sender may be refused aloud once more.
func (l *refusalLimiter) allow(m channels.Message) bool {
	const burst, every = 3, 10 * time.Minute
	if m.Command.AwaitsAnswer() {
		return true
	}
	key := string(m.Place.Account.Platform) + " " + m.Place.Chat + " " + m.Sender.ID
	limiter, known := l.limiters.Get(key)
	if !known {
		limiter = rate.NewLimiter(rate.Every(every), burst)
		l.limiters.Add(key, limiter)
	}
	return limiter.Allow()
}
