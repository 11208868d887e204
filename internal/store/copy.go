package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// One COPY carries at most this much, which bounds the memory of a migration.
const (
	rowsAtOnce  = 2000
	bytesAtOnce = 8 << 20
)

// ErrNotEmpty is the refusal of a [Copy] to mix two installations.
var ErrNotEmpty = errors.New("the Postgres database is in use already: name an empty one")

// noTimeLimits lifts those of the server or the connection for one transaction.
const noTimeLimits = `SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0`

// Progress is how far the copy of one table has come.
type Progress struct {
	Table        string
	Copied, Rows int
	// Verified says that all rows have been read back, and are the same.
	Verified bool
}

// Copy puts a SQLite database into an empty one on Postgres.
type Copy struct {
	Path, URL string
	// Report and BeforeCommit may be nil. An error of the latter undoes the copy.
	Report       func(Progress)
	BeforeCommit func() error
}

// Run copies all or nothing. It fails with [ErrClaimed] while a node runs.
func (c Copy) Run(ctx context.Context) (err error) {
	source, err := Open(ctx, c.Path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	target, err := OpenPostgres(ctx, c.URL)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	release, err := target.postgres.Claim(ctx)
	if err != nil {
		return err
	}
	defer release()
	return pgx.BeginFunc(ctx, target.postgres.pool, func(to pgx.Tx) error {
		if err := c.copyTables(ctx, tx{sql: source.readers}, to.Conn()); err != nil || c.BeforeCommit == nil {
			return err
		}
		return c.BeforeCommit()
	})
}

func (c Copy) copyTables(ctx context.Context, from tx, to *pgx.Conn) error {
	if c.Report == nil {
		c.Report = func(Progress) {}
	}
	tables, err := sharedTables(from)
	if err != nil {
		return err
	}
	if _, err := to.Exec(ctx, setTriggers("DISABLE")+"; "+noTimeLimits); err != nil {
		return err
	}
	for _, name := range tables {
		table := &tableCopy{from: from, to: to, report: c.Report, Progress: Progress{Table: name}}
		for _, step := range []func(context.Context) error{table.inspect, table.copy, table.verify, table.continueIDs} {
			if err := step(ctx); errors.Is(err, ErrNotEmpty) {
				return err
			} else if err != nil {
				return fmt.Errorf("table %s: %w", name, err)
			}
		}
	}
	_, err = to.Exec(ctx, setTriggers("ENABLE"))
	return err
}

// setTriggers switches those that fill known_places, whose rows are copied like any others.
func setTriggers(how string) string {
	return `ALTER TABLE decisions ` + how + ` TRIGGER USER; ALTER TABLE sessions ` + how + ` TRIGGER USER`
}

// tableCopy moves one table.
type tableCopy struct {
	Progress
	tableInfo
	from   tx
	to     *pgx.Conn
	report func(Progress)
	sum    checksum

	pending      [][]any
	pendingBytes int
}

func (c *tableCopy) inspect(ctx context.Context) (err error) {
	var used bool
	if err := c.to.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM `+c.Table+`)`).Scan(&used); err != nil {
		return err
	} else if used {
		return ErrNotEmpty
	}
	if c.tableInfo, err = describeTable(ctx, c.to, c.Table); err != nil {
		return err
	}
	c.Rows, err = one(c.from, column[int], `SELECT count(*) FROM `+c.Table)
	return err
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
	var stored checksum
	if err := c.eachRow(ctx, c.to, func(values []any) error {
		stored.add(values)
		return nil
	}); err != nil {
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
		if info.Sequence != "" && err == nil {
			_, err = c.to.Exec(ctx, `SELECT setval($1::text, greatest(max(`+info.Name+`), $2) + 1, false) FROM `+c.Table, info.Sequence, used)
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
