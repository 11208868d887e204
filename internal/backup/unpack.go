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
)

const maxLinkBytes = 4096

// checkEntries looks at an archive's table of contents.
func checkEntries(archive *zip.Reader) error {
	if archive.Comment != archiveComment {
		return errors.New("it is not a Parley backup, or a newer version of Parley made it")
	}
	hasDatabase := false
	for _, entry := range archive.File {
		name, isFile := fileName(entry)
		kind := entry.Mode().Type()
		switch {
		case entry.Name == databaseEntry && kind.IsRegular():
			hasDatabase = true
		case !isFile || !filepath.IsLocal(name) || name != filepath.Clean(name) || name == ".":
			return fmt.Errorf("its entry %q is not in the state folder", entry.Name)
		case kind != 0 && kind != fs.ModeDir && kind != fs.ModeSymlink:
			return fmt.Errorf("its entry %q is no file, folder or link", entry.Name)
		}
	}
	if !hasDatabase {
		return errors.New("it holds no database")
	}
	return nil
}

func fileName(entry *zip.File) (name string, isFile bool) {
	name, isFile = strings.CutPrefix(entry.Name, filesEntry)
	return filepath.FromSlash(strings.TrimSuffix(name, "/")), isFile
}

// unpack fills two empty folders, and checks each entry's checksum as it reads it.
func unpack(ctx context.Context, archive *zip.Reader, databaseDir, filesDir string) (err error) {
	database, err := os.OpenRoot(databaseDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, database.Close()) }()
	files, err := os.OpenRoot(filesDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, files.Close()) }()
	for _, entry := range archive.File {
		if name, isFile := fileName(entry); isFile {
			err = extract(entry, files, name)
		} else {
			err = errors.Join(extract(entry, database, databaseEntry), database.Chmod(databaseEntry, 0o600))
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("%q: %w", entry.Name, err)
		}
	}
	return nil
}

func extract(entry *zip.File, root *os.Root, name string) (err error) {
	mode := entry.Mode()
	if mode.IsDir() {
		return root.MkdirAll(name, mode.Perm()|0o700) // it has yet to be filled
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, content.Close()) }()
	if mode.Type() == fs.ModeSymlink {
		target, err := io.ReadAll(io.LimitReader(content, maxLinkBytes))
		if err != nil {
			return err
		}
		return root.Symlink(string(target), name)
	}
	file, err := root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close(), root.Chtimes(name, entry.Modified, entry.Modified))
}
