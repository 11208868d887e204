package store

import (
	"cmp"
	"slices"
	"time"

	"parley/agents/router/state"
	"parley/channels"
	"parley/scope"
)

// The table has the name that format 1 gave it.
type receipts struct{ tx }

const receiptColumns = `platform, account, bot, chat, message, thread, direct, space, at, sender, sender_name, rank, agent, rule, outcome, ending`

func (t receipts) Add(d state.Receipt) (state.ReceiptID, error) {
	return orZero(one(t.tx, column[state.ReceiptID], `INSERT INTO decisions (`+receiptColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '')
		ON CONFLICT DO NOTHING RETURNING id`,
		d.Place.Account.Platform, d.Place.Account.ID, d.BotID, d.Place.Chat, d.MessageID, d.Place.Thread, d.Place.Direct, d.Space,
		d.Time.UnixMilli(), d.Sender.ID, d.Sender.Name, d.Sender.Rank, d.Agent, d.Rule, d.Outcome))
}

func (t receipts) Of(m channels.Message) (state.Receipt, error) {
	return orZero(one(t.tx, scanReceipt, `SELECT id, `+receiptColumns+` FROM decisions
		WHERE platform = ? AND account = ? AND bot = ? AND chat = ? AND message = ?`, m.Place.Account.Platform, m.Place.Account.ID, m.BotID, m.Place.Chat, m.ID))
}

func (t receipts) Remove(id state.ReceiptID) error {
	return t.exec(`DELETE FROM decisions WHERE id = ?`, id)
}

func (t receipts) SetEnding(id state.ReceiptID, ending string) error {
	return t.exec(`UPDATE decisions SET ending = ? WHERE id = ?`, ending, id)
}

func (t receipts) LastSeenAs(rank scope.Rank, since time.Time) ([]string, error) {
	return all(t.tx, column[string], `SELECT sender FROM (
			SELECT sender, rank, row_number() OVER (PARTITION BY sender ORDER BY at DESC, id DESC) AS age FROM decisions WHERE outcome > 0 AND at > ?
		) AS seen WHERE age = 1 AND rank = ? ORDER BY sender`, since.UnixMilli(), rank)
}

func (t receipts) Recent(f state.ReceiptFilter) ([]state.Receipt, error) {
	found, err := all(t.tx, scanReceipt, `SELECT id, `+receiptColumns+` FROM decisions
		WHERE ?1 IN ('', platform) AND ?2 IN ('', account) AND ?3 IN ('', chat) AND ?4 IN ('', message) AND ?5 IN ('', sender) AND rule != ?7
		ORDER BY id DESC LIMIT ?6`, f.Account.Platform, f.Account.ID, f.Chat, f.MessageID, f.Sender, cmp.Or(f.Limit, noLimit), state.Deleted)
	slices.Reverse(found)
	return found, err
}

func (t receipts) Activity(sender string, since, until time.Time) (activity state.Activity, err error) {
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

func (t receipts) LastTurn(agent string, rank scope.Rank) (state.Receipt, error) {
	return one(t.tx, scanReceipt, `SELECT id, `+receiptColumns+` FROM decisions
		WHERE outcome = ? AND agent = ? AND rank >= ? AND platform != ? ORDER BY id DESC LIMIT 1`, state.GotTurn, agent, rank, state.API)
}

func scanReceipt(r row) (d state.Receipt, err error) {
	var at int64
	err = r.Scan(&d.ID, &d.Place.Account.Platform, &d.Place.Account.ID, &d.BotID, &d.Place.Chat, &d.MessageID, &d.Place.Thread,
		&d.Place.Direct, &d.Space, &at, &d.Sender.ID, &d.Sender.Name, &d.Sender.Rank, &d.Agent, &d.Rule, &d.Outcome, &d.Ending)
	d.Time = time.UnixMilli(at)
	return d, err
}
