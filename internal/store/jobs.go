package store

import (
	"cmp"
	"database/sql"
	"time"

	"parley/agents/router/state"
	"parley/agents/session"
)

type jobs struct{ tx }

func (t jobs) Get(id string) (state.Job, error) {
	t.lock("job", id)
	return one(t.tx, document[state.Job], `SELECT data FROM jobs WHERE id = ?`, id)
}

// list locks what it finds.
func (t jobs) list(query string, args ...any) ([]state.Job, error) {
	return allLocked(t.tx, func(job state.Job) bool { return t.lock("job", job.ID) }, document[state.Job], query, args...)
}

func (t jobs) Put(job state.Job) error {
	maker := cmp.Or(job.Maker, &state.Maker{})
	wake := sql.NullInt64{Int64: job.Wake().UnixMilli(), Valid: !job.Wake().IsZero()}
	return t.exec(`INSERT INTO jobs (id, origin, maker, wake, data, folder) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT (id) DO UPDATE SET origin = ?2, maker = ?3, wake = ?4, data = ?5, folder = ?6`,
		job.ID, job.Origin, maker.Speaker.ID, wake, jsonColumn{job}, maker.Folder)
}

func (t jobs) Remove(id string) error { return t.exec(`DELETE FROM jobs WHERE id = ?`, id) }

func (t jobs) List() ([]state.Job, error) {
	return t.list(`SELECT data FROM jobs WHERE origin != ? ORDER BY ordinal`, state.FromHook)
}

func (t jobs) MadeBy(person string) ([]state.Job, error) {
	t.lock("maker", person)
	return t.list(`SELECT data FROM jobs WHERE maker = ? ORDER BY ordinal`, person)
}

func (t jobs) InFolder(folder session.ID) ([]state.Job, error) {
	t.lock("folder", string(folder))
	return all(t.tx, document[state.Job], `SELECT data FROM jobs WHERE folder = ?`, folder)
}

func (t jobs) Waking(until time.Time, limit int) ([]state.Job, error) {
	return all(t.tx, document[state.Job], `SELECT data FROM jobs WHERE wake <= ? ORDER BY wake LIMIT ?`, until.UnixMilli(), limit)
}

type runs struct{ tx }

func (t runs) Add(run state.Run) error {
	return t.exec(`INSERT INTO runs (job, slot, session, data) VALUES (?, ?, nullif(?, ''), ?)`, run.Job, run.Slot.UnixMicro(), run.Session, jsonColumn{run})
}

func (t runs) Update(run state.Run) error {
	return t.exec(`UPDATE runs SET data = ? WHERE job = ? AND slot = ?`, jsonColumn{run}, run.Job, run.Slot.UnixMicro())
}

func (t runs) Remove(run state.Run) error {
	return t.exec(`DELETE FROM runs WHERE job = ? AND slot = ?`, run.Job, run.Slot.UnixMicro())
}

func (t runs) Of(job string) ([]state.Run, error) {
	return all(t.tx, document[state.Run], `SELECT data FROM runs WHERE job = ? ORDER BY id DESC`, job)
}

func (t runs) In(id session.ID) (state.Run, error) {
	return one(t.tx, document[state.Run], `SELECT data FROM runs WHERE session = ?`, id)
}

type alerts struct{ tx }

func (t alerts) Add(alert state.Alert, keep int) error {
	t.lock("alerts") // and not one audience, since a DM has several
	if err := t.exec(`INSERT INTO alerts (audience, at, text) VALUES (?, ?, ?)`, alert.Audience, alert.Time.UnixMilli(), alert.Text); err != nil {
		return err
	}
	return t.exec(`DELETE FROM alerts WHERE id IN (SELECT id FROM alerts WHERE audience = ? ORDER BY id DESC LIMIT ? OFFSET ?)`, alert.Audience, noLimit, keep)
}

func (t alerts) Of(audiences [4]string) ([]state.Alert, error) {
	return all(t.tx, scanAlert, `SELECT id, audience, at, text FROM alerts WHERE audience IN (?, ?, ?, ?) ORDER BY id`,
		audiences[0], audiences[1], audiences[2], audiences[3])
}

func scanAlert(r row) (alert state.Alert, err error) {
	var at int64
	err = r.Scan(&alert.ID, &alert.Audience, &at, &alert.Text)
	alert.Time = time.UnixMilli(at)
	return alert, err
}

func (t alerts) Remove(audience string) error {
	return t.exec(`DELETE FROM alerts WHERE audience = ?`, audience)
}
