package budget

import (
	"cmp"
	"context"
	"errors"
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
	// The holds of other nodes are released without a signal, which would have their commits take turns.
	lookAgainAfter            = time.Second
	holdReleased   txn.Signal = "hold released"
)

// Meter is the [agents.Meter] of one turn. Its settlements and presumed calls ride on the turn's next commit.
type Meter struct {
	budget *Budget
	payer  state.Payer
	// unrecorded are settled calls that are not on disk yet.
	unrecorded []settlement
	// unwatched is the payer of a call that has been recorded since the last Warn, if it may have brought a limit near.
	unwatched *state.Payer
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
	limits        []state.Limit
	hold          state.HoldID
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
	c.limits = slices.DeleteFunc(m.budget.limitsOf(c.payer), func(l state.Limit) bool { return l.Assumes && l.Measure(c.most(c.output)) == 0 })
	if slices.ContainsFunc(c.limits, func(l state.Limit) bool { return l.Scope == state.PerClass && c.payer.Class == state.OfGuests }) {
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
	if slices.ContainsFunc(m.presumed.limits, m.presumed.lacksPrice) || slices.ContainsFunc(m.presumed.limits, m.budget.pressure.isOn) {
		return agents.ErrTight
	}
	change.After(func() { m.presumed = nil })
	return m.presumed.setAside(change)
}

// setAside keeps the hold's id even if the commit fails, since only its answer may have been lost.
func (c *call) setAside(change Change) (err error) {
	c.hold, err = change.Spending().Hold(c.payer, c.most(c.output), c.limits)
	return err
}

// lacksPrice reports whether a limit cannot tell what the call would take of it.
func (c *call) lacksPrice(l state.Limit) bool { return l.InUSD && !l.Assumes && c.model.Price == nil }

// Reserve implements [agents.Meter].
func (m *Meter) Reserve(ctx context.Context, model llm.Spec, inputTokens int) (agents.Reservation, error) {
	db := m.budget.DB
	for {
		c := m.newCall(model, inputTokens)
		if len(c.limits) == 0 {
			return m.reservation(c), nil
		}
		settled := db.Next(holdReleased)
		err := m.tryHold(ctx, c)
		if err == nil {
			return m.reservation(c), nil
		}
		if !errors.Is(err, agents.ErrTight) {
			if c.hold != 0 {
				m.unrecorded = append(m.unrecorded, settlement{payer: c.payer, hold: c.hold})
			}
			return agents.Reservation{}, err
		}
		if !txn.Await(ctx, settled, lookAgainAfter) {
			return agents.Reservation{}, ctx.Err()
		}
	}
}

func (m *Meter) tryHold(ctx context.Context, c *call) error {
	if m.Unrecorded() {
		if err := txn.Update(ctx, m.budget.DB, m.Record); err != nil {
			return err
		}
	}
	m.budget.pressure.turns.Lock()
	defer m.budget.pressure.turns.Unlock()
	if err := m.fit(ctx, c); err != nil {
		return err
	}
	return txn.Update(ctx, m.budget.DB, c.setAside)
}

// fit shortens the answer to what is left of the budgets. If that fits but for other calls' holds, it fails with [agents.ErrTight].
func (m *Meter) fit(ctx context.Context, c *call) error {
	var spent, held state.Totals
	if err := txn.View(ctx, m.budget.DB, func(tx Change) error {
		return tx.Together(txn.Into(&spent, func() (state.Totals, error) { return tx.Spending().Spent(c.payer) }),
			txn.Into(&held, func() (state.Totals, error) { return tx.Spending().Held(c.payer) }))
	}); err != nil {
		return err
	}
	whole := c.most(c.output)
	for _, l := range c.limits {
		if l.Used(spent)+l.Used(held)+l.Measure(whole) > l.Allowed {
			m.budget.pressure.note(l)
		}
		left := l.Allowed - l.Used(spent) - l.Measure(c.most(0))
		if perToken := l.Measure(c.most(1)) - l.Measure(c.most(0)); perToken > 0 {
			c.output = int(math.Min(float64(c.output), left/perToken-1))
		}
		if left < 0 || c.output < min(leastOutputTokens, c.model.MaxOutputTokens) || c.lacksPrice(l) {
			return m.refuse(ctx, c, l, spent)
		}
	}
	for _, l := range c.limits {
		if l.Used(held) > 0 && l.Used(spent)+l.Used(held)+l.Measure(c.most(c.output)) > l.Allowed {
			return agents.ErrTight
		}
	}
	return nil
}

func (m *Meter) refuse(ctx context.Context, c *call, l state.Limit, spent state.Totals) error {
	m.OwnLimit, m.TooLarge = l.Scope == state.PerPerson || l.Scope == state.PerGuest, l.Used(spent) < warnAtShare*l.Allowed
	stage := reached
	if m.TooLarge {
		stage = tooLarge
	}
	return cmp.Or(m.Warn(ctx), m.budget.alert(ctx, c.payer.Day, l, spent, stage), agents.ErrOverBudget)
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
		if m.Total = m.Total.Plus(cost); c.hold != 0 || cost != (state.Amount{}) {
			m.unrecorded = append(m.unrecorded, settlement{c.payer, c.hold, cost})
		}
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
		if err := change.Spending().Charge(s.payer, s.cost, s.hold); err != nil {
			return err
		}
	}
	change.After(func() {
		for _, s := range m.unrecorded {
			if s.hold != 0 {
				m.budget.DB.Hear(txn.Broadcast{Signals: []txn.Signal{holdReleased}})
			}
			if s.hold != 0 && s.cost.Tokens > 0 || s.cost.USD+s.cost.Assumed > 0 {
				m.unwatched = &s.payer
			}
		}
		m.unrecorded = nil
	})
	return nil
}

// Warn tells the admins of the limits that the recorded calls have brought near. It is no part of their
// commit, for which a reply may wait. If it is left out, the payer's next call makes up for that.
func (m *Meter) Warn(ctx context.Context) error {
	payer := m.unwatched
	if m.unwatched = nil; payer == nil {
		return nil
	}
	return m.budget.warn(ctx, *payer)
}
