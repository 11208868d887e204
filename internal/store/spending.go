package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"parley/agents"
	"parley/agents/router/state"
)

type spending struct{ tx }

// stripes bounds the rows of one sum.
const stripes = 64

func (t spending) Charge(p state.Payer, a state.Amount, hold state.HoldID) error {
	const ifHeld = ` WHERE CAST(?8 AS BIGINT) = 0 OR EXISTS (SELECT 1 FROM holds WHERE id = ?8) `
	return t.atEnd(charging, p.Person+" "+p.Room+" "+p.Agent, func() (err error) {
		if a != (state.Amount{}) {
			err = errors.Join(t.exec(`INSERT INTO spending_totals (day, scope, name, stripe, tokens, usd, unpriced, assumed)
				SELECT ?1, scope, name, ?11, ?6, ?7, ?9, ?10 FROM (`+budgetsOfPayer+`) AS budgets`+ifHeld+`
				ON CONFLICT (day, scope, name, stripe) DO UPDATE SET tokens = spending_totals.tokens + excluded.tokens, usd = spending_totals.usd + excluded.usd,
					unpriced = spending_totals.unpriced + excluded.unpriced, assumed = spending_totals.assumed + excluded.assumed`,
				p.Day, p.Person, p.Room, p.Agent, p.Class, a.Tokens, a.USD, hold, a.Unpriced, a.Assumed, t.node%stripes,
			), t.exec(`INSERT INTO spending (day, person, room, agent, tokens, usd, unpriced, calls) SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, 1`+ifHeld+`
				ON CONFLICT (day, person, room, agent) DO UPDATE SET tokens = spending.tokens + excluded.tokens, usd = spending.usd + excluded.usd,
					unpriced = spending.unpriced + excluded.unpriced, calls = spending.calls + 1`,
				p.Day, p.Person, p.Room, p.Agent, a.Tokens, a.USD, a.Unpriced, hold))
		}
		if err == nil && hold != 0 {
			err = t.exec(`DELETE FROM holds WHERE id = ?`, hold)
		}
		return err
	})
}

// budgetsOfPayer names a payer's rows in spending_totals. A person's own sum comes from spending.
const budgetsOfPayer = `SELECT 'total' AS scope, '' AS name UNION ALL SELECT 'room', ?3 WHERE ?3 != '' UNION ALL SELECT 'agent', ?4
	UNION ALL SELECT 'class', ?5 WHERE ?5 != '' UNION ALL SELECT 'guest', ?2 WHERE ?5 = 'guests'`

func (t spending) Since(day string) ([]state.Spend, error) {
	return all(t.long(), scanSpend, `SELECT day, person, room, agent, tokens, usd, unpriced, calls FROM spending
		WHERE day >= ? ORDER BY day DESC, usd DESC, tokens DESC`, day)
}

func scanSpend(r row) (s state.Spend, err error) {
	err = r.Scan(&s.Day, &s.Person, &s.Room, &s.Agent, &s.Tokens, &s.USD, &s.Unpriced, &s.Calls)
	return s, err
}

// Spent looks each sum up by itself, since Postgres would join them by reading all of the day's.
func (t spending) Spent(p state.Payer) (state.Totals, error) {
	const andSum = ` UNION ALL SELECT scope, tokens, usd, unpriced, assumed FROM spending_totals WHERE day = ?1 AND `
	return t.totals(p, `SELECT 'person', tokens, usd, unpriced, 0.0 FROM spending WHERE day = ?1 AND person = ?2`+
		andSum+`scope = 'total' AND name = ''`+andSum+`scope = 'room' AND name = ?3`+andSum+`scope = 'agent' AND name = ?4`+
		andSum+`scope = 'class' AND name = ?5`+andSum+`scope = 'guest' AND name = ?2 AND ?5 = 'guests'`)
}

// Held reads every hold, of which there is one for each call under way.
func (t spending) Held(p state.Payer) (state.Totals, error) {
	return t.totals(p, `SELECT scope, CAST(sum(tokens) AS BIGINT), sum(usd), CAST(sum(unpriced) AS BIGINT), sum(assumed)
		FROM holds CROSS JOIN (`+budgetsOfPayer+` UNION ALL SELECT 'person', ?2) AS budgets
		WHERE day = ?1 AND name = CASE scope WHEN 'total' THEN '' WHEN 'room' THEN room WHEN 'agent' THEN agent WHEN 'class' THEN class ELSE person END
		GROUP BY scope`)
}

func (t spending) totals(p state.Payer, query string) (totals state.Totals, err error) {
	_, err = all(t.tx, func(r row) (a state.Amount, err error) {
		var scope state.BudgetScope
		if err = r.Scan(&scope, &a.Tokens, &a.USD, &a.Unpriced, &a.Assumed); err == nil {
			*totals.Of(scope) = totals.Of(scope).Plus(a)
		}
		return a, err
	}, query, p.Day, p.Person, p.Room, p.Agent, p.Class)
	return totals, err
}

func (t spending) Hold(p state.Payer, a state.Amount, within []state.Limit) (state.HoldID, error) {
	id := state.HoldID(rand.Int64() | 1) // a counter would give the id of a failed commit to another hold
	err := t.exec(`INSERT INTO holds (id, day, person, room, agent, class, tokens, usd, unpriced, assumed, node, created)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		id, p.Day, p.Person, p.Room, p.Agent, p.Class, a.Tokens, a.USD, a.Unpriced, a.Assumed, t.node, time.Now().UnixMilli())
	for i := 0; i < len(within) && err == nil; i++ {
		err = t.keepWithin(p.Day, within[i])
	}
	return id, err
}

// keepWithin checks a limit under its budget's lock, so that of two holds the later one sees the other.
// A charge needs no lock, since it only takes the place of its hold.
func (t spending) keepWithin(day string, l state.Limit) error {
	const (
		rounding = 1e-9
		fits     = `SELECT 1 WHERE ?4 >= (SELECT coalesce(sum(CASE WHEN ?5 THEN usd + assumed WHEN ?6 THEN usd ELSE tokens END), 0) FROM (
			SELECT tokens, usd, assumed FROM spending_totals WHERE day = ?1 AND scope = ?2 AND name = ?3 UNION ALL SELECT tokens, usd, `
	)
	return t.atEnd(checking, fmt.Sprint(l, day), func() error {
		t.lockAtEnd("budget", string(l.Scope), l.Name)
		query := fits + `0 FROM spending WHERE ?2 = 'person' AND day = ?1 AND person = ?3 UNION ALL SELECT tokens, usd, assumed FROM holds WHERE day = ?1 AND person = ?3) AS used)`
		if l.Scope != state.PerPerson && l.Scope != state.PerGuest {
			query = fits + `assumed FROM holds WHERE day = ?1 AND ?3 = CASE ?2 WHEN 'room' THEN room WHEN 'agent' THEN agent WHEN 'class' THEN class ELSE '' END) AS used)`
		}
		return t.require(agents.ErrTight, query, day, l.Scope, l.Name, l.Allowed+rounding, l.Assumes, l.InUSD)
	})
}

const returningHolds = ` RETURNING day, person, room, agent, class, tokens, usd, unpriced, assumed`

func (t spending) Forfeit() error { return t.forfeitBefore(time.Now().Add(time.Hour)) }

func (t spending) forfeitBefore(moment time.Time) error {
	return t.chargeAll(all(t.tx, scanHold, `DELETE FROM holds WHERE created < ?`+returningHolds, moment.UnixMilli()))
}

func (t spending) forfeit(nodes []NodeID) (err error) {
	for i := 0; i < len(nodes) && err == nil; i++ {
		err = t.chargeAll(all(t.tx, scanHold, `DELETE FROM holds WHERE node = ?`+returningHolds, nodes[i]))
	}
	return err
}

func scanHold(r row) (s state.Spend, err error) {
	err = r.Scan(&s.Day, &s.Person, &s.Room, &s.Agent, &s.Class, &s.Tokens, &s.USD, &s.Unpriced, &s.Assumed)
	return s, err
}

func (t spending) chargeAll(holds []state.Spend, err error) error {
	for i := 0; i < len(holds) && err == nil; i++ {
		err = t.Charge(holds[i].Payer, holds[i].Amount, 0)
	}
	return err
}

type notices struct{ tx }

func (t notices) First(day, subject string) (bool, error) {
	return t.change(`INSERT INTO spending_alerts (day, subject) VALUES (?, ?) ON CONFLICT DO NOTHING`, day, subject)
}

func (t notices) Given(day, subject string) (bool, error) {
	return one(t.tx, column[bool], `SELECT EXISTS (SELECT 1 FROM spending_alerts WHERE day = ? AND subject = ?)`, day, subject)
}
