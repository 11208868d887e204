package store

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

const (
	// The pool has these for transactions, those of three batchers, and one more, so that the queue, which
	// uses any that is free, always finds one. A node has three more of its own.
	transactionConnections = 6
	poolSize               = transactionConnections + 3*batcherConnections + 1

	oldestPostgres = 14 // the first with idle_session_timeout
	connectTimeout = 5 * time.Second
	// statementTimeout is longer than a wait for a writer that has fallen silent.
	statementTimeout = 30 * time.Second
	// silentWriter is how long a node that is paused or cut off can keep what it has locked.
	silentWriter = 10 * time.Second
)

// Postgres is the part of a [Store] through which nodes work together.
type Postgres struct {
	store  *Store
	config *pgx.ConnConfig
	pool   *pgxpool.Pool
	// schema sets apart the locks and signals of installations that share a database.
	schema string
	node   atomic.Int64

	reads, longReads, commits *batcher
	// transactions has a token for each connection that a change has to itself.
	transactions chan struct{}

	// jobs only inserts, lists and cancels.
	jobs *river.Client[pgx.Tx]
	// woken is told of each session that a change of this process has woken.
	woken atomic.Pointer[func(Wake)]
}

// OpenPostgres connects to a database, and creates or migrates the tables as needed.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("open Postgres: its URL cannot be read") // the parser's error may quote the password
	}
	store, err := openPostgres(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open Postgres: %w", err)
	}
	return store, nil
}

func openPostgres(ctx context.Context, config *pgxpool.Config) (store *Store, err error) {
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if params := config.ConnConfig.RuntimeParams; params["application_name"] == "" {
		params["application_name"] = "parley"
	}
	config.MaxConns, config.AfterConnect, config.PingTimeout = poolSize, configure, connectTimeout
	config.ConnConfig.Tracer = deadlines{}
	p := &Postgres{config: config.ConnConfig, transactions: make(chan struct{}, transactionConnections)}
	if p.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if err = p.prepare(ctx); err != nil {
		p.pool.Close()
		return nil, err
	}
	p.reads, p.commits = startBatcher(maxGroup, p.readGroup), startBatcher(maxGroup, p.commitGroup)
	p.longReads = startBatcher(1, p.readGroup)
	p.store = &Store{writer: p, readers: postgresReaders{p, p.reads}, postgres: p}
	return p.store, nil
}

func (p *Postgres) close() error {
	p.reads.close()
	p.longReads.close()
	p.commits.close()
	p.pool.Close()
	return nil
}

// configure sets by statement what a connection pooler would refuse as a start-up parameter. A statement
// is planned once, and by its index even while its table is empty, which the inbox is until a burst.
// A bitmap scan would visit a queue's deleted rows again and again.
func configure(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, fmt.Sprintf(`SET idle_in_transaction_session_timeout = %d; SET tcp_user_timeout = %d;
		SET default_transaction_isolation = 'read committed'; SET plan_cache_mode = force_generic_plan; 
		SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off`,
		silentWriter.Milliseconds(), Lease.Milliseconds()))
	return err
}

// connect returns a connection outside the pool.
func (p *Postgres) connect(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return nil, err
	}
	if err := configure(ctx, conn); err != nil {
		hangUp(conn)
		return nil, err
	}
	return conn, nil
}

// hangUp ends a connection, and with it its locks and its transaction.
func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // it is closed whatever the server says
}

// lockKey returns the number of the advisory lock that stands for a name.
func (p *Postgres) lockKey(name string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte("parley\x00" + p.schema + "\x00" + name))
	return int64(hash.Sum64() >> 1)
}

// prepare migrates under a lock, since nodes may start together.
func (p *Postgres) prepare(ctx context.Context) error {
	conn, err := p.connect(ctx)
	if err != nil {
		return err
	}
	defer hangUp(conn)
	if err := p.inspect(ctx, conn); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, p.lockKey("migrate")); err != nil {
		return err
	}
	if err := p.awaitOlderNodes(ctx, conn); err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(p.pool)
	if err := errors.Join(migrate(ctx, db, goose.DialectPostgres), db.Close()); err != nil {
		return err
	}
	quiet := slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(riverpgxv5.New(p.pool), &rivermigrate.Config{Logger: quiet})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	p.jobs, err = river.NewClient(riverpgxv5.New(p.pool), &river.Config{FetchCooldown: fetchCooldown, Logger: quiet})
	return err
}

// awaitOlderNodes keeps a migration from changing the tables under nodes that do not know the new ones.
func (p *Postgres) awaitOlderNodes(ctx context.Context, conn *pgx.Conn) error {
	var stored int64
	err := conn.QueryRow(ctx, `SELECT max(version_id) FROM goose_db_version`).Scan(&stored)
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == undefinedTable || err == nil && stored >= latestFormat() {
		return nil
	} else if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, fmt.Sprintf(`SET LOCAL lock_timeout = '3s'; SELECT pg_advisory_xact_lock(%d)`, p.lockKey(gatewayLock)))
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == lockTimeout {
		return errors.New("nodes of an older release are running on it, and this one has to update its tables: stop them all first")
	}
	return err
}

func (p *Postgres) inspect(ctx context.Context, conn *pgx.Conn) error {
	var (
		version  int
		encoding string
	)
	err := conn.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding'), coalesce(current_schema(), '')`).
		Scan(&version, &encoding, &p.schema)
	switch {
	case err != nil:
		return err
	case version < oldestPostgres:
		return fmt.Errorf("the server is version %d, and Parley needs %d or later", version, oldestPostgres)
	case encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s; create one with ENCODING 'UTF8'", encoding)
	case p.schema == "":
		return errors.New("no schema of its search_path exists; create one")
	}
	return nil
}
