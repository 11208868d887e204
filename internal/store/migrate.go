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

// latestFormat is the number of migrations, since those are numbered from 1, and alike for both databases.
func latestFormat() int64 {
	known, _ := migrations.ReadDir(migrationFolders[goose.DialectSQLite3]) // it is embedded
	return int64(len(known))
}

// isCurrent spares the usual start goose's own connection, which would read the whole schema again.
func isCurrent(conn *sqliteConn) bool {
	stored, err := one(tx{sql: conn}, column[int64], `SELECT max(version_id) FROM goose_db_version`)
	return err == nil && stored == latestFormat()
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
		return checkFormat(stored)
	}
	_, err = provider.Up(ctx)
	return err
}

// checkFormat refuses one that is newer than the last migration.
func checkFormat(stored int64) error {
	if stored > latestFormat() {
		return fmt.Errorf("its format is %d, and this parley knows formats up to %d: install a newer one", stored, latestFormat())
	}
	return nil
}
