// Package budget counts what model calls cost, and holds them to the daily limits. The most that a call
// can cost is set aside on disk before it is made, so neither a burst nor a crash can overshoot.
package budget

import (
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
)

// Change is what the budget stores.
type Change interface {
	delivery.NoticeChange
	Spending() state.Spending
}

// Budget is the daily limits of one config.
type Budget struct {
	DB       *txn.DB
	Limits   rules.Limits
	Timezone *time.Location
	// Cap, unless it is 0, is the dollars that each person may spend besides. An unknown price counts as a high one.
	Cap float64
	// Admins is nil in a process that cannot post.
	Admins *delivery.Admins

	pressure pressure
}

// Today returns the day that spending counts against now.
func Today(zone *time.Location) string { return time.Now().In(zone).Format(time.DateOnly) }

// setting returns the last word of a limit's key in the config.
func setting(l state.Limit) string {
	if l.Scope == state.PerClass {
		return l.Name
	}
	return string(l.Scope)
}

// whose returns "" for a limit that all share.
func whose(l state.Limit) string {
	if l.Scope == state.PerClass {
		return ""
	}
	return l.Name
}

func key(l state.Limit) string {
	if l.InUSD {
		return "limits.dailyUsd." + setting(l)
	}
	return "limits.dailyTokens." + setting(l)
}

// Cost words what an amount cost.
func Cost(locale rules.Locale, a state.Amount) string {
	switch {
	case a.PriceUnknown():
		return phrases.PriceUnknown.In(locale)
	case a.Unpriced > 0:
		return phrases.PartlyPriced.In(locale, state.Dollars(a.USD), a.Unpriced)
	default:
		return state.Dollars(a.USD)
	}
}

func (b *Budget) limitsOf(payer state.Payer) (limits []state.Limit) {
	add := func(l state.Limit) {
		if l.Allowed > 0 {
			limits = append(limits, l)
		}
	}
	assuming := func(scope state.BudgetScope, name string, usd float64) {
		add(state.Limit{Scope: scope, Name: name, InUSD: true, Assumes: true, Allowed: usd})
	}
	both := func(scope state.BudgetScope, name string, usd float64, tokens int) {
		if name != "" || scope == state.InTotal {
			add(state.Limit{Scope: scope, Name: name, InUSD: true, Allowed: usd})
			add(state.Limit{Scope: scope, Name: name, Allowed: float64(tokens)})
		}
	}
	usd, tokens := b.Limits.DailyUsd, b.Limits.DailyTokens
	assuming(state.PerPerson, payer.Person, b.Cap)
	both(state.InTotal, "", usd.Total, tokens.Total)
	both(state.PerAgent, payer.Agent, usd.Agent, tokens.Agent)
	both(state.PerRoom, payer.Room, usd.Room, tokens.Room)
	both(state.PerPerson, payer.Person, usd.Person, tokens.Person)
	switch payer.Class {
	case state.OfJobs:
		assuming(state.PerClass, string(payer.Class), usd.Jobs)
	case state.OfGuests:
		assuming(state.PerClass, string(payer.Class), usd.Guests)
		assuming(state.PerGuest, payer.Person, usd.Guest)
	}
	return limits
}

// Forfeit charges in full the calls that a process has left unsettled.
func Forfeit(c Change) error { return c.Spending().Forfeit() }
