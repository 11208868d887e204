package drive

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"parley/scope"
	"parley/scope/internal/local"
)

// pull brings the copy up to date with the volume, but for what has changed in the copy and is not saved yet.
func (x *syncPass) pull(ctx context.Context, a *attributes) error {
	remote, err := x.contents(ctx, a)
	if err != nil {
		return err
	}
	var size int64
	for _, entry := range remote {
		size += entry.Size
	}
	if size > maxSeenBytes {
		return errVolumeTooLarge
	}
	if err := x.compare(ctx); err != nil {
		return err
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(x.index.Entries))) {
		was := x.index.Entries[name].Item.Attribute
		if now, there := remote[name]; !x.dirty[name] && (!there || now.Attribute.Kind != was.Kind || now.Attribute.Target != was.Target) {
			x.removeLocal(name)
		}
	}
	var downloads []string
	for _, name := range slices.Sorted(maps.Keys(remote)) {
		was, known := x.index.Entries[name]
		switch now := remote[name]; {
		case was.Item == now && known, x.blocked(name):
		case now.Attribute.Kind == scope.File && now.Version != was.Item.Version:
			downloads = append(downloads, name)
		default:
			if err := x.adjust(name, now); err != nil {
				return err
			}
		}
	}
	return x.downloadAll(ctx, downloads, remote)
}

// blocked reports whether an unsaved change is in the way of a name.
func (x *syncPass) blocked(name string) bool {
	for folder := range above(name) {
		if x.dirty[folder] && x.local[folder].attribute.Kind != scope.Folder {
			return true
		}
	}
	return x.dirty[name]
}

// untouched fails with [scope.ErrConflict] if a running command has changed a name since the scan.
func (x *syncPass) untouched(folder *os.Root, base, name string) error {
	now, _ := folder.Lstat(base) // nil if there is nothing
	if now != nil && now.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return folder.Remove(base)
	} else if !x.local[name].is(now) {
		return scope.ErrConflict
	}
	return nil
}

// removeLocal leaves what it cannot remove, such as a folder with new files, as a change of the copy's.
func (x *syncPass) removeLocal(name string) {
	err := x.tree.at(name, func(folder *os.Root, base string) error {
		if err := x.untouched(folder, base, name); err != nil {
			return err
		}
		return folder.Remove(base)
	})
	delete(x.index.Entries, name)
	if x.dirty[name] = err != nil; err == nil {
		delete(x.local, name)
	}
}

// adjust makes a folder or a link, or changes a file's mode.
func (x *syncPass) adjust(name string, to item) error {
	err := x.tree.at(name, func(folder *os.Root, base string) error {
		if err := x.untouched(folder, base, name); err != nil {
			return err
		}
		switch to.Attribute.Kind {
		case scope.Folder:
			return folder.Mkdir(base, local.PrivateFolder)
		case scope.Link:
			return folder.Symlink(to.Attribute.Target, base)
		default:
			return folder.Chmod(base, to.Attribute.mode())
		}
	})
	if err == nil {
		x.index.Entries[name] = indexed{Item: to, Sum: x.index.Entries[name].Sum}
	}
	return ignoreConflict(err)
}

// ignoreConflict passes over a name that a running command or another node has changed meanwhile. The next sync sees to it.
func ignoreConflict(err error) error {
	if errors.Is(err, scope.ErrConflict) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func (x *syncPass) downloadAll(ctx context.Context, names []string, remote map[string]item) error {
	var mu sync.Mutex // guards the index
	running, ctx := errgroup.WithContext(ctx)
	running.SetLimit(transfersAtOnce)
	for _, name := range names {
		running.Go(func() error {
			entry, err := x.download(ctx, name, remote[name])
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				x.index.Entries[name] = entry
			}
			return ignoreConflict(err)
		})
	}
	return running.Wait()
}

func (x *syncPass) download(ctx context.Context, name string, listed item) (entry indexed, err error) {
	body, object, err := x.drive.Open(ctx, x.keyOf(name), listed.Version)
	if err != nil {
		return entry, err
	}
	defer local.Release(body)
	entry.Item = item{listed.Attribute, object.Size, object.Version}
	err = x.tree.at(name, func(folder *os.Root, base string) error {
		draft := local.DraftPrefix + rand.Text() + ".tmp"
		file, err := folder.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, listed.Attribute.mode())
		if err != nil {
			return err
		}
		entry.Sum, err = sumOf(io.TeeReader(body, file))
		// A file that a power cut has left empty would pass for a command's change, and be written back.
		if err = cmp.Or(err, file.Sync(), file.Close(), x.untouched(folder, base, name)); err == nil {
			err = folder.Rename(draft, base)
		}
		if err != nil {
			_ = folder.Remove(draft) // the first failure is the one to report
		}
		return err
	})
	return entry, err
}
