package sandbox

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// HasProgram implements [scope.Finder]. It starts no command, and Landlock would let one find what it cannot run.
func (s *Sandbox) HasProgram(name, workspace string) bool {
	folders := filepath.SplitList(cmp.Or(s.settings.Env["PATH"], searchPath))
	if strings.Contains(name, "/") {
		folders = []string{""}
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		path := filepath.Join(folder, name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(workspace, path)
		}
		_, err := exec.LookPath(path)
		return err == nil && filepath.IsAbs(path) && (!s.Confines() || s.shows(path, workspace))
	})
}

// HasVariable implements [scope.Finder].
func (s *Sandbox) HasVariable(name string) bool {
	return slices.ContainsFunc(s.settings.environment("home"), func(variable string) bool {
		value, named := strings.CutPrefix(variable, name+"=")
		return named && value != ""
	})
}
