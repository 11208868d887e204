package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

type conversations struct{ tx }

func (t conversations) GetForUpdate(agent string, place channels.Place) (state.Conversation, error) {
	t.lock("conversation", agent, chatKey(place), place.Thread)
	return t.Get(agent, place)
}

func (t conversations) Get(agent string, place channels.Place) (state.Conversation, error) {
	c, err := orZero(one(t.tx, func(r row) (c state.Conversation, err error) {
		err = r.Scan(&c.Session, jsonColumn{&c})
		return c, err
	}, `SELECT coalesce(session, ''), data FROM conversations WHERE agent = ? AND platform = ? AND account = ? AND chat = ? AND thread = ?`,
		agent, place.Account.Platform, place.Account.ID, place.Chat, place.Thread))
	c.Agent, c.Place = agent, place
	return c, err
}

func (t conversations) Put(c state.Conversation) error {
	return t.exec(`INSERT INTO conversations (agent, platform, account, chat, thread, session, data) VALUES (?, ?, ?, ?, ?, nullif(?, ''), ?)
		ON CONFLICT (agent, platform, account, chat, thread) DO UPDATE SET session = excluded.session, data = excluded.data`,
		c.Agent, c.Place.Account.Platform, c.Place.Account.ID, c.Place.Chat, c.Place.Thread, c.Session, jsonColumn{c})
}

type sessions struct{ tx }

const sessionColumns = `id, agent, platform, account, chat, thread, direct, owner, room, folder, parent, created, updated, heard`

const selectSessions = `SELECT ` + sessionColumns + `, bytes = 0 FROM sessions `

// Add also fails, by a NULL key, for the id of an erased session whose folder is still in use.
func (t sessions) Add(s state.Session) error {
	t.wroteSession(s.ID)
	return t.exec(`INSERT INTO sessions (`+sessionColumns+`) VALUES (
		(SELECT CAST(?1 AS TEXT) WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE folder = ?1) AND NOT EXISTS (SELECT 1 FROM jobs WHERE folder = ?1 AND folder != '')),
		?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?12, ?12, ?13)`,
		s.ID, s.Agent, s.Place.Account.Platform, s.Place.Account.ID, s.Place.Chat, s.Place.Thread, s.Place.Direct,
		s.Owner, s.Room, cmp.Or(s.Folder, s.ID), s.Parent, s.Created.UnixMilli(), s.Heard)
}

func (t sessions) Get(id session.ID) (state.Session, error) {
	t.lockSession(id)
	return one(t.tx, scanSession, selectSessions+`WHERE id = ?`, id)
}

func (t sessions) List(f state.SessionFilter) ([]state.Session, error) {
	const rest = ` AND ?3 IN ('', parent) ORDER BY updated DESC LIMIT ?4`
	query := selectSessions + `WHERE ?1 = '' AND ?2 = ''` + rest
	if f.Folder != "" {
		t.lock("folder", string(f.Folder))
		query = selectSessions + `WHERE folder = ?1 AND ?2 IN ('', owner)` + rest
	} else if f.Owner != "" {
		query = selectSessions + `WHERE ?1 = '' AND owner = ?2 AND owner != ''` + rest
	}
	return all(t.long(), scanSession, query, f.Folder, f.Owner, f.Parent, cmp.Or(f.Limit, noLimit))
}

func (t sessions) Expired(before time.Time, limit int) ([]state.Session, error) {
	return all(t.long(), scanSession, selectSessions+`WHERE (updated < ?1 OR room != '' AND created < ?1)
		AND NOT EXISTS (SELECT 1 FROM inbox WHERE session = sessions.id AND kind != 'inject') LIMIT ?2`, before.UnixMilli(), limit)
}

func (t sessions) SetHeard(id session.ID, heard state.LineID) error {
	return t.exec(`UPDATE sessions SET heard = ? WHERE id = ?`, heard, id)
}

func scanSession(r row) (s state.Session, err error) {
	var created, updated int64
	err = r.Scan(&s.ID, &s.Agent, &s.Place.Account.Platform, &s.Place.Account.ID, &s.Place.Chat, &s.Place.Thread,
		&s.Place.Direct, &s.Owner, &s.Room, &s.Folder, &s.Parent, &created, &updated, &s.Heard, &s.Empty)
	s.Created, s.Updated = time.UnixMilli(created), time.UnixMilli(updated)
	return s, err
}

const selectEvents = `SELECT seq, at, type, data, coalesce(tools, ''), (SELECT tool_lists.data FROM tool_lists WHERE hash = events.tools) FROM events `

func (t sessions) Events(id session.ID) ([]session.Event, error) {
	return all(t.long(), scanEvent, selectEvents+`WHERE session = ? ORDER BY seq`, id)
}

func (t sessions) EventsAfter(id session.ID, seq int64) ([]session.Event, error) {
	return all(t.tx, scanEvent, selectEvents+`WHERE session = ? AND seq > ? ORDER BY seq`, id, seq)
}

func (t sessions) Tail(id session.ID) ([]session.Event, error) {
	known := t.tails.get(id)
	fresh, err := all(t.tx, scanSizedEvent, selectEvents+`
		WHERE session = ?1 AND seq >= (SELECT CASE WHEN tail > ?2 THEN tail ELSE ?2 END FROM sessions WHERE id = ?1) ORDER BY seq`, id, known.lastSeq())
	if err != nil {
		return nil, err
	}
	current, continues := known.extended(fresh)
	if !continues {
		t.tails.put(id, nil)
		t.tails = nil
		return t.Tail(id)
	}
	t.tails.put(id, current)
	return current.events(), nil
}

func scanEvent(r row) (session.Event, error) {
	event, err := scanSizedEvent(r)
	return event.Event, err
}

func scanSizedEvent(r row) (event sizedEvent, err error) {
	var (
		at                   int64
		eventType, toolsHash string
		data, tools          []byte
	)
	if err := r.Scan(&event.Seq, &at, &eventType, &data, &toolsHash, &tools); err != nil {
		return event, err
	}
	event.Time, event.bytes = time.UnixMilli(at), len(data)+len(tools)
	event.Data, err = session.DecodePayload(eventType, data)
	if header, ok := event.Data.(session.RequestHeader); ok && err == nil && len(tools) > 0 {
		header.Tools, err = decodeTools(toolsHash, tools)
		event.Data = header
	}
	if err != nil {
		return event, fmt.Errorf("event %d: %w", event.Seq, err)
	}
	return event, nil
}

// Append has the update of the session's row check the number of the first event. Should another
// transaction add that very event meanwhile, the key of the events catches it.
func (t sessions) Append(id session.ID, events []session.Event) error {
	if len(events) == 0 {
		return nil
	}
	var tail, size int64
	var values []any
	for i, event := range events {
		if event.Seq != events[0].Seq+int64(i) {
			return session.ErrConflict
		}
		if compaction, ok := event.Data.(session.Compaction); ok {
			tail = compaction.KeepFrom
		}
		data, tools, added, err := t.encode(event)
		if err != nil {
			return err
		}
		size, values = size+int64(added), append(values, event.Seq, event.Time.UnixMilli(), event.Type(), data, tools)
	}
	t.wroteSession(id)
	err := t.require(session.ErrConflict, `UPDATE sessions SET updated = ?1, tail = CASE WHEN tail > ?2 THEN tail ELSE ?2 END, bytes = bytes + ?4
		WHERE id = ?3 AND ?5 = (SELECT coalesce(max(seq), 0) FROM events WHERE session = ?3)`, time.Now().UnixMilli(), tail, id, size, events[0].Seq-1)
	for some := range slices.Chunk(values, len(insertEvents)*eventValues) {
		if err == nil {
			err = t.exec(insertEvents[len(some)/eventValues-1], append([]any{id}, some...)...)
		}
	}
	return err
}

// eventValues is how many blanks an event fills.
const eventValues = 5

// insertEvents insert one event, two, and so on.
var insertEvents = func() (queries [6]string) {
	const event = `(?1, ?, ?, ?, ?, nullif(?, ''))`
	for i := range queries {
		queries[i] = `INSERT INTO events (session, seq, at, type, data, tools) VALUES ` + event + strings.Repeat(", "+event, i)
	}
	return queries
}()

// encode stores a header's tools apart, and counts the bytes that the event adds to the database.
func (t sessions) encode(event session.Event) (data, tools string, added int, err error) {
	if header, ok := event.Data.(session.RequestHeader); ok && len(header.Tools) > 0 {
		if tools, added, err = toolLists(t).add(header.Tools); err != nil {
			return "", "", 0, err
		}
		header.Tools = nil
		event.Data = header
	}
	encoded, err := json.Marshal(event.Data)
	return string(encoded), tools, added + len(encoded), err
}

func (t sessions) RemoveUnused(id session.ID) error {
	t.lockSession(id)
	return t.exec(`DELETE FROM sessions WHERE id = ?1 AND bytes = 0 AND NOT EXISTS (SELECT 1 FROM inbox WHERE session = ?1)`, id)
}

func (t sessions) Remove(id session.ID) error {
	t.after.erased = true
	t.lockSession(id)
	lists := toolLists(t)
	named, err := lists.of(id)
	if err != nil {
		return err
	}
	if err := t.exec(`DELETE FROM sessions WHERE id = ?`, id); err != nil {
		return err
	}
	return lists.release(named)
}
