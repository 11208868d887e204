package scope

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

func (d *disk) Instructs(ctx context.Context, name string) (instructs bool, err error) {
	err = d.at(ctx, name, func(p place) error {
		if d.scope == nil {
			return nil
		}
		if names.HasInstruction(name) || names.HasInstruction(p.name) || names.InSkills(p.name, p.has) || d.scope.readsThroughLink(p.path()) {
			instructs = true
			return nil
		}
		instructs, err = linkedAsInstructions(ctx, p)
		return err
	})
	return instructs, err
}

// has reports whether the workspace has anything of that name.
func (p place) has(name string) bool {
	_, err := p.root.Lstat(name)
	return err == nil
}

// readsThroughLink reports whether one of the agent's own instructing paths leads to path or above it.
func (s *Scope) readsThroughLink(path string) bool {
	return slices.ContainsFunc(s.instructing(), func(source string) bool {
		return local.Within(strings.ToLower(source), strings.ToLower(path))
	})
}

// instructing returns the real paths of what tells the agent what to do: the layers' instruction
// files, the files of agentDir, and the skills. They need not exist.
func (s *Scope) instructing() []string {
	sources := slices.Clone(s.instructionPaths)
	entries, _ := os.ReadDir(s.agentDir) // if it cannot be listed, the rest is still worth checking
	for _, entry := range entries {
		sources = append(sources, filepath.Join(s.agentDir, entry.Name()))
	}
	// A folder here instructs nobody, and may well be the workspace.
	sources = slices.DeleteFunc(sources, local.IsFolder)
	for _, root := range s.skillRoots() {
		folders, _ := s.skillFolders(root) // SkillProblems reports it
		sources = append(sources, root)
		for _, folder := range folders {
			sources = append(sources, folder, filepath.Join(folder, names.SkillFile), filepath.Join(folder, strings.ToLower(names.SkillFile)))
		}
	}
	var paths []string
	for _, source := range sources {
		// A link that leads above the workspace is no reason to lock all of it.
		if path, err := local.RealPath(source); err == nil && !s.holdsAgent(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// linkedAsInstructions searches the workspace for a link that is named like an instruction file and
// leads to p. One deep inside counts too, because its folder may be another agent's workspace.
func linkedAsInstructions(ctx context.Context, p place) (found bool, err error) {
	top := p.root.Name()
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // what the gateway cannot read instructs no agent
		case entry.IsDir() && path != top && Bulky(entry.Name()):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink && names.IsInstruction(entry.Name()) && leadsTo(path, p.path()):
			found = true
			return fs.SkipAll
		}
		return ctx.Err()
	})
	return found, err
}

// Bulky reports whether a folder of this name is one that programs fill, and searches pass over.
func Bulky(name string) bool { return name == ".git" || name == "node_modules" }

// leadsTo ignores letter case, as the file system may.
func leadsTo(source, path string) bool {
	target, err := local.RealPath(source)
	return err == nil && strings.EqualFold(target, path)
}
