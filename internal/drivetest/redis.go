package drivetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gomodule/redigo/redis"
)

// Redis is a running redis-server.
type Redis struct {
	// URL holds Password.
	URL, Password string
	// Socket is the path of a Unix socket that it listens on too.
	Socket string

	t            testing.TB
	program, dir string
	port         string
	process      *process
}

// NewRedis starts a server. Without the program the test is skipped, or fails if CI is true.
func NewRedis(t testing.TB) *Redis {
	t.Helper()
	program, err := exec.LookPath("redis-server")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	must(t, err)
	dir, err := os.MkdirTemp("", "redis") //nolint:usetesting // a test's name would make the socket's path too long
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	r := &Redis{Password: "redis-test-password", t: t, program: program, dir: dir}
	r.process = insist(t, func() *process {
		r.port = freePorts(t, 1)[0]
		r.URL, r.Socket = "redis://:"+r.Password+"@"+r.address(), filepath.Join(r.dir, "s")
		return r.launch()
	})
	return r
}

func (r *Redis) address() string { return "127.0.0.1:" + r.port }

// Do runs a command, with which a test looks at what is cached.
func (r *Redis) Do(command string, args ...any) (any, error) {
	conn, err := redis.DialURL(r.URL)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }() // the reply is in
	return conn.Do(command, args...)
}

func (r *Redis) launch() *process {
	ready := func() bool {
		_, err := r.Do("PING")
		return err == nil
	}
	return launch(r.t, r.dir, ready, r.program, "--bind", "127.0.0.1", "--port", r.port, "--unixsocket", r.Socket, "--requirepass", r.Password, "--save", "")
}

// Stop ends the server, which keeps what it holds for [Redis.Start].
func (r *Redis) Stop() {
	r.t.Helper()
	_, err := r.Do("SAVE")
	must(r.t, err)
	r.process.kill()
}

// Start brings a stopped server back at the same address.
func (r *Redis) Start() {
	r.t.Helper()
	r.process = insist(r.t, r.launch)
}
