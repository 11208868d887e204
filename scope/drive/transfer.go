package drive

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"parley/scope"
	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// volumePatterns match the keys of all volumes.
var volumePatterns = []string{
	path.Join(names.Users, "*", names.Workspace), path.Join(names.Users, "*", names.Memory, "*"),
	path.Join(names.Rooms, "*", names.Memory, "*"), path.Join(names.Threads, "*", names.UserData),
}

// LocalFolders returns the folders in stateDir that a drive would keep, as paths from there.
func LocalFolders(stateDir string) (folders []string) {
	for _, pattern := range volumePatterns {
		matches, _ := fs.Glob(os.DirFS(stateDir), pattern) // the pattern is valid
		folders = append(folders, slices.DeleteFunc(matches, func(key string) bool { return !local.IsFolder(filepath.Join(stateDir, key)) })...)
	}
	return folders
}

// Import stores one of the [LocalFolders] on the drive, and then deletes it. It replaces
// nothing: where the drive has another version, both are kept, and a note says so.
func (d *Drive) Import(ctx context.Context, folder string) (files int, notes []string, err error) {
	dir := filepath.Join(d.stateDir, folder)
	err = d.transfer(folder, local.RealOrGiven(dir), func(x *syncPass) error {
		defer func() { notes = x.index.Untold }()
		err := x.push(ctx)
		for _, entry := range x.local {
			if entry.attribute.Kind == scope.File {
				files++
			}
		}
		return err
	})
	if err == nil {
		err = local.Erase(filepath.Split(dir))
	}
	for parent := range above(folder) {
		_ = os.Remove(filepath.Join(d.stateDir, parent)) // unless it holds more
	}
	return files, notes, err
}

// Download copies all that the drive has into a new folder, as it would lie in stateDir.
func (d *Drive) Download(ctx context.Context, dir string) error {
	volumes := map[string]bool{}
	for _, top := range []string{names.Users, names.Rooms, names.Threads} {
		for object, err := range d.List(ctx, top, Deep) {
			if err != nil {
				return err
			} else if key, ok := volumeOf(object.Key); ok {
				volumes[key] = true
			}
		}
	}
	for key := range volumes {
		if err := d.transfer(key, filepath.Join(dir, key), func(x *syncPass) error {
			a, err := x.attributes(ctx)
			if err != nil {
				return err
			}
			return x.pull(ctx, a)
		}); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return os.MkdirAll(dir, local.PrivateFolder)
}

// volumeOf returns the volume that an object is in, or has the attributes of.
func volumeOf(key string) (volume string, ok bool) {
	parts := strings.Split(key, "/")
	for _, pattern := range volumePatterns {
		volume = strings.TrimSuffix(strings.Join(parts[:min(strings.Count(pattern, "/")+1, len(parts))], "/"), attributesEnding)
		if ok, _ = path.Match(pattern, volume); ok && isPlain(volume) { // the pattern is valid
			return volume, true
		}
	}
	return "", false
}

// transfer is a sync with a folder that is no copy, and so has neither an index nor a lock.
func (d *Drive) transfer(key, dir string, work func(*syncPass) error) error {
	x := &syncPass{mirror: d.mirror(key), index: &index{Entries: map[string]indexed{}}}
	x.dir, x.erasable = dir, nil
	var err error
	if x.tree, err = openTree(dir); err != nil {
		return err
	}
	return cmp.Or(work(x), x.tree.root.Close())
}
