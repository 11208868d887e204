package store

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/agents/router/state"
	"parley/channels"
)

type history struct{ tx }

const selectLines = `SELECT id, platform, account, chat, thread, at, expires, conversation, data, message FROM history `

func (t history) Add(l state.Line) (state.LineID, error) {
	p := l.Place
	t.lock("lines", chatKey(p), p.Thread)
	return one(t.tx, column[state.LineID], `INSERT INTO history (platform, account, chat, thread, message, sender, conversation, at, expires, data, words, private)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, CASE WHEN ? THEN 1 ELSE 0 END) RETURNING id`,
		p.Account.Platform, p.Account.ID, p.Chat, p.Thread, l.MessageID, l.Sender.ID, l.Conversation, l.Time.UnixMilli(), l.Expires.UnixMilli(), jsonColumn{l.Remark},
		wordsOf(l.Remark), l.PrivateThread)
}

func (t history) Of(chat channels.Place, messageID string) (state.Line, error) {
	return orZero(one(t.tx, scanLine, selectLines+`WHERE chat = ? AND message = ? AND platform = ? AND account = ?`,
		chat.Chat, messageID, chat.Account.Platform, chat.Account.ID))
}

func (t history) Replace(id state.LineID, remark state.Remark) error {
	return t.exec(`UPDATE history SET data = ?, words = ? WHERE id = ?`, jsonColumn{remark}, wordsOf(remark), id)
}

func (t history) Detach(id state.LineID, thread string) error {
	return t.exec(`UPDATE history SET thread = ?, conversation = '' WHERE id = ?`, thread, id)
}

func (t history) Remove(id state.LineID) error { return t.exec(`DELETE FROM history WHERE id = ?`, id) }

// wordsOf leaves out what Postgres does not take for text.
func wordsOf(remark state.Remark) string {
	return strings.ReplaceAll(strings.ToValidUTF8(remark.Words(), " "), "\x00", " ")
}

func (t history) Forget(person string, now time.Time) error {
	t.after.erased = true
	if err := t.exec(`DELETE FROM history WHERE sender = ?`, person); err != nil {
		return err
	}
	return t.exec(`INSERT INTO forgotten (person, at) VALUES (?1, ?2) ON CONFLICT (person) DO UPDATE SET at = ?2`, hashOfPerson(person), now.UnixMilli())
}

func (t history) Forgotten(person string) (time.Time, error) {
	return orZero(one(t.tx, scanTime, `SELECT at FROM forgotten WHERE person = ?`, hashOfPerson(person)))
}

func hashOfPerson(person string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(person))) }

func (t history) Begins(chat channels.Place) (time.Time, error) {
	return orZero(one(t.tx, scanTime, `SELECT at FROM history WHERE chat = ? AND platform = ? AND account = ? AND expires > ? ORDER BY at LIMIT 1`,
		chat.Chat, chat.Account.Platform, chat.Account.ID, time.Now().UnixMilli()))
}

func scanTime(r row) (time.Time, error) {
	at, err := column[int64](r)
	if err != nil {
		return time.Time{}, err
	}
	return time.UnixMilli(at), nil
}

func (t history) Search(s state.LineSearch, limit int) ([]state.Line, error) {
	p := s.Place
	args := []any{p.Chat, s.Since.UnixMilli(), s.Until.UnixMilli(), s.Before, p.Account.Platform, p.Account.ID, time.Now().UnixMilli(), p.Thread, s.Besides, limit, s.Least}
	for i := range state.MaxTerms {
		if args = append(args, "\n"); i < len(s.Terms) { // which matches no line that has a word
			args[len(args)-1] = "%" + s.Terms[i] + "%"
		}
	}
	return all(t.long(), scanLine, selectLines+`WHERE chat = ?1 AND at >= ?2 AND at <= ?3 AND (at < ?3 OR id < ?4) AND platform = ?5 AND account = ?6 AND expires > ?7
		AND (?8 != '' AND ?8 IN (thread, message) OR ?8 = '' AND (private = 0 OR thread = ?9))
		AND (?11 = 0 OR ?11 <= CASE WHEN words LIKE ?12 THEN 1 ELSE 0 END + CASE WHEN words LIKE ?13 THEN 1 ELSE 0 END + CASE WHEN words LIKE ?14 THEN 1 ELSE 0 END
			+ CASE WHEN words LIKE ?15 THEN 1 ELSE 0 END + CASE WHEN words LIKE ?16 THEN 1 ELSE 0 END + CASE WHEN words LIKE ?17 THEN 1 ELSE 0 END)
		ORDER BY at DESC, id DESC LIMIT ?10`, args...)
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
	err = r.Scan(&l.ID, &l.Place.Account.Platform, &l.Place.Account.ID, &l.Place.Chat, &l.Place.Thread, &at, &expires, &l.Conversation, jsonColumn{&l.Remark}, &l.MessageID)
	l.Time, l.Expires = time.UnixMilli(at), time.UnixMilli(expires)
	return l, err
}
