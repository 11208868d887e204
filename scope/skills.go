package scope

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

const (
	maxSkillBytes    = 128 << 10
	maxSkillsPerRoot = 256
)

// ErrNoSkill says that the agent has no skill of that name.
var ErrNoSkill = errors.New("there is no such skill")

// Skill is a set of instructions that is loaded when it is needed.
type Skill struct {
	// Name holds only letters, digits, "-" and "_".
	Name string
	// Description is one line.
	Description string
	// UserInvocable says that people may call it as a command, and ModelInvocable that a model may load it.
	UserInvocable, ModelInvocable bool

	// dir is the real path of its folder.
	dir string
	// file is its SKILL.md as it was found, or empty for a bundled skill.
	file string
	// front is its front matter. Most uses have no need of what [Scope.Fit] reads there.
	front string
}

// skillKey is the same for all spellings of a name. Telegram's commands have no "-" and no capitals.
func skillKey(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
}

// Skills returns the agent's skills as they are now, in the order of their names. Of two with one
// name, agentDir's comes before the workspace's, and that before a bundled one.
func (s *Scope) Skills() []Skill {
	skills, _ := s.findSkills()
	return skills
}

// FindSkill returns the skill of a name, in which "_" and "-" are alike and letter case is ignored.
func FindSkill(skills []Skill, name string) (Skill, bool) {
	if i := indexOfSkill(skills, name); i >= 0 {
		return skills[i], true
	}
	return Skill{}, false
}

func indexOfSkill(skills []Skill, name string) int {
	key := skillKey(name)
	return slices.IndexFunc(skills, func(skill Skill) bool { return skillKey(skill.Name) == key })
}

// SkillProblems says why skills were left out, and which of the configured ones do not exist.
func (s *Scope) SkillProblems() []error {
	skills, problems := s.findSkills()
	for _, name := range s.skillFilter {
		if indexOfSkill(skills, name) < 0 {
			problems = append(problems, fmt.Errorf("skills lists %q: %w", name, ErrNoSkill))
		}
	}
	return problems
}

// LoadSkill returns a skill's instructions, whoever may invoke it. Its error holds no path.
func (s *Scope) LoadSkill(name string) (text string, err error) {
	skill, ok := FindSkill(s.Skills(), name)
	if !ok {
		return "", ErrNoSkill
	}
	if skill.file == "" {
		text, err = unpackBundled(skill)
	} else {
		text, _, err = s.read(skill.file, 3*maxSkillBytes) // no text grows more than that by being decoded
	}
	if err != nil {
		return "", local.WithoutPaths(err)
	}
	_, body, err := splitFrontMatter(text)
	if err != nil {
		return "", err
	}
	const placeholder = "{baseDir}"
	body = cmp.Or(body, skill.Description)
	// Most skills name their files by relative paths, which are of no use without the folder.
	if entries, _ := os.ReadDir(skill.dir); len(entries) > 1 {
		body += "\n\nload_skill with file reads or lists this skill's other files. Its files are in " + placeholder
	}
	return strings.ReplaceAll(body, placeholder, filepath.ToSlash(skill.dir)), nil
}

// Files returns the skill's own folder, to be read only.
func (s Skill) Files() (files Files, err error) {
	if s.file == "" {
		_, err = unpackBundled(s)
	}
	return readOnlyDisk(s.dir), local.WithoutPaths(err)
}

// skillDirs returns the real paths of the skills' own folders, which tools may read.
func (s *Scope) skillDirs() []string {
	var dirs []string
	for _, skill := range s.Skills() {
		dirs = append(dirs, skill.dir)
	}
	return dirs
}

// skillRoots returns the folders that hold skills, first the one that wins.
func (s *Scope) skillRoots() []string {
	skillRoots := []string{filepath.Join(s.agentDir, names.Skills)}
	if s.shared != nil {
		skillRoots = append(skillRoots, filepath.Join(s.shared.dir, names.Skills), filepath.Join(s.shared.dir, names.Agents, names.Skills))
	}
	return skillRoots
}

func (s *Scope) findSkills() (skills []Skill, problems []error) {
	if s.skillFilter != nil && len(s.skillFilter) == 0 {
		return nil, nil
	}
	for _, root := range s.skillRoots() {
		found, rootProblems := s.readSkillRoot(root)
		skills, problems = append(skills, found...), append(problems, rootProblems...)
	}
	skills = slices.DeleteFunc(append(skills, s.bundledSkills()...), func(skill Skill) bool {
		listed := func(name string) bool { return skillKey(name) == skillKey(skill.Name) }
		return s.skillFilter != nil && !slices.ContainsFunc(s.skillFilter, listed)
	})
	byName := func(a, b Skill) int { return cmp.Compare(skillKey(a.Name), skillKey(b.Name)) }
	slices.SortStableFunc(skills, byName)
	return slices.CompactFunc(skills, func(a, b Skill) bool { return byName(a, b) == 0 }), problems
}

func (s *Scope) readSkillRoot(root string) (skills []Skill, problems []error) {
	folders, err := s.skillFolders(root)
	if err != nil {
		problems = append(problems, fmt.Errorf("%s: %w", root, local.WithoutPaths(err)))
	}
	for _, folder := range folders {
		skill, err := s.readSkill(folder)
		if err == nil && indexOfSkill(skills, skill.Name) >= 0 {
			err = fmt.Errorf("another skill beside it is already named %s", skill.Name)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", filepath.Join(folder, names.SkillFile), local.WithoutPaths(err)))
			continue
		}
		skills = append(skills, skill)
	}
	return skills, problems
}

// skillFolders lists what may be a skill in one of the skillRoots. One that is missing has none.
func (s *Scope) skillFolders(root string) (folders []string, err error) {
	if s.shared == nil && isMissing(root) {
		return nil, nil
	}
	// A link may lead through a folder that does not exist yet, and what it would then reach counts now.
	dir, _, err := s.trace(root)
	if err != nil && local.IsFolder(root) {
		return nil, err
	} else if !local.IsFolder(dir) {
		return nil, nil
	}
	entries, err := readOnlyDisk(dir).List(context.Background(), ".")
	for _, entry := range entries {
		base := filepath.Base(entry.Path)
		if (entry.Kind != Folder && entry.Kind != Link) || strings.HasPrefix(base, ".") || Bulky(base) {
			continue
		}
		if len(folders) == maxSkillsPerRoot {
			return folders, fmt.Errorf("only the first %d skills are read", maxSkillsPerRoot)
		}
		folders = append(folders, filepath.Join(root, base))
	}
	return folders, err
}

func (s *Scope) readSkill(folder string) (Skill, error) {
	dir, _, err := s.trace(folder)
	if err != nil {
		return Skill{}, err
	}
	if s.holdsAgent(dir) {
		return Skill{}, errors.New("the skill's folder contains agentDir, stateDir or the workspace")
	}
	path := filepath.Join(dir, names.SkillFile)
	content, err := s.load(path)
	if errors.Is(err, fs.ErrNotExist) {
		path = filepath.Join(dir, strings.ToLower(names.SkillFile))
		content, err = s.load(path)
	}
	if err != nil {
		return Skill{}, err
	}
	if len(content) > maxSkillBytes {
		return Skill{}, fmt.Errorf("it is over %d KiB; move the details to files beside it", maxSkillBytes>>10)
	}
	head, _, err := readText(bytes.NewReader(content), maxFrontMatterBytes)
	if err != nil {
		return Skill{}, err
	}
	skill, err := parseSkill(head, filepath.Base(folder))
	skill.dir, skill.file = dir, path
	return skill, err
}
