package budget

import (
	"context"
	"fmt"
	"strconv"

	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/router/txn"
)

const (
	warnAtShare = 0.8
	// Admins are told each time that a day's spending has grown by this much, whatever the limits.
	tellAtEachUSD = 20
)

// level is how a limit has made itself felt.
type level string

const (
	nearly   level = "80%"
	tooLarge level = "a call did not fit"
	reached  level = "reached"
)

// alert tells the admins of a limit, once a day for each level.
func (b *Budget) alert(ctx context.Context, day string, l state.Limit, spent state.Totals, stage level) error {
	// A crowd must not be able to ring the admins once for each of its accounts.
	if b.Admins == nil || l.Scope == state.PerGuest {
		return nil
	}
	phrase := map[level]phrases.Phrase{nearly: phrases.BudgetNearly, tooLarge: phrases.BudgetTight, reached: phrases.BudgetReached}[stage]
	name := ""
	if whose(l) != "" {
		name = " (" + phrases.Inline(l.Name) + ")"
	}
	allowed, used := fmt.Sprintf("%.0f", l.Allowed), strconv.Itoa(spent.Of(l.Scope).Tokens)
	if l.InUSD {
		allowed, used = state.Dollars(l.Allowed), Cost(b.Admins.Composer.Locale, *spent.Of(l.Scope))
	}
	return b.tell(ctx, day, fmt.Sprint(key(l), " ", whose(l), " ", l.Allowed, " ", stage), b.Admins.Composer.Text(phrase, key(l), name, allowed, used))
}

// warn tells the admins when a payer's limit is nearly used up, or the day has passed another round sum.
func (b *Budget) warn(ctx context.Context, payer state.Payer) error {
	if b.Admins == nil {
		return nil
	}
	spent, err := txn.Read(ctx, b.DB, func(c Change) (state.Totals, error) { return c.Spending().Spent(payer) })
	if passed := int(spent.Total.USD+spent.Total.Assumed) / tellAtEachUSD * tellAtEachUSD; passed > 0 && err == nil {
		err = b.tell(ctx, payer.Day, fmt.Sprint("spent ", passed), b.Admins.Composer.Text(phrases.SpentToday, Cost(b.Admins.Composer.Locale, spent.Total)))
	}
	for _, l := range b.limitsOf(payer) {
		if err == nil && l.Used(spent) >= warnAtShare*l.Allowed {
			err = b.alert(ctx, payer.Day, l, spent, nearly)
		}
	}
	return err
}

// tell looks first, since every later call of the day finds the same cause.
func (b *Budget) tell(ctx context.Context, day, subject, text string) error {
	if given, err := txn.Read(ctx, b.DB, func(c Change) (bool, error) { return c.Notices().Given(day, subject) }); given || err != nil {
		return err
	}
	return txn.Update(ctx, b.DB, func(c Change) error { return b.Admins.Tell(c, day, subject, text) })
}
