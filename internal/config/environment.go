package config

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/joho/godotenv"
)

// An environment is the process's variables laid over those of .env.
type environment struct {
	process func(string) (string, bool)
	dotEnv  map[string]string
	places  map[string]place
	// inserted counts the bytes that variables have stood for, since each may repeat the one before it.
	inserted int
}

// lookup passes over an empty variable, as container tools set those for names that they lack.
func (e *environment) lookup(name string) (string, bool) {
	value, set := e.process(name)
	if stored, ok := e.dotEnv[name]; ok && value == "" {
		return stored, true
	}
	return value, set
}

func (e *environment) placeOf(name string) place {
	if value, _ := e.process(name); value != "" {
		return place{key: name, variable: true}
	}
	return e.places[name]
}

var assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:export\s+)?([A-Za-z_][\w.]*)\s*[=:](\s*)(.*)$`) })

// readEnvironment reads .env one assignment at a time. Given a whole file, godotenv names no line and
// quotes the secrets that follow a mistake.
func readEnvironment(src source, getenv func(string) (string, bool), found *report) *environment {
	env := &environment{process: getenv, dotEnv: map[string]string{}, places: map[string]place{}}
	name := src.dotEnvName()
	if info, err := os.Stat(name); err != nil || info.IsDir() { // a Python virtual environment may have this name
		return env
	}
	text, _ := readText(name, found)
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if line == "" || line[0] == '#' {
			continue
		}
		parts := assignment().FindStringSubmatch(line)
		if parts == nil {
			found.failAt(place{file: name, line: i + 1}, "this line sets no variable; write NAME=value, or start it with #")
			continue
		}
		at := place{file: name, line: i + 1, key: parts[1], variable: true}
		written, more := wholeValue(parts[2]+parts[3], lines[i+1:])
		i += more
		value, err := env.unquote(written)
		if err != nil {
			found.failAt(at, "%v", err)
		}
		env.dotEnv[at.key], env.places[at.key] = value, at
	}
	return env
}

// wholeValue returns the value that starts with first, and how many more lines its quotes take in.
func wholeValue(first string, rest []string) (string, int) {
	value := strings.TrimSpace(first)
	if value == "" || value[0] == '#' && value != first {
		return "", 0
	}
	quote := value[:1]
	closes := func(line string) bool { return strings.Contains(strings.ReplaceAll(line, `\`+quote, ""), quote) }
	if quote != `"` && quote != `'` || closes(value[1:]) {
		return value, 0
	}
	for i, line := range rest {
		if closes(line) {
			return value + "\n" + strings.Join(rest[:i+1], "\n"), i + 1
		}
	}
	return value, 0
}

// unquote hides each $ from godotenv, which would silently cut a password such as pa$SWORD short.
func (e *environment) unquote(written string) (string, error) {
	const hidden = "\x00"
	values, err := godotenv.Unmarshal("V=" + strings.ReplaceAll(written, "$", hidden) + "\n")
	if err != nil || len(values) != 1 {
		return "", errors.New("the quotes do not enclose the value; close them, and put nothing after them")
	}
	value := strings.ReplaceAll(values["V"], hidden, "$")
	if strings.HasPrefix(written, "'") {
		return value, nil
	}
	return e.expand(value)
}
