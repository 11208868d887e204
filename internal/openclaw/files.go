package openclaw

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"parley/internal/textfile"
	"parley/scope"
)

const maxCopiedBytes = 64 << 20

var (
	agentDirFiles = []string{"AGENTS.md", "TOOLS.md", "HEARTBEAT.md", "skills"}
	privateFiles  = []string{"MEMORY.md", "USER.md", "memory"}
)

// folders are what paths in openclaw.json are relative to.
type folders struct{ base, home string }

func (f folders) resolve(path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
		return filepath.Join(f.home, rest)
	} else if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.base, path)
}

// isOpenClaws tells a folder with an assistant's own files from a project's, which may have an AGENTS.md too.
func isOpenClaws(folder string) bool {
	return slices.ContainsFunc(append([]string{"SOUL.md"}, privateFiles...), func(name string) bool { return exists(filepath.Join(folder, name)) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// copier copies files that are not there yet, and reports on each. A file that fails stops no other.
type copier struct{ report *Report }

func (c copier) copyAgent(ctx context.Context, agent agent, from folders, stateDir, owner string) error {
	folders, err := scope.New(agent.id, stateDir, scope.Settings{})
	if err != nil {
		return err
	}
	agentDir := scope.DefaultAgentDir(stateDir, agent.id)
	toAgentDir := func(name string, content []byte, mode fs.FileMode) error {
		return create(filepath.Join(agentDir, name), content, mode)
	}
	// Parley reads no IDENTITY.md, so it goes on the end of SOUL.md.
	if both := strings.TrimSpace(c.text(agent.workspace, "SOUL.md") + "\n\n" + c.text(agent.workspace, "IDENTITY.md")); both != "" {
		c.note(filepath.Join(agent.workspace, "SOUL.md"), toAgentDir("SOUL.md", []byte(both+"\n"), 0o600))
	}
	for _, name := range agentDirFiles {
		c.copyTree(agent.workspace, name, toAgentDir)
	}
	c.copyTree(filepath.Join(agent.workspace, ".agents"), "skills", toAgentDir)
	c.copyTree(from.base, "skills", toAgentDir)
	memory, hasOwner := folders.Memory(scope.Conversation{Owner: owner})
	for _, name := range privateFiles {
		if path := filepath.Join(agent.workspace, name); !hasOwner && exists(path) {
			c.report.change(path, "This private memory was not copied, because the settings do not say whose it is. To copy it, delete the new config and import again with --owner.")
			continue
		}
		c.copyTree(agent.workspace, name, func(name string, content []byte, _ fs.FileMode) error {
			if _, err := memory.Stat(ctx, name); err == nil {
				return fs.ErrExist
			}
			return memory.Write(ctx, name, content)
		})
	}
	return nil
}

// text returns "" for a file that is missing, or that it has reported.
func (c copier) text(folder, name string) string {
	path := filepath.Join(folder, name)
	text, err := textfile.Read(path, maxSourceBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.note(path, errors.Unwrap(err))
	}
	return text
}

func (c copier) copyTree(folder, top string, write func(name string, content []byte, mode fs.FileMode) error) {
	source := os.DirFS(folder)
	_ = fs.WalkDir(source, top, func(name string, entry fs.DirEntry, err error) error { // each failure is in the report
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err == nil && entry.IsDir() && scope.Bulky(entry.Name()):
			return fs.SkipDir
		case err != nil:
			c.note(filepath.Join(folder, name), err)
		case !entry.IsDir():
			c.note(filepath.Join(folder, name), copyFile(source, name, write))
		}
		return nil
	})
}

func copyFile(source fs.FS, name string, write func(string, []byte, fs.FileMode) error) error {
	info, err := fs.Stat(source, name)
	if err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return errors.New("it is a link to a folder, or some other thing than a file")
	} else if info.Size() > maxCopiedBytes {
		return errors.New("it is larger than 64 MiB")
	}
	content, err := fs.ReadFile(source, name)
	if err != nil {
		return err
	}
	return write(name, content, 0o600|info.Mode().Perm()&0o100)
}

func (c copier) note(path string, err error) {
	switch {
	case errors.Is(err, fs.ErrExist):
		c.report.change(path, "This was not copied, because the agent already has a file of that name, which was kept.")
	case err != nil:
		c.report.change(path, fmt.Sprintf("This could not be copied (%v). If you need it, copy it by hand.", err))
	default:
		c.report.Copied++
	}
}

// create never replaces a file.
func create(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
