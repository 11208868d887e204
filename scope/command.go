package scope

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// Runner runs shell commands, confined to the folders that each is given.
type Runner interface {
	// Run returns when the command and all that it started have ended. A command that fails or times
	// out is no error; one that cannot be started, or whose ctx ends, is.
	Run(ctx context.Context, command Command) (Exit, error)
}

// Confiner is a [Runner] that can tell whether its commands are really held to their reach.
type Confiner interface{ Confines() bool }

// Command is a script and what it may reach. All paths are real and absolute, and exist.
type Command struct {
	Script string
	Reach  Reach
	// Network grants the network even if the runner's settings do not.
	Network bool
	// Output gets standard output and standard error as they come, with secrets masked.
	Output io.Writer
}

// Reach is the part of the machine that a turn's commands see.
type Reach struct {
	// Workspace is writable, and where a command starts.
	Workspace string
	Writable  []string
	// ReadOnly are files and folders. One inside a writable folder is protected as far as the runner can.
	ReadOnly []string
}

// Exit is how a command ended.
type Exit struct {
	Status   int
	TimedOut bool
	// Limit is a sentence that names the limit which it met, if any but the time.
	Limit string
}

// Outcome is how a command ended, and what became of its changes.
type Outcome struct {
	Exit
	// Notes are sentences for the model about changes that are not simply saved.
	Notes []string
}

// Run runs a command on a conversation's files, and sets its Reach. If they are on a drive, it works on
// a copy that is brought up to date before, and written back however the command ends.
func (s *Scope) Run(ctx context.Context, runner Runner, c Conversation, command Command) (outcome Outcome, err error) {
	confiner, mayConfine := runner.(Confiner)
	endWatch, err := s.Watch(c, mayConfine && confiner.Confines())
	if err != nil {
		return outcome, fmt.Errorf("the command was not run: %w", err)
	}
	defer func() {
		for _, name := range endWatch() {
			outcome.Notes = append(outcome.Notes, name+" tells an agent what to do, so it is not loaded until an admin accepts it.")
		}
		if outcome.Limit != "" {
			outcome.Notes = append(outcome.Notes, outcome.Limit)
		}
	}()
	run := func() {
		if command.Reach, err = s.Reach(c); err == nil {
			outcome.Exit, err = runner.Run(ctx, command)
		}
	}
	l := s.layout(c)
	if l.volume == nil {
		run()
		return outcome, err
	}
	// A command may have removed or locked the conversation's folders. The write-back meets any failure too.
	repair := func() { _ = l.create() }
	notes, syncErr := l.volume.Sync(ctx, s.shared != nil, run, repair)
	if outcome.Notes = notes; syncErr != nil {
		return outcome, fmt.Errorf("the command was not run: %w", syncErr)
	}
	c.Seen.forget()
	return outcome, err
}

// Reach returns what a conversation's commands may see, and creates the folders that are missing.
// Its error holds no path. Only during [Scope.Run] do the folders hold what a drive has.
func (s *Scope) Reach(c Conversation) (Reach, error) {
	l := s.layout(c)
	if err := l.create(); err != nil {
		return Reach{}, local.WithoutPaths(err)
	}
	top, err := local.RealPath(l.workspace.dir)
	if err != nil {
		return Reach{}, local.WithoutPaths(err)
	}
	reach := Reach{Workspace: top}
	for _, sideFolder := range l.sideFolders() {
		if sideFolder.readOnly {
			reach.ReadOnly = append(reach.ReadOnly, sideFolder.dir)
		} else {
			reach.Writable = append(reach.Writable, sideFolder.dir)
		}
	}
	for _, dir := range s.skillDirs() {
		if !local.Within(top, dir) && local.IsFolder(dir) {
			reach.ReadOnly = append(reach.ReadOnly, dir)
		}
	}
	if c.Rank < Admin {
		reach.ReadOnly = append(reach.ReadOnly, s.protectedIn(top)...)
	}
	return reach, nil
}

func (l layout) create() error {
	if err := l.workspace.create(); err != nil {
		return err
	}
	for _, name := range l.folders() {
		folder, err := l.open(name)
		if err != nil {
			return err
		}
		local.Release(folder)
	}
	return nil
}

// protectedIn returns what exists in a workspace that only an admin may change. Where a link leads
// out of the workspace its target is left out, since to list it would be to grant it.
func (s *Scope) protectedIn(top string) []string {
	paths := s.instructing()
	// All of .agents, or a command could move it aside with the skills in it and make another.
	for _, name := range append([]string{names.Skills, names.Agents}, names.Instructions...) {
		paths = append(paths, local.RealOrGiven(filepath.Join(top, name)))
	}
	slices.Sort(paths)
	var protected []string
	for _, path := range paths {
		covered := slices.ContainsFunc(protected, func(above string) bool { return local.Within(above, path) })
		if covered || path == top || !local.Within(top, path) {
			continue
		}
		if info, err := os.Lstat(path); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			protected = append(protected, path)
		}
	}
	return protected
}
