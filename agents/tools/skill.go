package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"parley/scope"
)

// The arguments have no descriptions, which every request would pay for. A skill with files says how to read them.
type skillArgs struct {
	Name   string `json:"name"`
	File   string `json:"file,omitempty"`
	Offset int    `json:"offset,omitempty"`
}

// LoadSkill returns the tool that gives a model the instructions of one of its skills, or one of its files.
func LoadSkill() Tool {
	return Define(Definition{Name: "load_skill", Description: "Read a skill's instructions.", ReadOnly: true}, loadSkill)
}

func loadSkill(ctx context.Context, env Env, args skillArgs) (string, error) {
	if env.Scope == nil {
		return "", noSuchSkill(nil)
	}
	skills := env.Scope.UsableSkills(env.Commands)
	skill, found := scope.FindSkill(skills, args.Name)
	if args.File != "" && (skill.ModelInvocable || skill.UserInvocable) {
		return readSkillFile(ctx, skill, args)
	}
	// A skill that only people may call gets the same answer as one that does not exist.
	if !found || !skill.ModelInvocable {
		return "", noSuchSkill(skills)
	}
	text, err := env.Scope.LoadSkill(args.Name)
	if len(text) > maxResultBytes {
		text = "[This skill is long. To read all of it, call again with file \"SKILL.md\".]\n" + text
	}
	return text, err
}

func readSkillFile(ctx context.Context, skill scope.Skill, args skillArgs) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fileTimeLimit)
	defer cancel()
	files, err := skill.Files()
	if err != nil {
		return "", err
	}
	switch entry, err := files.Stat(ctx, args.File); {
	case errors.Is(err, scope.ErrOutside):
		return "", errors.New("the path leads outside the skill's folder")
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New(`the skill has no such file; file "." lists those that it has`)
	case err != nil:
		return "", err
	case entry.Path != "." && strings.Contains("/"+entry.Path, "/."): // such as .env or .git/config
		return "", errors.New("a skill's hidden files are not read, since they may hold secrets")
	case !skill.ModelInvocable && strings.EqualFold(path.Base(entry.Path), "SKILL.md"):
		return "", errors.New("only a person can call this skill")
	case entry.Kind == scope.Folder:
		return list(ctx, Env{Files: files}, listArgs{args.File})
	}
	return readFile(ctx, Env{Files: files}, readArgs{Path: args.File, Offset: args.Offset})
}

func noSuchSkill(skills []scope.Skill) error {
	var names []string
	for _, skill := range skills {
		if skill.ModelInvocable {
			names = append(names, skill.Name)
		}
	}
	if len(names) == 0 {
		return errors.New("there are no skills to load; go on without one")
	}
	return fmt.Errorf("%w; you may load %s", scope.ErrNoSkill, strings.Join(names, ", "))
}
