package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"parley/internal/store"
)

// Saved says what went into an archive.
type Saved struct {
	Files int
	// Unreadable were left out. An agent's command can make such a file, and must not prevent all backups.
	Unreadable []string
}

// Save writes a new archive, which appears whole or not at all. The gateway may be running: the database
// is copied as it is at one moment, and the files after it, so that those which it names are there.
func Save(ctx context.Context, site Site, archive string) (saved Saved, err error) {
	if _, err := os.Lstat(archive); err == nil {
		return saved, fmt.Errorf("%s exists: choose another name", archive)
	}
	if _, err := os.Stat(site.Database); err != nil && site.PostgresURL == "" {
		return saved, fmt.Errorf("there is no database to save: %w", err)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(archive), ".parley-backup-")
	if err != nil {
		return saved, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := site.snapshot(ctx, filepath.Join(scratch, databaseEntry)); err != nil {
		return saved, fmt.Errorf("copy the database: %w", err)
	}
	folders := []string{site.StateDir}
	if site.Download != nil {
		folders = []string{filepath.Join(scratch, "drive"), site.StateDir}
		if err := site.Download(ctx, folders[0]); err != nil {
			return saved, fmt.Errorf("copy the drive: %w", err)
		}
	}
	draft, err := os.CreateTemp(scratch, "")
	if err != nil {
		return saved, err
	}
	p := packer{archive: zip.NewWriter(draft), exempt: site.exempt(scratch), packed: map[string]bool{}}
	if err := errors.Join(p.pack(ctx, scratch, folders), p.archive.Close(), draft.Sync(), draft.Close()); err != nil {
		return saved, err
	}
	return p.saved, os.Rename(draft.Name(), archive)
}

func (s Site) snapshot(ctx context.Context, to string) error {
	if s.PostgresURL == "" {
		return store.Snapshot(ctx, s.Database, to)
	}
	if err := store.SnapshotPostgres(ctx, s.PostgresURL, to); err != nil {
		return err
	}
	return os.MkdirAll(s.StateDir, 0o700) // no node need have run on this machine
}

type packer struct {
	archive *zip.Writer
	exempt  exempt
	// root keeps a link that a command makes meanwhile from leading out of the state folder.
	root  *os.Root
	saved Saved
	// packed says of each name in the archive whether it is a folder.
	packed map[string]bool
}

func (p *packer) pack(ctx context.Context, scratch string, folders []string) (err error) {
	snapshot, err := os.Open(filepath.Join(scratch, databaseEntry))
	if err != nil {
		return err
	}
	if err := errors.Join(p.addOpen(databaseEntry, snapshot), p.archive.SetComment(archiveComment)); err != nil {
		return err
	}
	for _, dir := range folders {
		if p.root, err = os.OpenRoot(dir); err != nil {
			return err
		}
		if err := errors.Join(p.addFolder(ctx, "."), p.root.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) addFolder(ctx context.Context, dir string) error {
	entries, err := list(p.root, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		if p.exempt.has(name) {
			continue
		}
		switch err := p.add(ctx, name); {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, fs.ErrNotExist): // it has been deleted since
		case errors.Is(err, fs.ErrPermission):
			p.saved.Unreadable = append(p.saved.Unreadable, name)
		case err != nil:
			return err
		}
	}
	return nil
}

// add passes over sockets, pipes and devices.
func (p *packer) add(ctx context.Context, name string) error {
	info, err := p.root.Lstat(name)
	if err != nil {
		return err
	}
	// The drive comes first, and counts for more than what has not been moved there.
	if isFolder, packed := p.packed[name]; packed && isFolder && info.IsDir() {
		return p.addFolder(ctx, name)
	} else if packed {
		return nil
	}
	p.packed[name] = info.IsDir()
	entry := filesEntry + filepath.ToSlash(name)
	switch info.Mode().Type() {
	case fs.ModeDir:
		if err := p.write(entry+"/", info, strings.NewReader("")); err != nil {
			return err
		}
		return p.addFolder(ctx, name)
	case fs.ModeSymlink:
		target, err := p.root.Readlink(name)
		if err != nil {
			return err
		}
		return p.write(entry, info, strings.NewReader(target))
	case 0:
		file, err := openToRead(p.root, name)
		if err != nil {
			return err
		}
		p.saved.Files++
		return p.addOpen(entry, file)
	}
	return nil
}

// addOpen closes the file. It reads only as much as there is now, since a command may never stop writing.
func (p *packer) addOpen(entry string, file *os.File) error {
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		err = p.write(entry, info, io.LimitReader(file, info.Size()))
	}
	return errors.Join(err, file.Close())
}

func (p *packer) write(entry string, info fs.FileInfo, content io.Reader) error {
	header := &zip.FileHeader{Name: entry, Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(info.Mode())
	out, err := p.archive.CreateHeader(header)
	if err == nil {
		_, err = io.Copy(out, content)
	}
	return err
}
