// Package names has the names of files and folders that mean something, on disk and on a drive alike.
package names

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"parley/scope/internal/local"
)

// The names of folders under stateDir.
const (
	Users      = "users"
	Rooms      = "rooms"
	Threads    = "threads"
	UserData   = "user-data"
	Workspace  = "workspace"
	Memory     = "memory"
	Uploads    = "uploads"
	Outputs    = "outputs"
	OwnOutputs = "sandbox-output"
)

// PersonalFolders are the folders that a person's workspace begins with.
var PersonalFolders = []string{"projects", OwnOutputs, Uploads}

// Instructions are the files that are read in each layer, in this order.
var Instructions = []string{"CLAUDE.md", "AGENTS.md", ".clawconfig.md"}

// The names that skills are found by.
const (
	SkillFile = "SKILL.md"
	Skills    = "skills"
	Agents    = ".agents"
)

// HasInstruction looks at every part of a path, since a folder of such a name would keep the
// real file from being made.
func HasInstruction(name string) bool {
	_, parts := local.SplitPath(name)
	return slices.ContainsFunc(parts, IsInstruction)
}

// IsInstruction reports whether a file of this name tells an agent what to do.
func IsInstruction(name string) bool {
	matches := func(known string) bool { return sameName(name, known) }
	return matches(SkillFile) || slices.ContainsFunc(Instructions, matches)
}

// sameName ignores what macOS or Windows would: letter case, and a trailing dot or space.
func sameName(name, known string) bool {
	return strings.EqualFold(strings.TrimRight(name, ". "), known)
}

// InSkills reports whether a name is in one of the workspace's skills folders. A skill deep inside counts
// too, because the folder above it may be another agent's workspace.
func InSkills(name string, exists func(name string) bool) bool {
	_, parts := local.SplitPath(name)
	for i, part := range parts {
		if !sameName(part, Skills) {
			continue
		}
		if i == 0 || sameName(parts[i-1], Agents) {
			return true
		}
		skill := filepath.Join(parts[:min(i+2, len(parts))]...)
		if exists(filepath.Join(skill, SkillFile)) {
			return true
		}
	}
	return sameName(name, Agents)
}

var extension = regexp.MustCompile(`(?i)(\.tar)?\.[a-z0-9]{1,10}$`)

// Extension returns the end of a file's name that tells its type, such as ".tar.gz", or "".
func Extension(name string) string { return extension.FindString(name) }
