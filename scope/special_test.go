//go:build unix

package scope_test

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"parley/scope"
)

func TestFIFOsHangNothing(t *testing.T) {
	tr := newTree(t)
	tr.write("work/AGENTS.md", "rules")
	s := tr.scope("work", "agent")
	for _, name := range []string{"agent/CLAUDE.md", "agent/SOUL.md", "work/CLAUDE.md"} {
		must(t, syscall.Mkfifo(tr.path(name), 0o644))
	}
	tr.wantTexts(s, 100, "✂", "✂", "rules")
	if soul, err := s.AgentFile("SOUL.md"); soul.Text != "" || soul.Problem == nil || err != nil {
		t.Errorf("SOUL.md is %+v, %v", soul, err)
	}

	ctx, files := t.Context(), s.Files(scope.Conversation{})
	for name, want := range map[string]error{"CLAUDE.md": scope.ErrSpecial, "CLAUDE.md/below": syscall.ENOTDIR} {
		_, openErr := files.Open(ctx, name)
		editErr := files.Edit(ctx, name, func(b []byte) ([]byte, error) { return b, nil })
		for _, err := range []error{openErr, editErr, files.Write(ctx, name, nil)} {
			if !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", name, err, want)
			}
		}
	}
	if _, err := files.List(ctx, "CLAUDE.md"); !errors.Is(err, scope.ErrNotFolder) {
		t.Errorf("List gave %v", err)
	}
}

func TestNothingIsLeftOpen(t *testing.T) {
	tr := newTree(t)
	tr.write("work/AGENTS.md", "rules")
	tr.write("work/CLAUDE.md/inside", "")
	s := tr.scope("work", "")
	ctx, files := t.Context(), s.Files(scope.Conversation{})
	tr.wantTexts(s, 100, "✂", "rules")
	must(t, files.Write(ctx, "a/b", nil))
	must(t, files.Edit(ctx, "a/b", func(b []byte) ([]byte, error) { return b, nil }))
	_, err := files.List(ctx, "a")
	must(t, err)

	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		t.Skip("this system does not list a process's open files")
	}
	for _, fd := range open {
		if target, _ := os.Readlink("/proc/self/fd/" + fd.Name()); strings.HasPrefix(target, tr.dir) {
			t.Errorf("%s is still open", target)
		}
	}
}
