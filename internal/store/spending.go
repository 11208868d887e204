package store

import (
	"math/rand/v2"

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
	return t.exec(`INSERT INTO spending_totals (day, scope, name, tokens, usd, unpriced)
		VALUES (?1, 'room', ?2, ?4, ?5, ?6), (?1, 'agent', ?3, ?4, ?5, ?6), (?1, 'total', '', ?4, ?5, ?6)
		ON CONFLICT (day, scope, name) DO UPDATE SET tokens = spending_totals.tokens + excluded.tokens, usd = spending_totals.usd + excluded.usd,
			unpriced = spending_totals.unpriced + excluded.unpriced`,
		p.Day, p.Room, p.Agent, a.Tokens, a.USD, a.Unpriced)
}

func (t spending) Since(day string) ([]state.Spend, error) {
	return all(t.tx, scanSpend, `SELECT day, person, room, agent, tokens, usd, unpriced, calls FROM spending
		WHERE day >= ? ORDER BY day DESC, usd DESC, tokens DESC`, day)
}

func scanSpend(r row) (s state.Spend, err error) {
	err = r.Scan(&s.Day, &s.Person, &s.Room, &s.Agent, &s.Tokens, &s.USD, &s.Unpriced, &s.Calls)
	return s, err
}

func (t spending) Spent(p state.Payer) (state.Totals, error) {
	return one(t.tx, scanTotals, `SELECT
		coalesce(sum(tokens) FILTER (WHERE scope = 'person'), 0), coalesce(sum(usd) FILTER (WHERE scope = 'person'), 0),
			coalesce(sum(unpriced) FILTER (WHERE scope = 'person'), 0),
		coalesce(sum(tokens) FILTER (WHERE scope = 'room'), 0), coalesce(sum(usd) FILTER (WHERE scope = 'room'), 0),
			coalesce(sum(unpriced) FILTER (WHERE scope = 'room'), 0),
		coalesce(sum(tokens) FILTER (WHERE scope = 'agent'), 0), coalesce(sum(usd) FILTER (WHERE scope = 'agent'), 0),
			coalesce(sum(unpriced) FILTER (WHERE scope = 'agent'), 0),
		coalesce(sum(tokens) FILTER (WHERE scope = 'total'), 0), coalesce(sum(usd) FILTER (WHERE scope = 'total'), 0),
			coalesce(sum(unpriced) FILTER (WHERE scope = 'total'), 0)
		FROM (SELECT 'person' AS scope, tokens, usd, unpriced FROM spending WHERE day = ?1 AND person = ?2
			UNION ALL SELECT scope, tokens, usd, unpriced FROM spending_totals WHERE day = ?1 AND scope = 'room' AND name = ?3
			UNION ALL SELECT scope, tokens, usd, unpriced FROM spending_totals WHERE day = ?1 AND scope = 'agent' AND name = ?4
			UNION ALL SELECT scope, tokens, usd, unpriced FROM spending_totals WHERE day = ?1 AND scope = 'total') AS spent`,
		p.Day, p.Person, p.Room, p.Agent)
}

// Held reads every hold, of which there is one for each call under way.
func (t spending) Held(p state.Payer) (state.Totals, error) {
	return one(t.tx, scanTotals, `SELECT
		coalesce(sum(tokens) FILTER (WHERE person = ?2), 0), coalesce(sum(usd) FILTER (WHERE person = ?2), 0),
			coalesce(sum(unpriced) FILTER (WHERE person = ?2), 0),
		coalesce(sum(tokens) FILTER (WHERE room = ?3), 0), coalesce(sum(usd) FILTER (WHERE room = ?3), 0),
			coalesce(sum(unpriced) FILTER (WHERE room = ?3), 0),
		coalesce(sum(tokens) FILTER (WHERE agent = ?4), 0), coalesce(sum(usd) FILTER (WHERE agent = ?4), 0),
			coalesce(sum(unpriced) FILTER (WHERE agent = ?4), 0),
		coalesce(sum(tokens), 0), coalesce(sum(usd), 0), coalesce(sum(unpriced), 0) FROM holds WHERE day = ?1`, p.Day, p.Person, p.Room, p.Agent)
}

func scanTotals(r row) (t state.Totals, err error) {
	err = r.Scan(&t.Person.Tokens, &t.Person.USD, &t.Person.Unpriced, &t.Room.Tokens, &t.Room.USD, &t.Room.Unpriced,
		&t.Agent.Tokens, &t.Agent.USD, &t.Agent.Unpriced, &t.Total.Tokens, &t.Total.USD, &t.Total.Unpriced)
	return t, err
}

func (t spending) Hold(p state.Payer, a state.Amount) (state.HoldID, error) {
	id := state.HoldID(rand.Int64() | 1) // a counter would give the id of a failed commit to another hold
	return id, t.exec(`INSERT INTO holds (id, day, person, room, agent, tokens, usd, unpriced, node) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		id, p.Day, p.Person, p.Room, p.Agent, a.Tokens, a.USD, a.Unpriced, t.node)
}

func (t spending) Release(id state.HoldID) (bool, error) {
	return t.change(`DELETE FROM holds WHERE id = ?`, id)
}

func (t spending) Forfeit() error {
	nodes, err := all(t.tx, column[NodeID], `SELECT DISTINCT node FROM holds`)
	if err != nil {
		return err
	}
	return t.forfeit(nodes)
}

func (t spending) forfeit(nodes []NodeID) error {
	for _, node := range nodes {
		holds, err := all(t.tx, scanSpend, `DELETE FROM holds WHERE node = ? RETURNING day, person, room, agent, tokens, usd, unpriced, 1`, node)
		for i := 0; i < len(holds) && err == nil; i++ {
			err = t.Charge(holds[i].Payer, holds[i].Amount)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type notices struct{ tx }

func (t notices) First(day, subject string) (bool, error) {
	return t.change(`INSERT INTO spending_alerts (day, subject) VALUES (?, ?) ON CONFLICT DO NOTHING`, day, subject)
}
