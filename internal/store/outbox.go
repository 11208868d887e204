package store

import (
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
)

type outbox struct{ tx }

func (t outbox) Add(message state.Outgoing) error {
	var file []byte
	if message.File != nil {
		file = message.File.Content
	}
	to := message.To
	return t.exec(`INSERT INTO outbox (key, account, chat, created, data, file) VALUES (?, ?, ?, ?, ?, ?)`,
		message.Key, to.Account.String(), to.Chat+to.User, message.Created.UnixMilli(), jsonColumn{message}, file)
}

func (t outbox) Of(account channels.Account, besides []string, limit int) ([]state.Outgoing, error) {
	return all(t.tx, document[state.Outgoing], `SELECT data FROM outbox WHERE account = ? AND key NOT IN (SELECT value FROM json_each(CAST(? AS TEXT))) ORDER BY id LIMIT ?`,
		account.String(), jsonColumn{append([]string{}, besides...)}, limit)
}

func (t outbox) Oldest() ([]state.Outgoing, error) {
	return all(t.long(), document[state.Outgoing], `SELECT data FROM outbox WHERE id IN (SELECT min(id) FROM outbox GROUP BY account) ORDER BY id`)
}

func (t outbox) Count(to channels.Address) (ofAccount, ofChat int, err error) {
	err = t.sql.query(`SELECT count(*), count(*) FILTER (WHERE chat = ?2) FROM outbox WHERE account = ?1`, []any{to.Account.String(), to.Chat + to.User},
		func(r row) error { return r.Scan(&ofAccount, &ofChat) })
	return ofAccount, ofChat, txn.Unavailable(err)
}

func (t outbox) To(to channels.Address) ([]state.Outgoing, error) {
	return all(t.tx, document[state.Outgoing], `SELECT data FROM outbox WHERE account = ? AND chat = ? ORDER BY id`, to.Account.String(), to.Chat+to.User)
}

func (t outbox) FileContent(key string) ([]byte, error) {
	return one(t.long(), column[[]byte], `SELECT file FROM outbox WHERE key = ?`, key)
}

func (t outbox) Has(key string) (bool, error) {
	return one(t.tx, column[bool], `SELECT EXISTS (SELECT 1 FROM outbox WHERE key = ?)`, key)
}

func (t outbox) Done(message state.Outgoing, messageID string) error {
	err := t.exec(`DELETE FROM outbox WHERE key = ?`, message.Key)
	if err == nil && message.Replaces != "" {
		err = t.exec(`DELETE FROM kept_messages WHERE key = ?`, message.Replaces)
	}
	if err == nil && message.Question != 0 && messageID != "" {
		err = t.exec(`INSERT INTO answers (chat, message, question) SELECT CAST(? AS TEXT), CAST(? AS TEXT), id FROM questions WHERE id = ? ON CONFLICT DO NOTHING`,
			chatKey(message.To.Place), messageID, message.Question)
	}
	if err == nil && message.Line != 0 {
		err = t.exec(`UPDATE history SET message = ? WHERE id = ?`, messageID, message.Line)
	}
	if err == nil && message.Keep && messageID != "" {
		err = t.exec(`INSERT INTO kept_messages (key, message, created) VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE SET message = excluded.message`,
			message.Key, messageID, message.Created.UnixMilli())
	}
	return err
}

func (t outbox) KeptID(key string) (string, error) {
	return orZero(one(t.tx, column[string], `SELECT message FROM kept_messages WHERE key = ?`, key))
}

type previews struct{ tx }

func (t previews) Get(id session.ID) (state.Outgoing, error) {
	return one(t.tx, document[state.Outgoing], `SELECT data FROM previews WHERE session = ?`, id)
}

func (t previews) Put(id session.ID, placeholder state.Outgoing) error {
	return t.exec(`INSERT INTO previews (session, data) VALUES (?, ?)`, id, jsonColumn{placeholder})
}

func (t previews) Remove(id session.ID) error {
	return t.exec(`DELETE FROM previews WHERE session = ?`, id)
}
