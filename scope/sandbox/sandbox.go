// Package sandbox runs shell commands where they see only the folders that they are given.
//
// Each command has a supervisor: this program, started anew. It starts the shell under bubblewrap or
// Landlock, and when the shell ends or the pipe from the gateway closes, it ends whatever is left and
// removes the temporary folder. Being a process of its own, it does so even if the gateway is killed.
// A program that uses this package must therefore call [Init] first.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"parley/internal/mask"
	"parley/scope"
)

// Sandbox is a [scope.Runner]. It is safe for concurrent use.
type Sandbox struct {
	settings Settings
	hidden   []string
	backend  backend
}

// New returns a sandbox that has been seen to work on this machine, or an error that says why none
// does and what to do about it.
//
// The hidden paths, which are absolute, stay out of sight even inside a system folder or a read-only
// one. A folder of a command's Reach that lies inside a hidden one can still be reached.
func New(settings Settings, hidden []string) (*Sandbox, error) {
	if !initialized.Load() {
		return nil, errors.New("the program did not call sandbox.Init")
	}
	if err := settings.check(); err != nil {
		return nil, err
	}
	backend, err := choose(cmp.Or(settings.Mode, Auto))
	if err != nil {
		return nil, err
	}
	settings.Timeout = cmp.Or(settings.Timeout, defaultTimeout)
	return &Sandbox{settings: settings, hidden: slices.Clone(hidden), backend: backend}, nil
}

// Backend names what confines the commands: "bubblewrap", "landlock" or "off".
func (s *Sandbox) Backend() string { return string(s.backend.Mode) }

// Confines implements [scope.Confiner].
func (s *Sandbox) Confines() bool { return s.backend.Mode != Off }

// maxScriptBytes is what Linux takes as one argument of a program.
const maxScriptBytes = 128<<10 - 1

// Run implements [scope.Runner].
func (s *Sandbox) Run(ctx context.Context, command scope.Command) (scope.Exit, error) {
	job, err := s.job(command)
	if err != nil {
		return scope.Exit{}, err
	}
	sweepOnce()
	defer job.Scratch.remove() // in case the supervisor was killed

	limited, cancel := context.WithTimeout(ctx, s.settings.Timeout)
	defer cancel()
	var end lastBytes
	output := mask.NewWriter(io.MultiWriter(&end, cmp.Or(command.Output, io.Discard)), slices.Collect(maps.Values(s.settings.Env)))
	outcome, err := delegate(limited, job, output)
	err = errors.Join(err, output.Flush())
	switch {
	case err == nil && outcome.Exceeded != "":
		return scope.Exit{Status: killedStatus, Limit: "The command was killed, since it passed the limit " + outcome.Exceeded + "."}, nil
	case err == nil && !outcome.Stopped:
		exit := scope.Exit{Status: outcome.Status}
		if limit := s.settings.met(exit.Status, end); limit != "" {
			exit.Limit = "The command seems to have met the limit " + limit + "."
		}
		return exit, nil
	case ctx.Err() != nil:
		return scope.Exit{}, ctx.Err()
	case limited.Err() != nil:
		return scope.Exit{Status: killedStatus, TimedOut: true}, nil
	default:
		return scope.Exit{}, cmp.Or(err, errors.New("the command was stopped from outside"))
	}
}

func (s *Sandbox) job(command scope.Command) (job, error) {
	switch {
	case command.Reach.Workspace == "":
		return job{}, errors.New("the command has no workspace")
	case len(command.Script) > maxScriptBytes:
		return job{}, fmt.Errorf("the command has %d bytes, and the limit is %d", len(command.Script), maxScriptBytes)
	case strings.Contains(command.Script, "\x00"):
		return job{}, errors.New("a command cannot contain a NUL character")
	}
	scratch, err := newScratch()
	if err != nil {
		return job{}, err
	}
	return job{
		Backend: s.backend,
		Script:  command.Script,
		Env:     s.settings.environment(scratch.home()),
		Network: s.settings.Network || command.Network,
		Limits:  s.settings.Limits,
		Scratch: scratch,
		Reach:   command.Reach,
		Shared:  s.settings.ReadOnlyPaths,
		Hidden:  s.hidden,
		Gateway: os.Getpid(),
	}, nil
}
