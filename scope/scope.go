// Package scope is the part of the machine that belongs to one agent: the agentDir that tells it
// who it is, the instruction files above that, its skills and memory, and the folders in which its
// tools work.
package scope

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// Scope is one agent's folders. It holds nothing open, and is safe for concurrent use.
type Scope struct {
	agentID  string
	stateDir string
	agentDir string
	// drive is nil if the folders of people, rooms and sessions are in stateDir.
	drive Drive
	// shared is the configured workspace, or nil if each conversation has its own.
	shared *disk
	// instructionPaths are where instruction files may be, nearest first.
	instructionPaths []string
	// homes are the real paths of stateDir, agentDir and the configured workspace.
	homes []string
	// bundledDir is the real path at which the files of bundled skills are unpacked.
	bundledDir string
	// heldDir has the records of instructions that are held back, and neighbours are other agents' scopes.
	heldDir    string
	neighbours []*Scope
	// skillFilter is Settings.Skills.
	skillFilter []string
	// fits has the latest Fit on the machine for each skill's folder.
	machine Machine
	fits    *sync.Map
}

// Settings are an agent's scope as the config gives it. Either folder is absolute or empty.
type Settings struct {
	Workspace string
	AgentDir  string
	// Skills names the skills that the agent has. Nil means all, and empty means none.
	Skills []string
}

// DefaultAgentDir returns the agentDir of an agent that names none.
func DefaultAgentDir(stateDir, id string) string {
	if !filepath.IsLocal(id) || filepath.Base(id) != id || id == "." {
		id = folderName(id)
	}
	return filepath.Join(stateDir, "agents", id)
}

// New returns an agent's scope, and creates its agentDir and configured workspace if they are missing.
func New(agentID, stateDir string, settings Settings) (*Scope, error) {
	return newScope(agentID, stateDir, settings, DefaultAgentDir)
}

// Locate is [New] for a look at an agent's files. It creates nothing, and stateDir is absolute.
func Locate(agentID, stateDir string, settings Settings) *Scope {
	return locateScope(agentID, stateDir, settings, DefaultAgentDir)
}

// UserAgentsDir returns the folder that holds one folder for each of a user's own agents.
func UserAgentsDir(stateDir, user string) string {
	return filepath.Join(stateDir, personKey(user), "agents")
}

// NewOwned is [New] for a user's own agent, whose agentDir is among theirs unless the settings name one.
func NewOwned(agentID, stateDir, user, name string, settings Settings) (*Scope, error) {
	return newScope(agentID, stateDir, settings, func(stateDir, _ string) string {
		return filepath.Join(UserAgentsDir(stateDir, user), folderName(name))
	})
}

func newScope(agentID, stateDir string, settings Settings, defaultDir func(stateDir, id string) string) (*Scope, error) {
	stateDir, err := filepath.Abs(stateDir)
	if err != nil {
		return nil, fmt.Errorf("find stateDir: %w", err)
	}
	s := locateScope(agentID, stateDir, settings, defaultDir)
	if err := os.MkdirAll(s.agentDir, s.folderMode(s.agentDir)); err != nil {
		return nil, fmt.Errorf("create the agentDir of %s: %w", agentID, err)
	}
	if s.shared != nil {
		if err := s.shared.create(); err != nil {
			return nil, fmt.Errorf("create the workspace of %s: %w", agentID, err)
		}
	}
	return s, nil
}

func locateScope(agentID, stateDir string, settings Settings, defaultDir func(stateDir, id string) string) *Scope {
	s := &Scope{agentID: agentID, stateDir: stateDir, agentDir: filepath.Clean(settings.AgentDir), skillFilter: slices.Clone(settings.Skills)}
	s.fits = new(sync.Map)
	top := ""
	if settings.AgentDir == "" {
		// Whatever lies above stateDir was not written for this agent.
		s.agentDir, top = defaultDir(stateDir, agentID), stateDir
	}
	layers := ancestry(s.agentDir, top)
	s.homes = []string{local.RealOrGiven(stateDir), local.RealOrGiven(s.agentDir)}
	s.bundledDir, s.heldDir = bundledDirIn(stateDir), filepath.Join(stateDir, "held-instructions")
	if settings.Workspace != "" {
		dir := filepath.Clean(settings.Workspace)
		s.shared = &disk{scope: s, dir: dir, mode: s.folderMode(dir)}
		layers = slices.Insert(layers, 1, dir)
		s.homes = append(s.homes, local.RealOrGiven(dir))
	}
	s.instructionPaths = instructionPathsIn(layers)
	return s
}

// Beside returns the same scope among those of other agents, by their ids. Its commands may reach their
// instructions, since workspaces can be shared or lie within each other.
func (s *Scope) Beside(others map[string]Settings) *Scope {
	among := *s
	for id, settings := range others {
		among.neighbours = append(among.neighbours, Locate(id, s.stateDir, settings))
	}
	return &among
}

// Memory returns the folder of what the agent remembers for a conversation's audience, if it has
// one. No tool's path leads there, and the folder is made by the first write.
func (s *Scope) Memory(c Conversation) (Files, bool) {
	var audience string
	switch {
	case c.Owner != "":
		audience = personKey(c.Owner)
	case c.Room != "":
		audience = path.Join(names.Rooms, folderName(c.Room))
	default:
		return nil, false
	}
	key := path.Join(audience, names.Memory, folderName(s.agentID))
	if s.drive != nil {
		return s.drive.Volume(key).Files(Subfolder{Name: ".", Seen: new(Seen), Sparse: true}), true
	}
	return &disk{dir: filepath.Join(s.stateDir, key), mode: local.PrivateFolder, sparse: true}, true
}

const ordinaryFolder fs.FileMode = 0o777 // less the umask

func (s *Scope) folderMode(dir string) fs.FileMode {
	if Contains(s.stateDir, dir) {
		return local.PrivateFolder
	}
	return ordinaryFolder
}

// trace returns the real path of one of the agent's own paths. The operator's links may lead anywhere,
// but one in the workspace, which a cloned repository or a command may have made, must stay there.
func (s *Scope) trace(path string) (resolved string, inWorkspace bool, err error) {
	resolved, links, err := local.FollowLinks(path)
	if err != nil || s.shared == nil {
		return resolved, false, err
	}
	top := local.RealOrGiven(s.shared.dir)
	inWorkspace = local.Within(top, resolved)
	if !inWorkspace && slices.ContainsFunc(links, func(link string) bool { return local.Within(top, link) }) {
		return "", false, ErrOutside
	}
	return resolved, inWorkspace, nil
}

// holdsAgent reports whether a real path is, or lies above, agentDir, stateDir or the configured workspace.
func (s *Scope) holdsAgent(path string) bool {
	return slices.ContainsFunc(s.homes, func(home string) bool { return local.Within(path, home) })
}

// Isolated returns the same agent's scope with the folders of people, rooms and sessions under dir, in
// place of stateDir or a drive. Its agentDir and configured workspace stay the real ones.
func (s *Scope) Isolated(dir string) *Scope {
	isolated := *s
	isolated.stateDir, isolated.drive, isolated.bundledDir = dir, nil, bundledDirIn(dir)
	return &isolated
}

// EraseIsolated deletes a folder that was given to [Scope.Isolated]. It is safe to repeat.
func EraseIsolated(dir string) error { return local.Erase(filepath.Split(dir)) }
