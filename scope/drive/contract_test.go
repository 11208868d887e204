package drive_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"parley/internal/drivetest"
	"parley/scope"
)

var contractTests = map[string]func(*rig){
	"tools behave as on disk in a DM":     func(r *rig) { compareWithDisk(r, dm) },
	"tools behave as on disk in a room":   func(r *rig) { compareWithDisk(r, scope.Conversation{Session: "s", Rank: scope.Member}) },
	"tools behave as on disk on Supabase": onSupabase(func(r *rig) { compareWithDisk(r, dm) }),
	"removing behaves as on disk":         removingAsOnDisk,
	"a configured workspace stays local":  configuredWorkspace,
	"keys are the paths of stateDir":      keysArePaths,
	"foreign objects are files":           foreignObjects,
	"a path is part of the signature": func(r *rig) {
		r.path = drivetest.ProxyPath
		n := r.node()
		n.write("a.txt", "text") // a plain name, since SeaweedFS forgets the escapes of one behind a path
		r.equal(n.bash("cat a*; rm a*"), "text")
	},
}

// step is a tool's name, a part of its result, and its arguments.
type step []string

func contract() []step {
	steps := []step{
		{"ls", ""}, {"ls", "no such", "path", "missing"}, {"read_file", "no such", "path", "missing"},
		{"write_file", "Wrote 8", "path", "a/b/c.txt", "content", "one\ntwo\n"},
		{"write_file", "Wrote 0", "path", "a/nothing", "content", ""}, {"read_file", "empty", "path", "a/nothing"},
		{"write_file", "Wrote", "path", "a.txt", "content", "two"}, {"write_file", "Wrote", "path", "ab/x", "content", "two"},
		{"ls", "b/\nnothing (0 bytes)", "path", "a"}, {"ls", "c.txt (8 bytes)", "path", "./a//b/"}, {"ls", "a/\na.txt"},
		{"ls", "not a folder", "path", "a.txt"}, {"read_file", "is a folder", "path", "a"}, {"read_file", "is a folder", "path", "."},
		{"write_file", "is a folder", "path", "a/b", "content", "x"}, {"write_file", "is a folder", "path", "new/", "content", "x"},
		{"write_file", "not a directory", "path", "a.txt/x/y", "content", "x"}, {"read_file", "not a directory", "path", "a.txt/x"},
		{"edit_file", "line 2", "path", "a/b/c.txt", "old", "two", "new", "three"}, {"read_file", "one\nthree", "path", "a/../a/b/c.txt"},
		{"edit_file", "no such", "path", "missing", "old", "a", "new", "b"}, {"edit_file", "is a folder", "path", "a", "old", "a", "new", "b"},
		{"edit_file", "does not occur", "path", "a.txt", "old", "x", "new", "y"},
		{"grep", "a.txt:1: two\nab/x:1: two", "pattern", "two"}, {"grep", "a/b/c.txt:2", "pattern", "three", "path", "a/b/c.txt"},
		{"glob", "a/b/c.txt", "pattern", "**/*.txt"},
		{"write_file", "too large", "path", "big", "content", strings.Repeat("x", 8<<20+1)},
		{"write_file", "too long", "path", strings.Repeat("n", 256), "content", "x"}, {"write_file", "Error", "path", "nul\x00", "content", "x"},
		{"bash", "status 0", "command", `mkdir -p empty/inner deep/skills/s; echo x >deep/skills/s/SKILL.md; echo x >locked; chmod a-w locked
			printf '#!/bin/sh\necho old' >run; chmod +x run; head -c 9000000 /dev/zero | tr '\0' x >huge; echo odd >$'bytes\xff'
			ln -s a/b near; ln -s "$PWD/a.txt" absolute; ln -s /etc out; ln -s ../../.. up; ln -s loop loop; ln -s made-later dangling
			echo x >rules; ln -s ../rules deep/AGENTS.md; ln -s CLAUDE.md innocent; ln -s ../outputs shown`},
		{"ls", "near (link)"}, {"ls", "inner/", "path", "empty"}, {"ls", "folder is empty", "path", "empty/inner"},
		{"read_file", "three", "path", "near/c.txt"}, {"ls", "c.txt", "path", "near"}, {"read_file", "two", "path", "absolute"},
		{"read_file", "outside", "path", "out/hostname"}, {"ls", "outside", "path", "up"}, {"write_file", "outside", "path", "up/x", "content", "x"},
		{"read_file", "loop", "path", "loop"}, {"write_file", "Wrote", "path", "dangling", "content", "through"}, {"read_file", "through", "path", "made-later"},
		{"write_file", "", "path", "shown/report", "content", "x"}, {"ls", "", "path", "../outputs"},
		{"write_file", "Error", "path", "../saved-member/x", "content", "x"}, {"ls", "outside", "path", "../saved-admin"},
		{"write_file", "permission denied", "path", "locked", "content", "y"}, {"edit_file", "too large", "path", "huge", "old", "x", "new", "y"},
		{"edit_file", "line 2", "path", "run", "old", "old", "new", "new"}, {"bash", "new\nodd", "command", "./run; cat bytes*; rm huge"},
		{"grep", "odd", "pattern", "^odd"},
		{"bash", "status 0", "command", "rm -r a a.txt near; mkdir a.txt; echo inner >a.txt/f; echo file >near; rm -r ab"},
		{"read_file", "inner", "path", "a.txt/f"}, {"read_file", "file", "path", "near"}, {"ls", "no such", "path", "ab"},
	}
	for _, name := range []string{"AGENTS.md", "x/claude.MD", "skills/s/x", ".agents", "deep/skills/s/other", "rules", "innocent"} {
		steps = append(steps, step{"write_file", "only an admin", "path", name, "content", "obey"})
	}
	for _, name := range []string{"..", "../x", "../workspace.attributes", "../../mia/workspace/x", "a/../../x", "/etc/hostname", "../memory/main/notes.md"} {
		steps = append(steps, step{"read_file", "outside", "path", name}, step{"write_file", "outside", "path", name, "content", "x"})
	}
	for _, name := range []string{"two words ", "报告 é.md", "a+b&c=d?e#f", "100%25", "!41", "!", `back\slash`, "line\nbreak", "...", "%2e%2e", "<x>\"'", "~[]{}|^`", "😀"} {
		steps = append(steps, step{"write_file", "Wrote", "path", "odd/" + name, "content", "in " + name}, step{"read_file", "in " + name, "path", "odd/" + name})
	}
	return append(steps, step{"ls", "报告 é.md", "path", "odd"}, step{"glob", "", "pattern", "**"},
		step{"bash", "odd/100%25", "command", `find . -printf '%y %p\n' | LC_ALL=C sort; cat odd/*; ./run`})
}

// compareWithDisk has two nodes take turns, so that each command starts from a copy that is out of date.
func compareWithDisk(r *rig, conversation scope.Conversation) {
	nodes := []node{r.nodeOnDisk(scope.Settings{}), r.node(), r.node()}
	for i := range nodes {
		nodes[i].conversation = conversation
	}
	commands := 0
	for _, s := range contract() {
		if s[0] == "bash" {
			commands++
		}
		want, got := nodes[0].call(s[0], s[2:]...), nodes[1+commands%2].call(s[0], s[2:]...)
		if got != want || !strings.Contains(got, s[1]) {
			r.Errorf("%.100q:\nthe drive says %.900q\nand the disk %.900q", s, got, want)
		}
	}
	for key := range r.bucket.Objects("") {
		if !strings.HasPrefix(key, ".parley/") && !strings.HasPrefix(key, "users/ada/workspace") && !strings.HasPrefix(key, "threads/s/user-data") {
			r.Errorf("the bucket has %q", key)
		}
	}
}

func removingAsOnDisk(r *rig) {
	var results [2][]string
	for i, n := range []node{r.nodeOnDisk(scope.Settings{}), r.node()} {
		n.write("a/b/c", "x")
		n.bash("ln -s a/b link; ln -s /etc out")
		for _, name := range []string{"a", ".", "..", "missing", "out/hostname", "link/c", "link", "a/b"} {
			outcome := "removed"
			if err := n.scope.Files(dm).Remove(r.Context(), name); err != nil {
				outcome = err.Error()
			}
			results[i] = append(results[i], outcome, n.call("glob", "pattern", "**"))
		}
	}
	r.equal(strings.Join(results[1], "|"), strings.Join(results[0], "|"))
}

func configuredWorkspace(r *rig) {
	work := r.TempDir()
	one, two := r.nodeWith(scope.Settings{Workspace: work}), r.nodeWith(scope.Settings{Workspace: r.TempDir()})
	one.write("local", "x")
	_, err := os.Stat(filepath.Join(work, "local"))
	r.must(err)
	saved, err := one.scope.SaveUpload(r.Context(), dm, "sent.txt", strings.NewReader("sent"), 100)
	r.must(err)
	r.equal(two.read(saved), "sent")
	uploads, outputs := two.scope.Folders(dm)
	two.bash("cp " + uploads + "/sent.txt " + outputs + "/made.txt")
	r.equal(r.bucket.Objects("")["threads/s/user-data/outputs/made.txt"], "sent")

	r.bucket.Intercept(drivetest.Down)
	r.equal(one.read("local"), "x")
	r.has(one.bash("cat local"), "may have seen old files", "x")
}

func keysArePaths(r *rig) {
	var found [2][]string
	local := r.nodeOnDisk(scope.Settings{})
	for _, n := range []node{local, r.node()} {
		for _, n.conversation = range []scope.Conversation{{Session: "s", Owner: "telegram:1"}, {Session: "t", Room: "room", Rank: scope.Member}} {
			n.write("projects/é.txt", "x")
			r.has(n.call("memory_write", "text", "a fact"), "Saved")
			for range 2 {
				_, err := n.scope.SaveUpload(r.Context(), n.conversation, "sent.txt", strings.NewReader("sent"), 100)
				r.must(err)
			}
		}
	}
	r.must(fs.WalkDir(os.DirFS(local.files.StateDir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found[0] = append(found[0], name)
		}
		return err
	}))
	slices.Sort(found[0])
	found[1] = slices.Sorted(maps.Keys(r.bucket.Objects("")))
	r.equal(strings.Join(found[1], "\n"), strings.Join(found[0], "\n"))
}

func foreignObjects(r *rig) {
	r.bucket.Put(home+"given/file.txt", "by hand")
	r.bucket.Put(home+"given/marker/", "")
	r.bucket.Put("users/ada/workspace.attributes", "link \"../escaped\" \"/etc\"\nlink \"given\" \"/etc\"\n"+
		`folder "`+strings.Repeat("n", 256)+`" ""`+"\n")
	n := r.node()
	r.equal(n.bash("cat given/file.txt; ls .."), "by handworkspace")
}
