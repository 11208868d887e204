package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"
)

// Snapshot writes the database at path, as it is at one moment, to a new file. It holds up no writer.
func Snapshot(ctx context.Context, path, to string) error {
	db, err := openDriver(fileURI(path))
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `VACUUM INTO ?`, to)
	return errors.Join(err, db.Close())
}

// SnapshotPostgres is [Snapshot] for the database of a URL. The file is SQLite's, and so lacks the tables that
// only a cluster has. It keeps the format: a migration would disturb older nodes, and their release could not restore it.
func SnapshotPostgres(ctx context.Context, url, to string) (err error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return errors.New("its URL cannot be read") // the parser's error may quote the password
	}
	config.ConnConfig.ConnectTimeout = max(config.ConnConfig.ConnectTimeout, connectTimeout)
	from, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer hangUp(from)
	if _, err := from.Exec(ctx, `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; `+noTimeLimits); err != nil {
		return err
	}
	if err := createLike(ctx, from, to); err != nil {
		return err
	}
	file, err := connectSQLite(fileURI(to), "journal_mode(OFF)", "synchronous(OFF)") // the archive is what gets synced
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.close()) }()
	return fill(ctx, from, tx{sql: file})
}

// createLike makes an empty SQLite database in the format of one on Postgres.
func createLike(ctx context.Context, original *pgx.Conn, path string) (err error) {
	var format int64
	if err := original.QueryRow(ctx, `SELECT max(version_id) FROM goose_db_version`).Scan(&format); err != nil {
		return fmt.Errorf("it is not Parley's: %w", err)
	}
	if err := errors.Join(checkFormat(format), createPrivately(path)); err != nil {
		return err
	}
	db, err := openDriver(fileURI(path))
	if err != nil {
		return err
	}
	provider, err := newMigrator(db, goose.DialectSQLite3)
	if err == nil {
		_, err = provider.UpTo(ctx, format)
	}
	return errors.Join(err, db.Close())
}

func fill(ctx context.Context, from *pgx.Conn, to tx) error {
	tables, err := sharedTables(to)
	if err != nil {
		return err
	}
	// This holds up only a migration, after which a table could look empty from here.
	if _, err := from.Exec(ctx, `LOCK `+strings.Join(tables, ", ")+` IN ACCESS SHARE MODE`); err != nil {
		return err
	}
	if err := errors.Join(to.exec(`BEGIN`), to.exec(`DELETE FROM sqlite_sequence`)); err != nil {
		return err
	}
	for _, name := range tables {
		table, err := describeTable(ctx, from, name)
		if err == nil {
			err = errors.Join(to.exec(`DELETE FROM `+name), table.saveLastID(ctx, from, to), table.saveRows(ctx, from, to)) // a trigger may have put rows there
		}
		if err != nil {
			return fmt.Errorf("table %s: %w", name, err)
		}
	}
	return to.exec(`COMMIT`)
}

// saveLastID notes it where SQLite and [tableCopy.continueIDs] look for it.
func (t tableInfo) saveLastID(ctx context.Context, from *pgx.Conn, to tx) error {
	for _, info := range t.columns {
		if info.Sequence == "" {
			continue
		}
		var last int64
		if err := from.QueryRow(ctx, `SELECT last_value - (NOT is_called)::int FROM `+info.Sequence).Scan(&last); err != nil {
			return err
		}
		return to.exec(`INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)`, t.name, last)
	}
	return nil
}

func (t tableInfo) saveRows(ctx context.Context, from *pgx.Conn, to tx) error {
	insert := `INSERT INTO ` + t.name + ` (` + strings.Join(t.names, ", ") + `) VALUES (?` + strings.Repeat(", ?", len(t.names)-1) + `)`
	return t.eachRow(ctx, from, func(values []any) error { return to.exec(insert, values...) })
}
