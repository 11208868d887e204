package backup

import (
	"archive/zip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"parley/internal/store"
)

// Restore puts an archive's database and files in place of the site's, and returns the folders into
// which it has moved those. It refuses a running gateway, and changes nothing before all of the archive
// is unpacked and checked. A database on Postgres cannot be moved away, and so must be empty.
func Restore(ctx context.Context, site Site, archive string) (former []string, err error) {
	if info, err := os.Stat(archive); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file; save the archive as one first", archive)
	}
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", archive, err)
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	if err := checkEntries(&reader.Reader); err != nil {
		return nil, fmt.Errorf("%s cannot be restored: %w", archive, err)
	}
	release, err := store.Claim(site.Database)
	if err != nil {
		return nil, err
	}
	defer release()

	// Each part is unpacked beside its place, since the two may be on different file systems.
	r := restoration{site: site, exempt: site.exempt(archive)}
	r.stagedDatabase = filepath.Join(filepath.Dir(site.Database), stagingPrefix+rand.Text())
	r.stagedFiles = filepath.Join(site.StateDir, stagingPrefix+rand.Text())
	defer func() { err = errors.Join(err, os.RemoveAll(r.stagedDatabase), os.RemoveAll(r.stagedFiles)) }()
	if err := r.stage(ctx, &reader.Reader); err != nil {
		return nil, fmt.Errorf("%s cannot be restored: %w", archive, err)
	}
	if err := r.swap(ctx); err != nil {
		return nil, errors.Join(err, r.undo())
	}
	return slices.DeleteFunc(slices.Compact(r.former), func(dir string) bool { return !exists(dir) }), nil
}

type restoration struct {
	site                        Site
	exempt                      exempt
	stagedDatabase, stagedFiles string
	former                      []string
	moves                       []move
}

type move struct{ from, to string }

func (r *restoration) stage(ctx context.Context, archive *zip.Reader) error {
	if err := errors.Join(os.MkdirAll(r.stagedDatabase, 0o700), os.MkdirAll(r.stagedFiles, 0o700)); err != nil {
		return err
	}
	if err := checkRoom(archive, r.stagedDatabase, r.stagedFiles); err != nil {
		return err
	}
	if err := unpack(ctx, archive, r.stagedDatabase, r.stagedFiles); err != nil {
		return err
	}
	if err := store.Check(ctx, filepath.Join(r.stagedDatabase, databaseEntry)); err != nil {
		return fmt.Errorf("its database: %w", err)
	}
	return nil
}

// swap only renames and commits, so that a crash in the middle of it deletes nothing.
func (r *restoration) swap(ctx context.Context) error {
	name := formerPrefix + time.Now().Format("20060102-150405-") + rand.Text()[:4]
	formerFiles, formerDatabase := filepath.Join(r.site.StateDir, name), filepath.Join(filepath.Dir(r.site.Database), name)
	r.former = []string{formerFiles, formerDatabase}
	staged := filepath.Join(r.stagedDatabase, databaseEntry)
	swapFiles := func() error {
		if err := r.moveFiles(r.site.StateDir, formerFiles, "."); err != nil {
			return err
		}
		return r.moveFiles(r.stagedFiles, r.site.StateDir, ".")
	}
	if r.site.PostgresURL != "" {
		return store.Copy{Path: staged, URL: r.site.PostgresURL, BeforeCommit: swapFiles}.Run(ctx)
	}
	for _, ending := range databaseParts {
		if part := r.site.Database + ending; exists(part) {
			if err := r.move(part, filepath.Join(formerDatabase, filepath.Base(part))); err != nil {
				return err
			}
		}
	}
	if err := swapFiles(); err != nil {
		return err
	}
	return r.move(staged, r.site.Database)
}

// moveFiles moves all that is not exempt in one folder of a tree to the same place in another.
func (r *restoration) moveFiles(from, to, dir string) error {
	entries, err := os.ReadDir(filepath.Join(from, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		switch name := filepath.Join(dir, entry.Name()); {
		case r.exempt.has(name):
		case !r.exempt.inside(name):
			err = r.move(filepath.Join(from, name), filepath.Join(to, name))
		case !entry.IsDir(): // a link on the way to the database or the config stays as it is here
		case isLink(filepath.Join(to, name)):
			err = fmt.Errorf("%s is a link here and a folder in the archive", filepath.Join(to, name))
		default:
			err = r.moveFiles(from, to, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *restoration) move(from, to string) error {
	if exists(to) {
		return &fs.PathError{Op: "restore", Path: to, Err: fs.ErrExist}
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	r.moves = append(r.moves, move{from, to})
	return nil
}

func (r *restoration) undo() error {
	for _, m := range slices.Backward(r.moves) {
		if err := os.Rename(m.to, m.from); err != nil {
			return fmt.Errorf("what was there is partly in %s: %w", r.former[0], err)
		}
	}
	for _, dir := range r.former {
		_ = os.Remove(dir) // only if it is empty
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
