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

const (
	warnAtShare = 0.8
	// Admins are told each time that a day's spending has grown by this much, whatever the limits.
	tellAtEachUSD = 20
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
}

// Today returns the day that spending counts against now.
func Today(zone *time.Location) string { return time.Now().In(zone).Format(time.DateOnly) }

// limit is one budget that applies to a payer, in dollars or in tokens.
type limit struct {
	scope, name string
	inUSD       bool
	// assumes says that tokens of unknown price count at a high one.
	assumes bool
	allowed float64
	of      func(state.Totals) state.Amount
}

func (l limit) measure(amount state.Amount) float64 {
	if l.assumes {
		return amount.USD + amount.Assumed
	} else if l.inUSD {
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

const eachGuest = "guest"

func (b *Budget) limitsOf(payer state.Payer) []limit {
	var limits []limit
	if b.Cap > 0 {
		limits = append(limits, limit{scope: "person", name: payer.Person, inUSD: true, assumes: true, allowed: b.Cap, of: func(t state.Totals) state.Amount { return t.Person }})
	}
	add := func(scope, name string, usd float64, tokens int, of func(state.Totals) state.Amount) {
		applies := name != "" || scope == "total"
		if applies && usd > 0 {
			limits = append(limits, limit{scope: scope, name: name, inUSD: true, allowed: usd, of: of})
		}
		if applies && tokens > 0 {
			limits = append(limits, limit{scope: scope, name: name, allowed: float64(tokens), of: of})
		}
	}
	usd, tokens := b.Limits.DailyUsd, b.Limits.DailyTokens
	add("total", "", usd.Total, tokens.Total, func(t state.Totals) state.Amount { return t.Total })
	add("agent", payer.Agent, usd.Agent, tokens.Agent, func(t state.Totals) state.Amount { return t.Agent })
	add("room", payer.Room, usd.Room, tokens.Room, func(t state.Totals) state.Amount { return t.Room })
	add("person", payer.Person, usd.Person, tokens.Person, func(t state.Totals) state.Amount { return t.Person })
	shared := map[state.Class]float64{state.OfGuests: usd.Guests, state.OfJobs: usd.Jobs}[payer.Class]
	if shared > 0 {
		limits = append(limits, limit{scope: string(payer.Class), inUSD: true, assumes: true, allowed: shared, of: func(t state.Totals) state.Amount { return t.Class }})
	}
	if payer.Class == state.OfGuests && usd.Guest > 0 {
		limits = append(limits, limit{scope: eachGuest, name: payer.Person, inUSD: true, assumes: true, allowed: usd.Guest, of: func(t state.Totals) state.Amount { return t.Guest }})
	}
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
	// A crowd must not be able to ring the admins once for each of its accounts.
	if b.Admins == nil || l.scope == eachGuest {
		return nil
	}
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

// tellOfTotal tells the admins when a charge has taken the day past another round sum.
func (b *Budget) tellOfTotal(c Change, day string, total state.Amount) error {
	passed := int(total.USD+total.Assumed) / tellAtEachUSD * tellAtEachUSD
	if b.Admins == nil || passed == 0 {
		return nil
	}
	return b.Admins.Tell(c, day, fmt.Sprint("spent ", passed), b.Admins.Composer.Text(phrases.SpentToday, Cost(b.Admins.Composer.Locale, total)))
}

// Forfeit charges in full the calls that a process has left unsettled.
func Forfeit(c Change) error { return c.Spending().Forfeit() }
