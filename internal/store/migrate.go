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
	known, err := migrations.ReadDir(migrationFolders[goose.DialectSQLite3])
	if err == nil {
		err = conn.query(`SELECT max(version_id) FROM goose_db_version`, nil, func(r row) error { return r.Scan(&stored) })
	}
	return err == nil && stored == int64(len(known))
}

var migrationFolders = map[goose.Dialect]string{goose.DialectSQLite3: "migrations/sqlite", goose.DialectPostgres: "migrations/postgres"}

func newMigrator(db *sql.DB, dialect goose.Dialect) (*goose.Provider, error) {
	files, err := fs.Sub(migrations, migrationFolders[dialect])
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(dialect, db, files, goose.WithDisableGlobalRegistry(true))
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect) error {
	provider, err := newMigrator(db, dialect)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	} else if stored >= known {
		return checkFormat(stored, dialect)
	}
	_, err = provider.Up(ctx)
	return err
}

// checkFormat refuses one that is newer than the last migration.
func checkFormat(stored int64, dialect goose.Dialect) error {
	files, err := migrations.ReadDir(migrationFolders[dialect])
	if err != nil {
		return err
	}
	known, err := goose.NumericComponent(files[len(files)-1].Name())
	if err == nil && stored > known {
		return fmt.Errorf("its format is %d, and this parley knows formats up to %d: install a newer one", stored, known)
	}
	return err
}
