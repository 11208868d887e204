package store

import (
	"crypto/rand"
	"time"

	"parley/agents/router/state"
)

type erasures struct{ tx }

func (t erasures) Add(e state.Erasure) error {
	for _, folder := range e.Folders {
		if err := Holdings(t).RemoveUploads(Upload{Folder: folder}); err != nil {
			return err
		}
	}
	return t.exec(`INSERT INTO erasures (id, created, data) VALUES (?, ?, ?)`, rand.Text(), time.Now().UnixMilli(), jsonColumn{e})
}

func (t erasures) Oldest(limit int) ([]state.Erasure, error) {
	return all(t.tx, func(r row) (e state.Erasure, err error) {
		err = r.Scan(&e.ID, jsonColumn{&e})
		return e, err
	}, `SELECT id, data FROM erasures ORDER BY created, id LIMIT ?`, limit)
}

func (t erasures) Remove(id string) error {
	return orNotFound(t.change(`DELETE FROM erasures WHERE id = ?`, id))
}
