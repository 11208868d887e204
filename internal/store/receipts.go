package store

import (
	"cmp"
	"slices"
	"time"

	"parley/agents/router/state"
	"parley/channels"
)

// The table has the name that format 1 gave it.
type receipts struct{ tx }

const receiptColumns = `platform, account, bot, chat, message, thread, direct, space, at, sender, sender_name, rank, agent, rule, outcome, ending`

func (t receipts) Add(d state.Receipt) (state.ReceiptID, error) {
	t.lock("message", chatKey(d.Place), d.MessageID) // for its edit or deletion
	return orZero(one(t.tx, column[state.ReceiptID], `INSERT INTO decisions (`+receiptColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '')
		ON CONFLICT DO NOTHING RETURNING id`,
		d.Place.Account.Platform, d.Place.Account.ID, d.BotID, d.Place.Chat, d.MessageID, d.Place.Thread, d.Place.Direct, d.Space,
		d.Time.UnixMilli(), d.Sender.ID, d.Sender.Name, d.Sender.Rank, d.Agent, d.Rule, d.Outcome))
}

func (t receipts) Of(m channels.Message) (state.Receipt, error) {
	t.lock("message", chatKey(m.Place), m.ID)
	return orZero(one(t.tx, scanReceipt, `SELECT id, `+receiptColumns+` FROM decisions
		WHERE platform = ? AND account = ? AND bot = ? AND chat = ? AND message = ?`, m.Place.Account.Platform, m.Place.Account.ID, m.BotID, m.Place.Chat, m.ID))
}

func (t receipts) Remove(id state.ReceiptID) error {
	return t.exec(`DELETE FROM decisions WHERE id = ?`, id)
}

func (t receipts) SetEnding(id state.ReceiptID, ending string) error {
	return t.exec(`UPDATE decisions SET ending = ? WHERE id = ?`, ending, id)
}

// The numbers in these conditions are spelled as in the indexes.
func (t receipts) Admins(since time.Time) ([]string, error) {
	return all(t.tx, column[string], `SELECT sender FROM (SELECT DISTINCT sender FROM (
			SELECT sender FROM decisions WHERE rank = 2 AND outcome > 0 AND at > ? ORDER BY at DESC LIMIT 10000) AS latest) AS seen
		WHERE (SELECT rank FROM decisions WHERE sender = seen.sender AND outcome > 0 ORDER BY at DESC, id DESC LIMIT 1) = 2 ORDER BY sender`, since.UnixMilli())
}

func (t receipts) Recent(f state.ReceiptFilter) ([]state.Receipt, error) {
	const (
		inAnyChat = `SELECT id, ` + receiptColumns + ` FROM decisions WHERE ?3 = '' AND CAST(?8 AS BIGINT) > 0`
		inOneChat = `SELECT * FROM (SELECT id, ` + receiptColumns + ` FROM decisions WHERE chat = ?3 ORDER BY id DESC LIMIT ?8) AS latest WHERE true`
		rest      = ` AND ?1 IN ('', platform) AND ?2 IN ('', account) AND ?4 IN ('', message) AND ?5 IN ('', sender) AND rule != ?7 AND id < ?9
			AND (?10 IN ('', sender) OR sender = platform || ':' || ?10 OR replace(lower(sender_name), lower(?10), '') != lower(sender_name))
			ORDER BY id DESC LIMIT ?6`
	)
	query := inAnyChat + rest
	if f.Chat != "" {
		query = inOneChat + rest
	}
	found, err := all(t.long(), scanReceipt, query,
		f.Account.Platform, f.Account.ID, f.Chat, f.MessageID, f.Sender, cmp.Or(f.Limit, noLimit), state.Deleted, cmp.Or(f.Among, noLimit),
		cmp.Or(f.Before, noLimit), f.Person)
	slices.Reverse(found)
	return found, err
}

func (t receipts) Activity(sender string, since, until time.Time) (activity state.Activity, err error) {
	t.lock("sender", sender)
	_, err = all(t.tx, func(r row) (outcome state.Outcome, err error) {
		var first int64
		var count int
		switch err = r.Scan(&outcome, &count, &first); outcome {
		case state.GotTurn:
			activity.Turns, activity.FirstTurn = count, time.UnixMilli(first)
		case state.RanCommand:
			activity.Commands, activity.FirstCommand = count, time.UnixMilli(first)
		case state.ToldToSlowDown:
			activity.SlowDowns = count
		}
		return outcome, err
	}, `SELECT outcome, count(*), min(at) FROM decisions WHERE sender = ? AND at > ? AND at <= ? AND outcome > 0 GROUP BY outcome`,
		sender, since.UnixMilli(), until.UnixMilli())
	return activity, err
}

func (t receipts) LastStaffTurn(agent string) (state.Receipt, error) {
	return one(t.tx, scanReceipt, `SELECT id, `+receiptColumns+` FROM decisions
		WHERE rank > 0 AND outcome = 1 AND agent = ? AND platform != ? ORDER BY id DESC LIMIT 1`, agent, state.API)
}

func scanReceipt(r row) (d state.Receipt, err error) {
	var at int64
	err = r.Scan(&d.ID, &d.Place.Account.Platform, &d.Place.Account.ID, &d.BotID, &d.Place.Chat, &d.MessageID, &d.Place.Thread,
		&d.Place.Direct, &d.Space, &at, &d.Sender.ID, &d.Sender.Name, &d.Sender.Rank, &d.Agent, &d.Rule, &d.Outcome, &d.Ending)
	d.Time = time.UnixMilli(at)
	return d, err
}
