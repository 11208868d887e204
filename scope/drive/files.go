package drive

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"parley/scope"
	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// remote is a folder of a volume, and the [scope.Files] of a drive.
type remote struct {
	volume
	scope.Subfolder
	// base is where commands see the volume. Absolute names and links are read as they would be there.
	base string
}

// Files implements [scope.Volume].
func (m *mirror) Files(folder scope.Subfolder) scope.Files {
	return &remote{volume: m.volume, Subfolder: folder, base: m.dir}
}

const maxNameBytes = 255

// inVolume returns the volume's name for one of the folder's, without looking at links.
func (r *remote) inVolume(name string) (string, error) {
	name = filepath.Clean(filepath.FromSlash(name))
	if rel, ok := local.Below(filepath.Join(r.base, r.Name), name); ok {
		name = rel
	}
	_, parts := local.SplitPath(name)
	switch {
	case !filepath.IsLocal(name):
		return "", scope.ErrOutside
	case strings.Contains(name, "\x00"):
		return "", syscall.EINVAL
	case slices.ContainsFunc(parts, func(part string) bool { return len(part) > maxNameBytes }):
		return "", syscall.ENAMETOOLONG
	}
	return path.Join(r.Name, filepath.ToSlash(name)), nil
}

// inFolder undoes [remote.inVolume].
func (r *remote) inFolder(name string) string {
	if name == r.Name {
		return "."
	}
	return strings.TrimPrefix(name, r.Name+"/")
}

// follow returns the link-free form of a name in the volume.
func (r *remote) follow(a *attributes, name string) (string, error) {
	resolved, _, err := local.FollowLinksBy(filepath.Join(r.base, name), func(at string) (string, bool) {
		name, _ := local.Below(r.base, at)
		entry := a.entries[filepath.ToSlash(name)]
		return entry.Target, entry.Kind == scope.Link
	})
	if err != nil {
		return "", err
	}
	name, ok := local.Below(filepath.Join(r.base, r.Name), resolved)
	if !ok {
		return "", scope.OutsideError{Path: resolved}
	}
	return path.Join(r.Name, filepath.ToSlash(name)), nil
}

// resolve returns the volume's link-free name for one of the folder's, and the attributes that say so.
func (r *remote) resolve(ctx context.Context, name string) (string, *attributes, error) {
	name, err := r.inVolume(name)
	if err != nil {
		return "", nil, err
	}
	a, err := r.attributes(ctx)
	if err != nil {
		return "", nil, err
	}
	name, err = r.follow(a, name)
	return name, a, err
}

// examine describes what has a link-free name.
func (r *remote) examine(ctx context.Context, a *attributes, name string) (Object, error) {
	if name != r.Name {
		if object, err := r.drive.Stat(ctx, r.keyOf(name)); !errors.Is(err, fs.ErrNotExist) {
			return object, err
		}
	}
	if r.knownFolder(a, name) {
		return Object{Folder: true}, nil
	}
	for _, err := range r.list(ctx, name, Deep) {
		return Object{Folder: true}, err
	}
	for folder := range above(name) {
		if r.knownFolder(a, folder) {
			break
		}
		if _, err := r.drive.Stat(ctx, r.keyOf(folder)); !errors.Is(err, fs.ErrNotExist) {
			return Object{}, cmp.Or[error](err, syscall.ENOTDIR)
		}
	}
	return Object{}, syscall.ENOENT
}

func (r *remote) knownFolder(a *attributes, name string) bool {
	return a.entries[name].Kind == scope.Folder || (name == r.Name && !r.Sparse)
}

func (r *remote) entryOf(name string, object Object) scope.Entry {
	if object.Folder {
		return scope.Entry{Path: r.inFolder(name), Kind: scope.Folder}
	}
	return scope.Entry{Path: r.inFolder(name), Size: object.Size, Version: object.Version}
}

func (r *remote) Stat(ctx context.Context, name string) (scope.Entry, error) {
	name, a, err := r.resolve(ctx, name)
	if err != nil {
		return scope.Entry{}, err
	}
	object, err := r.examine(ctx, a, name)
	if err != nil {
		return scope.Entry{}, r.noteMissing(name, err)
	}
	return r.entryOf(name, object), nil
}

func (r *remote) noteMissing(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		r.Seen.Record(r.keyOf(name), "")
	}
	return err
}

func (r *remote) List(ctx context.Context, name string) ([]scope.Entry, error) {
	name, a, err := r.resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	found, err := r.children(ctx, a, name)
	if err == nil && len(found) == 0 && !r.knownFolder(a, name) {
		var object Object
		if object, err = r.examine(ctx, a, name); err == nil && !object.Folder { // someone may just have made the folder
			err = scope.ErrNotFolder
		}
	}
	if err != nil {
		return nil, err
	}
	return slices.SortedFunc(maps.Values(found), func(a, b scope.Entry) int { return cmp.Compare(a.Path, b.Path) }), nil
}

// children prefers a deep listing while that takes one request, because some stores go on showing
// a folder in a shallow one after its last object is gone.
func (r *remote) children(ctx context.Context, a *attributes, folder string) (map[string]scope.Entry, error) {
	const onePage = 999
	found, err := r.childrenBy(ctx, a, folder, Deep, onePage)
	if errors.Is(err, scope.ErrTooLarge) {
		return r.childrenBy(ctx, a, folder, Shallow, local.MaxFolderEntries)
	}
	return found, err
}

func (r *remote) childrenBy(ctx context.Context, a *attributes, folder string, depth Depth, limit int) (map[string]scope.Entry, error) {
	found := map[string]scope.Entry{}
	add := func(name string, entry scope.Entry) {
		for parent := range above(name) {
			if parent == folder {
				break
			}
			name, entry = parent, r.entryOf(parent, Object{Folder: true})
		}
		found[name] = entry
	}
	for name, entry := range a.entries {
		if entry.Kind != scope.File && name != folder && inAny(name, folder) {
			add(name, scope.Entry{Path: r.inFolder(name), Kind: entry.Kind})
		}
	}
	for object, err := range r.list(ctx, folder, depth) {
		if limit--; err != nil || limit < 0 {
			return nil, cmp.Or(err, scope.ErrTooLarge)
		}
		add(object.Key, r.entryOf(object.Key, object))
	}
	return found, nil
}

func (r *remote) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	// No object lies behind a link, so one that has this very name is the file, at the cost of one request.
	direct, err := r.inVolume(name)
	if err != nil {
		return nil, err
	}
	if body, err := r.open(ctx, direct); !errors.Is(err, fs.ErrNotExist) {
		return body, err
	}
	name, a, err := r.resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	if object, err := r.examine(ctx, a, name); err != nil || object.Folder {
		return nil, cmp.Or(r.noteMissing(name, err), scope.ErrFolder)
	}
	return r.open(ctx, name)
}

func (r *remote) open(ctx context.Context, name string) (io.ReadCloser, error) {
	if name == r.Name {
		return nil, syscall.ENOENT
	}
	body, object, err := r.drive.Open(ctx, r.keyOf(name), "")
	if err == nil {
		r.Seen.Record(r.keyOf(name), object.Version)
	}
	return body, err
}

// OpenListed serves [scope.OpenListed].
func (r *remote) OpenListed(ctx context.Context, entry scope.Entry) (io.ReadCloser, error) {
	name, err := r.inVolume(entry.Path)
	if err != nil {
		return nil, err
	}
	body, _, err := r.drive.Open(ctx, r.keyOf(name), entry.Version)
	return body, err
}

// writable returns the key and the present version of a file that may be replaced. A missing one has
// its key, and [io/fs.ErrNotExist].
func (r *remote) writable(ctx context.Context, name string) (key string, now scope.Version, err error) {
	if r.ReadOnly {
		return "", "", scope.ErrReadOnly
	}
	name, a, err := r.resolve(ctx, name)
	if err != nil {
		return "", "", err
	}
	object, err := r.examine(ctx, a, name)
	switch {
	case object.Folder && err == nil, name == r.Name:
		err = scope.ErrFolder
	case err == nil && a.entries[name].ReadOnly:
		err = fs.ErrPermission
	}
	return r.keyOf(name), object.Version, err
}

// Write does not try again after a conflict, since only the caller can know whether the other version matters.
func (r *remote) Write(ctx context.Context, name string, content []byte) error {
	if strings.HasSuffix(name, "/") {
		return scope.ErrFolder
	}
	key, now, err := r.writable(ctx, name)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case now != "" && r.Seen.Differs(key, now):
		return scope.ErrConflict
	}
	if now, err = r.put(ctx, key, content, now); err == nil {
		r.Seen.Record(key, now)
	}
	return err
}

func (r *remote) put(ctx context.Context, key string, content []byte, over scope.Version) (scope.Version, error) {
	if len(content) > local.MaxFileBytes {
		return "", scope.ErrTooLarge
	}
	return r.drive.Put(ctx, key, section(content), over)
}

func (r *remote) Edit(ctx context.Context, name string, change func([]byte) ([]byte, error)) error {
	key, _, err := r.writable(ctx, name)
	if err != nil {
		return err
	}
	return retryConflicts(ctx, func() error {
		content, read, err := readObject(ctx, r.drive, key, local.MaxFileBytes)
		if err != nil {
			return err
		}
		if content, err = change(content); err != nil {
			return err
		}
		written, err := r.put(ctx, key, content, read)
		// An edit shows the turn nothing of what others have changed since it read the file.
		if err == nil && !r.Seen.Differs(key, read) {
			r.Seen.Record(key, written)
		}
		return err
	})
}

func (r *remote) Remove(ctx context.Context, name string) error {
	folder, base := path.Split(path.Clean(name))
	switch {
	case base == ".":
		return scope.ErrFolder
	case base == "", base == "..":
		return scope.ErrOutside
	case r.ReadOnly:
		return scope.ErrReadOnly
	}
	folder, a, err := r.resolve(ctx, folder)
	if out, ok := errors.AsType[scope.OutsideError](err); ok {
		return scope.OutsideError{Path: path.Join(out.Path, base)}
	} else if err != nil {
		return err
	}
	name = path.Join(folder, base)
	if a.entries[name].Kind != scope.Link {
		if err := r.removeObject(ctx, a, name); err != nil {
			return err
		}
	}
	_, err = r.updateAttributes(ctx, func(a *attributes) bool {
		_, changed := a.entries[name]
		delete(a.entries, name)
		if folder != r.Name && !r.knownFolder(a, folder) { // it stays, though it may be empty now
			a.entries[folder], changed = folderAttribute, true
		}
		return changed
	})
	return err
}

// removeObject deletes a file, and refuses a folder that holds anything.
func (r *remote) removeObject(ctx context.Context, a *attributes, name string) error {
	object, err := r.examine(ctx, a, name)
	switch key := r.keyOf(name); {
	case err != nil:
		return err
	case object.Folder:
		if found, err := r.children(ctx, a, name); err != nil || len(found) > 0 {
			return cmp.Or[error](err, syscall.ENOTEMPTY)
		}
		return nil
	case r.Seen.Differs(key, object.Version):
		return scope.ErrConflict
	default:
		return r.drive.Remove(ctx, key, object.Version)
	}
}

// Instructs follows the same rules as on disk.
func (r *remote) Instructs(ctx context.Context, name string) (bool, error) {
	resolved, a, err := r.resolve(ctx, name)
	if err != nil || !r.Workspace {
		return false, err
	}
	for link, entry := range a.entries {
		if entry.Kind == scope.Link && names.IsInstruction(path.Base(link)) && !slices.ContainsFunc(strings.Split(link, "/"), scope.Bulky) {
			if target, err := r.follow(a, link); err == nil && strings.EqualFold(target, resolved) {
				return true, nil
			}
		}
	}
	var failure error
	exists := func(name string) bool {
		name = path.Join(r.Name, name)
		_, err := r.drive.Stat(ctx, r.keyOf(name))
		if !errors.Is(err, fs.ErrNotExist) {
			failure = cmp.Or(failure, err)
		}
		return err == nil || a.entries[name].Kind != scope.File
	}
	resolved = r.inFolder(resolved)
	instructs := names.HasInstruction(name) || names.HasInstruction(resolved) || names.InSkills(resolved, exists)
	return instructs, failure
}

// Create implements [scope.Volume].
func (v volume) Create(ctx context.Context, name string, content []byte) error {
	_, err := v.drive.Put(ctx, v.keyOf(name), section(content), "")
	if errors.Is(err, scope.ErrConflict) {
		return fs.ErrExist
	}
	return err
}

// Prune implements [scope.Volume].
func (v volume) Prune(ctx context.Context, folder string, choose func([]scope.SavedFile) []string) {
	var files []scope.SavedFile
	versions := map[string]scope.Version{}
	for object, err := range v.list(ctx, folder, Shallow) {
		if err != nil || len(files) == local.MaxFolderEntries {
			break
		} else if name := path.Base(object.Key); !object.Folder {
			files, versions[name] = append(files, scope.SavedFile{Name: name, Size: object.Size, Modified: object.Modified}), object.Version
		}
	}
	var removing errgroup.Group
	removing.SetLimit(transfersAtOnce)
	for _, name := range choose(files) {
		removing.Go(func() error { return v.drive.Remove(ctx, v.keyOf(path.Join(folder, name)), versions[name]) })
	}
	_ = removing.Wait() // the next file tries again
}
