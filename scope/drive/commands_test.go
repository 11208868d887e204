package drive_test

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"parley/channels/channeltest"
	"parley/internal/drivetest"
	"parley/scope"
	"parley/scope/drive"
)

var commandTests = map[string]func(*rig){
	"only what has changed is moved":          onlyChangesMove,
	"a conflict keeps both versions":          conflictKeepsBoth,
	"a conflict keeps both on Supabase":       onSupabase(conflictKeepsBoth),
	"a file and a folder of one name":         fileAgainstFolder,
	"a file takes a folder's name":            fileAfterFolder,
	"a deletion spares a newer version":       deletionSparesNewer,
	"a stopped command is written back":       stoppedCommand,
	"a failed write-back loses nothing":       failedWriteBack,
	"too much is not written back":            tooMuch,
	"two commands share a copy":               twoCommands,
	"a lost copy deletes nothing":             lostCopy,
	"an idle copy goes":                       idleCopy,
	"a link does not take a file out or in":   linksAreNotFollowed,
	"a name that is too long stops no others": nameTooLong,
}

func onlyChangesMove(r *rig) {
	one, two := r.node(), r.node()
	one.bash("echo 1 >same; echo 1 >theirs; echo 1 >ours; echo 1 >gone; echo 2 >swapped; touch -r ours swapped")
	two.bash("echo 2 >theirs; rm gone; chmod +x same")
	var output string
	made := r.requests(func() { output = one.bash("cat theirs; test -x same; test ! -e gone; touch same; mv swapped ours") })
	r.equal(output, "2")
	r.has(made, "GET "+home+"theirs", "PUT "+home+"ours", "DELETE "+home+"swapped")
	if strings.Contains(made, "same") || strings.Count(made, "PUT") > 1 {
		r.Errorf("too many requests:\n%s", made)
	}
	r.equal(two.bash("cat ours; ls"), "2\nours\nprojects\nsame\nsandbox-output\ntheirs\nuploads")
}

func conflictKeepsBoth(r *rig) {
	one, two := r.node(), r.node()
	one.write("f.txt", "base")
	result := one.bashAnd("echo ours >f.txt; echo alike >alike; echo new >other", func() { two.bash("echo theirs >f.txt; echo alike >alike") })
	r.has(result, `Someone else has changed "f.txt"`, `"f.conflict-`)
	for _, n := range []node{one, two} {
		r.equal(n.bash("cat f.txt f.conflict-*.txt other alike*"), "theirs\nours\nnew\nalike")
	}
	if r.path == "" { // the other writer comes between the comparison and the write
		r.before(http.MethodPut, "/other", func() { two.write("other", "theirs") })
		r.has(one.bash("echo ours >other"), `"other.conflict-`)
		r.equal(two.bash("cat other.conflict-* other"), "ours\ntheirs")
	}
}

func fileAgainstFolder(r *rig) {
	one, two := r.node(), r.node()
	result := one.bashAnd("echo 1 >a; mkdir b; echo 2 >b/f", func() { two.bash("mkdir a; echo 3 >a/f; echo 4 >b") })
	r.has(result, `"a.conflict-`, `"b.conflict-`)
	for _, n := range []node{one, two} {
		r.equal(n.bash("cat a.conflict-* b.conflict-*/f a/f b"), "1\n2\n3\n4")
	}
}

// fileAfterFolder allows for SeaweedFS, which refuses that for a while.
func fileAfterFolder(r *rig) {
	n := r.node()
	n.write("a/b/c", "x")
	if notes := n.bash("rm -r a; echo file >a"); notes == "" {
		r.equal(r.node().read("a"), "file")
	} else {
		r.has(notes, "NOT all saved", "still has a folder of this name")
		r.has(n.bash("cat a"), "\nfile")
	}
}

func deletionSparesNewer(r *rig) {
	one, two := r.node(), r.node()
	one.bash("mkdir d; echo 1 >d/changed; echo 1 >d/old; echo 1 >wanted")
	result := one.bashAnd("rm -r d; echo 2 >wanted", func() { two.bash("echo 2 >d/changed; echo 2 >d/added; rm wanted") })
	r.has(result, `"d/changed" was not deleted`, `had deleted "wanted"`)
	for _, n := range []node{one, two} {
		r.equal(n.bash("ls d; cat d/* wanted"), "added\nchanged\n2\n2\n2")
	}
}

func stoppedCommand(r *rig) {
	one, two := r.node(), r.node()
	r.has(one.callWith(r.Context(), func(ctx context.Context, c scope.Command) (scope.Exit, error) {
		_, err := shell(ctx, c)
		return scope.Exit{TimedOut: true}, err
	}, "bash", "command", "echo half >late"), "timed out")
	r.equal(two.read("late"), "half")

	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	r.has(one.callWith(ctx, func(ctx context.Context, c scope.Command) (scope.Exit, error) {
		_, err := shell(ctx, c)
		r.must(err)
		two.write("late", "theirs")
		stop()
		return scope.Exit{}, ctx.Err()
	}, "bash", "command", "echo half >stopped; echo ours >late"), "stopped")
	defer one.maintain()()
	channeltest.Until(r, "the file is saved", func() bool { return two.read("stopped") == "half" })
	r.has(one.bash("true"), `"late.conflict-`)
}

// maintain has the node look after its copies until stop is called.
func (n node) maintain() (stop func()) {
	ctx, cancel := context.WithCancel(n.Context())
	var maintaining sync.WaitGroup
	maintaining.Go(func() { n.drive.MaintainCopies(ctx, slog.New(slog.DiscardHandler)) })
	return func() {
		cancel()
		maintaining.Wait()
	}
}

func failedWriteBack(r *rig) {
	one, two := r.node(), r.node()
	one.write("old", "moved")
	refuseWrites := func() {
		r.bucket.Intercept(func(w http.ResponseWriter, request *http.Request, server http.Handler) {
			if request.Method == http.MethodPut {
				drivetest.Down(w, request, server)
			}
			server.ServeHTTP(w, request)
		})
	}
	r.has(one.bashAnd("mv old new", refuseWrites), "NOT all saved", "unavailable")
	r.equal(two.read("old"), "moved")
	r.bucket.Intercept(nil)
	r.equal(one.bash("cat new"), "moved")
	r.equal(two.bash("cat new; test ! -e old"), "moved")

	one.bashAnd("echo later >new", refuseWrites)
	r.bucket.Intercept(nil)
	defer one.maintain()()
	channeltest.Until(r, "the file is saved without another command", func() bool { return two.read("new") == "later" })
}

func tooMuch(r *rig) {
	n := r.node()
	r.has(n.bash("truncate -s 3G huge; echo x >small"), "NOT all saved", "at most 50000 files and folders, and 2 GiB")
	r.equal(n.bash("rm huge"), "")
	r.equal(r.node().read("small"), "x")
}

func nameTooLong(r *rig) {
	n := r.node()
	r.has(n.bash(`p=$(printf '%0200d/' 1 2 3 4 5 6); mkdir -p $p; echo x >$p/f; echo x >short`), "NOT all saved", "too long")
	r.equal(r.node().read("short"), "x")
	r.equal(n.bash("rm -r 0*"), "")
}

func twoCommands(r *rig) {
	n := r.node()
	r.equal(n.bashAnd("echo first >log", func() { r.equal(n.bash("echo second >>log; cat log"), "first\nsecond") }), "")
	var running sync.WaitGroup
	for range 6 {
		running.Go(func() { r.equal(n.bash("echo more >>log"), "") })
	}
	running.Wait()
	r.equal(r.node().bash("grep -c more log; ls log*"), "6\nlog")
}

func (n node) copyPath(name string) string {
	return filepath.Join(n.files.StateDir, drive.CopiesFolder, home, name)
}

func lostCopy(r *rig) {
	n := r.node()
	n.bash("echo kept >f")
	for _, name := range []string{"f", "."} {
		r.must(os.RemoveAll(n.copyPath(name)))
		r.equal(n.bash("cat f"), "kept")
	}
}

func idleCopy(r *rig) {
	n := r.node()
	n.bash("echo kept >f")
	records := filepath.Join(n.files.StateDir, drive.CopiesFolder, "records")
	long := time.Now().Add(-2 * time.Hour)
	r.must(os.Chtimes(filepath.Join(records, "users+ada+workspace.index"), long, long))
	defer n.maintain()()
	channeltest.Until(r, "the copy is gone", func() bool {
		left, _ := os.ReadDir(records)
		_, err := os.Stat(n.copyPath("."))
		return len(left) == 0 && err != nil
	})
	r.equal(n.bash("cat f"), "kept")
}

func linksAreNotFollowed(r *rig) {
	outside := r.TempDir()
	r.must(os.WriteFile(filepath.Join(outside, "secret"), []byte("secret"), 0o600))
	one, two := r.node(), r.node()
	one.bashAnd("ln -s "+outside+" d; ln -s "+outside+"/secret f; mkfifo pipe", func() { two.write("d/planted", "x") })
	one.bash("test -f d/planted; test ! -L d; test -L f")
	for key, content := range r.bucket.Objects("") {
		if content == "secret" {
			r.Errorf("%s has what lies outside", key)
		}
	}
	if entries, _ := os.ReadDir(outside); len(entries) != 1 {
		r.Errorf("the folder outside has %v", entries)
	}
}
