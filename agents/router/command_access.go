package router

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

// numericID is what most platforms give their users. A user name is none, since no bot can look one up.
var numericID = regexp.MustCompile(`^-?\d+$`)

// namedPerson returns whom the arguments name, or else the author of the message that is replied to.
func (in *incoming) namedPerson() (person rules.Principal, named bool) {
	person.Platform = in.Message.Place.Account.Platform
	word, _, _ := strings.Cut(in.args(), " ")
	switch id := strings.Trim(word, "<@!>`"); {
	case word == "" && in.Message.Quoted != nil && !in.Message.Quoted.ByUs:
		person.ID = in.Message.Quoted.Sender.ID
	case cmp.Or(in.Via.Channel.Limits().PersonID, numericID).MatchString(id):
		person.ID = id
	case person.UnmarshalText([]byte(id)) != nil || person.IsRole():
		return person, false
	}
	_, known := in.router.setup.Accounts.On(person.Platform, "")
	return person, known && person.ID != ""
}

func block(in *incoming) error {
	person, named := in.namedPerson()
	if !named {
		return in.answer(phrases.WhoToBlock, in.prefix())
	}
	who, err := in.router.gate.Roster.Identify(in.tx, person.Platform, channels.Sender{ID: person.ID}, nil)
	if err != nil {
		return err
	}
	admins, err := in.router.gate.Roster.AdminsToTell(in.tx)
	if err != nil {
		return err
	} else if who.In(admins) {
		return in.answer(phrases.NotAnAdmin)
	} else if who.Rank > scope.Guest && in.Who.Rank < scope.Admin {
		return in.answer(phrases.OnlyGuests)
	}
	items, err := in.tx.Inbox().From(who.ID, "")
	if err != nil {
		return err
	}
	if err := sessions.Halt(in.tx, items...); err != nil {
		return err
	}
	if err := sessions.CloseApprovals(in.tx, func(a state.Approval) bool { return a.Item.Input.Speaker.ID == who.ID }); err != nil {
		return err
	}
	if err := errors.Join(in.tx.History().Forget(who.ID, in.Now), in.tx.Questions().RemoveFrom(who.ID)); err != nil {
		return err
	}
	if err := in.disconnectAll(who.ID); err != nil {
		return err
	}
	in.tell(phrases.Blocked, person)
	return in.setBlocked(person, true)
}

func unblock(in *incoming) error {
	person, named := in.namedPerson()
	if !named {
		return in.answer(phrases.WhoToBlock, in.prefix())
	}
	if who, err := in.router.gate.Roster.Identify(in.tx, person.Platform, channels.Sender{ID: person.ID}, nil); err != nil {
		return err
	} else if who.Rank > scope.Guest && in.Who.Rank < scope.Admin {
		return in.answer(phrases.OnlyGuests)
	}
	in.tell(phrases.Unblocked, person)
	return in.setBlocked(person, false)
}

func (in *incoming) setBlocked(person rules.Principal, blocked bool) error {
	for _, id := range in.router.gate.Roster.Linked(person) {
		stored, err := in.tx.People().Get(id.String())
		if err != nil {
			return err
		}
		stored.Blocked = blocked
		if err := in.tx.People().Put(stored); err != nil {
			return err
		}
	}
	return nil
}

// allow says what the guests that it lets in may spend.
func allow(in *incoming) error {
	limits, said := in.router.setup.Limits, []string{in.text(phrases.RoomAllowed)}
	if in.wantsHelpDesk() {
		said = append(said, in.text(phrases.HelpDeskOn))
	}
	usd, tokens := limits.DailyUsd, limits.DailyTokens
	if each := tightest(usd.Guest, usd.Person); each > 0 {
		said = append(said, in.text(phrases.GuestMaySpend, state.Dollars(each)))
	}
	if all := tightest(usd.Guests, usd.Room, usd.Agent, usd.Total); all > 0 {
		said = append(said, in.text(phrases.GuestsMaySpend, state.Dollars(all)))
	}
	if most := tightest(tokens.Person, tokens.Room, tokens.Agent, tokens.Total); most > 0 {
		said = append(said, in.text(phrases.GuestsHaveTokens, most))
	}
	if !limits.BoundsGuests() {
		said = append(said, in.text(phrases.GuestsUnlimited))
	}
	return in.setAdmitted(true, strings.Join(said, " "))
}

func (in *incoming) wantsHelpDesk() bool {
	return strings.HasPrefix(strings.ToLower(in.args()), "help")
}

// tightest returns the lowest of the limits that are set, or 0.
func tightest[N int | float64](limits ...N) (lowest N) {
	for _, limit := range limits {
		if limit > 0 && (lowest == 0 || limit < lowest) {
			lowest = limit
		}
	}
	return lowest
}

func disallow(in *incoming) error {
	if in.Where.InConfig || in.Via.Rules.GroupPolicy == rules.GroupOpen {
		return in.setAdmitted(false, in.text(phrases.RoomInConfig))
	}
	return in.setAdmitted(false, in.text(phrases.RoomDisallowed))
}

func (in *incoming) setAdmitted(admitted bool, confirmation string) error {
	if in.Message.Place.Direct {
		return in.answer(phrases.RoomsOnly)
	}
	in.tellText(confirmation)
	return gate.ChangePlace(in.tx, in.Where.ChatPlace(), func(chat *state.PlaceSettings) {
		chat.Admitted, chat.HelpDesk = admitted, admitted && in.wantsHelpDesk()
	})
}

// pause also ends what the bot was about to say here, unless a higher rank asked for it.
func pause(in *incoming) error {
	inChat, err := in.workInChat()
	if err != nil {
		return err
	}
	thread := in.Message.Place.Thread
	if err := in.end(inChat.where(func(item state.Item) bool {
		return (thread == "" || item.ReplyTo.Thread == thread) && item.Input.Kind != session.Inject && item.Input.Speaker.Rank <= in.Who.Rank
	})); err != nil {
		return err
	}
	for _, place := range in.namesOfPlace() {
		if err := delivery.Withdraw(in.tx, place); err != nil {
			return err
		}
	}
	in.tell(phrases.Paused, in.prefix())
	return in.setPaused(new(true))
}

// resume in a thread of a paused room makes an exception for that thread.
func resume(in *incoming) error {
	in.tell(phrases.Resumed)
	if ticket, err := in.ticketOf(in.Message.Sender.ID); err != nil {
		return err
	} else if ticket.HasSteppedBack() {
		ticket.SteppedBack = time.Time{}
		if err := ticket.Save(in.tx); err != nil {
			return err
		}
	}
	if in.Where.Here.Paused = nil; in.Message.Place.Thread != "" && in.Where.Paused() && in.Who.Rank > scope.Guest {
		return in.setPaused(new(false))
	}
	return in.setPaused(nil)
}

func (in *incoming) setPaused(paused *bool) error {
	places := in.namesOfPlace()
	places[0] = in.Where.Home
	for _, place := range places {
		if err := gate.ChangePlace(in.tx, place, func(here *state.PlaceSettings) {
			here.Paused, here.PausedByAsker = paused, paused != nil && *paused && in.Who.Rank == scope.Guest
		}); err != nil {
			return err
		}
	}
	return nil
}

// namesOfPlace returns the message's place, and then what else a job's target may call it: a DM by its
// person, and a thread by its own id.
func (in *incoming) namesOfPlace() []channels.Place {
	place := in.Message.Place
	switch {
	case place.Direct && place.Thread == "" && place.Chat != in.Message.Sender.ID:
		return []channels.Place{place, {Account: place.Account, Chat: in.Message.Sender.ID}}
	case place.Thread != "" && in.Via.Channel.Limits().ThreadsAreChats:
		return []channels.Place{place, {Account: place.Account, Chat: place.Thread}}
	}
	return []channels.Place{place}
}
