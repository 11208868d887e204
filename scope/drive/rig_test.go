package drive_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"parley/agents/llm"
	"parley/agents/tools"
	"parley/agents/tools/memory"
	"parley/internal/drivetest"
	"parley/scope"
	"parley/scope/drive"
)

// TestDrive runs every test on one server, which is slow to start, and each with a bucket of its own.
func TestDrive(t *testing.T) {
	t.Parallel()
	server := drivetest.NewServer(t)
	for _, group := range []map[string]func(*rig){contractTests, writerTests, commandTests, cacheTests, storageTests} {
		for name, test := range group {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(&rig{T: t, bucket: server.NewBucket(t)})
			})
		}
	}
}

// rig is a bucket, and the settings with which nodes reach it.
type rig struct {
	*testing.T
	bucket *drivetest.Bucket
	// path is added to the bucket's endpoint.
	path, redisURL string
}

// onSupabase runs a test on a store that ignores conditions.
func onSupabase(test func(*rig)) func(*rig) {
	return func(r *rig) {
		r.path = drivetest.SupabasePath
		test(r)
	}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) has(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%q is missing from %q", part, text)
		}
	}
}

func (r *rig) equal(got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("got %q, want %q", got, want)
	}
}

func (r *rig) open(stateDir string) *drive.Drive {
	d, err := drive.New(drive.Settings{RedisURL: r.redisURL, S3: drive.S3Settings{
		Endpoint: r.bucket.Endpoint + r.path, Bucket: r.bucket.Name, AccessKey: drivetest.AccessKey, SecretKey: drivetest.SecretKey,
	}}, stateDir, slog.New(slog.DiscardHandler))
	r.must(err)
	r.Cleanup(d.Close)
	return d
}

// requests returns the method and path of each request that do causes.
func (r *rig) requests(do func()) string {
	var mu sync.Mutex
	var made strings.Builder
	r.bucket.Intercept(func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		mu.Lock()
		made.WriteString(request.Method + " " + strings.TrimPrefix(request.URL.Path, "/"+r.bucket.Name+"/") + "\n")
		mu.Unlock()
		server.ServeHTTP(w, request)
	})
	defer r.bucket.Intercept(nil)
	do()
	mu.Lock()
	defer mu.Unlock()
	return made.String()
}

// before has something happen just ahead of the next request with this method for a key with this ending.
func (r *rig) before(method, ending string, happen func()) {
	r.bucket.Intercept(func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		if request.Method == method && strings.HasSuffix(request.URL.Path, ending) {
			r.bucket.Intercept(nil)
			happen()
		}
		server.ServeHTTP(w, request)
	})
}

// The conversation of most tests, and the key of its workspace.
var dm = scope.Conversation{Session: "s", Owner: "ada", Rank: scope.Member}

const home = "users/ada/workspace/"

// node is a gateway's part in one conversation.
type node struct {
	*rig
	files        scope.Storage
	drive        *drive.Drive
	scope        *scope.Scope
	conversation scope.Conversation
}

func (r *rig) node() node { return r.nodeWith(scope.Settings{}) }

func (r *rig) nodeWith(settings scope.Settings) node {
	n := r.nodeOnDisk(settings)
	n.drive = r.open(n.files.StateDir)
	n.files.Drive, n.scope = n.drive, n.scope.OnDrive(n.drive)
	return n
}

func (r *rig) nodeOnDisk(settings scope.Settings) node {
	files := scope.Storage{StateDir: r.TempDir()}
	s, err := scope.New("main", files.StateDir, settings)
	r.must(err)
	return node{rig: r, files: files, scope: s, conversation: dm}
}

// inTurn returns the node with a memory of what it has read.
func (n node) inTurn() node {
	n.conversation.Seen = new(scope.Seen)
	return n
}

type runnerFunc func(context.Context, scope.Command) (scope.Exit, error)

func (f runnerFunc) Run(ctx context.Context, c scope.Command) (scope.Exit, error) { return f(ctx, c) }

func shell(ctx context.Context, c scope.Command) (scope.Exit, error) {
	command := exec.CommandContext(ctx, "bash", "-c", c.Script)
	command.Dir, command.Stdout, command.Stderr = c.Reach.Workspace, c.Output, c.Output
	err := command.Run()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return scope.Exit{Status: failed.ExitCode()}, nil
	}
	return scope.Exit{}, err
}

func (n node) callWith(ctx context.Context, runner runnerFunc, tool string, pairs ...string) string {
	arguments := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		arguments[pairs[i]] = pairs[i+1]
	}
	text, _ := json.Marshal(arguments) // strings always encode
	set := tools.NewSet(append(append(tools.Files(), memory.Tools()...), tools.Bash(runner))...)
	env := tools.Env{Scope: n.scope, Conversation: n.conversation, Files: n.scope.Files(n.conversation), Speaker: "ada", Rank: n.conversation.Rank}
	return set.Run(ctx, env, llm.ToolCall{Name: tool, Arguments: string(text)}).Text
}

// call takes the arguments' names and values in turn.
func (n node) call(tool string, pairs ...string) string {
	return n.callWith(n.Context(), shell, tool, pairs...)
}

func (n node) read(name string) string { return n.call("read_file", "path", name) }

func (n node) write(name, content string) {
	n.Helper()
	n.has(n.call("write_file", "path", name, "content", content), "Wrote")
}

// bash returns the notes and the output of a command that succeeds.
func (n node) bash(script string) string {
	n.Helper()
	return n.bashAnd(script, func() {})
}

// bashAnd has something happen between a command and its write-back.
func (n node) bashAnd(script string, meanwhile func()) string {
	n.Helper()
	result := n.callWith(n.Context(), func(ctx context.Context, c scope.Command) (scope.Exit, error) {
		defer meanwhile()
		return shell(ctx, c)
	}, "bash", "command", "set -e; "+script)
	output, ok := strings.CutPrefix(result, "[Exit status 0]\n")
	if !ok {
		n.Errorf("%s: %s", script, result)
	}
	return strings.TrimSpace(strings.TrimSuffix(output, "[No output.]"))
}
