package budget

import (
	"context"
	"math"
	"slices"
	"time"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/router/state"
	"parley/agents/router/txn"
)

const (
	// With less room than this for its answer, a call is not worth making.
	leastOutputTokens = 512
	// Holds for a model's longest answer would let only a few guests at once into the budget that they share.
	mostGuestOutputTokens = 8000
	// The holds of a node that is gone are released without a signal.
	lookAgainAfter            = 5 * time.Second
	holdReleased   txn.Signal = "hold released"
)

// Meter is the [agents.Meter] of one turn. Its settlements and presumed calls ride on the turn's next commit.
type Meter struct {
	budget *Budget
	payer  state.Payer
	// unrecorded are settled calls that are not on disk yet.
	unrecorded []settlement
	// presumed is the call whose cost the next commit has to set aside, if any.
	presumed *call
	// Total is what its calls have cost.
	Total state.Amount
	// OwnLimit says that the last refusal was by the person's own budget, and TooLarge that a smaller call might fit.
	OwnLimit, TooLarge bool
}

type settlement struct {
	payer state.Payer
	hold  state.HoldID
	cost  state.Amount
}

// NewMeter returns a meter for a payer, whose day it fills in at each call.
func (b *Budget) NewMeter(payer state.Payer) *Meter {
	return &Meter{budget: b, payer: payer}
}

// call is a request for a reservation, and what came of it.
type call struct {
	payer         state.Payer
	model         llm.Spec
	input, output int
	limits        []limit

	hold              state.HoldID
	refused, mustWait bool
}

// most returns the cost of a call whose input is all written to the cache, which is the dearest.
func (c call) most(output int) state.Amount {
	used := llm.Usage{Input: c.input, Output: output}
	if price := c.model.PriceAt(c.input); price.CacheWrite > price.Input {
		used.Input, used.CacheWrite = 0, c.input
	}
	return state.AmountOf(c.model, used)
}

func (m *Meter) newCall(model llm.Spec, inputTokens int) *call {
	c := &call{payer: m.payer, model: model, input: inputTokens, output: model.MaxOutputTokens}
	c.payer.Day = Today(m.budget.Timezone)
	// A call that is free to the budgets of guests and jobs needs no hold.
	c.limits = slices.DeleteFunc(m.budget.limitsOf(c.payer), func(l limit) bool { return l.assumes && l.measure(c.most(c.output)) == 0 })
	if slices.ContainsFunc(c.limits, func(l limit) bool { return l.scope == string(state.OfGuests) }) {
		c.output = min(c.output, mostGuestOutputTokens)
	}
	return c
}

// Presume implements [agents.Meter].
func (m *Meter) Presume(model llm.Spec, inputTokens int) agents.Reservation {
	c := m.newCall(model, inputTokens)
	if len(c.limits) > 0 {
		m.presumed = c
	}
	return m.reservation(c)
}

// Join adds the settled calls and the presumed one to a change of the turn's log, which is kept in db.
func (m *Meter) Join(db *txn.DB, change Change) error {
	if db != m.budget.DB { // then Reserve and Record need commits of their own
		if m.presumed != nil {
			return agents.ErrTight
		}
		return nil
	}
	if err := m.Record(change); err != nil || m.presumed == nil {
		return err
	}
	c := *m.presumed
	if err := m.setAside(change, &c); err != nil {
		return err
	} else if c.refused || c.mustWait || c.output < m.presumed.output {
		return agents.ErrTight
	}
	m.presumed.hold = c.hold // already, so that it is released if only the commit's answer is lost
	change.After(func() { m.presumed = nil })
	return nil
}

// Reserve implements [agents.Meter].
func (m *Meter) Reserve(ctx context.Context, model llm.Spec, inputTokens int) (agents.Reservation, error) {
	b := m.budget
	for {
		c := m.newCall(model, inputTokens)
		if len(c.limits) == 0 {
			return m.reservation(c), nil
		}
		settled := b.DB.Next(holdReleased)
		err := txn.Update(ctx, b.DB, func(change Change) error {
			if err := m.Record(change); err != nil {
				return err
			}
			return m.setAside(change, c)
		})
		switch {
		case err != nil:
			if c.hold != 0 { // the commit may have been made all the same, and only its answer lost
				m.unrecorded = append(m.unrecorded, settlement{payer: c.payer, hold: c.hold})
			}
			return agents.Reservation{}, err
		case c.refused:
			return agents.Reservation{}, agents.ErrOverBudget
		case !c.mustWait:
			return m.reservation(c), nil
		}
		if !txn.Await(ctx, settled, lookAgainAfter) {
			return agents.Reservation{}, ctx.Err()
		}
	}
}

// setAside shortens the answer to what is left of the budgets. If that fits but for other calls' holds, it must wait.
func (m *Meter) setAside(change Change, c *call) error {
	spent, err := change.Spending().Spent(c.payer)
	if err != nil {
		return err
	}
	for _, l := range c.limits {
		left := l.allowed - l.used(spent) - l.measure(c.most(0))
		if perToken := l.measure(c.most(1)) - l.measure(c.most(0)); perToken > 0 {
			c.output = int(math.Min(float64(c.output), left/perToken-1))
		}
		if left < 0 || c.output < min(leastOutputTokens, c.model.MaxOutputTokens) || l.inUSD && !l.assumes && c.model.Price == nil {
			c.refused, m.OwnLimit = true, l.scope == "person" || l.scope == eachGuest
			if m.TooLarge = l.used(spent) < warnAtShare*l.allowed; m.TooLarge {
				return m.budget.alert(change, c.payer.Day, l, spent, tooLarge)
			}
			return m.budget.alert(change, c.payer.Day, l, spent, reached)
		}
	}
	held, err := change.Spending().Held(c.payer)
	if err != nil {
		return err
	}
	for _, l := range c.limits {
		if c.mustWait = l.used(held) > 0 && l.used(spent)+l.used(held)+l.measure(c.most(c.output)) > l.allowed; c.mustWait {
			return nil
		}
	}
	c.hold, err = change.Spending().Hold(c.payer, c.most(c.output))
	return err
}

func (m *Meter) reservation(c *call) agents.Reservation {
	reservation := agents.Reservation{Settle: func(used *llm.Usage) {
		m.presumed = nil
		cost := c.most(c.output)
		if used != nil {
			cost = state.AmountOf(c.model, *used)
		} else if c.hold == 0 {
			cost = c.most(0) // with no limit to keep, the worst case would only distort the figures
		}
		m.unrecorded, m.Total = append(m.unrecorded, settlement{c.payer, c.hold, cost}), m.Total.Plus(cost)
	}}
	if c.output < c.model.MaxOutputTokens {
		reservation.MaxOutputTokens = c.output
	}
	return reservation
}

// Unrecorded reports whether Record has anything to do.
func (m *Meter) Unrecorded() bool { return len(m.unrecorded) > 0 }

// Record writes the settled calls within a change.
func (m *Meter) Record(change Change) error {
	for _, s := range m.unrecorded {
		if err := m.record(change, s); err != nil {
			return err
		}
	}
	change.After(func() { m.unrecorded = nil })
	return nil
}

func (m *Meter) record(change Change, s settlement) error {
	if s.hold != 0 {
		if held, err := change.Spending().Release(s.hold); err != nil || !held {
			return err
		}
		change.Signal(holdReleased)
	}
	if s.cost != (state.Amount{}) {
		if err := change.Spending().Charge(s.payer, s.cost); err != nil {
			return err
		}
	}
	if s.hold == 0 && s.cost.USD+s.cost.Assumed == 0 {
		return nil
	}
	spent, err := change.Spending().Spent(s.payer)
	if err == nil {
		err = m.budget.tellOfTotal(change, s.payer.Day, spent.Total)
	}
	for _, l := range m.budget.limitsOf(s.payer) {
		if err == nil && l.used(spent) >= warnAtShare*l.allowed {
			err = m.budget.alert(change, s.payer.Day, l, spent, nearly)
		}
	}
	return err
}
