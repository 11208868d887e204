package store

import (
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels/channeltest"
	"parley/internal/store/postgrestest"
)

func snapshotPath(t *testing.T) string { return filepath.Join(t.TempDir(), "snapshot.db") }

// contents returns the checksum of each table of a SQLite database.
func contents(t *testing.T, path string) map[string]checksum {
	file := tx{sql: open(t, path).readers}
	tables, err := sharedTables(file)
	must(t, err)
	sums := map[string]checksum{}
	for _, name := range tables {
		width, err := one(file, column[int], `SELECT count(*) FROM pragma_table_info(?)`, name)
		must(t, err)
		table := tableCopy{tableInfo: tableInfo{columns: make([]columnInfo, width)}}
		rows, err := all(file, table.read, `SELECT * FROM `+name)
		must(t, err)
		for _, values := range rows {
			table.sum.add(values)
		}
		sums[name] = table.sum
	}
	return sums
}

func TestASnapshotOfPostgresHasEveryRowAndUsesNoIDAgain(t *testing.T) {
	original, url, snapshot := filledSQLite(t), newPostgres(t), snapshotPath(t)
	must(t, Copy{Path: original, URL: url}.Run(t.Context()))
	must(t, SnapshotPostgres(t.Context(), url, snapshot))
	found := contents(t, snapshot)
	for name, want := range contents(t, original) {
		if found[name] != want {
			t.Errorf("%s: got %v, want %v", name, found[name], want)
		}
	}

	// Each adds an input and removes it, so only the counter knows of it.
	nextID := func(s *Store, want session.InputID) {
		must(t, s.Update(t.Context(), func(tx Tx) error {
			c := checker{tx, t}
			c.do(tx.Inbox().Add(state.Item{Session: "s"}))
			pluck(got(tx.Inbox().Of("s")), func(item state.Item) session.InputID { return item.Input.ID }).is(c, []session.InputID{want})
			return tx.Inbox().Remove(want)
		}))
	}
	nextID(open(t, snapshot), 2)
	nextID(connectTo(t, url), 2)
	later, restored := snapshotPath(t), newPostgres(t)
	must(t, SnapshotPostgres(t.Context(), url, later))
	must(t, Copy{Path: later, URL: restored}.Run(t.Context()))
	nextID(connectTo(t, restored), 3)
}

func TestASnapshotOfPostgresIsOfOneMoment(t *testing.T) {
	url, snapshot := newPostgres(t), snapshotPath(t)
	live := connectTo(t, url)
	must(t, live.Update(t.Context(), addPerson("before")))
	obstacle, err := live.postgres.connect(t.Context())
	must(t, err)
	defer hangUp(obstacle)
	_, err = obstacle.Exec(t.Context(), `SET idle_in_transaction_session_timeout = 0; BEGIN; LOCK avatars`)
	must(t, err)
	done := make(chan error, 1)
	go func() { done <- SnapshotPostgres(t.Context(), url, snapshot) }()
	channeltest.Until(t, "the snapshot has begun", func() bool {
		waits, err := one(tx{sql: live.readers}, column[bool], `SELECT EXISTS (SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'avatars'::regclass)`)
		return err == nil && waits
	})
	must(t, live.Update(t.Context(), addPerson("meanwhile")))
	hangUp(obstacle)
	must(t, <-done)
	got(countPeople(t, open(t, snapshot)), nil).is(checker{t: t}, 1)
}

func TestASnapshotOfPostgresKeepsItsFormat(t *testing.T) {
	url, snapshot := newPostgres(t), snapshotPath(t)
	refused := func(says string) {
		t.Helper()
		if err := SnapshotPostgres(t.Context(), url, snapshotPath(t)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error with %q", err, says)
		}
	}
	refused("not Parley's")
	original, err := sql.Open("pgx", url)
	must(t, err)
	provider, err := newMigrator(original, goose.DialectPostgres)
	must(t, err)
	_, err = provider.UpTo(t.Context(), 1)
	must(t, err)
	must(t, SnapshotPostgres(t.Context(), url, snapshot))
	saved, err := openDriver(fileURI(snapshot))
	must(t, err)
	for _, db := range []*sql.DB{original, saved} {
		var format int
		err := db.QueryRowContext(t.Context(), `SELECT max(version_id) FROM goose_db_version`).Scan(&format)
		got(format, errors.Join(err, db.Close())).is(checker{t: t}, 1)
	}
	postgrestest.Exec(t, url, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	refused("install a newer one")
}
