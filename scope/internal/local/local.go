// Package local handles paths and folders on this machine, in which a command may have put links, pipes
// or locked folders. A workspace on disk and a drive's local copy both need that.
package local

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// The errors that package scope exports under the same names.
var (
	ErrFolder    = errors.New("the path is a folder")
	ErrNotFolder = errors.New("the path is not a folder")
	ErrSpecial   = errors.New("the path is not a regular file")
	ErrTooLarge  = errors.New("the file or folder is too large")
)

// The modes of what only the gateway may read.
const (
	PrivateFolder fs.FileMode = 0o700
	PrivateFile   fs.FileMode = 0o600
)

// The limits of a workspace, wherever it is.
const (
	MaxFileBytes     = 8 << 20 // of a file that is written or edited
	MaxFolderEntries = 100_000
)

// DraftPrefix begins the name of a file that the gateway has not finished writing.
const DraftPrefix = ".parley-"

// readWithoutWaiting keeps the opening of a FIFO from blocking until it has a writer.
const readWithoutWaiting = os.O_RDONLY | syscall.O_NONBLOCK

// OpenRegular opens a file for reading, and refuses whatever a read could hang on.
func OpenRegular(open func(string, int, fs.FileMode) (*os.File, error), name string) (*os.File, error) {
	file, err := open(name, readWithoutWaiting, 0)
	if errors.Is(err, syscall.ENXIO) || errors.Is(err, syscall.EOPNOTSUPP) { // a socket
		return nil, ErrSpecial
	}
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil {
		err = CheckRegular(info)
	}
	if err != nil {
		Release(file)
		return nil, err
	}
	return file, nil
}

// CheckRegular says why something is not a regular file.
func CheckRegular(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return ErrFolder
	case !info.Mode().IsRegular():
		return ErrSpecial
	}
	return nil
}

// ReadFolder describes what a folder holds.
func ReadFolder(root *os.Root, name string) ([]fs.FileInfo, error) {
	if info, err := root.Stat(name); err != nil || !info.IsDir() {
		return nil, cmp.Or(err, ErrNotFolder)
	}
	folder, err := root.OpenFile(name, readWithoutWaiting, 0)
	if err != nil {
		return nil, err
	}
	defer Release(folder)
	infos, err := folder.Readdir(MaxFolderEntries + 1)
	switch {
	case len(infos) > MaxFolderEntries:
		return nil, ErrTooLarge
	case errors.Is(err, io.EOF):
		return nil, nil
	}
	return infos, err
}

// OpenChild opens a folder, but not through a link, which a running command may put there at any time.
func OpenChild(base *os.Root, name string) (*os.Root, error) {
	folder, err := base.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	opened, openedErr := folder.Stat(".")
	named, namedErr := base.Lstat(name)
	if err := cmp.Or(openedErr, namedErr); err != nil || !os.SameFile(opened, named) {
		Release(folder)
		return nil, cmp.Or(err, ErrNotFolder)
	}
	return folder, nil
}

// Erase removes name from dir with all that it holds, and follows no link.
func Erase(dir, name string) error {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer Release(root)
	if root.RemoveAll(name) == nil {
		return nil
	}
	unlock(root, name)
	return root.RemoveAll(name)
}

// unlock makes the folders of a tree writable, as those of Go's module cache are not. What it
// cannot do shows when the tree is removed.
func unlock(parent *os.Root, name string) {
	if info, err := parent.Lstat(name); err != nil || !info.IsDir() || parent.Chmod(name, PrivateFolder) != nil {
		return
	}
	root, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer Release(root)
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if entry.IsDir() {
			unlock(root, entry.Name())
		}
	}
}

// WithoutPaths returns the bare cause of a failed system call.
func WithoutPaths(err error) error {
	if wrapper, ok := errors.AsType[*os.LinkError](err); ok {
		return WithoutPaths(wrapper.Err)
	}
	if wrapper, ok := errors.AsType[*fs.PathError](err); ok {
		return WithoutPaths(wrapper.Err)
	}
	return err
}

// Release closes something that was only read from, so that a failure loses nothing.
func Release(c io.Closer) { _ = c.Close() }
