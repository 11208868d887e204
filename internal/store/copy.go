package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// One COPY carries at most this much, which bounds the memory of a migration.
const (
	rowsAtOnce  = 2000
	bytesAtOnce = 8 << 20
)

// ErrNotEmpty is the refusal of [Postgres.CopyFrom] to mix two installations.
var ErrNotEmpty = errors.New("the Postgres database is in use already")

// Progress is how far the copy of one table has come.
type Progress struct {
	Table        string
	Copied, Rows int
	// Verified says that all rows have been read back, and are the same.
	Verified bool
}

// CopyFrom copies a SQLite store whole, or else nothing of it. No gateway may run on either.
func (p *Postgres) CopyFrom(ctx context.Context, source *Store, report func(Progress)) error {
	from := tx{sql: source.readers}
	// A table is created after those that it refers to.
	tables, err := all(from, column[string], `SELECT name FROM sqlite_schema
		WHERE type = 'table' AND name NOT LIKE 'sqlite_%' AND name != 'goose_db_version' ORDER BY rowid`)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, p.pool, func(to pgx.Tx) error {
		if _, err := to.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0; `+setTriggers("DISABLE")); err != nil {
			return err
		}
		for _, table := range tables {
			c := &tableCopy{from: from, to: to, report: report, Progress: Progress{Table: table}}
			for _, step := range []func(context.Context) error{c.inspect, c.copy, c.verify, c.continueIDs} {
				if err := step(ctx); err != nil {
					return fmt.Errorf("table %s: %w", table, err)
				}
			}
		}
		_, err := to.Exec(ctx, setTriggers("ENABLE"))
		return err
	})
}

// setTriggers switches those that fill known_places, whose rows are copied like any others.
func setTriggers(how string) string {
	return `ALTER TABLE decisions ` + how + ` TRIGGER USER; ALTER TABLE sessions ` + how + ` TRIGGER USER`
}

// tableCopy moves one table. Names come from the schema, and so may stand in SQL.
type tableCopy struct {
	Progress
	from    tx
	to      pgx.Tx
	report  func(Progress)
	columns []columnInfo
	names   []string
	sum     checksum

	pending      [][]any
	pendingBytes int
}

type columnInfo struct {
	Name              string
	Boolean, Identity bool
}

func (c *tableCopy) inspect(ctx context.Context) (err error) {
	var used bool
	if err := c.to.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM `+c.Table+`)`).Scan(&used); err != nil {
		return err
	} else if used {
		return ErrNotEmpty
	}
	rows, _ := c.to.Query(ctx, `SELECT attname::text, atttypid = 'boolean'::regtype, attidentity != '' FROM pg_attribute
		WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, c.Table) // CollectRows reports the error
	if c.columns, err = pgx.CollectRows(rows, pgx.RowToStructByPos[columnInfo]); err != nil {
		return err
	}
	for _, info := range c.columns {
		c.names = append(c.names, info.Name)
	}
	c.Rows, err = one(c.from, column[int], `SELECT count(*) FROM `+c.Table)
	return err
}

func (c *tableCopy) selectAll() string {
	return `SELECT ` + strings.Join(c.names, ", ") + ` FROM ` + c.Table
}

func (c *tableCopy) copy(ctx context.Context) error {
	if err := c.from.sql.query(c.selectAll(), nil, func(r row) error {
		values, err := c.read(r)
		if err != nil {
			return err
		}
		c.pending, c.pendingBytes = append(c.pending, values), c.pendingBytes+c.sum.add(values)
		if len(c.pending) < rowsAtOnce && c.pendingBytes < bytesAtOnce {
			return nil
		}
		defer func() { c.report(c.Progress) }()
		return c.flush(ctx)
	}); err != nil {
		return err
	}
	return c.flush(ctx)
}

// read returns a row of SQLite's in the types of Postgres.
func (c *tableCopy) read(r row) ([]any, error) {
	values, into := make([]any, len(c.columns)), make([]any, len(c.columns))
	for i := range values {
		into[i] = &values[i]
	}
	err := r.Scan(into...)
	for i := 0; i < len(values) && err == nil; i++ {
		if number, isNumber := values[i].(int64); isNumber && c.columns[i].Boolean {
			values[i] = number != 0
		}
		values[i], err = plainValue(values[i])
	}
	return values, err
}

func (c *tableCopy) flush(ctx context.Context) error {
	copied, err := c.to.CopyFrom(ctx, pgx.Identifier{c.Table}, c.names, pgx.CopyFromRows(c.pending))
	c.Copied, c.pending, c.pendingBytes = c.Copied+int(copied), nil, 0
	return err
}

func (c *tableCopy) verify(ctx context.Context) error {
	rows, err := c.to.Query(ctx, c.selectAll())
	if err != nil {
		return err
	}
	defer rows.Close()
	var stored checksum
	for rows.Next() {
		values, err := rows.Values()
		if err != nil {
			return err
		}
		stored.add(values)
	}
	if err := rows.Err(); err != nil {
		return err
	} else if stored != c.sum || stored.rows != c.Rows {
		return fmt.Errorf("the copy's %d rows are not the original's %d", stored.rows, c.Rows)
	}
	c.Verified = true
	c.report(c.Progress)
	return nil
}

// continueIDs also passes the ids of rows that are gone, to which logs still refer.
func (c *tableCopy) continueIDs(ctx context.Context) error {
	used, err := orZero(one(c.from, column[int64], `SELECT seq FROM sqlite_sequence WHERE name = ?`, c.Table))
	for _, info := range c.columns {
		if info.Identity && err == nil {
			_, err = c.to.Exec(ctx, `SELECT setval(pg_get_serial_sequence($1, $2), greatest(max(`+info.Name+`), $3) + 1, false) FROM `+c.Table,
				c.Table, info.Name, used)
		}
	}
	return err
}

// checksum stands for a table's rows in any order.
type checksum struct {
	rows int
	sum  [2]uint64
}

// add returns about how many bytes the row has.
func (c *checksum) add(values []any) (size int) {
	hash := sha256.New()
	for _, value := range values {
		spelled := fmt.Appendf(nil, "%T %v", value, value)
		if blob, isBlob := value.([]byte); isBlob {
			spelled = blob
		}
		hash.Write(binary.BigEndian.AppendUint64(nil, uint64(len(spelled))))
		hash.Write(spelled)
		size += len(spelled)
	}
	digest := hash.Sum(nil)
	c.rows++
	c.sum[0] += binary.BigEndian.Uint64(digest)
	c.sum[1] += binary.BigEndian.Uint64(digest[8:])
	return size
}
