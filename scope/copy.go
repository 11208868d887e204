package scope

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// A fork is made while its asker waits, and anyone may ask for one.
const maxCopiedBytes, maxCopiedFiles = 256 << 20, 20_000

// ErrTooLargeToCopy is the refusal of [Storage.CopySession].
var ErrTooLargeToCopy = fmt.Errorf("the conversation has more than %d MiB or %d files, which is too much to copy", maxCopiedBytes>>20, maxCopiedFiles)

// CopySession gives a new session a copy of another's uploads, outputs and own workspace.
func (s Storage) CopySession(ctx context.Context, from, to string) (err error) {
	source, target := path.Join(sessionKey(from), names.UserData), path.Join(sessionKey(to), names.UserData)
	if s.Drive == nil {
		return copyFolder(ctx, filepath.Join(s.StateDir, source), filepath.Join(s.StateDir, target))
	}
	old, fresh := s.Drive.Volume(source), s.Drive.Volume(target)
	_, oldErr := old.Sync(ctx, false, func() {
		unsaved, freshErr := fresh.Sync(ctx, false, func() { err = copyFolder(ctx, old.Dir(), fresh.Dir()) }, func() {})
		if err = cmp.Or(freshErr, err); err == nil && len(unsaved) > 0 {
			err = errors.New(unsaved[0])
		}
	}, func() {})
	return cmp.Or(oldErr, err)
}

// copyFolder works through roots, since a command may be changing the original's links meanwhile.
func copyFolder(ctx context.Context, from, to string) error {
	source, err := os.OpenRoot(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return local.WithoutPaths(err)
	}
	defer local.Release(source)
	if err := os.MkdirAll(to, local.PrivateFolder); err != nil {
		return local.WithoutPaths(err)
	}
	target, err := os.OpenRoot(to)
	if err != nil {
		return local.WithoutPaths(err)
	}
	defer local.Release(target)
	var bytes, files int64
	return local.WithoutPaths(fs.WalkDir(source.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if bytes, files = bytes+info.Size(), files+1; bytes > maxCopiedBytes || files > maxCopiedFiles {
			return ErrTooLargeToCopy
		}
		return cmp.Or(ctx.Err(), copyEntry(source, target, name, info))
	}))
}

// copyEntry leaves out pipes and sockets, which hold nothing.
func copyEntry(source, target *os.Root, name string, info fs.FileInfo) error {
	switch info.Mode().Type() {
	case fs.ModeDir:
		return target.MkdirAll(name, local.PrivateFolder)
	case fs.ModeSymlink:
		link, err := source.Readlink(name)
		if err != nil {
			return err
		} else if inside, isOwn := local.Below(local.RealOrGiven(source.Name()), link); isOwn {
			link = filepath.Join(local.RealOrGiven(target.Name()), inside)
		}
		return target.Symlink(link, name)
	case 0:
		original, err := local.OpenRegular(source.OpenFile, name)
		if err != nil {
			return err
		}
		defer local.Release(original)
		file, err := target.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(file, io.LimitReader(original, info.Size()))
		return errors.Join(err, file.Close())
	default:
		return nil
	}
}
