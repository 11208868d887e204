package store

import (
	"math/rand/v2"
	"time"

	"parley/agents/router/state"
)

type spending struct{ tx }

func (t spending) Charge(p state.Payer, a state.Amount) error {
	if err := t.exec(`INSERT INTO spending (day, person, room, agent, tokens, usd, unpriced, calls) VALUES (?, ?, ?, ?, ?, ?, ?, 1)
		ON CONFLICT (day, person, room, agent) DO UPDATE
		SET tokens = spending.tokens + excluded.tokens, usd = spending.usd + excluded.usd,
			unpriced = spending.unpriced + excluded.unpriced, calls = spending.calls + 1`,
		p.Day, p.Person, p.Room, p.Agent, a.Tokens, a.USD, a.Unpriced); err != nil {
		return err
	}
	return t.exec(`INSERT INTO spending_totals (day, scope, name, tokens, usd, unpriced, assumed)
		SELECT ?1, scope, name, ?6, ?7, ?8, ?9 FROM (`+budgetsOfPayer+`) AS budgets WHERE true
		ON CONFLICT (day, scope, name) DO UPDATE SET tokens = spending_totals.tokens + excluded.tokens, usd = spending_totals.usd + excluded.usd,
			unpriced = spending_totals.unpriced + excluded.unpriced, assumed = spending_totals.assumed + excluded.assumed`,
		p.Day, p.Person, p.Room, p.Agent, p.Class, a.Tokens, a.USD, a.Unpriced, a.Assumed)
}

// budgetsOfPayer names a payer's rows in spending_totals. A person's own sum comes from spending.
const budgetsOfPayer = `SELECT 'total' AS scope, '' AS name UNION ALL SELECT 'room', ?3 UNION ALL SELECT 'agent', ?4
	UNION ALL SELECT 'class', ?5 WHERE ?5 != '' UNION ALL SELECT 'guest', ?2 WHERE ?5 = 'guests'`

func (t spending) Since(day string) ([]state.Spend, error) {
	return all(t.tx, scanSpend, `SELECT day, person, room, agent, tokens, usd, unpriced, calls FROM spending
		WHERE day >= ? ORDER BY day DESC, usd DESC, tokens DESC`, day)
}

func scanSpend(r row) (s state.Spend, err error) {
	err = r.Scan(&s.Day, &s.Person, &s.Room, &s.Agent, &s.Tokens, &s.USD, &s.Unpriced, &s.Calls)
	return s, err
}

func (t spending) Spent(p state.Payer) (state.Totals, error) {
	return t.totals(p, `SELECT 'person', tokens, usd, unpriced, 0.0 FROM spending WHERE day = ?1 AND person = ?2
		UNION ALL SELECT t.scope, tokens, usd, unpriced, assumed FROM (`+budgetsOfPayer+`) AS budgets
		CROSS JOIN spending_totals t WHERE t.day = ?1 AND t.scope = budgets.scope AND t.name = budgets.name`)
}

// Held reads every hold, of which there is one for each call under way.
func (t spending) Held(p state.Payer) (state.Totals, error) {
	return t.totals(p, `SELECT scope, CAST(sum(tokens) AS BIGINT), sum(usd), CAST(sum(unpriced) AS BIGINT), sum(assumed)
		FROM holds CROSS JOIN (`+budgetsOfPayer+` UNION ALL SELECT 'person', ?2) AS budgets
		WHERE day = ?1 AND name = CASE scope WHEN 'total' THEN '' WHEN 'room' THEN room WHEN 'agent' THEN agent WHEN 'class' THEN class ELSE person END
		GROUP BY scope`)
}

func (t spending) totals(p state.Payer, query string) (totals state.Totals, err error) {
	sums := map[string]*state.Amount{
		"person": &totals.Person, "room": &totals.Room, "agent": &totals.Agent, "total": &totals.Total, "guest": &totals.Guest, "class": &totals.Class,
	}
	_, err = all(t.tx, func(r row) (a state.Amount, err error) {
		var scope string
		if err = r.Scan(&scope, &a.Tokens, &a.USD, &a.Unpriced, &a.Assumed); err == nil {
			*sums[scope] = sums[scope].Plus(a)
		}
		return a, err
	}, query, p.Day, p.Person, p.Room, p.Agent, p.Class)
	return totals, err
}

func (t spending) Hold(p state.Payer, a state.Amount) (state.HoldID, error) {
	id := state.HoldID(rand.Int64() | 1) // a counter would give the id of a failed commit to another hold
	return id, t.exec(`INSERT INTO holds (id, day, person, room, agent, class, tokens, usd, unpriced, assumed, node, created)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		id, p.Day, p.Person, p.Room, p.Agent, p.Class, a.Tokens, a.USD, a.Unpriced, a.Assumed, t.node, time.Now().UnixMilli())
}

func (t spending) Release(id state.HoldID) (bool, error) {
	return t.change(`DELETE FROM holds WHERE id = ?`, id)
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
		err = t.Charge(holds[i].Payer, holds[i].Amount)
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
