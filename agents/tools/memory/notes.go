package memory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"parley/scope"
)

// notesFile is where memory_write saves. It is never removed, so that an Edit is all a write needs.
const notesFile = "notes.md"

// findNoteFiles puts notesFile first, where no bound cuts it off.
func findNoteFiles(ctx context.Context, files scope.Files) ([]scope.Entry, *scan, error) {
	s := new(scan)
	entries, err := s.find(ctx, files, "")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("read the memory folder: %w", err)
	}
	if i := slices.IndexFunc(entries, func(e scope.Entry) bool { return e.Path == notesFile }); i > 0 {
		entries[0], entries[i] = entries[i], entries[0]
	}
	return entries, s, nil
}

// List returns the notes in a memory folder, each once: those written by hand, and then the saved
// ones from oldest to newest. A file that cannot be read is an error.
func List(ctx context.Context, files scope.Files) ([]Note, error) {
	notes, s, err := readNotes(ctx, files)
	if err == nil && s.unreadable != nil {
		return nil, fmt.Errorf("read the notes: %w", s.unreadable)
	}
	return notes, err
}

func readNotes(ctx context.Context, files scope.Files) ([]Note, *scan, error) {
	entries, s, err := findNoteFiles(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	var notes []Note
	var content bytes.Buffer
	seen := map[identity]bool{}
	for _, entry := range entries {
		if !s.read(ctx, files, entry, &content) || bytes.IndexByte(content.Bytes(), 0) >= 0 {
			continue
		}
		for _, note := range notesIn(entry.Path, content.Bytes()) {
			if !seen[note.identity()] {
				seen[note.identity()], notes = true, append(notes, note)
			}
		}
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.File, b.File)) })
	return notes, s, cmp.Or(s.outage, ctx.Err())
}

// Forget erases the notes that match, with any heading or file that they leave empty, and counts
// them as [List] does. If it cannot get at some file, it does the others and returns an error.
// match must not use files.
func Forget(ctx context.Context, files scope.Files, match func(Note) bool) (removed int, err error) {
	entries, s, err := findNoteFiles(ctx, files)
	if err != nil {
		return 0, err
	}
	if s.skipped > 0 {
		err = errors.New("a part of the memory folder cannot be read")
	}
	gone := map[identity]bool{}
	for _, entry := range entries {
		notes, failure := forgetIn(ctx, files, entry.Path, match)
		if failure != nil && err == nil {
			err = fmt.Errorf("erase from %s: %w", entry.Path, failure)
		}
		for _, note := range notes {
			gone[note.identity()] = true
		}
	}
	return len(gone), err
}

// errUnchanged ends an Edit that has nothing to write.
var errUnchanged = errors.New("nothing to change")

func forgetIn(ctx context.Context, files scope.Files, name string, match func(Note) bool) ([]Note, error) {
	var gone []Note
	var rest []byte
	err := files.Edit(ctx, name, func(content []byte) ([]byte, error) {
		o, erased := outlineOf(content), map[int]bool{}
		gone = nil
		for i, b := range o.blocks {
			if note := o.note(name, b); !b.heads && match(note) {
				erased[i], gone = true, append(gone, note)
			}
		}
		if len(gone) == 0 {
			return nil, errUnchanged
		}
		rest = o.without(erased)
		return rest, nil
	})
	switch {
	case errors.Is(err, errUnchanged), errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case len(rest) == 0 && name != notesFile:
		// In a conflict the file has new notes, and stays.
		if err := files.Remove(ctx, name); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, scope.ErrConflict) {
			return gone, err
		}
	}
	return gone, nil
}
