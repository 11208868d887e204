package store

import (
	"time"

	"parley/agents/router/state"
	"parley/channels"
)

type chatter struct{ tx }

const atPlace = ` WHERE platform = ?1 AND account = ?2 AND chat = ?3 AND thread = ?4`

func (t chatter) Add(p channels.Place, r state.Remark, keep int) error {
	dropped, err := all(t.tx, document[state.Remark], `DELETE FROM chatter WHERE id IN (SELECT id FROM chatter`+atPlace+`
		ORDER BY id DESC LIMIT ?5 OFFSET ?6) RETURNING data`, p.Account.Platform, p.Account.ID, p.Chat, p.Thread, noLimit, keep-1)
	if err != nil {
		return err
	}
	for _, old := range dropped {
		if r.Missing += old.Missing; old.MessageID != "" {
			r.Missing++
		}
	}
	return t.exec(`INSERT INTO chatter (platform, account, chat, thread, sender, at, data) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		p.Account.Platform, p.Account.ID, p.Chat, p.Thread, r.Sender.ID, time.Now().UnixMilli(), jsonColumn{r})
}

func (t chatter) Change(p channels.Place, messageID string, change func(state.Remark) state.Remark) error {
	type stored struct {
		id int64
		state.Remark
	}
	remarks, err := all(t.tx, func(r row) (s stored, err error) {
		err = r.Scan(&s.id, jsonColumn{&s.Remark})
		return s, err
	}, `SELECT id, data FROM chatter`+atPlace, p.Account.Platform, p.Account.ID, p.Chat, p.Thread)
	for _, old := range remarks {
		if old.MessageID == messageID {
			changed := change(old.Remark)
			changed.Missing = old.Missing
			return t.exec(`UPDATE chatter SET data = ? WHERE id = ?`, jsonColumn{changed}, old.id)
		}
	}
	return err
}

func (t chatter) Take(p channels.Place) ([]state.Remark, error) {
	remarks, err := all(t.tx, document[state.Remark], `SELECT data FROM chatter`+atPlace+` ORDER BY id`,
		p.Account.Platform, p.Account.ID, p.Chat, p.Thread)
	if err != nil || len(remarks) == 0 {
		return nil, err
	}
	return remarks, t.exec(`DELETE FROM chatter`+atPlace, p.Account.Platform, p.Account.ID, p.Chat, p.Thread)
}

func (t chatter) RemoveFrom(sender string) error {
	return t.exec(`DELETE FROM chatter WHERE sender = ?`, sender)
}
