package state

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"parley/agents/llm"
)

// Amount is what model calls cost.
type Amount struct {
	Tokens int     `json:"tokens"`
	USD    float64 `json:"usd"`
	// Unpriced are those of the Tokens whose price is not known, and which USD leaves out.
	Unpriced int `json:"unpricedTokens"`
	// Assumed is what those would cost at a high price, unless their model is local.
	Assumed float64 `json:"-"`
}

// assumedPrice is as high as that of the dearest models in common use.
var assumedPrice = llm.Price{Input: 15, Output: 75, CacheRead: 15, CacheWrite: 15}

// AmountOf returns what one call cost.
func AmountOf(model llm.Spec, used llm.Usage) Amount {
	amount := Amount{Tokens: used.Input + used.CacheRead + used.CacheWrite + used.Output, USD: model.Cost(used)}
	if model.Price == nil && amount.USD == 0 {
		if amount.Unpriced = amount.Tokens; !model.Local {
			amount.Assumed = assumedPrice.Cost(used)
		}
	}
	return amount
}

// Plus returns the sum of two amounts.
func (a Amount) Plus(b Amount) Amount {
	return Amount{Tokens: a.Tokens + b.Tokens, USD: a.USD + b.USD, Unpriced: a.Unpriced + b.Unpriced, Assumed: a.Assumed + b.Assumed}
}

// PriceUnknown reports whether nothing is known of the cost.
func (a Amount) PriceUnknown() bool { return a.Unpriced > 0 && a.Unpriced == a.Tokens && a.USD == 0 }

// Cost words the cost in English.
func (a Amount) Cost() string {
	switch {
	case a.PriceUnknown():
		return "price unknown"
	case a.Unpriced > 0:
		return fmt.Sprintf("%s and %d tokens of unknown price", Dollars(a.USD), a.Unpriced)
	default:
		return Dollars(a.USD)
	}
}

// Dollars writes two to four decimals, or as many as a small cost needs to show two digits.
func Dollars(usd float64) string {
	decimals := 4
	if usd > 0 {
		decimals = max(decimals, 1-int(math.Floor(math.Log10(usd))))
	}
	text := strconv.FormatFloat(usd, 'f', decimals, 64)
	cents := len(text) - decimals + 2
	return "$" + text[:cents] + strings.TrimRight(text[cents:], "0")
}

// Payer says whose budgets a call counts against. Room and Person may be empty.
type Payer struct {
	Day    string `json:"day"` // "2006-01-02"
	Agent  string `json:"agent"`
	Room   string `json:"room,omitempty"`
	Person string `json:"person,omitempty"`
	// Class is empty for a member or an admin who is asking now.
	Class Class `json:"-"`
}

// Class is payers who share a budget. The names are stored.
type Class string

// The classes.
const (
	OfGuests Class = "guests"
	OfJobs   Class = "jobs"
)

// Spend is what one payer has spent.
type Spend struct {
	Payer
	Amount
	Calls int `json:"calls"`
}

// Totals are a day's sums for each of a payer's budgets.
type Totals struct {
	Person, Room, Agent, Total Amount
	// Guest is what the person has spent as one.
	Guest, Class Amount
}

// BudgetScope is the kind of a budget. The names are stored.
type BudgetScope string

// The scopes.
const (
	PerPerson BudgetScope = "person"
	PerRoom   BudgetScope = "room"
	PerAgent  BudgetScope = "agent"
	PerGuest  BudgetScope = "guest"
	PerClass  BudgetScope = "class"
	InTotal   BudgetScope = "total"
)

// Of returns the sum of one scope.
func (t *Totals) Of(scope BudgetScope) *Amount {
	switch scope {
	case PerPerson:
		return &t.Person
	case PerRoom:
		return &t.Room
	case PerAgent:
		return &t.Agent
	case PerGuest:
		return &t.Guest
	case PerClass:
		return &t.Class
	default:
		return &t.Total
	}
}

// Limit is what one budget allows in a day, in dollars or in tokens.
type Limit struct {
	Scope BudgetScope
	// Name is that of the person, room, agent or class.
	Name  string
	InUSD bool
	// Assumes says that tokens of unknown price count at a high one.
	Assumes bool
	Allowed float64
}

// Measure returns how much of the limit an amount takes.
func (l Limit) Measure(amount Amount) float64 {
	if l.Assumes {
		return amount.USD + amount.Assumed
	} else if l.InUSD {
		return amount.USD
	}
	return float64(amount.Tokens)
}

// Used returns how much of the limit its sum among totals takes.
func (l Limit) Used(totals Totals) float64 { return l.Measure(*totals.Of(l.Scope)) }

// HoldID names money that is set aside for a call under way.
type HoldID int64

// Spending is the ledger of model calls.
type Spending interface {
	// Charge puts a call's cost in the place of its hold, or 0. It passes over a hold that is gone, and so has been charged already.
	Charge(Payer, Amount, HoldID) error
	// Since returns all that was spent on a day or later, the newest day first.
	Since(day string) ([]Spend, error)
	Spent(Payer) (Totals, error)

	// Hold makes its change fail with [agents.ErrTight] unless all that is spent and held stays within the
	// limits. Its id names no other hold, even then.
	Hold(p Payer, a Amount, within []Limit) (HoldID, error)
	Held(Payer) (Totals, error)
	// Forfeit charges every hold in full.
	Forfeit() error
}
