package drive_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"

	"parley/internal/drivetest"
	"parley/scope"
)

var writerTests = map[string]func(*rig){
	"no edit is lost":                       noEditIsLost,
	"no edit is lost on Supabase":           onSupabase(noEditIsLost),
	"no note is lost":                       noNoteIsLost,
	"versions are heeded":                   versionsAreChecked,
	"versions are heeded on Supabase":       onSupabase(versionsAreChecked),
	"write_file keeps what it has not seen": writeKeepsUnseen,
	"a lost answer does not repeat an edit": lostAnswer,
	"an outage is a clear error":            outage,
	"ignored conditions are detected": func(r *rig) {
		for r.path = range map[string]bool{"": true, drivetest.SupabasePath: true} {
			found, err := r.open(r.TempDir()).CheckBucket(r.Context())
			r.must(err)
			r.Logf("%q: %+v", r.path, found)
			r.equal(fmt.Sprint(found.Writes, r.bucket.Objects("")), fmt.Sprint(r.path == "", " map[]"))
		}
	},
}

func sideBySide(r *rig, writers int, work func(n node, i int)) {
	nodes := []node{r.node(), r.node(), r.node()}
	var running sync.WaitGroup
	for i := range writers {
		running.Go(func() { work(nodes[i%len(nodes)], i) })
	}
	running.Wait()
}

func noEditIsLost(r *rig) {
	r.node().write("count", "0")
	sideBySide(r, 12, func(n node, _ int) {
		if err := n.scope.Files(dm).Edit(r.Context(), "count", func(content []byte) ([]byte, error) {
			count, err := strconv.Atoi(string(content))
			return []byte(strconv.Itoa(count + 1)), err
		}); err != nil {
			r.Error(err)
		}
	})
	r.equal(r.node().read("count"), "12")
}

func noNoteIsLost(r *rig) {
	sideBySide(r, 9, func(n node, i int) { r.has(n.call("memory_write", "text", fmt.Sprint("fact ", i)), "Saved") })
	r.equal(strconv.Itoa(strings.Count(r.node().call("memory_search", "query", ""), "fact")), "9")
}

func versionsAreChecked(r *rig) {
	d, ctx := r.open(r.TempDir()), r.Context()
	put := func(content string, over scope.Version) (scope.Version, error) {
		return d.Put(ctx, "key", io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))), over)
	}
	old, err := put("old", "")
	r.must(err)
	now, err := put("new", old)
	r.must(err)
	_, again := put("again", "")
	_, late := put("late", old)
	for what, err := range map[string]error{"a second creation": again, "a late write": late, "a late deletion": d.Remove(ctx, "key", old)} {
		if !errors.Is(err, scope.ErrConflict) {
			r.Errorf("%s: %v", what, err)
		}
	}
	r.equal(r.bucket.Objects("")["key"], "new")
	r.must(errors.Join(d.Remove(ctx, "key", now), d.Remove(ctx, "key", now)))
	if _, err := put("revived", now); !errors.Is(err, scope.ErrConflict) {
		r.Errorf("a write over what is deleted: %v", err)
	}
}

func writeKeepsUnseen(r *rig) {
	one, two := r.node().inTurn(), r.node()
	one.write("f", "first")
	two.write("f", "theirs, and more")
	r.has(one.call("edit_file", "path", "f", "old", "more", "new", "less"), "Replaced")
	r.has(one.call("write_file", "path", "f", "content", "ours"), "someone else has changed", "read it again")
	r.equal(one.read("f"), "theirs, and less")
	one.write("f", "merged")
	one.bash("echo by command >f")
	one.write("f", "after the command")

	r.before(http.MethodPut, "/new", func() { two.write("new", "theirs") })
	r.has(one.call("write_file", "path", "new", "content", "ours"), "someone else has changed")
	r.equal(one.read("new"), "theirs")
}

func lostAnswer(r *rig) {
	n := r.node()
	n.write("f", "a")
	r.bucket.Intercept(func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		if request.Method == http.MethodPut {
			r.bucket.Intercept(nil)
			server.ServeHTTP(httptest.NewRecorder(), request)
			drivetest.Down(w, request, server)
		}
		server.ServeHTTP(w, request)
	})
	r.has(n.call("edit_file", "path", "f", "old", "a", "new", "ab"), "Replaced")
	r.equal(n.read("f"), "ab")
}

func outage(r *rig) {
	n := r.node()
	n.write("f", "x")
	r.bucket.Intercept(drivetest.Down)
	for _, call := range [][]string{
		{"ls"}, {"read_file", "path", "f"}, {"grep", "pattern", "x"}, {"glob", "pattern", "*"}, {"write_file", "path", "f", "content", "y"},
		{"edit_file", "path", "f", "old", "x", "new", "y"}, {"bash", "command", "true"}, {"memory_search", "query", ""}, {"memory_write", "text", "x"},
	} {
		result := n.call(call[0], call[1:]...)
		if r.has(result, "Error: ", "drive that holds the files is unavailable"); strings.Contains(result, "127.0.0.1") {
			r.Errorf("%s shows the endpoint: %s", call[0], result)
		}
	}
	r.bucket.Intercept(nil)
	r.equal(n.read("f"), "x")

	r.bucket.Name = "no-such-bucket"
	r.has(r.node().read("f"), "bucket does not exist")
}
