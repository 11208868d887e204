package memory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"parley/scope"
)

// The bounds of one search.
const (
	maxFiles     = 10_000
	maxEntries   = 100_000
	maxDepth     = 32
	maxFileBytes = 4 << 20
	maxTextBytes = 32 << 20
)

// scan finds the files to read.
type scan struct {
	entries, files int
	bytes          int64
	// skipped counts the files and folders that were unreadable or beyond the bounds.
	skipped int
	// outage is set if the drive has failed, so that nothing is known of what was missed.
	outage error
	// unreadable is the first failure to read something that is there and within the bounds.
	unreadable error
}

func (s *scan) skip(err error) {
	if s.skipped++; errors.Is(err, scope.ErrDriveDown) {
		s.outage = err
	} else if !errors.Is(err, scope.ErrTooLarge) && !errors.Is(err, fs.ErrNotExist) {
		s.unreadable = cmp.Or(s.unreadable, err)
	}
}

// find returns the wanted files at and below a folder, but no hidden ones. It follows no link: what
// one leads to is either outside, or met under its own name.
func (s *scan) find(ctx context.Context, files scope.Files, folder string) ([]scope.Entry, error) {
	if s.entries > maxEntries || strings.Count(folder, "/") >= maxDepth {
		return nil, scope.ErrTooLarge
	}
	entries, err := files.List(ctx, folder)
	if err != nil {
		return nil, err
	}
	s.entries += len(entries)
	var found []scope.Entry
	for _, entry := range entries {
		switch name := path.Base(entry.Path); {
		case strings.HasPrefix(name, "."), scope.Bulky(name):
		case entry.Kind == scope.Folder:
			below, err := s.find(ctx, files, entry.Path)
			if err != nil {
				s.skip(err)
			}
			found = append(found, below...)
		case entry.Kind == scope.File && strings.EqualFold(path.Ext(name), ".md"):
			found = append(found, entry)
		}
	}
	return found, ctx.Err()
}

// read puts a file's content in the buffer, and reports whether it is within the bounds.
func (s *scan) read(ctx context.Context, files scope.Files, entry scope.Entry, content *bytes.Buffer) bool {
	content.Reset()
	err := scope.ErrTooLarge
	if s.files < maxFiles && entry.Size <= min(maxFileBytes, maxTextBytes-s.bytes) {
		err = readInto(ctx, files, entry, content)
	}
	if err != nil {
		s.skip(err)
		return false
	}
	s.files++
	s.bytes += int64(content.Len())
	return true
}

func readInto(ctx context.Context, files scope.Files, entry scope.Entry, content *bytes.Buffer) error {
	file, err := scope.OpenListed(ctx, files, entry)
	if err != nil {
		return err
	}
	_, err = content.ReadFrom(io.LimitReader(file, maxFileBytes))
	return errors.Join(err, file.Close())
}
