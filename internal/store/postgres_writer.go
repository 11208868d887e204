package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// postgresWriter is a process's writing connection. Its transactions take turns with those of all
// other nodes by one advisory lock. That makes budgets, throttles and slots hold across the cluster
// as they do in one process, with no change ever run twice, and ids rise in the order of their commits.
type postgresWriter struct {
	pipeline
	postgres *Postgres
	conn     *pgx.Conn
	tx       pgx.Tx
}

func (w *postgresWriter) begin() (NodeID, error) {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	if w.conn == nil || w.start(ctx) != nil { // it may have broken while it was idle
		if err := w.reconnect(); err != nil {
			return 0, fmt.Errorf("%w: %w", errUnreachable, err)
		}
	}
	_, err := w.change(`SELECT pg_advisory_xact_lock(?)`, []any{w.postgres.lockKey(writeLock)})
	return NodeID(w.postgres.node.Load()), err
}

const writeLock = "write"

func (w *postgresWriter) start(ctx context.Context) (err error) {
	w.tx, err = w.conn.Begin(ctx)
	w.pipeline = pipeline{to: w.tx}
	return err
}

func (w *postgresWriter) reconnect() (err error) {
	w.rollback()
	ctx, cancel := context.WithTimeout(context.Background(), 2*connectTimeout)
	defer cancel()
	if w.conn, err = w.postgres.connect(ctx); err != nil {
		return err
	}
	return w.start(ctx)
}

func (w *postgresWriter) undo() error {
	_ = w.flush() // the savepoint itself may still be held back; whatever fails after it is undone anyway
	if _, err := w.change("ROLLBACK TO change", nil); err != nil {
		return err
	}
	return w.exec("RELEASE change", nil)
}

func (w *postgresWriter) commit(after commitActions) error {
	ctx, cancel := context.WithTimeout(context.Background(), statementTimeout)
	defer cancel()
	if err := w.postgres.enqueue(ctx, w.tx, after.wakes); err != nil {
		return err
	}
	if err := w.postgres.notify(&w.pipeline, after.signals); err != nil {
		return err
	}
	return w.tx.Commit(ctx)
}

// rollback drops the connection, whose state is not worth finding out after a failure.
func (w *postgresWriter) rollback() {
	if w.conn != nil {
		hangUp(w.conn)
		w.conn = nil
	}
}

func (w *postgresWriter) close() error {
	w.rollback()
	return nil
}

func (*postgresWriter) tidy() {}
