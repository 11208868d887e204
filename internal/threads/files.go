package threads

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"time"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/internal/store"
	"parley/scope"
)

// The bounds of one upload, which are those of a message in a chat.
const (
	MaxUploadFiles = 10
	MaxUploadBytes = 20 << 20
)

const (
	maxListed         = 1000
	maxPendingUploads = 50
)

// File is a regular file in a [Folder].
type File = store.File

// Folder is a thread's uploads or its outputs.
type Folder struct {
	files scope.Files
	top   string
}

// folders works without the agent too: a thread's files outlast it.
func (s *Service) folders(thread store.Thread) (agent *scope.Scope, conversation scope.Conversation) {
	record := thread.Session
	agents := s.Setup().Agents
	owner, known := agents.Loaded(record.Agent)
	if !known {
		owner, _ = agents.Loaded(agents.Default)
	}
	if conversation.Session = string(record.Folder); record.Place.Direct {
		conversation.Owner = record.Owner
	}
	return owner.Scope(), conversation
}

func (s *Service) foldersOf(thread store.Thread) (uploads, outputs Folder) {
	agent, conversation := s.folders(thread)
	uploadsPath, outputsPath := agent.Folders(conversation)
	return Folder{agent.Files(conversation), uploadsPath}, Folder{agent.Files(conversation), outputsPath}
}

// Folders returns a thread's.
func (s *Service) Folders(ctx context.Context, user User, id string) (uploads, outputs Folder, err error) {
	thread, err := s.find(ctx, user, id)
	if err == nil {
		uploads, outputs = s.foldersOf(thread)
	}
	return uploads, outputs, err
}

// Outputs returns the folder of the files that the thread's tools have written.
func (s Snapshot) Outputs() Folder {
	_, outputs := s.service.foldersOf(s.Thread)
	return outputs
}

// List returns the first files at any depth. It follows no link, and passes over what it cannot read,
// but not over a drive that is away.
func (f Folder) List(ctx context.Context) (found []File, _ error) {
	budget := 10 * maxListed // of entries, since folders may be empty
	for pending := []string{"."}; len(pending) > 0; pending = pending[1:] {
		entries, err := f.files.List(ctx, path.Join(f.top, pending[0]))
		if errors.Is(err, scope.ErrDriveDown) {
			return found, err
		}
		for _, entry := range entries {
			if budget--; budget < 0 || len(found) == maxListed {
				return found, nil
			}
			switch name := path.Join(pending[0], path.Base(entry.Path)); entry.Kind {
			case scope.File:
				found = append(found, File{Name: name, Size: entry.Size})
			case scope.Folder:
				pending = append(pending, name)
			}
		}
	}
	return found, ctx.Err()
}

// Open reads a file that List shows. Any other name could lead into a workspace that others share.
func (f Folder) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	if err := f.find(ctx, name); err != nil {
		return nil, err
	}
	file, err := f.files.Open(ctx, path.Join(f.top, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoFile
	}
	return file, err
}

func (f Folder) find(ctx context.Context, name string) error {
	files, err := f.List(ctx)
	if err == nil && !slices.ContainsFunc(files, func(file File) bool { return file.Name == name }) {
		return ErrNoFile
	}
	return err
}

// Upload stores the files that next returns until it fails with [io.EOF]: all of them, or none. The
// thread's next run is told of them. A second request with the same key returns the files of the first.
func (s *Service) Upload(ctx context.Context, user User, id, key string, next func() (name string, content io.Reader, err error)) (saved []File, err error) {
	thread, err := s.find(ctx, user, id)
	if err != nil {
		return nil, err
	} else if thread.User == "" {
		return nil, ErrReadOnly
	} else if earlier, repeats := done(thread, key); repeats {
		return earlier.Files, nil
	}
	room, err := txn.Read(ctx, s.Router.DB(), func(tx Tx) (int64, error) { return s.roomFor(tx, user) })
	agent, conversation := s.folders(thread)
	files := agent.Files(conversation)
	var (
		paths     []string
		earlier   store.Request
		overtaken bool // by the same request
	)
	for err == nil {
		var entry scope.Entry
		if entry, err = saveNext(ctx, agent, conversation, min(room, MaxUploadBytes), next); entry.Path != "" {
			room -= entry.Size
			paths, saved = append(paths, entry.Path), append(saved, File{Name: path.Base(entry.Path), Size: entry.Size})
		} else if errors.Is(err, scope.ErrTooLarge) && room < MaxUploadBytes {
			err = s.storageFull()
		}
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a body that broke off
		err = s.update(ctx, user, id, func(c Change, thread *store.Thread) error {
			if earlier, overtaken = done(*thread, key); overtaken {
				saved = earlier.Files
				return nil
			}
			noteDone(thread, store.Request{Key: key, Files: saved})
			return s.noteUploads(c, user, thread, saved)
		})
	}
	if err != nil || overtaken {
		for _, name := range paths {
			_ = files.Remove(context.WithoutCancel(ctx), name) // the first failure is the one to report
		}
	}
	return saved, err
}

// noteUploads looks at the user's storage again, since other uploads may have come meanwhile.
func (s *Service) noteUploads(c Change, user User, thread *store.Thread, saved []File) error {
	for _, file := range saved {
		thread.Uploads = append(thread.Uploads, file.Name)
		upload := store.Upload{Folder: thread.Session.Folder, Name: file.Name}
		if err := c.Holdings().AddUpload(user.Name, upload, max(file.Size, leastFileBytes)); err != nil {
			return err
		}
	}
	thread.Uploads = thread.Uploads[max(len(thread.Uploads)-maxPendingUploads, 0):]
	return s.checkStorage(c, user)
}

func saveNext(ctx context.Context, agent *scope.Scope, c scope.Conversation, limit int64, next func() (string, io.Reader, error)) (scope.Entry, error) {
	name, content, err := next()
	if err != nil {
		return scope.Entry{}, err
	}
	saved, err := agent.SaveUpload(ctx, c, name, content, limit)
	if err != nil {
		return scope.Entry{}, err
	}
	entry, err := agent.Files(c).Stat(ctx, saved)
	entry.Path = saved
	return entry, err
}

// RemoveUpload deletes one.
func (s *Service) RemoveUpload(ctx context.Context, user User, id, name string) error {
	var uploads Folder
	upload := store.Upload{Name: name}
	if err := s.update(ctx, user, id, func(_ Change, thread *store.Thread) error {
		uploads, _ = s.foldersOf(*thread)
		upload.Folder = thread.Session.Folder
		thread.Uploads = slices.DeleteFunc(thread.Uploads, func(pending string) bool { return pending == name })
		return nil
	}); err != nil {
		return err
	}
	err := uploads.find(ctx, name)
	if err == nil {
		err = uploads.files.Remove(ctx, path.Join(uploads.top, name))
	}
	if err != nil && !errors.Is(err, ErrNoFile) { // one that a command has deleted must stop counting too
		return err
	}
	return cmp.Or(txn.Update(ctx, s.Router.DB(), func(tx Tx) error { return tx.Holdings().RemoveUploads(upload) }), err)
}

// leastFileBytes is what a file counts for at least, since an empty one takes room too.
const leastFileBytes = 4 << 10

// roomFor returns how many more bytes a user may store, or [ErrStorageFull] if they have too many.
func (s *Service) roomFor(tx Tx, user User) (int64, error) {
	limit := int64(min(s.Setup().Limits.StorageMibPerUser, math.MaxInt32)) << 20
	if limit <= 0 || user.Operator {
		return math.MaxInt64, nil
	}
	held, err := tx.Holdings().Bytes(user.Name)
	if err == nil && held > limit {
		err = s.storageFull()
	}
	return limit - held, err
}

// checkStorage comes after a change, which its error takes back.
func (s *Service) checkStorage(c Change, user User) error {
	_, err := s.roomFor(c, user)
	return err
}

func (s *Service) storageFull() error {
	return fmt.Errorf("%w of %d MiB; delete some threads or uploads", ErrStorageFull, s.Setup().Limits.StorageMibPerUser)
}

// Artifacts returns those of the log, named by their paths.
func (s Snapshot) Artifacts() (files []File) {
	for _, artifact := range session.ArtifactsIn(s.Log) {
		files = append(files, File{Name: artifact.Path, Size: int64(artifact.Size)})
	}
	return files
}

// OpenArtifact reads an artifact that any of a thread's checkpoints has, or else a file in its outputs.
func (s *Service) OpenArtifact(ctx context.Context, user User, id, path string) (io.ReadCloser, error) {
	thread, err := s.find(ctx, user, id)
	if err != nil {
		return nil, err
	}
	for _, holder := range append([]session.ID{thread.Session.ID}, thread.Earlier...) {
		content, err := txn.Read(ctx, s.Router.DB(), func(tx Tx) ([]byte, error) { return tx.Artifacts().Content(holder, path) })
		if !errors.Is(err, state.ErrNotFound) {
			return io.NopCloser(bytes.NewReader(content)), err
		}
	}
	_, outputs := s.foldersOf(thread)
	return outputs.Open(ctx, path)
}

// Linked returns the page that the secret of a link leads to, or [ErrNoFile].
func (s *Service) Linked(ctx context.Context, secret string) ([]byte, error) {
	page, err := txn.Read(ctx, s.Router.DB(), func(tx Tx) ([]byte, error) { return tx.Artifacts().Linked(secret, time.Now()) })
	if errors.Is(err, state.ErrNotFound) {
		return nil, ErrNoFile
	}
	return page, err
}
