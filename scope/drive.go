package scope

import (
	"context"
	"errors"
	"sync"
)

// Drive keeps the folders of people, rooms and sessions in stateDir's place, for several nodes to share.
// A key is the path that a folder would have in stateDir, with slashes. It is safe for concurrent use.
type Drive interface {
	// Volume returns a person's workspace, a session's files, or an agent's memory of someone.
	Volume(key string) Volume
	// EraseSession and ErasePerson do the drive's part of the [Storage] methods of those names.
	EraseSession(ctx context.Context, key string) error
	ErasePerson(ctx context.Context, key string) error
}

// Volume is one folder on a [Drive]. Its errors hold no path.
type Volume interface {
	// Files returns a part of it for the file tools, which need no local copy.
	Files(folder Subfolder) Files
	// Create stores a new file. If the name is taken, it fails with [io/fs.ErrExist].
	Create(ctx context.Context, name string, content []byte) error
	// Prune deletes the files of a folder that choose names, as far as it can.
	Prune(ctx context.Context, folder string, choose func([]SavedFile) []string)
	// Dir returns the real path of the local copy, which commands work on.
	Dir() string
	// Sync updates the copy and calls run. However that ends, it calls repair and writes the copy back.
	// If optional, run is called while the drive is down too. The notes are sentences for the model.
	Sync(ctx context.Context, optional bool, run, repair func()) (notes []string, err error)
}

// Subfolder describes a part of a [Volume].
type Subfolder struct {
	// Name is its path in the volume, or ".".
	Name string
	Seen *Seen
	// Sparse says that it does not exist until something is written to it.
	Sparse              bool
	ReadOnly, Workspace bool
}

// OutsideError is [ErrOutside] for a name whose links on a drive lead to a path that another folder may hold.
type OutsideError struct{ Path string }

func (OutsideError) Error() string { return ErrOutside.Error() }
func (OutsideError) Unwrap() error { return ErrOutside }

// Version changes with a file's content.
type Version string

// What [Files] on a drive may fail with besides.
var (
	ErrConflict  = errors.New("someone else has changed the file meanwhile, so it was left as it is")
	ErrDriveDown = errors.New("the drive that holds the files is unavailable")
)

// OnDrive returns the same agent's scope with the folders of people, rooms and sessions on a drive,
// unless that is nil. Its agentDir and configured workspace stay on this machine.
func (s *Scope) OnDrive(drive Drive) *Scope {
	moved := *s
	moved.drive = drive
	return &moved
}

// Seen remembers which version of each file on a drive a turn has last read or written, so that the
// turn replaces none that it has not seen. The zero value is ready to use, and nil remembers nothing.
type Seen struct {
	mu sync.Mutex
	// versions has an empty one for a file that was found missing.
	versions map[string]Version
}

const maxSeenVersions = 10_000

// Record notes the version that a turn has read or written.
func (s *Seen) Record(key string, version Version) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.versions == nil {
		s.versions = map[string]Version{}
	}
	if _, known := s.versions[key]; known || len(s.versions) < maxSeenVersions {
		s.versions[key] = version
	}
}

// Differs reports whether the turn has seen a file, and as something else.
func (s *Seen) Differs(key string, now Version) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	version, known := s.versions[key]
	return known && version != now
}

// forget is for after a command, which may have read or written anything.
func (s *Seen) forget() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.versions = nil
}
