package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"parley/agents/knowledge/internal/format"
)

const maxFiles = 200_000

// readFolder follows no link: what one leads to is either outside, hidden, or met under its own name.
func readFolder(ctx context.Context, u *update, dir, inside string) error {
	outer, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = outer.Close() }() // it was only read
	root, err := outer.OpenRoot(inside)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch u.showProgress(ctx); {
		case name == "." || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case u.met > maxFiles:
			return fmt.Errorf("it has more than %d files and folders; name a smaller folder, or leave some out with exclude", maxFiles)
		case strings.HasPrefix(entry.Name(), "."), entry.Name() == "node_modules", u.excludes(name), !u.mayInclude(name):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !utf8.ValidString(name):
			u.skip(Skipped{Path: strings.ToValidUTF8(name, "?"), Reason: "its name is not UTF-8"})
			if entry.IsDir() {
				return fs.SkipDir
			}
		case err != nil:
			u.skip(Skipped{Path: name, Reason: reasonOf(err)})
		case !entry.IsDir() && u.wants(name):
			return readFile(ctx, u, root, filepath.Join(dir, inside), name)
		}
		return nil
	})
}

func readFile(ctx context.Context, u *update, root *os.Root, dir, name string) error {
	var stat unix.Stat_t
	kind, err := format.Of(name), unix.Lstat(filepath.Join(dir, name), &stat)
	// Unlike the time of the last write, that of the last change cannot be set back by a copy.
	version := fmt.Sprintf("%x.%x", stat.Size, stat.Ctim.Nano())
	switch {
	case err != nil: // it has just been removed
	case stat.Mode&unix.S_IFMT != unix.S_IFREG:
		u.skip(Skipped{Path: name, Reason: "it is a link or a device, and only real files are read"})
	case kind == format.Unknown:
		u.skip(Skipped{Path: name, Reason: format.ErrOtherKind.Error(), OtherKind: true})
	case u.unchanged(name, version):
	case stat.Size > kind.MaxBytes():
		u.skip(Skipped{Path: name, Reason: kind.TooLarge().Error()})
	default:
		content, err := readAll(root, name, kind.MaxBytes())
		if err == nil {
			return u.add(ctx, name, version, kind, content)
		}
		u.skip(Skipped{Path: name, Reason: reasonOf(err)})
	}
	return nil
}

func readAll(root *os.Root, name string, limit int64) ([]byte, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0) // it may have become a pipe
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	return content, errors.Join(err, file.Close())
}

func reasonOf(err error) string {
	if inPath, is := errors.AsType[*fs.PathError](err); is {
		err = inPath.Err
	}
	return "it cannot be read: " + err.Error()
}
