package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"parley/internal/store/postgrestest"
)

var (
	allOnPostgres = flag.Bool("postgres", false, "run each gateway as a cluster of one, in place of on SQLite")
	// sharedPostgres is nil without that flag.
	sharedPostgres *postgrestest.Server
)

func runTests(m *testing.M) (status int) {
	// These tests mostly wait for another process, so a small machine has room for more than one a core.
	_ = flag.Set("test.parallel", fmt.Sprint(max(runtime.GOMAXPROCS(0), 4))) // which a flag that is given replaces
	if flag.Parse(); *allOnPostgres {
		var err error
		if sharedPostgres, err = postgrestest.Launch(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		defer sharedPostgres.Close()
	}
	return m.Run()
}

// needsSQLite skips a test of what a cluster does differently.
func needsSQLite(t *testing.T) {
	if sharedPostgres != nil {
		t.Skip("it is about SQLite")
	}
}

// onPostgres gives the base config an empty database on a server.
func (w *world) onPostgres(server *postgrestest.Server) {
	w.database = fmt.Sprintf("\ndatabase: {backend: postgres, postgresUrl: %q}", server.NewDatabase(w.t))
}

// node is one gateway of a cluster, with a state folder of its own.
type node struct {
	w       *world
	process *exec.Cmd
	output  lockedBuffer
	// url is that of its HTTP server.
	url string
}

// startNode starts one more gateway on the config, and returns when it serves.
func (w *world) startNode(args ...string) *node {
	w.t.Helper()
	n := w.launchNode(w.t.TempDir(), args...)
	n.awaitServing()
	return n
}

func (w *world) launchNode(stateDir string, args ...string) *node {
	w.t.Helper()
	n := &node{w: w, process: w.command(args...)}
	n.process.Env = append(slices.Clone(n.process.Env), "PARLEY_HOME="+stateDir)
	n.process.Stdout, n.process.Stderr = &n.output, &n.output
	w.must(n.process.Start())
	w.t.Cleanup(func() {
		n.kill()
		_, _ = fmt.Fprintf(&w.output, "--- a node:\n%s", n.output.String()) // a buffer does not fail
	})
	return n
}

func (n *node) awaitServing() {
	n.w.t.Helper()
	n.awaitOutput("/healthz")
	n.url = healthAddress.FindStringSubmatch(n.output.String())[1]
}

func (n *node) printed(text string) bool { return strings.Contains(n.output.String(), text) }

func (n *node) awaitOutput(text string) {
	n.w.t.Helper()
	n.w.afterFailover("a node prints "+text, func() bool { return n.printed(text) })
}

func (n *node) signal(signal syscall.Signal) {
	n.w.t.Helper()
	n.w.must(n.process.Process.Signal(signal))
}

func (n *node) kill() {
	_ = n.process.Process.Kill() // it may have ended already
	_ = n.process.Wait()         // reports the signal
}

func (n *node) stop() {
	n.w.t.Helper()
	n.signal(syscall.SIGTERM)
	n.w.must(n.process.Wait())
}

// afterFailover is until with the patience for a lease to run out on a busy machine.
func (w *world) afterFailover(what string, holds func() bool) {
	w.t.Helper()
	for deadline, look := time.Now().Add(2*time.Minute), time.Tick(50*time.Millisecond); !holds(); <-look {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited in vain until %s", what)
		}
	}
}

const clusterToken = "test-cluster-token"

// inCluster writes a config for nodes on a server of their own.
func (w *world) inCluster(overrides string) *postgrestest.Server {
	w.t.Helper()
	server := postgrestest.Start(w.t)
	w.onPostgres(server)
	w.database += "\nserver: {token: " + clusterToken + "}"
	w.configure(overrides)
	return server
}

func (w *world) startConnectedNode() *node {
	w.t.Helper()
	n := w.startNode()
	n.awaitOutput("account connected")
	return n
}

func (n *node) operator() operatorClient { return operatorClient{n.w, n.url, clusterToken} }

// holder waits until one node has the account and the others stand by, and returns it.
func (w *world) holder(nodes []*node) *node {
	w.t.Helper()
	var active []*node
	w.afterFailover("one node has the account", func() bool {
		active = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return strings.Contains(n.operator().get("channels"), `"standby"`) })
		return len(active) == 1
	})
	return active[0]
}
