package drive_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"parley/internal/drivetest"
	"parley/scope"
	"parley/scope/drive"
)

var storageTests = map[string]func(*rig){
	"erasing a person spares their projects": erasePerson,
	"an erased session does not come back":   erasedSessionStaysGone,
	"local files move to the drive and back": moveAndDownload,
	"only the newest outputs are kept":       outputQuota,
	"a folder of many files is whole":        manyFiles,
}

func (r *rig) keys(prefix string) string {
	return strings.Join(slices.Sorted(maps.Keys(r.bucket.Objects(prefix))), " ")
}

func erasePerson(r *rig) {
	one, two := r.node(), r.node()
	r.bucket.Put("users/adam/memory/main/notes.md", "another's")
	one.call("memory_write", "text", "a fact")
	one.bash("echo x >uploads/private; ln -s x uploads/private-link; echo x >projects/kept")
	two.bashAnd("echo x >uploads/unsaved; echo x >projects/unsaved", func() { r.bucket.Intercept(drivetest.Down) })
	if err := one.files.ErasePerson(r.Context(), "ada"); !errors.Is(err, scope.ErrDriveDown) {
		r.Errorf("during an outage: %v", err)
	}
	r.bucket.Intercept(nil)
	r.must(one.files.ErasePerson(r.Context(), "ada"))
	if _, err := os.Stat(one.copyPath("uploads/private")); err == nil {
		r.Error("the node's own copy has the upload")
	}
	r.equal(two.bash("ls uploads"), "")
	r.equal(r.keys(""), "users/ada/workspace.attributes "+home+"projects/kept "+home+"projects/unsaved users/adam/memory/main/notes.md")
}

func erasedSessionStaysGone(r *rig) {
	one, two := r.node(), r.node()
	one.conversation = scope.Conversation{Session: "s"}
	for _, eraser := range []node{one, two} {
		one.bash("echo x >old")
		one.bashAnd("echo x >new", func() { r.must(eraser.files.EraseSession(r.Context(), "s")) })
		r.equal(r.keys(""), "")
	}
	r.before(http.MethodPut, "/racing", func() { r.must(two.files.EraseSession(r.Context(), "s")) })
	one.bash("echo x >racing")
	r.equal(r.keys(""), "")
}

func moveAndDownload(r *rig) {
	local := r.nodeOnDisk(scope.Settings{})
	local.bash("echo local >both; echo 'echo ran' >run; chmod +x run; ln -s run link; mkdir empty")
	local.call("memory_write", "text", "a fact")
	n := r.node()
	n.write("both", "drive")
	d := r.open(local.files.StateDir)
	var report string
	for _, folder := range drive.LocalFolders(local.files.StateDir) {
		count, notes, err := d.Import(r.Context(), folder)
		r.must(err)
		report += fmt.Sprintln(folder, count, notes)
	}
	r.has(report, "users/ada/workspace 2 [Someone else", "users/ada/memory/main 1 []")
	r.equal(fmt.Sprint(drive.LocalFolders(local.files.StateDir)), "[]")
	r.must(d.Download(r.Context(), local.files.StateDir))
	for _, n := range []node{n, local} {
		r.equal(n.bash("./link; ls -d empty; cat both.conflict-* both"), "ran\nempty\nlocal\ndrive")
		r.has(n.call("memory_search", "query", "fact"), "a fact")
	}
}

func outputQuota(r *rig) {
	n := r.node()
	var newest string
	for range 52 {
		var err error
		newest, err = n.scope.SaveOutput(r.Context(), dm, []byte("output"))
		r.must(err)
	}
	r.equal(n.read(newest), "output")
	r.equal(fmt.Sprint(len(r.bucket.Objects(home))), "50")
}

func manyFiles(r *rig) {
	one, two := r.node(), r.node()
	r.equal(one.bash("mkdir uploads/sub; echo x >uploads/sub/f; for i in $(seq 1100); do : >uploads/$i; done"), "")
	entries, err := two.scope.Files(dm).List(r.Context(), "uploads")
	r.must(err)
	r.equal(fmt.Sprint(len(entries), " ", two.bash("ls uploads | wc -l")), "1101 1101")
	r.must(two.files.ErasePerson(r.Context(), "ada"))
	r.equal(r.keys(home), "")
}
