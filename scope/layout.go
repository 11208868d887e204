package scope

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// besideWorkspace leads from a session's own workspace to its other folders.
const besideWorkspace = ".."

// personKey and sessionKey are paths in stateDir, and keys on a drive.
func personKey(person string) string   { return path.Join(names.Users, folderName(person)) }
func sessionKey(session string) string { return path.Join(names.Threads, folderName(session)) }

// layout is where one conversation's files are.
type layout struct {
	workspace *disk
	// base is the real path of the folder that holds uploads, outputs and saved. No confined command
	// can replace it, though one may replace what is in it.
	base string
	// prefix leads from the workspace to base. A command sees the machine's own paths, so it is a real way.
	prefix  string
	outputs string
	// saved are the folders of saved tool output that the turn may read. It adds to the last.
	saved []string
	// key is the path that base has in stateDir, or would have.
	key string
	// volume is nil unless the files are on a drive. Then base is only the copy that commands work on.
	volume Volume
}

// personal reports whether base is a person's own workspace.
func (l layout) personal() bool { return l.prefix == "." }

// folders returns the names of all that the turn may reach in base.
func (l layout) folders() []string { return append([]string{names.Uploads, l.outputs}, l.saved...) }

// spell returns the path by which tools reach something in base.
func (l layout) spell(parts ...string) string {
	return filepath.ToSlash(filepath.Join(l.prefix, filepath.Join(parts...)))
}

func (s *Scope) layout(c Conversation) layout {
	if s.shared == nil && c.Owner != "" {
		key := path.Join(personKey(c.Owner), names.Workspace)
		base, volume := s.locate(key)
		workspace := &disk{scope: s, dir: base, mode: local.PrivateFolder, starters: names.PersonalFolders}
		return layout{workspace: workspace, base: base, prefix: ".", outputs: names.OwnOutputs, saved: []string{names.OwnOutputs}, key: key, volume: volume}
	}
	key := path.Join(sessionKey(c.Session), names.UserData)
	base, volume := s.locate(key)
	l := layout{workspace: s.shared, base: base, prefix: base, outputs: names.Outputs, key: key, volume: volume}
	if s.shared == nil {
		l.workspace, l.prefix = &disk{scope: s, dir: filepath.Join(base, names.Workspace), mode: local.PrivateFolder}, besideWorkspace
	}
	// These lie beside outputs and not in it, because Landlock cannot hide a part of what it grants.
	for rank := Guest; rank <= min(max(c.Rank, Guest), Admin); rank++ {
		l.saved = append(l.saved, "saved-"+rank.String())
	}
	return l
}

// locate returns the real path at which commands see a folder, and its volume if it is on a drive.
func (s *Scope) locate(key string) (string, Volume) {
	if s.drive == nil {
		return local.RealOrGiven(filepath.Join(s.stateDir, key)), nil
	}
	volume := s.drive.Volume(key)
	return volume.Dir(), volume
}

// Folders returns the paths by which a conversation's tools reach what people sent, and the place
// for what is made for them.
func (s *Scope) Folders(c Conversation) (uploads, outputs string) {
	if s.shared == nil { // then they are relative, and no link on the way to them has to be followed
		if c.Owner != "" {
			return names.Uploads, names.OwnOutputs
		}
		return path.Join(besideWorkspace, names.Uploads), path.Join(besideWorkspace, names.Outputs)
	}
	l := s.layout(c)
	return l.spell(names.Uploads), l.spell(l.outputs)
}

// SharesWorkspace reports whether all of the agent's conversations work in one configured folder.
func (s *Scope) SharesWorkspace() bool { return s.shared != nil }

// WorkspaceID names a conversation's workspace. Agents that share one have the same name for it.
func (s *Scope) WorkspaceID(c Conversation) string {
	if s.shared == nil {
		return s.layout(c).key
	}
	top := local.RealOrGiven(s.shared.dir)
	for _, other := range s.neighbours { // one that lies within another changes with it
		if other.shared != nil && local.Within(local.RealOrGiven(other.shared.dir), top) {
			top = local.RealOrGiven(other.shared.dir)
		}
	}
	return top
}

// Contains reports whether path is folder or lies inside it, once symbolic links are followed.
// Neither has to exist yet. An empty folder contains nothing, and an empty path is in no folder.
func Contains(folder, path string) bool {
	if folder == "" || path == "" {
		return false
	}
	folder, folderErr := local.RealPath(folder)
	path, pathErr := local.RealPath(path)
	if folderErr != nil || pathErr != nil {
		return false
	}
	if local.Within(folder, path) {
		return true
	}
	// A bind mount, or a file system that ignores letter case, gives one folder several names.
	want, err := os.Stat(folder)
	return err == nil && slices.ContainsFunc(ancestry(path, ""), func(dir string) bool {
		got, err := os.Stat(dir)
		return err == nil && os.SameFile(want, got)
	})
}

// ancestry returns dir and the folders above it, as far as top or else the root.
func ancestry(dir, top string) []string {
	dirs := []string{dir}
	for dir != top && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9_-]+`)

// folderName turns any id into a folder's name that no other id gets, even where letter case is
// ignored. An id that had to be changed gains a dot, which no unchanged one has, and its hash.
func folderName(id string) string {
	const maxReadable = 64
	name := unsafeInName.ReplaceAllString(strings.ToLower(id), "-")
	name = name[:min(len(name), maxReadable)]
	if name == id && filepath.IsLocal(name) {
		return name
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s.%x", name, sum[:12])
}
