package config

import (
	"fmt"
	"strings"
)

// A place is where a setting was written.
type place struct {
	file string
	line int
	key  string
	// variable is set if key names a variable that stands for the setting.
	variable bool
}

// A report collects problems. It knows settings by their paths, such as "agents.list[0].model".
type report struct {
	file   string
	places map[string]place
	// refused are the settings that have been reported and left out. What follows from the gap is no
	// mistake of its own.
	refused map[string]bool
	secrets []string
	// passedOn are the values that commands and MCP servers are given. Any of them may be a secret.
	passedOn []string
	errors   []Problem
	warnings []Problem
}

func newReport(file string) *report {
	return &report{file: file, places: map[string]place{}, refused: map[string]bool{}}
}

// A file with more mistakes than this is hardly a config.
const maxErrors = 100

func (r *report) full() bool { return len(r.errors) >= maxErrors }

func (r *report) failAt(at place, format string, args ...any) {
	if !r.full() {
		r.errors = append(r.errors, at.problem(format, args...))
	}
}

// fail reports a mistake in the setting at path, unless it has one already.
func (r *report) fail(path, format string, args ...any) {
	if !r.isRefused(path) {
		r.failAt(r.placeOf(path), format, args...)
		r.refused[path] = true
	}
}

func (r *report) warn(path, format string, args ...any) {
	r.warnings = append(r.warnings, r.placeOf(path).problem(format, args...))
}

func (p place) problem(format string, args ...any) Problem {
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ")
	return Problem{File: p.file, Line: p.line, Key: p.key, Text: text}
}

// placeOf finds where path was written. A setting that is missing gets the line of its section.
func (r *report) placeOf(path string) place {
	if at, ok := r.places[path]; ok {
		return at
	}
	for section := parent(path); section != ""; section = parent(section) {
		if at, ok := r.places[section]; ok {
			return place{file: at.file, line: at.line, key: path}
		}
	}
	return place{file: r.file, key: path}
}

func (r *report) isRefused(path string) bool {
	for ; path != ""; path = parent(path) {
		if r.refused[path] {
			return true
		}
	}
	return r.refused[""] || r.full()
}

// refusedWithin reports whether anything in the section at path was left out.
func (r *report) refusedWithin(path string) bool {
	for refused := range r.refused {
		if strings.HasPrefix(refused, path+".") || strings.HasPrefix(refused, path+"[") {
			return true
		}
	}
	return r.isRefused(path)
}

func (r *report) written(path string) bool {
	_, ok := r.places[path]
	return ok || r.refused[path]
}

// inherited returns the path of key in the section own, or in base if only base sets it.
func (r *report) inherited(own, base, key string) string {
	if !r.written(join(own, key)) && r.written(join(base, key)) {
		return join(base, key)
	}
	return join(own, key)
}

// err returns the mistakes so far, or nil.
func (r *report) err() error {
	if len(r.errors) == 0 {
		return nil
	}
	for i := range r.errors {
		r.errors[i].Text = withoutSecrets(r.errors[i].Text, r.secrets)
	}
	problems := inFileOrder(r.errors)
	if r.full() {
		problems = append(problems, Problem{File: r.file, Text: "there may be more mistakes; fix these first"})
	}
	return &Error{Problems: problems}
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

func item(path string, index int) string { return fmt.Sprintf("%s[%d]", path, index) }

func parent(path string) string { return path[:max(strings.LastIndexAny(path, ".["), 0)] }
