package store

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
)

// sharedTables returns those of a SQLite database, each after the ones that it refers to. Postgres has them
// all. What else it has, such as the queue and the search index, is made anew by the nodes.
func sharedTables(sqlite tx) ([]string, error) {
	return all(sqlite, column[string], `SELECT name FROM sqlite_schema
		WHERE type = 'table' AND name NOT LIKE 'sqlite_%' AND name != 'goose_db_version' ORDER BY rowid`)
}

// tableInfo is a table as Postgres has it. Its names come from the schema, and so may stand in SQL.
type tableInfo struct {
	name    string
	columns []columnInfo
	names   []string
}

type columnInfo struct {
	Name    string
	Boolean bool
	// Sequence is empty unless one numbers the rows.
	Sequence string
}

func describeTable(ctx context.Context, conn *pgx.Conn, name string) (tableInfo, error) {
	rows, _ := conn.Query(ctx, `SELECT attname::text, atttypid = 'boolean'::regtype, coalesce(pg_get_serial_sequence($1, attname), '')
		FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, name) // CollectRows reports the error
	columns, err := pgx.CollectRows(rows, pgx.RowToStructByPos[columnInfo])
	table := tableInfo{name: name, columns: columns}
	for _, info := range columns {
		table.names = append(table.names, info.Name)
	}
	return table, err
}

func (t tableInfo) selectAll() string {
	return `SELECT ` + strings.Join(t.names, ", ") + ` FROM ` + t.name
}

// eachRow holds one row at a time in memory.
func (t tableInfo) eachRow(ctx context.Context, conn *pgx.Conn, do func(values []any) error) error {
	rows, err := conn.Query(ctx, t.selectAll())
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		values, err := rows.Values()
		if err == nil {
			err = do(values)
		}
		if err != nil {
			return err
		}
	}
	return rows.Err()
}
