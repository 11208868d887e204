package store

import (
	"cmp"
	"errors"
	"strings"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/scope"
)

type threads struct{ tx }

func (t tx) Threads() state.Threads { return threads{t} }

func (t threads) Put(thread state.Thread) error {
	return t.exec(`INSERT INTO threads (owner, id, session, data) VALUES (?1, ?2, ?3, ?4) ON CONFLICT (owner, id) DO UPDATE SET session = ?3, data = ?4`,
		thread.User, thread.ID, thread.Session.ID, jsonColumn{thread})
}

func (t threads) List(f state.ThreadFilter) ([]state.Thread, error) {
	const (
		own = `SELECT t.owner, t.id AS name, t.session, t.data, s.updated FROM threads t JOIN sessions s ON s.id = t.session WHERE t.owner = ?1`
		// Without a thread, a session of the API is a fork that was made elsewhere. It is still its user's.
		others = ` UNION ALL SELECT '', id, id, '{}', updated FROM sessions s
			WHERE ?2 AND parent = '' AND (platform != ?3 OR account = ?1) AND NOT EXISTS (SELECT 1 FROM threads WHERE session = s.id)`
		page = ` ORDER BY updated DESC, name LIMIT ?5 OFFSET ?6`
	)
	query := own + ` AND ?4 = ''` + others + page // two statements, so that one can use the indexes
	if f.ID != "" {
		query = own + ` AND t.id = ?4` + others + ` AND id = ?4` + page
	}
	found, err := all(t.tx, scanThread, query, f.User, f.Channels, state.API, f.ID, cmp.Or(f.Limit, noLimit), f.Offset)
	if err != nil {
		return nil, err
	}
	kept := found[:0]
	for _, thread := range found {
		if thread.Session, err = t.Sessions().Get(thread.Session.ID); errors.Is(err, state.ErrNotFound) {
			continue // erased meanwhile
		} else if err != nil {
			return nil, err
		}
		thread.Created = cmp.Or(thread.Created, thread.Session.Created)
		kept = append(kept, thread)
	}
	return kept, nil
}

func scanThread(r row) (thread state.Thread, err error) {
	err = r.Scan(&thread.User, &thread.ID, &thread.Session.ID, jsonColumn{&thread}, new(int64))
	return thread, err
}

func (t threads) Reassign(s state.Session) error {
	return t.exec(`UPDATE sessions SET agent = ?, parent = ? WHERE id = ?`, s.Agent, s.Parent, s.ID)
}

// Glance reads JSON here and not in SQL, where Postgres refuses a text that holds a NUL.
func (t threads) Glance(id session.ID) (state.Glance, error) {
	const openingBytes = 2000
	type message struct{ Text string }
	// A quote within a text is escaped, so only the field itself can match.
	first, err := orZero(one(t.tx, document[message], `SELECT data FROM events
		WHERE session = ? AND type = 'user/message' AND substr(data, 1, 60) NOT LIKE '%"kind":"inject"%' ORDER BY seq LIMIT 1`, id))
	if err != nil {
		return state.Glance{}, err
	}
	end, err := orZero(one(t.tx, document[session.TurnEnd], `SELECT data FROM events WHERE session = ? AND type = 'turn/end' ORDER BY seq DESC LIMIT 1`, id))
	return state.Glance{Opening: strings.ToValidUTF8(first.Text[:min(len(first.Text), openingBytes)], ""), LastEnd: end.Reason}, err
}

func (t threads) EventsAfter(id session.ID, seq int64) ([]session.Event, error) {
	return all(t.tx, scanEvent, selectEvents+`WHERE session = ? AND seq > ? ORDER BY seq`, id, seq)
}

func (t threads) Rank(user string) (scope.Rank, error) {
	if user == state.Operator {
		return scope.Admin, nil
	}
	return one(t.tx, column[scope.Rank], `SELECT rank FROM api_tokens WHERE holder = ?`, user)
}

func (t threads) Revoked() ([]state.Item, error) {
	return all(t.tx, scanItem, selectItems+`WHERE speaker LIKE ?1 || '%' AND speaker != ?1 || ?2 AND kind != ?3 AND status IN (?4, ?5)
		AND speaker NOT IN (SELECT ?1 || holder FROM api_tokens) ORDER BY id`,
		state.APIPerson(""), state.Operator, session.Inject, session.Waiting, session.Claimed)
}
