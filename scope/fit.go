package scope

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// Finder is a [Runner] that can tell what its commands would find.
type Finder interface {
	// HasProgram takes the configured workspace, or "" if there is none.
	HasProgram(name, workspace string) bool
	HasVariable(name string) bool
}

// Machine is what a skill's needs are held against.
type Machine struct {
	// Runner returns nil where no command can run. It is called only for a skill that needs commands.
	Runner func() Runner
	// Platforms are those that have an account.
	Platforms []string
}

// On returns the same scope on a machine.
func (s *Scope) On(machine Machine) *Scope {
	placed := *s
	placed.machine, placed.fits = machine, new(sync.Map)
	return &placed
}

// Fit says whether a skill can run on the agent's machine.
type Fit struct {
	// Lacks are those of the Needs that are not met.
	Needs, Lacks Needs
	// Unread says why some needs may have been missed.
	Unread error

	front string
	at    time.Time
}

// fitKept is how long it takes until a new program or script is noticed.
const fitKept = time.Minute

// UsableSkills returns those that can run in a turn, which may or may not have a tool for commands.
func (s *Scope) UsableSkills(commands bool) []Skill {
	return slices.DeleteFunc(s.Skills(), func(skill Skill) bool {
		fit := s.Fit(skill)
		return fit.Lacks.Any() || fit.Needs.Commands && !commands
	})
}

// Fit looks a skill's needs up, unless it has lately.
func (s *Scope) Fit(skill Skill) Fit {
	if skill.file == "" { // each bundled skill has a way that needs nothing
		return Fit{}
	}
	kept, _ := s.fits.Load(skill.dir)
	if fit, ok := kept.(Fit); ok && fit.front == skill.front && time.Since(fit.at) < fitKept {
		return fit
	}
	declared, unread := readDeclared(skill.front)
	needs, always := declared.needs()
	fit := Fit{Needs: needs, Unread: unread, front: skill.front, at: time.Now()}
	if !always {
		fit.Needs.Commands = needs.Commands || shipsScripts(skill.dir)
		fit.Lacks = s.lacking(fit.Needs)
	}
	if !slices.Contains(needs.Systems, runtime.GOOS) {
		fit.Lacks.Systems = needs.Systems
	}
	s.fits.Store(skill.dir, fit)
	return fit
}

func (s *Scope) lacking(needs Needs) (lacks Needs) {
	// Of OpenClaw's settings, only a channel's have a counterpart.
	lacks.Settings = slices.DeleteFunc(slices.Clone(needs.Settings), func(key string) bool {
		return slices.ContainsFunc(s.machine.Platforms, func(name string) bool { return strings.HasPrefix(key+".", "channels."+name+".") })
	})
	if !needs.Commands {
		return lacks
	}
	var finder Finder
	if s.machine.Runner != nil {
		finder, _ = s.machine.Runner().(Finder)
	}
	if lacks.Commands = finder == nil; lacks.Commands {
		return lacks
	}
	var workspace string
	if s.shared != nil {
		workspace = s.shared.dir
	}
	hasProgram := func(name string) bool { return finder.HasProgram(name, workspace) }
	lacks.Programs = slices.DeleteFunc(slices.Clone(needs.Programs), hasProgram)
	lacks.Variables = slices.DeleteFunc(slices.Clone(needs.Variables), finder.HasVariable)
	if !slices.ContainsFunc(needs.AnyProgram, hasProgram) {
		lacks.AnyProgram = needs.AnyProgram
	}
	return lacks
}
