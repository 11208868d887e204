package drive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"parley/scope"
	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// CopiesFolder is where in stateDir a node keeps the copies of a drive's folders that its commands work on.
const CopiesFolder = "drive"

const (
	recordsName = "records"
	// The endings of a copy's records, which lie where no command reaches.
	indexEnding = ".index"
	// unsavedEnding exists from before a command begins until all that it changed is on the drive.
	// A copy without it is disposable.
	unsavedEnding = ".unsaved"
	// lockEnding is held by whoever compares, fills or deletes the copy.
	lockEnding = ".lock"
	// useEnding is shared by the commands that are running. It is taken only while lockEnding is held.
	useEnding = ".use"
)

// mirror is a volume with its copy on this machine. Several processes may share it.
type mirror struct {
	volume
	// dir is the real path of the copy.
	dir string
	// records is the path of the copy's records, but for their endings.
	records string
	// erasable are the folders that an erasure of the volume empties.
	erasable []string
}

func (d *Drive) mirror(key string) *mirror {
	copies := local.RealOrGiven(filepath.Join(d.stateDir, CopiesFolder))
	m := &mirror{
		volume: volume{drive: d, key: key}, dir: filepath.Join(copies, key),
		records: filepath.Join(copies, recordsName, strings.ReplaceAll(key, "/", "+")), erasable: []string{"."},
	}
	if path.Dir(path.Dir(key)) == names.Users {
		m.starters, m.erasable = names.PersonalFolders, []string{names.Uploads, names.OwnOutputs}
	}
	return m
}

// Volume implements [scope.Drive].
func (d *Drive) Volume(key string) scope.Volume { return d.mirror(key) }

// Dir implements [scope.Volume].
func (m *mirror) Dir() string { return m.dir }

// index is what the copy and the volume had in common when they were last compared.
type index struct {
	Epoch   string
	Entries map[string]indexed
	// Untold are the notes that no command's result has carried yet.
	Untold []string
}

type indexed struct {
	Item item
	Sum  [sha256.Size]byte
	// Stamp saves reading a file that still has it. It is zero if it could not be trusted.
	Stamp stamp
}

func (x *index) drop(folders ...string) {
	maps.DeleteFunc(x.Entries, func(name string, _ indexed) bool { return inAny(name, folders...) })
}

func (m *mirror) unsaved() bool {
	_, err := os.Stat(m.records + unsavedEnding)
	return !errors.Is(err, fs.ErrNotExist)
}

// loadIndex returns an empty one for a copy that is gone, which must not pass for a deletion of every
// file. An empty index loses nothing: what the drive has already is recognized by its content.
func (m *mirror) loadIndex() *index {
	x := &index{}
	if text, err := os.ReadFile(m.records + indexEnding); err != nil || !local.IsFolder(m.dir) || gob.NewDecoder(bytes.NewReader(text)).Decode(x) != nil {
		x = &index{}
	}
	if x.Entries == nil {
		x.Entries = map[string]indexed{}
	}
	return x
}

func (m *mirror) saveIndex(x *index) error {
	var text bytes.Buffer
	draft := m.records + indexEnding + ".tmp"
	if err := cmp.Or(gob.NewEncoder(&text).Encode(x), os.WriteFile(draft, text.Bytes(), local.PrivateFile)); err != nil {
		return err
	}
	return os.Rename(draft, m.records+indexEnding)
}

// locked runs work while nobody else compares, fills or deletes the copy.
func (m *mirror) locked(ctx context.Context, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(m.records), local.PrivateFolder); err != nil {
		return local.WithoutPaths(err)
	}
	for {
		lock := flock.New(m.records + lockEnding)
		if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
			return local.WithoutPaths(err)
		}
		// Its last holder may have deleted it along with the copy.
		held, err := lock.Stat()
		if named, _ := os.Stat(lock.Path()); err != nil || os.SameFile(held, named) {
			defer local.Release(lock)
			if err != nil {
				return local.WithoutPaths(err)
			}
			return work()
		}
		local.Release(lock)
	}
}

// inUse reports whether a command is running in the copy.
func (m *mirror) inUse() bool {
	use := flock.New(m.records + useEnding)
	defer local.Release(use)
	free, _ := use.TryLock() // in doubt, the copy is left alone
	return !free
}

// discard deletes the copy. The index goes first, so that after a crash no file seems to have been deleted by a command.
func (m *mirror) discard() error {
	if err := cmp.Or(removeIfThere(m.records+unsavedEnding), removeIfThere(m.records+indexEnding)); err != nil {
		return err
	}
	// Each mirror is the only one in the folder above it.
	return local.Erase(filepath.Split(filepath.Dir(m.dir)))
}

// removeWithRecords deletes the copy with all its records. It is the last thing that the lock's holder does.
func (m *mirror) removeWithRecords() error {
	if err := m.discard(); err != nil {
		return err
	}
	return errors.Join(removeIfThere(m.records+useEnding), removeIfThere(m.records+lockEnding))
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// syncPass is one comparison of a copy with its volume, under the lock.
type syncPass struct {
	*mirror
	index *index
	tree  tree
	// local is what the last scan found, and dirty are the names in which it differs from the index.
	local map[string]scanned
	dirty map[string]bool
}

// withSyncPass opens the copy for work, and keeps the index, however that ends.
func (m *mirror) withSyncPass(work func(*syncPass) error) error {
	x := &syncPass{mirror: m, index: m.loadIndex()}
	var err error
	if x.tree, err = openTree(m.dir); err != nil {
		return local.WithoutPaths(err)
	}
	defer local.Release(x.tree.root)
	err = work(x)
	return cmp.Or(err, local.WithoutPaths(m.saveIndex(x.index)))
}

// applyErasure empties what has been erased on the drive since the last sync, and reports whether there was any.
func (x *syncPass) applyErasure(a *attributes) (erased bool, err error) {
	if erased = x.index.Epoch != "" && x.index.Epoch != a.epoch; erased {
		if err := x.dropErasable(); err != nil {
			return true, err
		}
	}
	x.index.Epoch = a.epoch
	return erased, nil
}

func (x *syncPass) dropErasable() error {
	x.index.drop(x.erasable...)
	x.index.Untold = nil
	entries, err := fs.ReadDir(x.tree.root.FS(), ".")
	for _, entry := range entries {
		if inAny(entry.Name(), x.erasable...) {
			err = cmp.Or(err, local.Erase(x.dir, entry.Name()))
		}
	}
	return local.WithoutPaths(err)
}
