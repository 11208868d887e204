package drive

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"parley/scope"
	"parley/scope/internal/local"
)

const (
	// syncTimeout bounds bringing a copy up to date, and writing it back.
	syncTimeout = 10 * time.Minute
	// stoppedSyncTimeout is what is left of that once the turn has been stopped. [Drive.MaintainCopies] does the rest.
	stoppedSyncTimeout = 10 * time.Second
)

// Sync implements [scope.Volume].
func (m *mirror) Sync(ctx context.Context, optional bool, run, repair func()) (notes []string, err error) {
	use, notes, err := m.enter(ctx, optional)
	if err != nil {
		return notes, err
	}
	defer func() { notes = append(notes, m.leave(ctx, use, repair)...) }()
	run()
	return notes, nil
}

// enter readies the copy for a command, which holds use until it has ended. One whose workspace is
// elsewhere can do without the drive.
func (m *mirror) enter(ctx context.Context, optional bool) (use *flock.Flock, notes []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	use = flock.New(m.records + useEnding)
	err = m.locked(ctx, func() error {
		err := m.refresh(ctx)
		if errors.Is(err, errCopyTooLarge) || (optional && errors.Is(err, scope.ErrDriveDown)) {
			notes = append(notes, "The command may have seen old files: "+err.Error()+".")
		} else if err != nil {
			return err
		}
		return local.WithoutPaths(cmp.Or(os.WriteFile(m.records+unsavedEnding, nil, local.PrivateFile), use.RLock()))
	})
	if err != nil {
		local.Release(use)
	}
	return use, notes, err
}

var errUnexpectedChange = errors.New("the copy has changes that no command has made")

// refresh saves what earlier commands have left unsaved, and fetches what has changed on the drive.
func (m *mirror) refresh(ctx context.Context) error {
	update := func(x *syncPass) error {
		if m.unsaved() {
			if err := x.push(ctx); errors.Is(err, scope.ErrDriveDown) {
				return err
			} // any other failure comes again after the command, which may be the one that mends it
		} else if err := x.compare(ctx); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil || len(x.dirty) > 0 {
			return errUnexpectedChange
		}
		// Stored attributes have an epoch, by which the write-back can tell an erasure.
		a, err := m.updateAttributes(ctx, func(a *attributes) bool { return a.epoch == "" })
		if err != nil {
			return err
		}
		if _, err := x.applyErasure(a); err != nil {
			return err
		}
		return x.pull(ctx, a)
	}
	if err := m.withSyncPass(update); !errors.Is(err, errUnexpectedChange) {
		return err
	}
	if err := m.discard(); err != nil {
		return local.WithoutPaths(err)
	}
	return m.withSyncPass(update)
}

// leave writes the copy back after a command, and returns what the model should know.
func (m *mirror) leave(turn context.Context, use *flock.Flock, repair func()) (notes []string) {
	defer local.Release(use)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(turn), syncTimeout)
	defer cancel()
	deadline := time.AfterFunc(syncTimeout, cancel)
	defer deadline.Stop()
	defer context.AfterFunc(turn, func() { deadline.Reset(stoppedSyncTimeout) })()

	err := m.locked(ctx, func() error {
		local.Release(use)
		repair()
		return m.writeBack(ctx, func(x *index) {
			if turn.Err() == nil { // or nobody reads the result, and the next command's has them
				notes, x.Untold = x.Untold, nil
			}
		})
	})
	if err != nil {
		notes = append(notes, "The command's changes to files are NOT all saved: "+err.Error()+". They are kept on this machine, "+
			"where only commands see them, and saving them is tried again later.")
	}
	return notes
}

// writeBack pushes, lets then see the index, and marks the copy as disposable if it is.
func (m *mirror) writeBack(ctx context.Context, then func(*index)) error {
	err := m.withSyncPass(func(x *syncPass) error {
		defer then(x.index)
		return x.push(ctx)
	})
	if err != nil || m.inUse() {
		return err
	}
	return local.WithoutPaths(removeIfThere(m.records + unsavedEnding))
}

const (
	maintainEvery = 10 * time.Second
	// A copy only saves downloads, so few are kept, and not for long.
	idleCopyKept  = time.Hour
	maxIdleCopies = 100
	// An unsaved copy is tried at every round while it is new, and then less often, until it is given up.
	unsavedCopyNew   = 10 * time.Minute
	unsavedCopyPause = 10 * time.Minute
	unsavedCopyKept  = 30 * 24 * time.Hour
)

// MaintainCopies writes back what this node's commands have left unsaved, as after a crash or while the
// drive was away, and deletes the copies that are no longer used, until ctx ends.
func (d *Drive) MaintainCopies(ctx context.Context, logger *slog.Logger) {
	for {
		d.maintain(ctx, time.Now(), logger)
		select {
		case <-ctx.Done():
			return
		case <-time.After(maintainEvery):
		}
	}
}

func (d *Drive) maintain(ctx context.Context, now time.Time, logger *slog.Logger) {
	for i, m := range d.mirrors() {
		idle := now.Sub(m.touched(indexEnding))
		unsavedFor := now.Sub(m.touched(unsavedEnding))
		due := idle > idleCopyKept || i >= maxIdleCopies
		if m.unsaved() {
			due = unsavedFor < unsavedCopyNew || idle > unsavedCopyPause
		}
		if !due {
			continue
		}
		if err := m.maintain(ctx, now, logger); err != nil && ctx.Err() == nil {
			logger.Warn("could not write back or delete a local copy of the drive's files", "folder", m.key, "error", err)
		}
	}
}

// mirrors returns those that have records on this node, the last used first.
func (d *Drive) mirrors() (mirrors []*mirror) {
	entries, _ := os.ReadDir(filepath.Join(d.stateDir, CopiesFolder, recordsName)) // no command may have run yet
	used := map[*mirror]time.Time{}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), lockEnding); ok && strings.Count(name, "+") == 2 {
			m := d.mirror(strings.ReplaceAll(name, "+", "/"))
			mirrors, used[m] = append(mirrors, m), m.touched(indexEnding)
		}
	}
	slices.SortFunc(mirrors, func(a, b *mirror) int { return used[b].Compare(used[a]) })
	return mirrors
}

// touched returns the zero time for a record that is missing.
func (m *mirror) touched(ending string) time.Time {
	info, err := os.Stat(m.records + ending)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (m *mirror) maintain(ctx context.Context, now time.Time, logger *slog.Logger) error {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	return m.locked(ctx, func() error {
		if m.inUse() {
			return nil
		} else if !m.unsaved() {
			return m.removeWithRecords()
		}
		err := m.writeBack(ctx, func(*index) {})
		if err == nil || ctx.Err() != nil || now.Sub(m.touched(unsavedEnding)) < unsavedCopyKept {
			return err
		}
		logger.Error("gave up changes that could not be written to the drive", "folder", m.key, "error", err)
		return m.removeWithRecords()
	})
}
