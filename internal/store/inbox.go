package store

import (
	"time"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

type inbox struct{ tx }

const selectItems = `SELECT id, session, status, data FROM inbox `

// items locks their sessions.
func (t inbox) items(query string, args ...any) ([]state.Item, error) {
	return allLocked(t.tx, func(item state.Item) bool { return t.lockSession(item.Session) }, scanItem, query, args...)
}

func (t inbox) Add(item state.Item) error {
	t.lockSession(item.Session)
	to := item.ReplyTo
	return t.exec(`INSERT INTO inbox (session, kind, speaker, platform, account, chat, status, data, retry) VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, CAST(0 AS BIGINT)))`,
		item.Session, item.Input.Kind, item.Input.Speaker.ID, to.Account.Platform, to.Account.ID, to.Chat, session.Waiting, jsonColumn{item}, retryOf(item))
}

func (t inbox) Of(id session.ID) ([]state.Item, error) {
	t.lockSession(id)
	return t.items(selectItems+`WHERE session = ? ORDER BY id`, id)
}

func (t inbox) Waiting(id session.ID) ([]state.Item, error) {
	return all(t.tx, scanItem, selectItems+`WHERE session = ? AND status = ? ORDER BY id`, id, session.Waiting)
}

func (t inbox) Has(id session.ID) (bool, error) {
	return one(t.tx, column[bool], `SELECT EXISTS (SELECT 1 FROM inbox WHERE session = ?)`, id)
}

func (t inbox) InChat(account channels.Account, chat string) ([]state.Item, error) {
	return t.items(selectItems+`WHERE platform = ? AND account = ? AND chat = ? ORDER BY id`, account.Platform, account.ID, chat)
}

func (t inbox) From(speaker string, id session.ID) ([]state.Item, error) {
	if id == "" {
		t.lock("speaker", speaker)
		return t.items(selectItems+`WHERE speaker = ? ORDER BY id`, speaker)
	}
	t.lockSession(id)
	return t.items(selectItems+`WHERE session = ? AND speaker = ? ORDER BY id`, id, speaker)
}

func (t inbox) CountFrom(speaker string) (int, error) {
	t.lock("speaker", speaker)
	return one(t.tx, column[int], `SELECT count(*) FROM inbox WHERE speaker = ?`, speaker)
}

func (t inbox) Busy(subAgentsToo bool) ([]state.Item, error) {
	return all(t.long(), scanItem, selectItems+`WHERE id IN (SELECT min(id) FROM inbox WHERE kind != ? GROUP BY session)
		AND (? OR platform != '' OR (SELECT parent FROM sessions WHERE sessions.id = inbox.session) = '') ORDER BY id`, session.Inject, subAgentsToo)
}

func (t inbox) Due(now time.Time) ([]state.Item, error) {
	const atOnce = 500
	return t.items(selectItems+`WHERE id IN (SELECT id FROM inbox WHERE retry <= ? ORDER BY retry LIMIT ?) ORDER BY id`, now.UnixMilli(), atOnce)
}

func (t inbox) Ahead(item state.Item) (int, error) {
	to := item.ReplyTo
	return one(t.tx, column[int], `SELECT count(DISTINCT session) FROM inbox
		WHERE platform = ? AND account = ? AND chat = ? AND id < ? AND session != ? AND kind != 'inject'`,
		to.Account.Platform, to.Account.ID, to.Chat, item.Input.ID, item.Session)
}

// retryOf returns 0 for an item that waits for no retry.
func retryOf(item state.Item) int64 { return max(item.Retry.At.UnixMilli(), 0) }

func scanItem(r row) (item state.Item, err error) {
	err = r.Scan(&item.Input.ID, &item.Session, &item.Input.Status, jsonColumn{&item})
	return item, err
}

func (t inbox) Replace(item state.Item) error {
	return t.exec(`UPDATE inbox SET data = ?, retry = nullif(?, CAST(0 AS BIGINT)) WHERE id = ?`, jsonColumn{item}, retryOf(item), item.Input.ID)
}

func (t inbox) Move(in session.ID, id session.InputID, from, to session.Status) error {
	t.lockSession(in)
	return t.require(session.ErrConflict, `UPDATE inbox SET status = ? WHERE id = ? AND session = ? AND status = ?`, to, id, in, from)
}

func (t inbox) Unsteered(id session.ID) error {
	t.lockSession(id)
	return t.require(session.ErrSteered, `SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM inbox WHERE session = ? AND kind = ? AND status = ?)`, id, session.Steer, session.Waiting)
}

func (t inbox) Remove(id session.InputID) error {
	return t.exec(`DELETE FROM inbox WHERE id = ?`, id)
}

func (t inbox) Release(id session.ID) error {
	return t.exec(`DELETE FROM inbox WHERE session = ? AND status != ?`, id, session.Waiting)
}
