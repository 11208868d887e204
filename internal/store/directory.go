package store

import (
	"cmp"
	"errors"

	"parley/agents/router/state"
	"parley/channels"
)

// Directory holds what the operator's lists look up. It is for views, since it reads whole tables.
type Directory struct{ tx }

// Directory returns those look-ups.
func (t Tx) Directory() Directory { return Directory{t.tx} }

// Room is one that has settings, such as a name.
type Room struct {
	Place channels.Place `json:"place"`
	Name  string         `json:"name"`
}

// Rooms returns those that have a name, or that an admin has admitted.
func (t Directory) Rooms() (rooms []Room, err error) {
	_, err = all(t.long(), func(r row) (p channels.Place, err error) {
		var settings state.PlaceSettings
		if err = r.Scan(&p.Account.Platform, &p.Account.ID, &p.Chat, jsonColumn{&settings}); settings.Name != "" || settings.Admitted {
			rooms = append(rooms, Room{p, settings.Name})
		}
		return p, err
	}, `SELECT platform, account, chat, data FROM places WHERE thread = '' ORDER BY platform, account, chat`)
	return rooms, err
}

// PersonName returns the name that someone last used the bot under, or was paired under, or else "".
func (t Directory) PersonName(id string) (string, error) {
	last, err := orZero(one(t.tx, column[string], `SELECT sender_name FROM decisions WHERE sender = ? AND outcome > 0 ORDER BY at DESC LIMIT 1`, id))
	paired, pairedErr := people(t).Get(id)
	return cmp.Or(last, paired.Name), errors.Join(err, pairedErr)
}

// Unanswered returns the receipts of the messages whose answers are still to be written or sent.
func (t Directory) Unanswered() (map[state.ReceiptID]bool, error) {
	items, err := all(t.long(), document[state.Item], `SELECT data FROM inbox WHERE kind != 'inject'`)
	posts, postsErr := all(t.long(), document[state.Outgoing], `SELECT data FROM outbox`)
	open := map[state.ReceiptID]bool{}
	for _, item := range items {
		open[item.Receipt] = true
	}
	for _, post := range posts {
		open[post.Answers] = true
	}
	return open, errors.Join(err, postsErr)
}
