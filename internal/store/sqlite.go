package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/pressly/goose/v3"
	"modernc.org/libc"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// busyTimeout is how long a statement waits for another process.
const busyTimeout = 10 * time.Second

var writerPragmas = []string{
	"journal_mode(WAL)", "synchronous(FULL)", "secure_delete(on)",
	"fullfsync(on)",            // on macOS, fsync leaves the data in the drive's cache
	"cache_size(-8192)",        // KiB, taken as they fill: the indexes of some 10,000 sessions
	"wal_autocheckpoint(4000)", // pages: a burst writes many again and again, and a checkpoint copies each once
}

// Open opens the SQLite database at path, creating or migrating it as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	store, err := openFile(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("open the database %s: %w", path, err)
	}
	return store, nil
}

func openFile(ctx context.Context, path string) (*Store, error) {
	// Two processes that start together must not both create or migrate the file.
	unlock, err := waitForLock(ctx, path+".open.lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := createPrivately(path); err != nil {
		return nil, err
	}
	store, err := openWriter(ctx, fileURI(path), writerPragmas...)
	if err != nil {
		return nil, err
	}
	readers := newSQLiteReaders(fileURI(path))
	store.readers, store.closeReaders = readers, readers.close
	return store, nil
}

// OpenMemory returns a database that ends with the Store.
func OpenMemory(ctx context.Context) (*Store, error) {
	return openWriter(ctx, url.URL{Scheme: "file", OmitHost: true, Path: "/" + rand.Text(), RawQuery: "vfs=memdb"})
}

func openWriter(ctx context.Context, uri url.URL, pragmas ...string) (*Store, error) {
	tuneSQLite()
	conn, err := connectSQLite(uri, append([]string{"foreign_keys(1)"}, pragmas...)...)
	if err != nil {
		return nil, err
	}
	if !isCurrent(conn) {
		db, err := openDriver(uri)
		if err == nil {
			err = errors.Join(migrate(ctx, db, goose.DialectSQLite3), db.Close())
		}
		if err != nil {
			return nil, errors.Join(err, conn.close())
		}
	}
	return &Store{writer: startWriter(&sqliteWriter{sqliteConn: conn})}, nil
}

// tuneSQLite sets what SQLite has only for the whole process. Where it is refused, that costs only time.
var tuneSQLite = sync.OnceFunc(func() {
	// As durable as fsync, which also waits for the file's times.
	_, _ = sqlite.Fdatasync(true)

	// A change may alter 30 pages, and not 16, before their old contents go to a temporary file, which the
	// rest of its group then writes to as well. The pragma temp_store has no bound. The size must stay
	// under 128 KiB: SQLite spills it in one write, and takes a larger one for a full disk.
	//
	// No pragma or driver sets this, so it takes a call through libc. Without it, 10,000 chats at once
	// (make bench ARGS=scale) make 600,000 writes of 1.2 GiB in all, and with it 86,000 of 0.2 GiB.
	tls := libc.NewTLS()
	defer tls.Close()
	bytes := libc.NewVaList(int32(120 << 10))
	defer libc.Xfree(tls, bytes)
	sqlite3.Xsqlite3_config(tls, sqlite3.SQLITE_CONFIG_STMTJRNL_SPILL, bytes)
})

func fileURI(path string) url.URL {
	return url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path)}
}

// openDriver is for migrations and backups.
func openDriver(uri url.URL) (*sql.DB, error) {
	query := uri.Query()
	query.Set("_txlock", "immediate")
	query["_pragma"] = []string{fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()), "foreign_keys(1)", "synchronous(FULL)", "secure_delete(on)"}
	uri.RawQuery = query.Encode()
	return sql.Open("sqlite", uri.String())
}

// createPrivately never opens a file that exists: closing it would drop SQLite's locks on it.
func createPrivately(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}
