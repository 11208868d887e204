package store

import (
	"cmp"
	"slices"
	"time"

	"parley/agents/router/state"
	"parley/channels"
	"parley/scope"
)

type decisions struct{ tx }

const decisionColumns = `platform, account, bot, chat, message, thread, direct, space, at, sender, sender_name, rank, agent, rule, outcome, ending`

func (t decisions) Add(d state.Decision) (state.DecisionID, error) {
	return orZero(one(t.tx, column[state.DecisionID], `INSERT INTO decisions (`+decisionColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '')
		ON CONFLICT DO NOTHING RETURNING id`,
		d.Place.Account.Platform, d.Place.Account.ID, d.BotID, d.Place.Chat, d.MessageID, d.Place.Thread, d.Place.Direct, d.Space,
		d.Time.UnixMilli(), d.Sender.ID, d.Sender.Name, d.Sender.Rank, d.Agent, d.Rule, d.Outcome))
}

func (t decisions) Of(m channels.Message) (state.Decision, error) {
	return orZero(one(t.tx, scanDecision, `SELECT id, `+decisionColumns+` FROM decisions
		WHERE platform = ? AND account = ? AND bot = ? AND chat = ? AND message = ?`, m.Place.Account.Platform, m.Place.Account.ID, m.BotID, m.Place.Chat, m.ID))
}

func (t decisions) Remove(id state.DecisionID) error {
	return t.exec(`DELETE FROM decisions WHERE id = ?`, id)
}

func (t decisions) SetEnding(id state.DecisionID, ending string) error {
	return t.exec(`UPDATE decisions SET ending = ? WHERE id = ?`, ending, id)
}

func (t decisions) LastSeenAs(rank scope.Rank, since time.Time) ([]string, error) {
	return all(t.tx, column[string], `SELECT sender FROM (
			SELECT sender, rank, row_number() OVER (PARTITION BY sender ORDER BY at DESC, id DESC) AS age FROM decisions WHERE outcome > 0 AND at > ?
		) AS seen WHERE age = 1 AND rank = ? ORDER BY sender`, since.UnixMilli(), rank)
}

func (t decisions) Recent(f state.DecisionFilter) ([]state.Decision, error) {
	found, err := all(t.tx, scanDecision, `SELECT id, `+decisionColumns+` FROM decisions
		WHERE ?1 IN ('', platform) AND ?2 IN ('', account) AND ?3 IN ('', chat) AND ?4 IN ('', message) AND ?5 IN ('', sender) AND rule != ?7
		ORDER BY id DESC LIMIT ?6`, f.Account.Platform, f.Account.ID, f.Chat, f.MessageID, f.Sender, cmp.Or(f.Limit, noLimit), state.Deleted)
	slices.Reverse(found)
	return found, err
}

func (t decisions) Activity(sender string, since, until time.Time) (activity state.Activity, err error) {
	outcomes, err := all(t.tx, column[state.Outcome], `SELECT outcome FROM decisions WHERE sender = ? AND at > ? AND at <= ? AND outcome > 0`,
		sender, since.UnixMilli(), until.UnixMilli())
	for _, outcome := range outcomes {
		switch outcome {
		case state.GotTurn:
			activity.Turns++
		case state.RanCommand:
			activity.Commands++
		case state.ToldToSlowDown:
			activity.SlowDowns++
		}
	}
	return activity, err
}

func (t decisions) LastTurn(agent string, rank scope.Rank) (state.Decision, error) {
	return one(t.tx, scanDecision, `SELECT id, `+decisionColumns+` FROM decisions
		WHERE outcome = ? AND agent = ? AND rank >= ? AND platform != ? ORDER BY id DESC LIMIT 1`, state.GotTurn, agent, rank, state.API)
}

func scanDecision(r row) (d state.Decision, err error) {
	var at int64
	err = r.Scan(&d.ID, &d.Place.Account.Platform, &d.Place.Account.ID, &d.BotID, &d.Place.Chat, &d.MessageID, &d.Place.Thread,
		&d.Place.Direct, &d.Space, &at, &d.Sender.ID, &d.Sender.Name, &d.Sender.Rank, &d.Agent, &d.Rule, &d.Outcome, &d.Ending)
	d.Time = time.UnixMilli(at)
	return d, err
}
