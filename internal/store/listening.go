package store

import (
	"errors"
	"time"

	"parley/agents/router/state"
	"parley/channels"
)

type listening struct{ tx }

func scanCoverage(r row) (state.Coverage, error) {
	var first, last int64
	err := r.Scan(&first, &last)
	return state.Coverage{From: time.UnixMilli(first), Until: time.UnixMilli(last)}, err
}

func (t listening) Coverage(s state.Shard) (state.Coverage, error) {
	return orZero(one(t.tx, scanCoverage, `SELECT first, last FROM coverage WHERE platform = ? AND account = ? AND shard = ?`,
		s.Account.Platform, s.Account.ID, s.ID))
}

func (t listening) SetCoverage(s state.Shard, c state.Coverage) error {
	return t.exec(`INSERT INTO coverage (platform, account, shard, shards, first, last) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT (platform, account, shard) DO UPDATE SET first = ?5, last = ?6 WHERE coverage.shards = ?4`,
		s.Account.Platform, s.Account.ID, s.ID, s.Count, c.From.UnixMilli(), c.Until.UnixMilli())
}

func (t listening) Shards(account channels.Account) (int, error) {
	count, err := orZero(one(t.tx, column[int], `SELECT shards FROM coverage WHERE platform = ? AND account = ? AND shard = 0`,
		account.Platform, account.ID))
	return max(count, 1), err
}

func (t listening) Reshard(account channels.Account, from, to int) error {
	// Of several shards that ask at once, only one changes this row.
	if first, err := t.change(`UPDATE coverage SET shards = ? WHERE platform = ? AND account = ? AND shard = 0 AND shards = ?`,
		to, account.Platform, account.ID, from); !first {
		return err
	}
	span, err := one(t.tx, scanCoverage, `SELECT min(first), min(last) FROM coverage WHERE platform = ? AND account = ? AND shard < ?`,
		account.Platform, account.ID, from)
	if err == nil {
		err = t.exec(`DELETE FROM coverage WHERE platform = ? AND account = ? AND shard > 0`, account.Platform, account.ID)
	}
	for id := 0; id < to && err == nil; id++ {
		err = t.SetCoverage(state.Shard{Account: account, ID: id, Count: to}, span)
	}
	return err
}

func (t listening) Note(account channels.Account, name string) (string, error) {
	return orZero(one(t.tx, column[string], `SELECT value FROM shard_notes WHERE platform = ? AND account = ? AND name = ? AND expires > ?`,
		account.Platform, account.ID, name, time.Now().UnixMilli()))
}

const setNote = `INSERT INTO shard_notes (platform, account, name, value, expires) VALUES (?1, ?2, ?3, ?4, ?5)
	ON CONFLICT (platform, account, name) DO UPDATE SET value = ?4, expires = ?5`

func (t listening) SetNote(account channels.Account, name, value string, expires time.Time) error {
	return t.exec(setNote, account.Platform, account.ID, name, value, expires.UnixMilli())
}

func (t listening) Claim(account channels.Account, name string, expires time.Time) (time.Time, error) {
	if got, err := t.change(setNote+` WHERE shard_notes.expires <= ?6`,
		account.Platform, account.ID, name, "", expires.UnixMilli(), time.Now().UnixMilli()); got || err != nil {
		return time.Time{}, err
	}
	until, err := one(t.tx, column[int64], `SELECT expires FROM shard_notes WHERE platform = ? AND account = ? AND name = ?`, account.Platform, account.ID, name)
	return time.UnixMilli(until), err
}

// Triggers fill known_places. A session does not know its space, so a thread may have to go by its room's.
const selectKnown = `SELECT chat, thread, direct, coalesce(nullif(space, ''),
		(SELECT space FROM known_places WHERE chat = latest.chat AND thread = '' AND platform = ?1 AND account = ?2), '')
	FROM (
		SELECT * FROM (SELECT * FROM known_places WHERE platform = ?1 AND account = ?2 AND thread = '' ORDER BY at DESC LIMIT ?4) AS of_chats
		UNION ALL
		SELECT * FROM (SELECT * FROM known_places WHERE platform = ?1 AND account = ?2 AND thread != '' AND at >= ?3 ORDER BY at DESC LIMIT ?4) AS of_threads
	) AS latest ORDER BY at DESC LIMIT ?4`

func (t listening) Known(account channels.Account, threadsSince time.Time, limit int) ([]state.KnownPlace, error) {
	return all(t.long(), func(r row) (place state.KnownPlace, err error) {
		place.Account = account
		err = r.Scan(&place.Chat, &place.Thread, &place.Direct, &place.Space)
		return place, err
	}, selectKnown, account.Platform, account.ID, threadsSince.UnixMilli(), limit)
}

// prune forgets a step of the places that have long been quiet. A chat stays known while it has a session,
// and is looked at again a week later.
func (t listening) prune(now time.Time) error {
	const (
		isDue = ` WHERE (chat, thread, platform, account) IN (SELECT chat, thread, platform, account FROM known_places WHERE due <= ?1 ORDER BY due LIMIT ?2)`
		stays = ` (thread = '' AND EXISTS (SELECT 1 FROM sessions
			WHERE chat = known_places.chat AND platform = known_places.platform AND account = known_places.account))`
	)
	return errors.Join(
		t.exec(`DELETE FROM shard_notes WHERE expires <= ?`, now.UnixMilli()),
		t.exec(`DELETE FROM known_places`+isDue+` AND NOT`+stays, now.UnixMilli(), pruneStep),
		t.exec(`UPDATE known_places SET due = ?3`+isDue+` AND`+stays, now.UnixMilli(), pruneStep, now.AddDate(0, 0, 7).UnixMilli()))
}
