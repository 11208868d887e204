package drive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"parley/scope"
	"parley/scope/internal/local"
)

// tree is a copy of a volume, in which a command may be at work. It follows no link, not even one that
// stays inside, since that could lead a lower rank's file into a higher rank's folder.
type tree struct{ root *os.Root }

func openTree(dir string) (tree, error) {
	if err := cmp.Or(os.MkdirAll(dir, local.PrivateFolder), os.Chmod(dir, local.PrivateFolder)); err != nil {
		return tree{}, err
	}
	root, err := os.OpenRoot(dir)
	return tree{root}, err
}

// at calls use with the folder that holds a name, and the name's last part.
func (t tree) at(name string, use func(folder *os.Root, base string) error) error {
	return descend(t.root, name, use)
}

func descend(folder *os.Root, name string, use func(*os.Root, string) error) error {
	first, rest, deeper := strings.Cut(name, "/")
	if !deeper {
		return local.WithoutPaths(use(folder, name))
	}
	child, err := local.OpenChild(folder, first)
	if err != nil {
		return local.WithoutPaths(err)
	}
	defer local.Release(child)
	return descend(child, rest, use)
}

// stamp is the same for as long as a file is not touched.
type stamp struct {
	Inode   uint64
	Changed int64
}

// scanned is what a copy has under a name.
type scanned struct {
	attribute attribute
	info      fs.FileInfo
	// settled is the file's stamp, unless it is so new that another change could get the same one.
	settled stamp
}

// is reports whether a name still has what was scanned, or still has nothing.
func (s scanned) is(now fs.FileInfo) bool {
	if s.info == nil || now == nil {
		return s.info == nil && now == nil
	}
	return os.SameFile(s.info, now) && (now.IsDir() || (stampOf(s.info) == stampOf(now) && s.info.ModTime().Equal(now.ModTime())))
}

// scan passes over pipes, sockets and devices.
func (t tree) scan(ctx context.Context) (map[string]scanned, error) {
	found := map[string]scanned{}
	return found, local.WithoutPaths(t.scanFolder(ctx, t.root, ".", found))
}

func (t tree) scanFolder(ctx context.Context, folder *os.Root, name string, found map[string]scanned) error {
	// File systems count time in steps of up to a second.
	settledBefore := time.Now().Add(-2 * time.Second).UnixNano()
	infos, err := local.ReadFolder(folder, ".")
	if errors.Is(err, scope.ErrTooLarge) || len(found)+len(infos) > maxSeenEntries {
		return errCopyTooLarge
	} else if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	for _, info := range infos {
		child, entry := path.Join(name, info.Name()), scanned{info: info}
		switch mode := info.Mode(); mode.Type() {
		case 0:
			entry.attribute = attribute{Executable: mode&0o100 != 0, ReadOnly: mode&0o222 == 0}
			if now := stampOf(info); now.Changed < settledBefore {
				entry.settled = now
			}
		case fs.ModeSymlink:
			entry.attribute.Kind = scope.Link
			entry.attribute.Target, err = t.portableTarget(folder, child)
		case fs.ModeDir:
			entry.attribute, err = folderAttribute, t.scanChild(ctx, folder, child, info, found)
		default:
			continue
		}
		if err == nil && !isDraft(info) {
			found[child] = entry
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) { // or a running command has deleted it
			return err
		}
		err = nil
	}
	return nil
}

func isDraft(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && strings.HasPrefix(info.Name(), local.DraftPrefix) && strings.HasSuffix(info.Name(), ".tmp")
}

func (t tree) scanChild(ctx context.Context, parent *os.Root, name string, info fs.FileInfo, found map[string]scanned) error {
	if info.Mode()&local.PrivateFolder != local.PrivateFolder {
		_ = parent.Chmod(info.Name(), info.Mode()|local.PrivateFolder) // if it stays locked, opening it fails
	}
	folder, err := local.OpenChild(parent, info.Name())
	if err != nil {
		return err
	}
	defer local.Release(folder)
	return t.scanFolder(ctx, folder, name, found)
}

// portableTarget makes a link into the copy relative, since the copy has another path on another node.
func (t tree) portableTarget(folder *os.Root, name string) (string, error) {
	target, err := folder.Readlink(path.Base(name))
	if err != nil || !filepath.IsAbs(target) || !local.Within(t.root.Name(), target) {
		return target, err
	}
	return filepath.Rel(filepath.Join(t.root.Name(), path.Dir(name)), target)
}

// read calls use with the file that was scanned. If that has changed, before or meanwhile, it fails with [scope.ErrConflict].
func (t tree) read(name string, was scanned, use func(*io.SectionReader) error) error {
	err := t.at(name, func(folder *os.Root, base string) error {
		if mode := was.info.Mode(); mode&0o400 == 0 {
			_ = folder.Chmod(base, mode|0o400) // if it stays locked, opening it fails
		}
		file, err := local.OpenRegular(folder.OpenFile, base)
		if err != nil {
			return err
		}
		defer local.Release(file)
		if info, err := file.Stat(); err != nil || !os.SameFile(info, was.info) {
			return scope.ErrConflict
		}
		err = use(io.NewSectionReader(file, 0, was.info.Size()))
		if info, _ := file.Stat(); err != nil && !was.is(info) {
			return scope.ErrConflict
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return scope.ErrConflict
	}
	return err
}

func sumOf(content io.Reader) (sum [sha256.Size]byte, err error) {
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	hash.Sum(sum[:0])
	return sum, err
}

func (a attribute) mode() fs.FileMode {
	mode := local.PrivateFile
	if a.Executable {
		mode |= 0o100
	}
	if a.ReadOnly {
		mode &^= 0o200
	}
	return mode
}
