package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"parley/scope"
	"parley/scope/internal/local"
)

// view is the files that a command sees, the same under either backend. Nothing in it is ever covered
// up: a folder with something hidden inside is given as its other entries, one by one.
type view struct {
	// grants come parents first.
	grants []grant
	// links maps the path of a symbolic link that no grant may hold to its target.
	links  map[string]string
	hidden []string
}

// grant is a file, or a folder with all that is in it.
type grant struct {
	path     string
	writable bool
	// optional lets the command run without it.
	optional bool
	// file pins what the path named when it was checked.
	file *os.File
}

// view opens what the job may see. The caller closes the view's files.
func (j job) view() (*view, error) {
	shown, private := programFolders, []string(nil)
	if !j.Bare {
		shown, private = systemPaths()
	}
	v := &view{links: map[string]string{}}
	for _, path := range j.Hidden {
		v.hidden = append(v.hidden, resolve(path))
	}
	writable := slices.Concat([]string{j.Reach.Workspace, j.Scratch.home()}, j.Reach.Writable)
	for _, path := range writable {
		if err := v.addWritable(path); err != nil {
			return nil, err
		}
	}
	for _, path := range j.Reach.ReadOnly {
		v.addReadOnly(grant{path: path})
	}
	// Each backend has its own way with /proc and /dev.
	v.hidden = slices.Concat(v.hidden, private, []string{"/proc", "/dev"})
	for _, path := range slices.Concat(shown, j.Shared) {
		v.addShared(filepath.Clean(path), writable)
	}
	return v, v.open()
}

// shows reports whether every command's view has the file at a path.
func (s *Sandbox) shows(path, workspace string) bool {
	named := slices.Concat(shownOfSystem(), s.settings.ReadOnlyPaths)
	var shown []string
	for _, name := range named {
		shown = append(shown, resolve(name))
	}
	seen := func(path string) bool {
		hides := func(hidden string) bool { return holds(resolve(hidden), path) }
		return inside(shown, path) && !slices.ContainsFunc(s.hidden, hides) || workspace != "" && holds(resolve(workspace), path)
	}
	// Bubblewrap leaves out the links that are not shown, but for those that a shown path is named by.
	lost := func(link string) bool {
		return s.backend.Mode == Bubblewrap && !seen(link) && !slices.ContainsFunc(named, func(name string) bool { return holds(link, name) })
	}
	target, links, err := local.FollowLinks(path)
	return err == nil && seen(target) && !slices.ContainsFunc(links, lost)
}

var shownOfSystem = sync.OnceValue(func() []string {
	shown, _ := systemPaths()
	return shown
})

// addWritable refuses a folder with something hidden inside, which a command could move into sight.
func (v *view) addWritable(path string) error {
	for _, hidden := range v.hidden {
		if _, err := os.Lstat(hidden); err == nil && scope.Contains(path, hidden) {
			return fmt.Errorf("no command can run in %s, as it holds %s, which commands must not see", path, hidden)
		}
	}
	v.grants = append(v.grants, grant{path: path, writable: true})
	return nil
}

// addShared adds a path of the system's or the operator's, which may lead through links.
func (v *view) addShared(name string, writable []string) {
	path, err := filepath.EvalSymlinks(name)
	if err != nil || inside(v.hidden, path) {
		return
	}
	// What a command can write to it sees anyway, and it may have left a link there.
	for step := name; step != filepath.Dir(step); step = filepath.Dir(step) {
		if inside(writable, resolve(step)) {
			return
		}
	}
	if path != name {
		v.links[name] = path
	}
	v.addReadOnly(grant{path: path, optional: true})
}

func (v *view) addReadOnly(g grant) {
	if slices.Contains(v.hidden, g.path) {
		return
	}
	if !slices.ContainsFunc(v.hidden, func(hidden string) bool { return holds(g.path, hidden) }) {
		v.grants = append(v.grants, g)
		return
	}
	entries, _ := os.ReadDir(g.path)
	for _, entry := range entries {
		path := filepath.Join(g.path, entry.Name())
		switch entry.Type() {
		case fs.ModeDir, 0:
			v.addReadOnly(grant{path: path, optional: true})
		case fs.ModeSymlink:
			if target, err := os.Readlink(path); err == nil {
				v.links[path] = target
			}
		}
	}
}

// open pins the grants, and drops those that the folder around them makes needless.
func (v *view) open() error {
	wanted := v.grants
	slices.SortStableFunc(wanted, func(a, b grant) int { return strings.Compare(a.path, b.path) })
	v.grants = nil
	for _, g := range wanted {
		if v.has(g) {
			continue
		}
		var err error
		if g.file, err = openReal(g.path); err == nil {
			v.grants = append(v.grants, g)
		} else if !g.optional {
			closeAll(v.files())
			return err
		}
	}
	return nil
}

func (v *view) has(g grant) bool {
	for _, outer := range slices.Backward(v.grants) {
		if holds(outer.path, g.path) {
			return outer.writable == g.writable
		}
	}
	return false
}

func (v *view) files() []*os.File {
	var files []*os.File
	for _, g := range v.grants {
		files = append(files, g.file)
	}
	return files
}

// openReal fails if the path leads through a link, as when another command has just swapped one in.
func openReal(path string) (*os.File, error) {
	file, err := os.OpenFile(path, unix.O_PATH, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := os.Readlink(descriptorPath(file)); err != nil || opened != filepath.Clean(path) {
		_ = file.Close()
		return nil, fmt.Errorf("%s leads through a symbolic link", path)
	}
	return file, nil
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path = filepath.Clean(path); path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

func inside(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return holds(folder, path) })
}

// holds reports whether path is folder or lies in it, by the spelling of two clean paths.
func holds(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}
