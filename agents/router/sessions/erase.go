package sessions

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/scope"
)

const (
	erasureAdded txn.Signal = "erasure added"
	// answerWithin is how long the person who has asked for an erasure waits for a drive.
	answerWithin = 8 * time.Second
	// Erasing in small steps keeps other writers from waiting.
	erasedAtOnce = 20
)

// Erase removes a session with those of its sub-agents, and its files unless a fork still uses them.
func Erase(c Change, record state.Session) error {
	if err := EraseLogs(c, record); err != nil {
		return err
	}
	return EraseFiles(c, state.Erasure{Folders: []session.ID{record.Folder}})
}

// EraseLogs is [Erase] that leaves the files.
func EraseLogs(tx Tx, record state.Session) error {
	if _, err := tx.Sessions().Get(record.ID); err != nil && !errors.Is(err, state.ErrNotFound) { // from here on it gets no child
		return err
	}
	children, err := tx.Sessions().List(state.SessionFilter{Folder: record.Folder, Parent: record.ID})
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := EraseLogs(tx, child); err != nil {
			return err
		}
	}
	return tx.Sessions().Remove(record.ID)
}

// EraseFiles has an [Eraser] delete files after the commit. It spares the folders that a session uses.
func EraseFiles(c Change, erasure state.Erasure) error {
	var unused []session.ID
	for _, folder := range erasure.Folders {
		if users, err := c.Sessions().List(state.SessionFilter{Folder: folder, Limit: 1}); err != nil {
			return err
		} else if len(users) == 0 {
			unused = append(unused, folder)
		}
	}
	if erasure.Folders = unused; len(unused) == 0 && erasure.Person == "" {
		return nil
	}
	c.Signal(erasureAdded)
	return c.Erasures().Add(erasure)
}

// Eraser deletes the files of what has been erased. Several processes may do so at once.
type Eraser struct {
	db    *txn.DB
	files scope.Storage
	// answer is nil in a process that cannot post, which leaves alone what someone waits for.
	answer func(txn.Tx, state.Erasure, error) error
	busy   chan struct{}
}

// NewEraser takes the function that posts an erasure's answer, given what has failed.
func NewEraser(db *txn.DB, files scope.Storage, answer func(tx txn.Tx, erasure state.Erasure, failure error) error) *Eraser {
	return &Eraser{db: db, files: files, answer: answer, busy: make(chan struct{}, 1)}
}

// Run finishes each erasure when it is recorded, and tries again what has failed, until ctx ends.
func (e *Eraser) Run(ctx context.Context, logger *slog.Logger) {
	warnings := rate.Sometimes{Interval: 10 * time.Minute}
	e.db.Repeat(ctx, erasureAdded, func() time.Duration {
		if err := e.Finish(ctx); err != nil && ctx.Err() == nil && !txn.IsUnavailable(err) {
			warnings.Do(func() { logger.Warn("could not erase files; it is tried until it works", "error", err) })
		}
		if e.files.Drive != nil {
			return time.Second // since a drive is soon back
		}
		return time.Minute
	})
}

// Finish deletes what it can. The rest stays on record for the next call.
func (e *Eraser) Finish(ctx context.Context) error {
	const atOnce = 100
	select {
	case e.busy <- struct{}{}:
		defer func() { <-e.busy }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		pending, err := txn.Read(ctx, e.db, func(tx Tx) ([]state.Erasure, error) { return tx.Erasures().Oldest(atOnce) })
		pending = slices.DeleteFunc(pending, func(p state.Erasure) bool { return p.Answer != nil && e.answer == nil })
		for _, erasure := range pending {
			if erasure.Answer != nil || !MayPass(err) { // a drive that is away would keep each waiting
				err = cmp.Or(e.finish(ctx, erasure), err)
			}
		}
		if err != nil || len(pending) < atOnce {
			return err
		}
	}
}

// MayPass reports whether files have failed only because their drive is away or slow.
func MayPass(err error) bool {
	return errors.Is(err, scope.ErrDriveDown) || errors.Is(err, context.DeadlineExceeded)
}

func (e *Eraser) finish(ctx context.Context, erasure state.Erasure) error {
	left, failure := e.delete(ctx, erasure)
	if ctx.Err() != nil || MayPass(failure) && erasure.Answer == nil && left.Person == erasure.Person {
		return failure
	}
	err := e.db.Update(ctx, func(tx txn.Tx) error {
		if err := txn.With(tx, func(tx Tx) error { return requeue(tx, erasure.ID, left) }); err != nil || erasure.Answer == nil {
			return err
		}
		return e.answer(tx, erasure, failure)
	})
	if errors.Is(err, state.ErrNotFound) { // another process has been quicker
		return failure
	}
	return cmp.Or(err, failure)
}

// requeue puts what is left behind the other erasures, so that it holds up none.
func requeue(tx Tx, id string, left state.Erasure) error {
	if err := tx.Erasures().Remove(id); err != nil || left.Person == "" && len(left.Folders) == 0 {
		return err
	}
	return tx.Erasures().Add(left)
}

func (e *Eraser) delete(ctx context.Context, erasure state.Erasure) (left state.Erasure, failure error) {
	if erasure.Answer != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, answerWithin)
		defer cancel()
	}
	// Unless a drive is away, a person's files get one try: later ones would delete what they store from now on.
	if erasure.Person != "" {
		if failure = e.files.ErasePerson(ctx, erasure.Person); MayPass(failure) {
			left.Person = erasure.Person
		}
	}
	for _, folder := range erasure.Folders {
		err := failure
		if !MayPass(err) {
			err = e.files.EraseSession(ctx, string(folder))
		}
		if err != nil {
			left.Folders, failure = append(left.Folders, folder), err
		}
	}
	return left, failure
}

// Retention erases the sessions that have been idle for too long, and those of rooms that began too long ago.
type Retention struct {
	DB    txn.Store
	After time.Duration
	// Spared lists the folders whose files must outlast their sessions.
	Spared func(context.Context) (map[session.ID]bool, error)
	Logger *slog.Logger
}

// Run does so until ctx ends.
func (r Retention) Run(ctx context.Context) {
	for again := r.After > 0; again; again = txn.Sleep(ctx, min(max(r.After/4, time.Second), time.Hour)) {
		if err := r.eraseExpired(ctx, time.Now().Add(-r.After)); err != nil && ctx.Err() == nil {
			r.Logger.Warn("could not erase old sessions", "error", err)
		}
	}
}

// eraseExpired searches outside the transaction, and within it passes over a session that has had work since.
func (r Retention) eraseExpired(ctx context.Context, before time.Time) error {
	const foundAtOnce = 2000
	spared, err := r.Spared(ctx)
	for more := true; more && err == nil; {
		var expired []state.Session
		expired, err = txn.Read(ctx, r.DB, func(tx Tx) ([]state.Session, error) { return tx.Sessions().Expired(before, foundAtOnce) })
		more = len(expired) == foundAtOnce
		for some := range slices.Chunk(expired, erasedAtOnce) {
			err = cmp.Or(err, txn.Update(ctx, r.DB, func(c Change) error { return eraseUnused(c, some, spared) }))
		}
	}
	for more := true; more && err == nil; {
		err = txn.Update(ctx, r.DB, func(tx Tx) (err error) {
			more, err = tx.Questions().RemoveBefore(before)
			return err
		})
	}
	return err
}

func eraseUnused(c Change, found []state.Session, spared map[session.ID]bool) error {
	for _, record := range found {
		now, err := c.Sessions().Get(record.ID)
		items, inboxErr := c.Inbox().Of(record.ID)
		_, waits := Inputs(items).Opener()
		switch {
		case errors.Is(err, state.ErrNotFound): // with its parent
			continue
		case err != nil || inboxErr != nil:
			return cmp.Or(err, inboxErr)
		case waits || !now.Updated.Equal(record.Updated):
		case spared[record.Folder]:
			err = EraseLogs(c, record)
		default:
			err = Erase(c, record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
