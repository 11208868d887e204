package scope

import "path/filepath"

// Apart returns the same agent's scope with the folders of people, rooms and sessions under dir, in
// place of stateDir or a drive. Its agentDir and configured workspace stay the real ones.
func (s *Scope) Apart(dir string) *Scope {
	apart := *s
	apart.stateDir, apart.drive, apart.bundledShelf = dir, nil, bundledShelfIn(dir)
	return &apart
}

// EraseApart deletes a folder that was given to [Scope.Apart]. It is safe to repeat.
func EraseApart(dir string) error { return erase(filepath.Split(dir)) }
