package store

// sqliteWriter is the one connection that writes to a SQLite database.
type sqliteWriter struct {
	*sqliteConn
	// holdsErased says that the write-ahead log still has pages of which no trace may stay.
	holdsErased bool
	// commits counts those since the last tidying.
	commits int
}

func (w *sqliteWriter) begin() (NodeID, error) { return 0, w.exec("BEGIN IMMEDIATE", nil) }

func (w *sqliteWriter) undo() error {
	if err := w.exec("ROLLBACK TO change", nil); err != nil {
		return err
	}
	return w.exec("RELEASE change", nil)
}

func (w *sqliteWriter) commit(after commitActions) error {
	if err := w.exec("COMMIT", nil); err != nil {
		return err
	}
	if w.commits++; w.holdsErased || after.erased {
		// If a reader is in the way, the next commit tries again.
		busy, err := one(tx{sql: w}, checkpointBusy, "PRAGMA wal_checkpoint(TRUNCATE)")
		w.holdsErased = busy || err != nil
	}
	return nil
}

// tidy lets the write-ahead log begin again. A sync is quicker where the file need not
// grow, and SQLite's own checkpoint, which a commit has to wait for, is left for bursts.
func (w *sqliteWriter) tidy() {
	const worthwhile = 20
	if w.commits >= worthwhile {
		w.commits = 0
		_ = w.exec("PRAGMA wal_checkpoint(PASSIVE)", nil) // what fails stays in the log
	}
}

func checkpointBusy(r row) (busy bool, err error) {
	err = r.Scan(&busy, new(int), new(int))
	return busy, err
}

func (w *sqliteWriter) rollback() {
	_ = w.exec("ROLLBACK", nil) // fails where SQLite has rolled back by itself
}
