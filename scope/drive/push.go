package drive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"parley/scope"
)

// The bounds of a volume that commands work on.
const (
	maxVolumeEntries = 50_000
	maxVolumeBytes   = 2 << 30
	// maxSeenEntries and maxSeenBytes leave room, so that a command can still tidy up what is over the bounds.
	maxSeenEntries = 2 * maxVolumeEntries
	maxSeenBytes   = 2 * maxVolumeBytes
)

var (
	errCopyTooLarge = fmt.Errorf("the drive takes at most %d files and folders, and %d GiB, from one workspace; "+
		"delete what is not needed, and keep bulky things in $TMPDIR", maxVolumeEntries, maxVolumeBytes>>30)
	errVolumeTooLarge = fmt.Errorf("the workspace on the drive has more than %d files and folders or %d GiB, "+
		"which is too much to copy for a command", maxSeenEntries, maxSeenBytes>>30)
)

// compare scans the copy, and finds what differs from the index.
func (x *syncPass) compare(ctx context.Context) (err error) {
	x.dirty = map[string]bool{}
	if x.local, err = x.tree.scan(ctx); err != nil {
		return err
	}
	for name := range x.index.Entries {
		if _, there := x.local[name]; !there {
			x.dirty[name] = true
		}
	}
	for name, now := range x.local {
		was, known := x.index.Entries[name]
		if !known || was.Item.Attribute != now.attribute || x.rewritten(name) {
			x.dirty[name] = true
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// rewritten reports whether the copy has a file with other content than the index knows.
func (x *syncPass) rewritten(name string) bool {
	now, was := x.local[name], x.index.Entries[name]
	switch {
	case now.info == nil || now.attribute.Kind != scope.File:
		return false
	case was.Item.Version == "" || was.Item.Size != now.info.Size():
		return true
	case was.Stamp != stamp{} && was.Stamp == now.settled:
		return false
	}
	if sum, err := x.localSum(name); err != nil || sum != was.Sum {
		return true
	}
	was.Stamp = now.settled
	x.index.Entries[name] = was
	return false
}

func (x *syncPass) localSum(name string) (sum [sha256.Size]byte, err error) {
	err = x.tree.read(name, x.local[name], func(content *io.SectionReader) error {
		sum, err = sumOf(content)
		return err
	})
	return sum, err
}

// push writes the copy's changes to the volume. Whatever fails, the rest stays in the copy for another try.
func (x *syncPass) push(ctx context.Context) error {
	return retryConflicts(ctx, func() error {
		if err := x.compare(ctx); err != nil || len(x.dirty) == 0 {
			return err
		}
		a, err := x.attributes(ctx)
		if err != nil {
			return err
		}
		if erased, err := x.applyErasure(a); erased {
			return cmp.Or(err, scope.ErrConflict)
		}
		var size int64
		for _, entry := range x.local {
			if entry.attribute.Kind == scope.File {
				size += entry.info.Size()
			}
		}
		if len(x.local) > maxVolumeEntries || size > maxVolumeBytes {
			return errCopyTooLarge
		}
		p := &pushing{syncPass: x, stored: a}
		if p.remote, err = x.contents(ctx, a); err != nil {
			return err
		}
		return p.run(ctx)
	})
}

// pushing is one try at a push. It fails with [scope.ErrConflict] if things have to be looked at again.
type pushing struct {
	*syncPass
	stored *attributes
	remote map[string]item
	// theirs are the names that others have made or changed since the last sync, and the folders above those.
	theirs map[string]bool
	mu     sync.Mutex // guards the index and written while objects are moved
	// written are the files that this try has stored.
	written []string
}

func (p *pushing) run(ctx context.Context) error {
	p.theirs = map[string]bool{}
	for name, now := range p.remote {
		if was, known := p.index.Entries[name]; !known || was.Item.Version != now.Version || was.Item.Attribute.Target != now.Attribute.Target {
			markWithFolders(p.theirs, name)
		}
	}
	if err := p.resolveConflicts(ctx); err != nil {
		return err
	}
	uploads, inTheWay, deleted := p.plan()
	// Deletions come last, so that a file which was moved is on the drive under some name all the time.
	err := p.each(ctx, inTheWay, p.remove)
	if err == nil {
		err = p.each(ctx, uploads, p.upload)
	}
	if err == nil {
		err = p.storeAttributes(ctx)
	}
	if err == nil {
		err = p.each(ctx, deleted, p.remove)
	}
	if len(p.written) > 0 && !errors.Is(err, scope.ErrDriveDown) {
		err = cmp.Or(p.undoIfErased(ctx), err)
	}
	return err
}

func markWithFolders(set map[string]bool, name string) {
	set[name] = true
	for folder := range above(name) {
		set[folder] = true
	}
}

// plan returns the files to store, those to delete first because something else takes their place, and the other deleted ones.
func (p *pushing) plan() (uploads, inTheWay, deleted []string) {
	for name := range p.dirty {
		now, there := p.local[name]
		replaced := there
		for folder := range above(name) {
			replaced = replaced || (p.local[folder].info != nil && p.local[folder].attribute.Kind != scope.Folder)
		}
		switch {
		case there && now.attribute.Kind == scope.File:
			if p.rewritten(name) {
				uploads = append(uploads, name)
			}
		case p.index.Entries[name].Item.Version == "":
		case replaced:
			inTheWay = append(inTheWay, name)
		default:
			deleted = append(deleted, name)
		}
	}
	return uploads, inTheWay, deleted
}

// each goes on after a failure that concerns one file only.
func (p *pushing) each(ctx context.Context, names []string, do func(context.Context, string) error) error {
	running, ctx := errgroup.WithContext(ctx)
	running.SetLimit(transfersAtOnce)
	failures := make([]error, len(names))
	for i, name := range names {
		running.Go(func() error {
			err := ctx.Err()
			if err == nil {
				err = do(ctx, name)
			}
			if err == nil || ctx.Err() != nil || errors.Is(err, scope.ErrDriveDown) {
				return err
			}
			failures[i] = fmt.Errorf("%.200q: %w", name, err)
			return nil
		})
	}
	return cmp.Or(running.Wait(), cmp.Or(failures...))
}

func (p *pushing) upload(ctx context.Context, name string) error {
	now, over := p.local[name], p.remote[name]
	return p.tree.read(name, now, func(content *io.SectionReader) error {
		sum, err := sumOf(io.NewSectionReader(content, 0, content.Size()))
		if err != nil {
			return err
		}
		version, err := p.drive.Put(ctx, p.keyOf(name), content, over.Version)
		if err != nil {
			return err
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		was := p.index.Entries[name].Item
		if was.Version != "" && over.Version == "" {
			p.note("Someone else had deleted %q meanwhile, and it is back with this command's changes.", name)
		}
		// Its mode stays a change until the attributes are stored.
		if over.Version == "" && was.Attribute.Kind == scope.File {
			was.Attribute = attribute{}
		}
		p.index.Entries[name] = indexed{Item: item{was.Attribute, content.Size(), version}, Sum: sum, Stamp: now.settled}
		p.written = append(p.written, name)
		return nil
	})
}

func (p *pushing) remove(ctx context.Context, name string) error {
	if version := p.remote[name].Version; version != "" {
		if err := p.drive.Remove(ctx, p.keyOf(name), version); err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.index.Entries, name)
	return nil
}

func (p *pushing) storeAttributes(ctx context.Context) error {
	before := maps.Clone(p.stored.entries)
	for name := range p.dirty {
		// A mode that only they have changed stays, but not one that has outlived its file.
		if now := p.local[name].attribute; now != p.index.Entries[name].Item.Attribute || p.remote[name].Version == "" {
			p.stored.set(name, now)
		}
	}
	if !maps.Equal(before, p.stored.entries) {
		if err := p.store(ctx, p.stored); err != nil {
			return err
		}
		p.index.Epoch = p.stored.epoch
	}
	for name := range p.dirty {
		entry := p.index.Entries[name]
		if now, there := p.local[name]; there {
			entry.Item.Attribute = now.attribute
			p.index.Entries[name] = entry
		} else if entry.Item.Version == "" {
			delete(p.index.Entries, name)
		}
	}
	return nil
}

// undoIfErased takes back what an erasure that began meanwhile may have missed. One that begins later misses nothing.
func (p *pushing) undoIfErased(ctx context.Context) error {
	a, err := p.attributes(ctx)
	if err != nil || p.index.Epoch == "" || a.epoch == p.index.Epoch {
		return err
	}
	erased := slices.DeleteFunc(p.written, func(name string) bool { return !inAny(name, p.erasable...) })
	err = p.each(ctx, erased, func(ctx context.Context, name string) error { return p.drive.Remove(ctx, p.keyOf(name), "") })
	return cmp.Or(err, scope.ErrConflict)
}
