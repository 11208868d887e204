package config_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"parley/internal/config"
)

// vars is an environment.
type vars map[string]string

func (v vars) lookup(name string) (string, bool) {
	value, ok := v[name]
	return value, ok
}

// A folder holds a config.yaml, and perhaps a .env.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T, text string) folder {
	t.Helper()
	return folder{t, t.TempDir()}.with("config.yaml", text)
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) with(name, text string) folder {
	f.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(f.path(name)), 0o700), os.WriteFile(f.path(name), []byte(text), 0o600)); err != nil {
		f.t.Fatal(err)
	}
	return f
}

func (f folder) load(env vars) *config.Config {
	f.t.Helper()
	loaded, err := config.Load(f.path("config.yaml"), env.lookup, config.Shipped)
	if err != nil {
		f.t.Fatalf("refused:\n%v", err)
	}
	return loaded
}

// mistakes returns the lines of Load's error, with file names relative to the folder.
func (f folder) mistakes(env vars) []string {
	f.t.Helper()
	_, err := config.Load(f.path("config.yaml"), env.lookup, config.Shipped)
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*config.Error](err); !ok {
		f.t.Fatalf("got %v, want a *config.Error", err)
	}
	return strings.Split(f.relative(err.Error()), "\n")
}

func (f folder) warnings() []string {
	f.t.Helper()
	var lines []string
	for _, warning := range f.load(nil).Warnings {
		lines = append(lines, f.relative(warning.String()))
	}
	return lines
}

func (f folder) shown(env vars) string {
	f.t.Helper()
	var text strings.Builder
	if err := f.load(env).Show(&text); err != nil {
		f.t.Fatal(err)
	}
	return f.relative(text.String())
}

func (f folder) relative(text string) string {
	return strings.ReplaceAll(text, f.dir+string(filepath.Separator), "")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantLines checks that there is one line for each pattern, in which … stands for any text. The
// line may go on after the pattern.
func wantLines(t *testing.T, lines []string, patterns ...string) {
	t.Helper()
	matches := len(lines) == len(patterns)
	for i := 0; matches && i < len(lines); i++ {
		parts := strings.Split(patterns[i], "…")
		rest, found := strings.CutPrefix(lines[i], parts[0])
		for n := 1; found && n < len(parts); n++ {
			_, rest, found = strings.Cut(rest, parts[n])
		}
		matches = found
	}
	if !matches {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(lines, "\n"), strings.Join(patterns, "\n"))
	}
}
