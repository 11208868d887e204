package store

import (
	"time"

	"parley/agents/router/state"
	"parley/channels"
	"parley/scope"
)

type people struct{ tx }

func (t people) Get(id string) (state.Person, error) {
	t.lock("person", id)
	person, err := orZero(one(t.tx, scanPerson, `SELECT id, name, rank, blocked FROM people WHERE id = ?`, id))
	person.ID = id
	return person, err
}

func (t people) List() ([]state.Person, error) {
	return all(t.tx, scanPerson, `SELECT id, name, rank, blocked FROM people ORDER BY ordinal`)
}

func (t people) Admins() ([]string, error) {
	return all(t.tx, column[string], `SELECT id FROM people WHERE rank = 2 ORDER BY ordinal`)
}

func scanPerson(r row) (p state.Person, err error) {
	err = r.Scan(&p.ID, &p.Name, &p.Rank, &p.Blocked)
	return p, err
}

func (t people) Put(p state.Person) error {
	if p.Rank == scope.Guest && !p.Blocked {
		return t.exec(`DELETE FROM people WHERE id = ?`, p.ID)
	}
	return t.exec(`INSERT INTO people (id, name, rank, blocked) VALUES (?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET name = excluded.name, rank = excluded.rank, blocked = excluded.blocked`, p.ID, p.Name, p.Rank, p.Blocked)
}

type pairings struct{ tx }

func (t pairings) List(now time.Time) ([]state.Pairing, error) {
	t.lock("pairings")
	return all(t.tx, func(r row) (p state.Pairing, err error) {
		var expires int64
		err = r.Scan(&p.Code, &p.Person, &p.Name, &expires)
		p.Expires = time.UnixMilli(expires)
		return p, err
	}, `SELECT code, person, name, expires FROM pairings WHERE expires > ? ORDER BY expires, person`, now.UnixMilli())
}

func (t pairings) Put(p state.Pairing) error {
	return t.exec(`INSERT INTO pairings (code, person, name, expires) VALUES (?1, ?2, ?3, ?4)
		ON CONFLICT (person) DO UPDATE SET code = ?1, name = ?3, expires = ?4`,
		p.Code, p.Person, p.Name, p.Expires.UnixMilli())
}

func (t pairings) Remove(person string) error {
	return t.exec(`DELETE FROM pairings WHERE person = ?`, person)
}

type places struct{ tx }

func (t places) GetForUpdate(p channels.Place) (state.PlaceSettings, error) {
	t.lock("place", chatKey(p), p.Thread)
	return t.Get(p)
}

func (t places) Get(p channels.Place) (state.PlaceSettings, error) {
	return orZero(one(t.tx, document[state.PlaceSettings], `SELECT data FROM places WHERE platform = ? AND account = ? AND chat = ? AND thread = ?`,
		p.Account.Platform, p.Account.ID, p.Chat, p.Thread))
}

func (t places) Put(p channels.Place, settings state.PlaceSettings) error {
	return t.exec(`INSERT INTO places (platform, account, chat, thread, data) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (platform, account, chat, thread) DO UPDATE SET data = excluded.data`,
		p.Account.Platform, p.Account.ID, p.Chat, p.Thread, jsonColumn{settings})
}

func (t places) Home(p channels.Place) (home channels.Place, err error) {
	p.Chat, err = one(t.tx, column[string], `SELECT coalesce((SELECT home FROM renamed_chats WHERE platform = ?1 AND chat = ?2), ?2)`,
		p.Account.Platform, p.Chat)
	return p, err
}

func (t places) Rename(p channels.Place, formerChat string) error {
	home, err := t.Home(channels.Place{Account: p.Account, Chat: formerChat})
	if err != nil {
		return err
	}
	return t.exec(`INSERT INTO renamed_chats (platform, chat, home) VALUES (?, ?, ?) ON CONFLICT (platform, chat) DO UPDATE SET home = excluded.home`,
		p.Account.Platform, p.Chat, home.Chat)
}
