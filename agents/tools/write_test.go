package tools_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"parley/scope"
)

func TestWriteFile(t *testing.T) {
	w := newWorkspace(t)
	w.want("write_file", args{"path": "a/b/c", "content": "one\r\n"}, "Wrote 5 bytes.")
	w.wantFile("a/b/c", "one\r\n")
	w.link("link", "a/b/c")
	w.call("write_file", args{"path": "link", "content": ""})
	w.wantFile("a/b/c", "")
	for _, folder := range []string{"", "a", "new/"} {
		w.wantError("write_file", args{"path": folder, "content": "x"}, "is a folder")
	}
	w.want("glob", args{"pattern": "**"}, "a/", "a/b/", "a/b/c", "link")
}

func TestWritesRespectAFilesMode(t *testing.T) {
	w := newWorkspace(t)
	w.write("run.sh", "one")
	must(t, os.Chmod(w.path("run.sh"), 0o770))
	w.call("write_file", args{"path": "run.sh", "content": "two"})
	w.call("edit_file", args{"path": "run.sh", "old": "two", "new": "three"})
	info, err := os.Stat(w.path("run.sh"))
	must(t, err)
	if info.Mode() != 0o770 {
		t.Errorf("the mode became %v", info.Mode())
	}
	must(t, os.Chmod(w.path("run.sh"), 0o444))
	w.wantError("write_file", args{"path": "run.sh", "content": "four"}, "permission denied")
	w.wantFile("run.sh", "three")
}

func TestEditFile(t *testing.T) {
	w := newWorkspace(t)
	for _, c := range []struct{ before, old, replacement, after string }{
		{"a\nb\nc", "b\n", "", "a\nc"},
		{"a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		{"a\r\nb\r\nc\r\n", "b\nc", "x\ny\nz", "a\r\nx\r\ny\r\nz\r\n"},
		{"a\r\nb\r\nc\r\n", "\nb\n", "\n", "a\r\nc\r\n"},
		{"a\r\nb\nc\nd\n", "c", "x\ny", "a\r\nb\nx\ny\nd\n"},
		{"\xef\xbb\xbfa café", "a ", "$1 ", "\xef\xbb\xbf$1 café"},
	} {
		w.write("f", c.before)
		w.call("edit_file", args{"path": "f", "old": c.old, "new": c.replacement})
		w.wantFile("f", c.after)
	}
}

func TestEditFileSaysWhatItFound(t *testing.T) {
	w := newWorkspace(t)
	for _, c := range []struct{ content, old, want string }{
		{"a\nb\na\n", "a", "2 times, at lines 1, 3"},
		{"aaa", "aa", "2 times"},
		{strings.Repeat("a", 1000), "a", "at least 20 times"},
		{"a\n\tif x {\n\t\ty\n", "  if x {\n    y", "its first line does, at line 2"},
		{"a", "b", "does not occur"},
		{"a", "", "old is empty"},
		{"new", "new", "the same"},
		{"a\x00", "a", "binary"},
		{strings.Repeat("b", 8<<20) + "a", "a", "too large"},
	} {
		w.write("f", c.content)
		w.wantError("edit_file", args{"path": "f", "old": c.old, "new": "new"}, c.want)
		w.wantFile("f", c.content)
	}
	w.wantError("edit_file", args{"path": "missing", "old": "a", "new": "b"}, "no such file")
}

func TestConcurrentEditsAllLand(t *testing.T) {
	w := newWorkspace(t)
	var before string
	for i := range 24 {
		before += fmt.Sprintf("todo %d.\n", i)
	}
	w.write("sub/list", before)
	w.link("link", "sub/list")
	nested := workspaceAt(t, w.path("sub"))

	var edits sync.WaitGroup
	for i := range 24 {
		agent, path := []workspace{w, w, nested}[i%3], []string{"sub/list", "link", "list"}[i%3]
		edits.Go(func() {
			agent.call("edit_file", args{"path": path, "old": fmt.Sprintf("todo %d.", i), "new": fmt.Sprintf("done %d.", i)})
		})
	}
	edits.Wait()
	w.wantFile("sub/list", strings.ReplaceAll(before, "todo", "done"))
}

func TestOnlyAnAdminWritesInstructions(t *testing.T) {
	w := newWorkspace(t)
	w.link("CLAUDE.md", "rules.txt")
	w.link("alias", "AGENTS.md")
	for _, path := range []string{"CLAUDE.md", "rules.txt", "alias", "deep/er/agents.MD", ".clawconfig.md"} {
		w.env.Rank = scope.Admin
		w.call("write_file", args{"path": path, "content": "rule"})
		for _, w.env.Rank = range []scope.Rank{scope.Guest, scope.Member} {
			w.wantError("write_file", args{"path": path, "content": "changed"}, "only an admin")
			w.wantError("edit_file", args{"path": path, "old": "rule", "new": "changed"}, "only an admin")
			w.want("read_file", args{"path": path}, "rule")
		}
	}
}
