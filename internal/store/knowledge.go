package store

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"parley/agents/knowledge"
)

// Index is the [knowledge.Store]. Chats do not wait for its writes: beside SQLite it is a file of its own, and on
// Postgres it shares no lock with them. All of it can be read again from its sources, so it has no migrations,
// and is in no backup.
type Index struct {
	path string
	// postgres is nil for a file.
	postgres *Postgres

	mu      sync.Mutex
	file    *Store
	readers executor
}

// Index returns the one that belongs to the store, which is opened at its first use. The caller closes it.
func (s *Store) Index(dir string) *Index {
	return &Index{path: filepath.Join(dir, "knowledge.db"), postgres: s.postgres}
}

const indexTables = `
	CREATE TABLE IF NOT EXISTS knowledge_sources (key TEXT PRIMARY KEY, segments TEXT NOT NULL DEFAULT 'null', report TEXT NOT NULL DEFAULT '{}');
	CREATE TABLE IF NOT EXISTS knowledge_segments (id BIGINT PRIMARY KEY GENERATED ALWAYS AS IDENTITY, expires BIGINT NOT NULL);
	CREATE TABLE IF NOT EXISTS knowledge_blocks (id BIGINT PRIMARY KEY, data BYTEA NOT NULL)`

func (x *Index) open(ctx context.Context) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.readers != nil {
		return nil
	} else if x.postgres == nil {
		return x.openFile(ctx)
	}
	err := x.postgres.do(ctx, func(t tx) error {
		t.lock("migrate")
		return createAll(t.sql, indexTables)
	})
	if err == nil {
		x.readers = x.postgres.longReader().sql
	}
	return err
}

func (x *Index) openFile(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(x.path), 0o700); err != nil {
		return err
	}
	unlock, err := waitForLock(ctx, x.path+".open.lock")
	if err != nil {
		return err
	}
	defer unlock()
	tuneSQLite()
	conn, err := connectSQLite(fileURI(x.path), "journal_mode(WAL)", "synchronous(NORMAL)", "journal_size_limit(4194304)")
	if err != nil {
		return err
	}
	if err := createAll(conn, strings.NewReplacer("BIGINT", "INTEGER", "BYTEA", "BLOB", "GENERATED ALWAYS AS IDENTITY", "AUTOINCREMENT").Replace(indexTables)); err != nil {
		return errors.Join(err, conn.close())
	}
	readers := newSQLiteReaders(fileURI(x.path))
	x.file = &Store{writer: startWriter(&sqliteWriter{sqliteConn: conn}), readers: readers, closeReaders: readers.close}
	x.readers = readers
	return nil
}

func createAll(to executor, tables string) (err error) {
	for table := range strings.SplitSeq(tables, ";") {
		err = errors.Join(err, to.exec(strings.TrimSpace(table), nil))
	}
	return err
}

// Close must come before the store's.
func (x *Index) Close() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.file == nil {
		return nil
	}
	return x.file.Close()
}

func (x *Index) write(ctx context.Context, change func(tx) error) error {
	if err := x.open(ctx); err != nil {
		return err
	} else if x.postgres == nil {
		return x.file.writer.do(ctx, change)
	}
	return x.postgres.do(ctx, change)
}

func (x *Index) exec(ctx context.Context, query string, args ...any) error {
	return x.write(ctx, func(t tx) error { return t.exec(query, args...) })
}

func allIn[T any](ctx context.Context, x *Index, scan func(row) (T, error), query string, args ...any) ([]T, error) {
	if err := x.open(ctx); err != nil {
		return nil, err
	}
	return all(tx{sql: x.readers}, scan, query, args...)
}

// Blocks implements [knowledge.Store].
func (x *Index) Blocks(ctx context.Context, ids []int64) ([]knowledge.Block, error) {
	query := `SELECT b.id, b.data FROM json_each(?) AS wanted CROSS JOIN knowledge_blocks AS b ON b.id = wanted.value`
	if x.postgres != nil {
		query = `SELECT id, data FROM knowledge_blocks WHERE id = ANY (translate(?, '[]', '{}')::bigint[])`
	}
	list, err := json.Marshal(append([]int64{}, ids...))
	if err != nil {
		return nil, err
	}
	return allIn(ctx, x, func(r row) (b knowledge.Block, err error) {
		err = r.Scan(&b.ID, &b.Data)
		return b, err
	}, query, string(list))
}

// AddSegment implements [knowledge.Store].
func (x *Index) AddSegment(ctx context.Context, expires time.Time) (id int64, err error) {
	err = x.write(ctx, func(t tx) error {
		id, err = one(t, column[int64], `INSERT INTO knowledge_segments (expires) VALUES (?) RETURNING id`, expires.UnixMilli())
		return err
	})
	return id, err
}

// AddBlocks implements [knowledge.Store].
func (x *Index) AddBlocks(ctx context.Context, blocks []knowledge.Block) error {
	return x.write(ctx, func(t tx) (err error) {
		for i := 0; i < len(blocks) && err == nil; i++ {
			err = t.exec(`INSERT INTO knowledge_blocks (id, data) VALUES (?, ?)`, blocks[i].ID, blocks[i].Data)
		}
		return err
	})
}

// SetExpiry implements [knowledge.Store].
func (x *Index) SetExpiry(ctx context.Context, segment int64, expires time.Time) error {
	return x.exec(ctx, `UPDATE knowledge_segments SET expires = ? WHERE id = ?`, expires.UnixMilli(), segment)
}

// Expired implements [knowledge.Store].
func (x *Index) Expired(ctx context.Context, now time.Time) ([]int64, error) {
	return allIn(ctx, x, column[int64], `SELECT id FROM knowledge_segments WHERE expires <= ?`, now.UnixMilli())
}

// RemoveSegment implements [knowledge.Store].
func (x *Index) RemoveSegment(ctx context.Context, id int64) error {
	return x.write(ctx, func(t tx) error {
		return errors.Join(t.exec(`DELETE FROM knowledge_blocks WHERE id >= ? AND id < ?`, id<<32, (id+1)<<32), t.exec(`DELETE FROM knowledge_segments WHERE id = ?`, id))
	})
}

// Segments implements [knowledge.Store].
func (x *Index) Segments(ctx context.Context, source string) ([]int64, error) {
	found, err := allIn(ctx, x, document[[]int64], `SELECT segments FROM knowledge_sources WHERE key = ?`, source)
	return append(found, nil)[0], err
}

// Swap implements [knowledge.Store].
func (x *Index) Swap(ctx context.Context, source string, before, after []int64) (swapped bool, err error) {
	err = x.write(ctx, func(t tx) error {
		if err := t.exec(`INSERT INTO knowledge_sources (key) VALUES (?) ON CONFLICT (key) DO NOTHING`, source); err != nil {
			return err
		}
		swapped, err = t.change(`UPDATE knowledge_sources SET segments = ? WHERE key = ? AND segments = ?`, jsonColumn{after}, source, jsonColumn{before})
		return err
	})
	return swapped, err
}

// Report implements [knowledge.Store].
func (x *Index) Report(ctx context.Context, source string) (knowledge.Report, error) {
	found, err := allIn(ctx, x, document[knowledge.Report], `SELECT report FROM knowledge_sources WHERE key = ?`, source)
	return append(found, knowledge.Report{})[0], err
}

// SetReport implements [knowledge.Store].
func (x *Index) SetReport(ctx context.Context, source string, report knowledge.Report) error {
	return x.exec(ctx, `INSERT INTO knowledge_sources (key, report) VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET report = excluded.report`, source, jsonColumn{report})
}

// Sources implements [knowledge.Store].
func (x *Index) Sources(ctx context.Context) ([]string, error) {
	return allIn(ctx, x, column[string], `SELECT key FROM knowledge_sources`)
}

// RemoveSource implements [knowledge.Store].
func (x *Index) RemoveSource(ctx context.Context, source string) error {
	return x.exec(ctx, `DELETE FROM knowledge_sources WHERE key = ?`, source)
}
