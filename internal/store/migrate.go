package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

// isCurrent spares the usual start goose's own connection, which would read the whole schema again.
// The migrations are numbered from 1.
func isCurrent(conn *sqliteConn) bool {
	var stored int64
	known, err := migrations.ReadDir("migrations/sqlite")
	if err == nil {
		err = conn.query(`SELECT max(version_id) FROM goose_db_version`, nil, func(r row) error { return r.Scan(&stored) })
	}
	return err == nil && stored == int64(len(known))
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect) error {
	folder := "migrations/sqlite"
	if dialect == goose.DialectPostgres {
		folder = "migrations/postgres"
	}
	files, err := fs.Sub(migrations, folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case stored > known:
		return fmt.Errorf("its format is %d, and this parley knows formats up to %d: install a newer one", stored, known)
	case stored < known:
		_, err = provider.Up(ctx)
	}
	return err
}
