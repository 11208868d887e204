package scope

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"parley/scope/internal/local"
)

// disk is a workspace in a local folder. Each call opens the folder anew, so nothing has to be
// closed, and a folder that someone has replaced or removed is no trouble.
type disk struct {
	scope *Scope // nil unless the folder is a workspace
	dir   string
	mode  fs.FileMode // of new folders
	// starters are the folders that a new workspace begins with.
	starters []string
	// sparse leaves the folder unmade until something is written to it.
	sparse   bool
	readOnly bool
}

// ReadOnlyFolder returns the files of a folder for reading only.
func ReadOnlyFolder(dir string) Files { return readOnlyDisk(dir) }

// WritableFolder returns the files of a folder that is no agent's workspace.
func WritableFolder(dir string) Files { return &disk{dir: dir, mode: 0o755, sparse: true} }

func readOnlyDisk(dir string) *disk { return &disk{dir: dir, sparse: true, readOnly: true} }

// place is where a name leads.
type place struct {
	root *os.Root
	// name is relative to root and has no links in it.
	name string
}

func (p place) path() string { return filepath.Join(p.root.Name(), p.name) }

func (d *disk) create() error {
	if info, err := os.Stat(d.dir); err == nil && info.IsDir() {
		return nil
	}
	err := os.MkdirAll(d.dir, d.mode)
	for _, name := range d.starters {
		err = cmp.Or(err, os.MkdirAll(filepath.Join(d.dir, name), d.mode))
	}
	return err
}

// at calls use with the place that name leads to. The os.Root is the boundary. Links are resolved
// first only so that a write replaces a link's target, and so that absolute links work inside it.
func (d *disk) at(ctx context.Context, name string, use func(place) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !d.sparse {
		if err := d.create(); err != nil {
			return local.WithoutPaths(err)
		}
	} else if filepath.IsLocal(cmp.Or(name, ".")) && isMissing(d.dir) { // as most are, and this is one call
		return unix.ENOENT
	}
	top, err := local.RealPath(d.dir)
	if err != nil {
		return local.WithoutPaths(err)
	}
	if name, err = d.resolve(top, name); err != nil {
		return local.WithoutPaths(err)
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return local.WithoutPaths(err)
	}
	defer local.Release(root)
	return local.WithoutPaths(use(place{root, name}))
}

// resolve returns the link-free form of name, relative to top, the workspace's real path.
func (d *disk) resolve(top, name string) (string, error) {
	name = filepath.Clean(filepath.FromSlash(name))
	for _, spelling := range []string{d.dir, top} {
		if rel, ok := local.Below(spelling, name); ok {
			name = rel
		}
	}
	if !filepath.IsLocal(name) {
		return "", ErrOutside
	}
	path, err := local.RealPath(filepath.Join(top, name))
	if err != nil {
		return "", err
	}
	name, ok := local.Below(top, path)
	if !ok {
		return "", ErrOutside
	}
	return name, nil
}

func (d *disk) Stat(ctx context.Context, name string) (entry Entry, err error) {
	err = d.at(ctx, name, func(p place) error {
		info, err := p.root.Stat(p.name)
		if err == nil {
			entry = describe(p.name, info)
		}
		return err
	})
	return entry, err
}

func (d *disk) List(ctx context.Context, name string) (entries []Entry, err error) {
	err = d.at(ctx, name, func(p place) error {
		infos, err := local.ReadFolder(p.root, p.name)
		for _, info := range infos {
			entries = append(entries, describe(filepath.Join(p.name, info.Name()), info))
		}
		return err
	})
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Path, b.Path) })
	return entries, err
}

func describe(name string, info fs.FileInfo) Entry {
	entry := Entry{Path: filepath.ToSlash(name), Kind: Special}
	switch info.Mode().Type() {
	case 0:
		entry.Kind, entry.Size = File, info.Size()
	case fs.ModeDir:
		entry.Kind = Folder
	case fs.ModeSymlink:
		entry.Kind = Link
	}
	return entry
}

func (d *disk) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	file, err := d.open(ctx, name)
	if err != nil {
		return nil, err
	}
	return reader{ctx, file}, nil
}

func (d *disk) open(ctx context.Context, name string) (file *os.File, err error) {
	err = d.at(ctx, name, func(p place) error {
		file, err = local.OpenRegular(p.root.OpenFile, p.name)
		return err
	})
	return file, err
}

// reader is an open file that heeds a context and keeps its path to itself.
type reader struct {
	ctx  context.Context
	file *os.File
}

func (r reader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.file.Read(p)
	return n, local.WithoutPaths(err)
}

func (r reader) Close() error { return local.WithoutPaths(r.file.Close()) }

// writeLocks order the writes to each file. They belong to the process and not to a Scope, because
// agents may share a workspace or nest theirs.
var writeLocks [64]sync.Mutex

func (p place) lock() (unlock func()) {
	lock := &writeLocks[crc32.ChecksumIEEE([]byte(strings.ToLower(p.path())))%uint32(len(writeLocks))]
	lock.Lock()
	return lock.Unlock
}

func (d *disk) Write(ctx context.Context, name string, content []byte) error {
	if strings.HasSuffix(name, "/") {
		return ErrFolder
	}
	if d.sparse && !d.readOnly {
		if err := d.create(); err != nil {
			return local.WithoutPaths(err)
		}
	}
	return d.change(ctx, name, func(p place) error {
		defer p.lock()()
		return d.replace(ctx, p, content)
	})
}

func (d *disk) Edit(ctx context.Context, name string, change func([]byte) ([]byte, error)) error {
	return d.change(ctx, name, func(p place) error {
		defer p.lock()()
		content, err := readWhole(p)
		if err != nil {
			return err
		}
		if content, err = change(content); err != nil {
			return err
		}
		return d.replace(ctx, p, content)
	})
}

func (d *disk) Remove(ctx context.Context, name string) error {
	folder, base := filepath.Split(filepath.Clean(name))
	switch base {
	case ".":
		return ErrFolder
	case "", "..":
		return ErrOutside
	}
	return d.change(ctx, folder, func(p place) error {
		p.name = filepath.Join(p.name, base)
		defer p.lock()()
		return p.root.Remove(p.name)
	})
}

// change is [disk.at] for a use that writes.
func (d *disk) change(ctx context.Context, name string, use func(place) error) error {
	if d.readOnly {
		return ErrReadOnly
	}
	return d.at(ctx, name, use)
}

func readWhole(p place) ([]byte, error) {
	file, err := local.OpenRegular(p.root.OpenFile, p.name)
	if err != nil {
		return nil, err
	}
	defer local.Release(file)
	content, err := io.ReadAll(io.LimitReader(file, local.MaxFileBytes+1))
	if len(content) > local.MaxFileBytes {
		return nil, ErrTooLarge
	}
	return content, err
}

// replace renames a finished draft over the file, so that neither a reader nor a crash meets half of it.
func (d *disk) replace(ctx context.Context, p place, content []byte) error {
	if len(content) > local.MaxFileBytes {
		return ErrTooLarge
	}
	old, err := p.root.Stat(p.name)
	switch {
	case err == nil:
		err = checkWritable(old)
	case errors.Is(err, fs.ErrNotExist):
		err = p.root.MkdirAll(filepath.Dir(p.name), d.mode)
	}
	if err != nil {
		return err
	}

	draft := filepath.Join(filepath.Dir(p.name), local.DraftPrefix+rand.Text()+".tmp")
	file, err := p.root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, d.mode&^0o111)
	if err != nil {
		return err
	}
	err = cmp.Or(fill(file, old, content), file.Close(), ctx.Err())
	if err == nil {
		err = p.root.Rename(draft, p.name)
	}
	if err != nil {
		_ = p.root.Remove(draft) // the first failure is the one to report
	}
	return err
}

// checkWritable honours a file's read-only mode, which a rename would not.
func checkWritable(info fs.FileInfo) error {
	if err := local.CheckRegular(info); err != nil {
		return err
	}
	if info.Mode().Perm()&0o222 == 0 {
		return fs.ErrPermission
	}
	return nil
}

// fill writes a draft, and gives it the mode of the file that it replaces, if there is one.
func fill(draft *os.File, old fs.FileInfo, content []byte) error {
	if old != nil {
		if err := draft.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if _, err := draft.Write(content); err != nil {
		return err
	}
	return draft.Sync()
}
