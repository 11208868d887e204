package scope

import (
	"path"
	"path/filepath"
)

// The names of folders under stateDir.
const (
	usersName      = "users"
	roomsName      = "rooms"
	threadsName    = "threads"
	userDataName   = "user-data"
	workspaceName  = "workspace"
	memoryName     = "memory"
	uploadsName    = "uploads"
	outputsName    = "outputs"
	ownOutputsName = "sandbox-output"
)

// besideWorkspace leads from a session's own workspace to its other folders.
const besideWorkspace = ".."

// personalStarters are the folders that a person's workspace begins with.
var personalStarters = []string{"projects", ownOutputsName, uploadsName}

// personKey and sessionKey are paths in stateDir, and keys on a drive.
func personKey(person string) string   { return path.Join(usersName, folderName(person)) }
func sessionKey(session string) string { return path.Join(threadsName, folderName(session)) }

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
	// mirror is nil unless the files are on a drive. Then base is only the copy that commands work on.
	mirror *mirror
}

// personal reports whether base is a person's own workspace.
func (l layout) personal() bool { return l.prefix == "." }

// folders returns the names of all that the turn may reach in base.
func (l layout) folders() []string { return append([]string{uploadsName, l.outputs}, l.saved...) }

// spell returns the path by which tools reach something in base.
func (l layout) spell(names ...string) string {
	return filepath.ToSlash(filepath.Join(l.prefix, filepath.Join(names...)))
}

func (s *Scope) layout(c Conversation) layout {
	if s.shared == nil && c.Owner != "" {
		base, mirror := s.storage().locate(path.Join(personKey(c.Owner), workspaceName))
		workspace := &disk{scope: s, dir: base, mode: privateFolder, starters: personalStarters}
		return layout{workspace: workspace, base: base, prefix: ".", outputs: ownOutputsName, saved: []string{ownOutputsName}, mirror: mirror}
	}
	base, mirror := s.storage().locate(path.Join(sessionKey(c.Session), userDataName))
	l := layout{workspace: s.shared, base: base, prefix: base, outputs: outputsName, mirror: mirror}
	if s.shared == nil {
		l.workspace, l.prefix = &disk{scope: s, dir: filepath.Join(base, workspaceName), mode: privateFolder}, besideWorkspace
	}
	// These lie beside outputs and not in it, because Landlock cannot hide a part of what it grants.
	for rank := Guest; rank <= min(max(c.Rank, Guest), Admin); rank++ {
		l.saved = append(l.saved, "saved-"+rank.String())
	}
	return l
}

func (s *Scope) storage() Storage { return Storage{s.stateDir, s.drive} }

// locate returns the real path at which commands see a folder, and its mirror if it is on a drive.
func (s Storage) locate(key string) (string, *mirror) {
	if s.Drive == nil {
		return realOrGiven(filepath.Join(s.StateDir, key)), nil
	}
	m := s.mirror(key)
	return m.dir, m
}

// realOrGiven leaves a path whose links form a loop as it is, for its first use to fail.
func realOrGiven(path string) string {
	if resolved, err := realPath(path); err == nil {
		return resolved
	}
	return path
}

// Folders returns the paths by which a conversation's tools reach what people sent, and the place
// for what is made for them.
func (s *Scope) Folders(c Conversation) (uploads, outputs string) {
	if s.shared == nil { // then they are relative, and no link on the way to them has to be followed
		if c.Owner != "" {
			return uploadsName, ownOutputsName
		}
		return path.Join(besideWorkspace, uploadsName), path.Join(besideWorkspace, outputsName)
	}
	l := s.layout(c)
	return l.spell(uploadsName), l.spell(l.outputs)
}
