package store

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"parley/agents/router/txn"
)

// pipeline is the [executor] of one view or change on Postgres. It holds back every statement until an
// answer is needed. A change that reads after it has locked or written gets a connection to itself. Any
// other is a single batch, which shares its round trip and its commit with those of other changes.
type pipeline struct {
	postgres *Postgres
	pending  batch
	// writes says that something has been locked or written.
	writes bool
	locks  map[string]bool
	// conn is set once a transaction is open.
	conn *pgxpool.Conn
	// err has ended the transaction.
	err error
	// yield is set within [pipeline.together], and returns when what is pending has been sent.
	yield func()
}

func (p *pipeline) add(query string, args []any) (*statement, error) {
	s, err := newStatement(query, args)
	if err == nil {
		p.pending.statements = append(p.pending.statements, s)
		p.writes = p.writes || !isRead(query)
	}
	return s, cmp.Or(p.err, err)
}

func (p *pipeline) exec(query string, args []any) error {
	_, err := p.add(query, args)
	p.writes = true
	return err
}

func (p *pipeline) change(query string, args []any) (bool, error) {
	s, err := p.ask(query, args, nil)
	return err == nil && s.changed, err
}

func (p *pipeline) query(query string, args []any, each func(row) error) error {
	_, err := p.ask(query, args, each)
	return err
}

// ask returns once a statement is answered.
func (p *pipeline) ask(query string, args []any, each func(row) error) (*statement, error) {
	if len(p.pending.last) > 0 { // which it has to see
		p.pending = batch{statements: merge(p.pending)}
	}
	s, err := p.add(query, args)
	if err != nil {
		return nil, err
	}
	s.each = each
	p.flush()
	return s, cmp.Or(p.err, s.unreadable)
}

func (p *pipeline) flush() {
	switch {
	case p.yield != nil:
		p.yield()
	case p.err != nil:
	case p.writes:
		p.err = p.sendAlone()
	default:
		p.err, p.pending = p.postgres.reads.send(p.pending), batch{}
	}
}

// together runs each step up to the point where it needs an answer, and then asks for all of those at once.
func (p *pipeline) together(steps []func() error) (err error) {
	outer := p.yield
	var waiting []func() (struct{}, bool)
	for _, step := range steps {
		resume, stop := iter.Pull(func(suspend func(struct{}) bool) {
			var yield func()
			yield = func() {
				if !suspend(struct{}{}) {
					p.err = errors.New("another step has panicked")
				}
				p.yield = yield
			}
			p.yield = yield
			stepErr := step()
			err = cmp.Or(err, stepErr)
		})
		defer stop()
		waiting = append(waiting, resume)
	}
	for {
		waiting = slices.DeleteFunc(waiting, func(resume func() (struct{}, bool)) bool {
			_, waits := resume()
			return !waits
		})
		if p.yield = outer; len(waiting) == 0 {
			return err
		}
		p.flush()
	}
}

// sendAlone sends what is pending within the change's own transaction, and then the given statements.
func (p *pipeline) sendAlone(then ...*statement) (err error) {
	var first []*statement
	if p.conn == nil {
		if p.conn, err = p.postgres.acquire(); err != nil {
			return txn.Unavailable(err)
		}
		first = []*statement{{sql: "BEGIN"}}
	}
	statements := slices.Concat(first, merge(p.pending), then)
	p.pending = batch{}
	return send(p.conn, statements)
}

func (p *pipeline) commit() error {
	if p.err != nil {
		return p.err
	}
	// After a refusal, the others of a group form the next. The change that caused it tries alone, since
	// it may only have met a lock that takes longer than a group waits, or the holds of the others.
	const groupTries = 3
	for try := 0; try < groupTries && p.conn == nil && p.pending.isSmall() && !p.pending.hasFailed(); try++ {
		err := p.postgres.commits.send(p.pending)
		if _, refused := errors.AsType[refusal](err); !refused {
			return err
		}
	}
	return p.sendAlone(&statement{sql: "COMMIT"})
}

// close rolls back what has not been committed.
func (p *pipeline) close() {
	if p.conn == nil {
		return
	}
	if p.conn.Conn().PgConn().TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
		defer cancel()
		_, _ = p.conn.Exec(ctx, "ROLLBACK") // or else the pool drops the connection
	}
	p.conn.Release()
	<-p.postgres.transactions
}

// acquire returns a connection for a transaction.
func (p *Postgres) acquire() (conn *pgxpool.Conn, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), statementTimeout)
	defer cancel()
	select {
	case p.transactions <- struct{}{}:
	case <-ctx.Done():
		return nil, errors.New("no connection to Postgres has come free")
	}
	if conn, err = p.pool.Acquire(ctx); err != nil {
		<-p.transactions
	}
	return conn, err
}

// errOvertaken says that another transaction has got in the way of a change, which may well work if it runs again.
var errOvertaken = errors.New("another write came first")

// do implements [writer].
func (p *Postgres) do(ctx context.Context, change func(tx) error) (err error) {
	const maxTries = 4
	for range maxTries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err = p.try(change); !errors.Is(err, errOvertaken) {
			break
		}
	}
	return err
}

func (p *Postgres) try(change func(tx) error) error {
	pipe := &pipeline{postgres: p}
	defer pipe.close()
	t := tx{sql: pipe, pipeline: pipe, node: NodeID(p.node.Load()), after: &commitActions{}}
	if err := txn.Guard(func() error { return change(t) }); err != nil {
		return cmp.Or(pipe.err, err)
	}
	return pipe.commit()
}

// postgresReaders is the [executor] of statements that each stand alone.
type postgresReaders struct {
	postgres *Postgres
	reads    *batcher
}

func (r postgresReaders) exec(query string, args []any) error {
	_, err := r.change(query, args)
	return err
}

func (r postgresReaders) change(query string, args []any) (bool, error) {
	var s *statement
	err := r.postgres.do(context.Background(), func(t tx) (err error) {
		s, err = t.pipeline.add(query, args)
		return err
	})
	return err == nil && s.changed, err
}

func (r postgresReaders) query(query string, args []any, each func(row) error) error {
	s, err := newStatement(query, args)
	if err != nil {
		return err
	}
	s.each = each
	err = r.reads.send(batch{statements: []*statement{s}})
	return cmp.Or(err, s.unreadable)
}

// long is for a read that may take a while or bring much, which the reads of chats must not wait for.
func (t tx) long() tx {
	if t.pipeline != nil && t.after == nil {
		return t.pipeline.postgres.longReader()
	}
	return t
}

func (p *Postgres) longReader() tx { return tx{sql: postgresReaders{p, p.longReads}} }
