package store

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"

	"parley/agents/router/state"
)

func TestFormat1sTokensWithoutACostAreOfUnknownPrice(t *testing.T) {
	check := func(t *testing.T, db *sql.DB, dialect goose.Dialect, folder string, open opener) {
		provider, err := goose.NewProvider(dialect, db, os.DirFS("migrations/"+folder))
		must(t, err)
		_, err = provider.UpTo(t.Context(), 1)
		must(t, err)
		_, err = db.ExecContext(t.Context(), `
			INSERT INTO spending VALUES ('d', 'ada', 'r', 'main', 30, 0, 1), ('d', 'bob', '', 'main', 100, 0.5, 2);
			INSERT INTO spending_totals VALUES ('d', 'room', 'r', 30, 0), ('d', 'agent', 'main', 130, 0.5), ('d', 'total', '', 130, 0.5);
			INSERT INTO holds VALUES (1, 'd', 'ada', 'r', 'main', 7, 0, 0)`)
		must(t, err)
		must(t, db.Close())
		must(t, open.must(t).Update(t.Context(), func(tx Tx) error {
			c, ada := checker{tx, t}, state.Payer{Day: "d", Agent: "main", Room: "r", Person: "ada"}
			own, all := state.Amount{Tokens: 37, Unpriced: 37}, state.Amount{Tokens: 137, USD: 0.5, Unpriced: 37}
			c.do(c.Spending().Forfeit())
			got(c.Spending().Spent(ada)).is(c, state.Totals{Person: own, Room: own, Agent: all, Total: all})
			pluck(got(c.Spending().Since("d")), state.Spend.Cost).is(c, []string{"$0.50", "price unknown"})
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
