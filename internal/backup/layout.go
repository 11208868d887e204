// Package backup copies the database and the state folder into a ZIP archive, and back. The archive's database
// is always SQLite's, so a backup of either kind restores to either.
package backup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// The archive's entries.
const (
	databaseEntry = "parley.db"
	filesEntry    = "state/"
	// archiveComment marks an archive as ours, and names its format.
	archiveComment = "parley backup 1"
)

// The folders that a restore makes begin with these.
const (
	formerPrefix  = "before-restore-"
	stagingPrefix = ".restoring-"
)

// databaseParts are the endings of the files that make up a database.
var databaseParts = []string{"", "-wal", "-shm", "-journal"}

// Site is where a gateway keeps its data. All paths are absolute.
type Site struct {
	StateDir, Database string
	// PostgresURL is empty on SQLite. Otherwise a file at Database is neither saved nor replaced.
	PostgresURL string
	// Leave are paths that are neither saved nor replaced, should they lie in StateDir.
	Leave []string
	// Download is nil unless a drive has files that would otherwise be in StateDir. It puts them into a new folder.
	Download func(ctx context.Context, dir string) error
}

// exempt holds the names in the state folder that are not handled as its files.
type exempt []string

func (s Site) exempt(also ...string) (names exempt) {
	paths := slices.Concat(s.Leave, also)
	for _, ending := range slices.Concat(databaseParts, []string{".lock", ".open.lock"}) {
		paths = append(paths, s.Database+ending)
	}
	for _, path := range paths {
		// The same file may be spelled through a link in either path.
		resolved := filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
		for _, pair := range [][2]string{{s.StateDir, path}, {resolve(s.StateDir), resolved}} {
			if name, err := filepath.Rel(pair[0], pair[1]); err == nil && filepath.IsLocal(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func (e exempt) has(name string) bool {
	if slices.Contains(e, name) {
		return true
	}
	// A restore makes its folders at the top and beside the database.
	dir, base := filepath.Split(name)
	return (dir == "" || e.inside(filepath.Clean(dir))) && (strings.HasPrefix(base, formerPrefix) || strings.HasPrefix(base, stagingPrefix))
}

// inside reports whether a folder holds something exempt.
func (e exempt) inside(dir string) bool {
	return slices.ContainsFunc(e, func(name string) bool { return strings.HasPrefix(name, dir+string(filepath.Separator)) })
}

// list is in place of fs.ReadDir, which refuses names that are not UTF-8.
func list(root *os.Root, dir string) ([]os.DirEntry, error) {
	folder, err := openToRead(root, dir)
	if err != nil {
		return nil, err
	}
	entries, err := folder.ReadDir(-1)
	return entries, errors.Join(err, folder.Close())
}

// openToRead does not wait if a command has just put a pipe in the file's place.
func openToRead(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
