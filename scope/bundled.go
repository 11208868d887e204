package scope

import (
	"bytes"
	"context"
	"embed"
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

//go:embed skills
var bundle embed.FS

// parsedBundle panics on a broken skill, which is a mistake in the program.
var parsedBundle = sync.OnceValue(func() (skills []Skill) {
	files, _ := fs.Glob(bundle, path.Join(names.Skills, "*", names.SkillFile)) // the pattern is valid
	for _, file := range files {
		text, err := readBundled(file)
		skill, parseErr := parseSkill(text, path.Base(path.Dir(file)))
		if err != nil || parseErr != nil {
			panic(fmt.Sprint(file, err, parseErr))
		}
		skills = append(skills, skill)
	}
	return skills
})

func readBundled(name string) (string, error) {
	file, err := bundle.Open(name)
	if err != nil {
		return "", err
	}
	defer local.Release(file)
	text, _, err := readText(file, maxSkillBytes)
	return text, err
}

func bundledDirIn(stateDir string) string {
	return local.RealOrGiven(filepath.Join(stateDir, "bundled-skills"))
}

func (s *Scope) bundledSkills() []Skill {
	skills := slices.Clone(parsedBundle())
	for i := range skills {
		skills[i].dir = filepath.Join(s.bundledDir, skills[i].Name)
	}
	return skills
}

// unpackBundled returns a bundled skill's SKILL.md, and puts its other files where commands can use them.
func unpackBundled(skill Skill) (string, error) {
	folder := path.Join(names.Skills, skill.Name)
	entries, err := bundle.ReadDir(folder)
	if err != nil {
		return "", err
	}
	target := &disk{dir: skill.dir, mode: local.PrivateFolder}
	for _, entry := range entries {
		if entry.Name() == names.SkillFile {
			continue
		}
		content, err := bundle.ReadFile(path.Join(folder, entry.Name()))
		// A copy that cannot be read is written anew, like one from another version.
		if present, _ := os.ReadFile(filepath.Join(skill.dir, entry.Name())); err == nil && !bytes.Equal(present, content) {
			err = target.Write(context.Background(), entry.Name(), content)
		}
		if err != nil {
			return "", err
		}
	}
	return readBundled(path.Join(folder, names.SkillFile))
}
