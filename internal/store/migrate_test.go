package store

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pressly/goose/v3"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

func TestFormat1sRecordsAreMigrated(t *testing.T) {
	check := func(t *testing.T, db *sql.DB, dialect goose.Dialect, folder string, open opener) {
		provider, err := goose.NewProvider(dialect, db, os.DirFS("migrations/"+folder))
		must(t, err)
		_, err = provider.UpTo(t.Context(), 1)
		must(t, err)
		_, err = db.ExecContext(t.Context(), `
			INSERT INTO spending VALUES ('d', 'ada', 'r', 'main', 30, 0, 1), ('d', 'bob', '', 'main', 100, 0.5, 2);
			INSERT INTO spending_totals VALUES ('d', 'room', 'r', 30, 0), ('d', 'agent', 'main', 130, 0.5), ('d', 'total', '', 130, 0.5);
			INSERT INTO holds VALUES (1, 'd', 'ada', 'r', 'main', 7, 0, 0);
			INSERT INTO erasures VALUES ('e1', 'ada', '', 1), ('e2', '', 'session_1', 2);
			INSERT INTO jobs (id, origin, maker, data) VALUES ('j', 'chat', 'ada', '{"id":"j","maker":{"folder":"session_2"}}');
			INSERT INTO standing_approvals VALUES ('A', 'main', 'bash', '{}', 'ada', 1), ('B', 'main', 'crm__note', '{}', 'ada', 2);
			INSERT INTO coverage VALUES ('slack', 'one', 1, 2);
			INSERT INTO decisions VALUES (1, 'slack', 'one', 'b', 'C1', 'm', '', false, 'T1', 1, '', '', 0, '', '', 0, '');
			INSERT INTO chatter VALUES (1, 'p', 'a', 'c', '', 'ada', 1, '{"sender":{"id":"ada"},"messageId":"7","text":"hi \u0000"}')`)
		must(t, err)
		must(t, db.Close())
		must(t, open.must(t).Update(t.Context(), func(tx Tx) error {
			c, ada := checker{tx, t}, state.Payer{Day: "d", Agent: "main", Room: "r", Person: "ada"}
			own, all := state.Amount{Tokens: 37, Unpriced: 37}, state.Amount{Tokens: 137, USD: 0.5, Unpriced: 37}
			c.do(c.Spending().Forfeit())
			got(c.Spending().Spent(ada)).is(c, state.Totals{Person: own, Room: own, Agent: all, Total: all})
			pluck(got(c.Spending().Since("d")), state.Spend.Cost).is(c, []string{"$0.50", "price unknown"})
			got(c.Erasures().Oldest(5)).is(c, []state.Erasure{{ID: "e1", Person: "ada"}, {ID: "e2", Folders: []session.ID{"session_1"}}})
			pluck(got(c.Jobs().InFolder("session_2")), func(job state.Job) string { return job.ID }).is(c, []string{"j"})
			pluck(got(c.Standing().List()), func(a state.StandingApproval) string { return a.Workspace }).is(c, []string{"", state.Anywhere})
			got(c.Listening().Coverage(state.Shard{Account: bot, Count: 1})).is(c, state.Coverage{From: time.UnixMilli(1), Until: time.UnixMilli(2)})
			known(c, noon).is(c, []string{"C1 in T1"})
			line, err := c.History().Of(channels.Place{Account: channels.Account{Platform: "p", ID: "a"}, Chat: "c"}, "7")
			got(line.Text, err).is(c, "hi \x00")
			return nil
		}))
	}
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "parley.db")
		must(t, createPrivately(path))
		db, err := openDriver(fileURI(path))
		must(t, err)
		check(t, db, goose.DialectSQLite3, "sqlite", func() (*Store, error) { return Open(t.Context(), path) })
	})
	t.Run("postgres", func(t *testing.T) {
		url := newPostgres(t)
		db, err := sql.Open("pgx", url)
		must(t, err)
		check(t, db, goose.DialectPostgres, "postgres", func() (*Store, error) { return OpenPostgres(t.Context(), url) })
	})
}

func TestTablesAreNotUpdatedUnderAnOlderNode(t *testing.T) {
	open := postgresOpener(t)
	older := open.must(t)
	node, err := older.Postgres().Join(t.Context())
	must(t, err)
	defer node.Close()
	must(t, older.readers.exec(`DELETE FROM goose_db_version WHERE version_id = ?`, []any{latestFormat()}))
	if _, err := open(); err == nil || !strings.Contains(err.Error(), "stop them all") {
		t.Errorf("got %v", err)
	}
}
