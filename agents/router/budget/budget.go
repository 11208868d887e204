// Package budget counts what model calls cost, and holds them to the daily limits. The most that a call
// can cost is set aside on disk before it is made, so neither a burst nor a crash can overshoot.
package budget

import (
	"fmt"
	"strconv"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
)

const warnAtShare = 0.8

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
	Admins   delivery.Admins
}

// Today returns the day that spending counts against now.
func Today(zone *time.Location) string { return time.Now().In(zone).Format(time.DateOnly) }

// limit is one budget that applies to a payer, in dollars or in tokens.
type limit struct {
	scope, name string
	inUSD       bool
	allowed     float64
	of          func(state.Totals) state.Amount
}

func (l limit) measure(amount state.Amount) float64 {
	if l.inUSD {
		return amount.USD
	}
	return float64(amount.Tokens)
}

func (l limit) used(totals state.Totals) float64 { return l.measure(l.of(totals)) }

func (l limit) key() string {
	if l.inUSD {
		return "limits.dailyUsd." + l.scope
	}
	return "limits.dailyTokens." + l.scope
}

// Cost words what an amount cost, in the gateway's language.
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

func limitsOf(payer state.Payer, all rules.Limits) []limit {
	var limits []limit
	add := func(scope, name string, usd float64, tokens int, of func(state.Totals) state.Amount) {
		applies := name != "" || scope == "total"
		if applies && usd > 0 {
			limits = append(limits, limit{scope, name, true, usd, of})
		}
		if applies && tokens > 0 {
			limits = append(limits, limit{scope, name, false, float64(tokens), of})
		}
	}
	usd, tokens := all.DailyUsd, all.DailyTokens
	add("total", "", usd.Total, tokens.Total, func(t state.Totals) state.Amount { return t.Total })
	add("agent", payer.Agent, usd.Agent, tokens.Agent, func(t state.Totals) state.Amount { return t.Agent })
	add("room", payer.Room, usd.Room, tokens.Room, func(t state.Totals) state.Amount { return t.Room })
	add("person", payer.Person, usd.Person, tokens.Person, func(t state.Totals) state.Amount { return t.Person })
	return limits
}

// level is how a limit has made itself felt.
type level string

const (
	nearly   level = "80%"
	tooLarge level = "a call did not fit"
	reached  level = "reached"
)

// alert tells the admins of a limit, once a day for each level.
func (b *Budget) alert(c Change, day string, l limit, spent state.Totals, stage level) error {
	phrase := map[level]phrases.Phrase{nearly: phrases.BudgetNearly, tooLarge: phrases.BudgetTight, reached: phrases.BudgetReached}[stage]
	whose := ""
	if l.name != "" {
		whose = " (" + phrases.Inline(l.name) + ")"
	}
	allowed, used := fmt.Sprintf("%.0f", l.allowed), strconv.Itoa(l.of(spent).Tokens)
	if l.inUSD {
		allowed, used = state.Dollars(l.allowed), Cost(b.Admins.Composer.Locale, l.of(spent))
	}
	key := fmt.Sprint(l.key(), " ", l.name, " ", l.allowed, " ", stage)
	return b.Admins.Tell(c, day, key, b.Admins.Composer.Text(phrase, l.key(), whose, allowed, used))
}

// Forfeit charges in full the calls that a process has left unsettled.
func Forfeit(c Change) error { return c.Spending().Forfeit() }
