package store

import (
	"fmt"
	"strings"

	"parley/agents/session"
)

// SQLite runs one change at a time. Postgres runs them side by side, so there a change locks what it reads
// in order to write, until its commit: each table's methods do that. Changes should read a job or a ticket
// before a session. Two that lock in different orders can deadlock, upon which one runs again a second later.
// Ids rise in the order of their inserts, which is that of their commits only under a lock. So a table that
// is read on from its last id locks before it inserts.

// lock locks a name, which need not have a row, and reports whether the lock is new.
func (t tx) lock(name ...string) bool {
	if !t.locks() {
		return false
	}
	key := strings.Join(name, "\x00")
	return t.pipeline.lock(key, `SELECT pg_advisory_xact_lock(?)`, t.pipeline.postgres.lockKey(key))
}

// lockAtEnd is lock within an [ending], which may have to stand for those of other changes.
func (t tx) lockAtEnd(name ...string) {
	if t.locks() {
		delete(t.pipeline.locks, strings.Join(name, "\x00"))
		t.lock(name...)
	}
}

// lockRow also waits for a change that deletes the row, which therefore needs no lock of its own.
func lockRow[ID ~string | ~int64](t tx, table string, id ID) bool {
	return t.locks() && t.pipeline.lock(fmt.Sprint(table, " ", id), `SELECT FROM `+table+` WHERE id = ? FOR NO KEY UPDATE`, id)
}

// lockSession stands for its log, its inbox and its approvals.
func (t tx) lockSession(id session.ID) bool { return lockRow(t, "sessions", id) }

// wroteSession notes that a session is locked by a write to its row.
func (t tx) wroteSession(id session.ID) {
	if t.locks() {
		t.pipeline.noteLock("sessions " + string(id))
	}
}

func (t tx) locks() bool { return t.pipeline != nil && t.after != nil }

func (p *pipeline) lock(key, query string, arg any) bool {
	isNew := p.noteLock(key)
	if isNew {
		_ = p.exec(query, []any{arg}) // an error stays with the pipeline
	}
	return isNew
}

func (p *pipeline) noteLock(key string) (isNew bool) {
	if p.locks == nil {
		p.locks = map[string]bool{}
	}
	isNew, p.locks[key] = !p.locks[key], true
	return isNew
}

// allLocked is [all] for records whose locks are known only once they have been read.
func allLocked[T any](t tx, lock func(T) bool, scan func(row) (T, error), query string, args ...any) ([]T, error) {
	for {
		found, err := all(t, scan, query, args...)
		stale := false
		for _, record := range found {
			stale = lock(record) || stale
		}
		if !stale {
			return found, err
		}
	}
}

// require runs a statement that has to find or change a row, or else the change fails with unmet. On
// Postgres that costs no round trip, since the server checks it, and the failure may come as late as the commit.
func (t tx) require(unmet error, query string, args ...any) error {
	if t.pipeline != nil {
		s, err := t.pipeline.add(raising(query), args)
		if err == nil {
			s.unmet = unmet
		}
		return err
	}
	var found bool
	var err error
	if isRead(query) {
		err = t.sql.query(query, args, func(row) error {
			found = true
			return nil
		})
	} else {
		found, err = t.change(query, args...)
	}
	if err == nil && !found {
		return unmet
	}
	return err
}

func isRead(query string) bool { return strings.HasPrefix(query, "SELECT") }

func raising(query string) string {
	if !isRead(query) {
		query += " RETURNING 1"
	}
	return "WITH found AS (" + query + ") SELECT raise_unmet() WHERE NOT EXISTS (SELECT FROM found)"
}

// stage is the place of an [ending] among the others.
type stage int

const (
	owning stage = iota
	charging
	checking
)

// atEnd has the statements of a function, which need no answers, be an [ending] on Postgres.
func (t tx) atEnd(stage stage, key string, statements func() error) error {
	if t.pipeline == nil {
		return statements()
	}
	pending := &t.pipeline.pending
	before := pending.statements
	pending.statements = nil
	err := statements()
	pending.last = append(pending.last, ending{key: fmt.Sprint(stage, " ", key), statements: pending.statements, check: stage == checking})
	pending.statements = before
	return err
}
