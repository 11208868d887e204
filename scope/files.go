package scope

import (
	"context"
	"errors"
	"io"

	"parley/scope/internal/local"
)

// Files is a folder such as a workspace, and the only way to its files. It is safe for concurrent use.
//
// A name is relative to the folder, with slashes; "" and "." are the folder itself. No name reaches
// anything outside it, except as [Scope.Files] says. Errors hold no path, so they may be shown to
// a model. A missing file is [io/fs.ErrNotExist].
type Files interface {
	// Stat describes what a name leads to.
	Stat(ctx context.Context, name string) (Entry, error)
	// List returns a folder's entries in the order of their names. It does not follow links among them.
	List(ctx context.Context, name string) ([]Entry, error)
	// Open reads a regular file. Reading fails once ctx has ended.
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// Write creates or replaces a file in one step, and creates the folders above it. On a drive it
	// fails with [ErrConflict] rather than replace a version that is newer than the one that was [Seen].
	Write(ctx context.Context, name string, content []byte) error
	// Edit replaces a file with what change makes of it. No other Write or Edit comes in between;
	// on a drive, change is called again if one has.
	Edit(ctx context.Context, name string, change func(content []byte) ([]byte, error)) error
	// Remove deletes a file, an empty folder, or a link and not what it leads to.
	Remove(ctx context.Context, name string) error
	// Instructs reports whether writing to name would change what an agent is told to do.
	Instructs(ctx context.Context, name string) (bool, error)
}

// Entry describes one thing in a workspace.
type Entry struct {
	// Path is a name that leads to it from the top of the workspace.
	Path string
	Kind Kind
	Size int64
	// Version is set for a file on a drive.
	Version Version
}

// Kind is the sort of thing that an [Entry] is.
type Kind int

// The kinds of entry.
const (
	File Kind = iota
	Folder
	Link
	Special // a pipe, socket or device
)

// What a method of [Files] may refuse with.
var (
	ErrOutside   = errors.New("the path leads outside the workspace")
	ErrFolder    = local.ErrFolder
	ErrNotFolder = local.ErrNotFolder
	ErrSpecial   = local.ErrSpecial
	ErrReadOnly  = errors.New("the path can only be read")
	ErrTooLarge  = local.ErrTooLarge
)

// listedOpener is a folder that can save a request by knowing an entry's version.
type listedOpener interface {
	OpenListed(ctx context.Context, entry Entry) (io.ReadCloser, error)
}

// OpenListed is [Files.Open] for an entry that List has just returned. It may read the file as it was
// then, which lets a search take it from a drive's cache.
func OpenListed(ctx context.Context, files Files, entry Entry) (io.ReadCloser, error) {
	if opener, ok := files.(listedOpener); ok && entry.Version != "" {
		return opener.OpenListed(ctx, entry)
	}
	return files.Open(ctx, entry.Path)
}
