package store

import (
	"slices"
	"time"

	"parley/agents/router/state"
	"parley/channels"
)

type history struct{ tx }

const selectLines = `SELECT id, platform, account, chat, thread, at, expires, conversation, data FROM history `

func (t history) Add(l state.Line) (state.LineID, error) {
	p := l.Place
	return one(t.tx, column[state.LineID], `INSERT INTO history (platform, account, chat, thread, message, sender, conversation, at, expires, data)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		p.Account.Platform, p.Account.ID, p.Chat, p.Thread, l.MessageID, l.Sender.ID, l.Conversation, l.Time.UnixMilli(), l.Expires.UnixMilli(), jsonColumn{l.Remark})
}

func (t history) Of(chat channels.Place, messageID string) (state.Line, error) {
	return orZero(one(t.tx, scanLine, selectLines+`WHERE chat = ? AND message = ? AND platform = ? AND account = ?`,
		chat.Chat, messageID, chat.Account.Platform, chat.Account.ID))
}

func (t history) Replace(id state.LineID, remark state.Remark) error {
	return t.exec(`UPDATE history SET data = ? WHERE id = ?`, jsonColumn{remark}, id)
}

func (t history) Detach(id state.LineID, thread string) error {
	return t.exec(`UPDATE history SET thread = ?, conversation = '' WHERE id = ?`, thread, id)
}

func (t history) Remove(id state.LineID) error { return t.exec(`DELETE FROM history WHERE id = ?`, id) }

func (t history) RemoveFrom(sender string) error {
	t.after.erased = true
	return t.exec(`DELETE FROM history WHERE sender = ?`, sender)
}

func (t history) Latest(s state.Span, limit int) (lines []state.Line, others int, err error) {
	const inSpan = `WHERE chat = ? AND thread = ? AND id > ? AND id < ? AND platform = ? AND account = ? AND at >= ? AND expires > ? AND (conversation != ? OR conversation = '')
		ORDER BY id DESC LIMIT ?`
	span := func(before state.LineID, limit int) []any {
		p := s.Place
		return []any{p.Chat, p.Thread, s.After, before, p.Account.Platform, p.Account.ID, s.Since.UnixMilli(), time.Now().UnixMilli(), s.Except, limit}
	}
	lines, err = all(t.tx, scanLine, selectLines+inSpan, span(s.Before, limit)...)
	if slices.Reverse(lines); len(lines) == limit && limit > 0 {
		others, err = one(t.tx, column[int], `SELECT count(*) FROM (SELECT 1 FROM history `+inSpan+`) AS older`, span(lines[0].ID, 1000)...)
	}
	return lines, others, err
}

func scanLine(r row) (l state.Line, err error) {
	var at, expires int64
	err = r.Scan(&l.ID, &l.Place.Account.Platform, &l.Place.Account.ID, &l.Place.Chat, &l.Place.Thread, &at, &expires, &l.Conversation, jsonColumn{&l.Remark})
	l.Time, l.Expires = time.UnixMilli(at), time.UnixMilli(expires)
	return l, err
}
