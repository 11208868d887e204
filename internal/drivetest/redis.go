package drivetest

import (
	"context"
	"net"
	"os"
	"os/exec"
	"testing"

	"github.com/redis/go-redis/v9"
)

// Redis is a running redis-server.
type Redis struct {
	// URL holds Password.
	URL, Password string
	// Client lets a test look at what is cached.
	Client *redis.Client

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
	r := &Redis{Password: "redis-test-password", t: t, program: program, dir: t.TempDir()}
	r.process = insist(t, func() *process {
		r.port = freePorts(t, 1)[0]
		client := redis.NewClient(&redis.Options{Addr: r.address(), Password: r.Password})
		t.Cleanup(func() { must(t, client.Close()) })
		r.Client, r.URL = client, "redis://:"+r.Password+"@"+r.address()
		return r.launch()
	})
	return r
}

func (r *Redis) address() string { return "127.0.0.1:" + r.port }

func (r *Redis) launch() *process {
	ready := func() bool {
		conn, err := net.Dial("tcp", r.address())
		return err == nil && conn.Close() == nil && r.Client.Ping(context.Background()).Err() == nil
	}
	return launch(r.t, r.dir, ready, r.program, "--bind", "127.0.0.1", "--port", r.port, "--requirepass", r.Password, "--save", "")
}

// Stop ends the server, which keeps what it holds for [Redis.Start].
func (r *Redis) Stop() {
	r.t.Helper()
	must(r.t, r.Client.Save(r.t.Context()).Err())
	r.process.kill()
}

// Start brings a stopped server back at the same address.
func (r *Redis) Start() {
	r.t.Helper()
	r.process = insist(r.t, r.launch)
}
