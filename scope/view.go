package scope

import (
	"context"
	"errors"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// Files returns the workspace of a conversation: the configured one, else the owner's, else the
// thread's. Its names also reach the conversation's uploads and outputs and, for reading, its saved
// tool output and the skills' own files, by the paths that work in a command. A folder is made when
// it is first used.
func (s *Scope) Files(c Conversation) Files { return view{s, s.layout(c), c.Seen} }

// view is all that a conversation's file tools reach.
type view struct {
	scope  *Scope
	layout layout
	seen   *Seen
}

// area is one folder of a view.
type area struct {
	Files
	// prefix leads to it from the workspace.
	prefix string
}

// sideFolder is one of a conversation's own folders that lie outside its workspace.
type sideFolder struct {
	*disk
	prefix string
}

func (l layout) sideFolders() []sideFolder {
	if l.personal() {
		return nil
	}
	var sideFolders []sideFolder
	for _, name := range l.folders() {
		folder := &disk{dir: filepath.Join(l.base, name), mode: local.PrivateFolder, readOnly: slices.Contains(l.saved, name)}
		sideFolders = append(sideFolders, sideFolder{folder, l.spell(name)})
	}
	return sideFolders
}

// kept returns a folder itself or, if it is only a copy for commands, the folder on the drive.
func (v view) kept(folder *disk) Files {
	top, copied := local.Below(v.layout.base, folder.dir)
	if v.layout.volume == nil || !copied {
		return folder
	}
	return v.layout.volume.Files(Subfolder{Name: filepath.ToSlash(top), Seen: v.seen, ReadOnly: folder.readOnly, Workspace: folder == v.layout.workspace})
}

// realPath leaves the links in a copy alone, since it may be out of date.
func (v view) realPath(path string) string {
	resolved, _, err := local.FollowLinksBy(path, func(at string) (string, bool) {
		if v.layout.volume != nil && local.Within(v.layout.base, at) {
			return "", false
		}
		return local.ReadLink(at)
	})
	if err != nil {
		return path
	}
	return resolved
}

// locate returns the area that a name leads to, and its name there. It only chooses: each area
// guards its own boundary, so a name that leads to none is left for the workspace to refuse.
func (v view) locate(name string) (area, string) {
	workspace := area{Files: v.kept(v.layout.workspace)}
	top := v.realPath(v.layout.workspace.dir)
	target := filepath.FromSlash(name)
	if !filepath.IsAbs(target) {
		target = filepath.Join(top, target)
	}
	target = v.realPath(target)
	if local.Within(top, target) {
		return workspace, name
	}
	for _, sideFolder := range v.layout.sideFolders() {
		if rel, ok := local.Below(sideFolder.dir, target); ok {
			return area{v.kept(sideFolder.disk), sideFolder.prefix}, rel
		}
	}
	for _, dir := range v.scope.skillDirs() {
		if rel, ok := local.Below(dir, target); ok {
			return area{readOnlyDisk(dir), filepath.ToSlash(dir)}, rel
		}
	}
	return workspace, name
}

var inSessionFolder = regexp.MustCompile("/" + names.Threads + "/session_[0-9a-f]+/" + names.UserData + "/")

// follow calls use with a name, and again with the path that it leads to if a link on the drive
// takes it out of its area. A path to the same folder under another node's stateDir is good here too, and one
// into another session's folder, as a fork's log has them, leads into this one's.
func (v view) follow(name string, use func(name string) error) error {
	if at := inSessionFolder.FindStringIndex(name); at != nil && !v.layout.personal() && filepath.IsAbs(name) {
		name = filepath.Join(v.layout.base, name[at[1]:])
	}
	if l := v.layout; l.volume != nil && filepath.IsAbs(name) {
		if _, rest, found := strings.Cut(filepath.ToSlash(name)+"/", "/"+l.key+"/"); found {
			name = l.base + strings.TrimSuffix("/"+rest, "/")
		}
	}
	for range local.MaxLinks {
		err := use(name)
		out, again := errors.AsType[OutsideError](err)
		if !again {
			return err
		}
		name = out.Path
	}
	return local.ErrLinkLoop
}

// in is [view.follow] for a use of the area that the name leads to.
func (v view) in(name string, use func(a area, name string) error) error {
	return v.follow(name, func(name string) error { return use(v.locate(name)) })
}

func (v view) Stat(ctx context.Context, name string) (entry Entry, err error) {
	err = v.in(name, func(a area, name string) error {
		if entry, err = a.Stat(ctx, name); err == nil {
			entry.Path = path.Join(a.prefix, entry.Path)
		}
		return err
	})
	return entry, err
}

func (v view) List(ctx context.Context, name string) (entries []Entry, err error) {
	err = v.in(name, func(a area, name string) error {
		entries, err = a.List(ctx, name)
		for i := range entries {
			entries[i].Path = path.Join(a.prefix, entries[i].Path)
		}
		return err
	})
	return entries, err
}

func (v view) Open(ctx context.Context, name string) (file io.ReadCloser, err error) {
	err = v.in(name, func(a area, name string) error {
		file, err = a.Open(ctx, name)
		return err
	})
	return file, err
}

func (v view) OpenListed(ctx context.Context, entry Entry) (io.ReadCloser, error) {
	var a area
	a, entry.Path = v.locate(entry.Path)
	return OpenListed(ctx, a.Files, entry)
}

func (v view) Write(ctx context.Context, name string, content []byte) error {
	if _, base := path.Split(name); base == "" {
		return ErrFolder
	}
	return v.in(name, func(a area, name string) error { return a.Write(ctx, name, content) })
}

func (v view) Edit(ctx context.Context, name string, change func([]byte) ([]byte, error)) error {
	return v.in(name, func(a area, name string) error { return a.Edit(ctx, name, change) })
}

func (v view) Remove(ctx context.Context, name string) error {
	return v.follow(name, func(name string) error {
		// The last part may be a link, which is not to be followed.
		folder, base := path.Split(path.Clean(name))
		a, folder := v.locate(folder)
		return a.Remove(ctx, path.Join(folder, base))
	})
}

func (v view) Instructs(ctx context.Context, name string) (instructs bool, err error) {
	err = v.in(name, func(a area, name string) error {
		instructs, err = a.Instructs(ctx, name)
		return err
	})
	return instructs, err
}
