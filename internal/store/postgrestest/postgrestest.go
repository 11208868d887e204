// Package postgrestest runs a real PostgreSQL server on loopback for a test.
package postgrestest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Password is that of the server's only user.
const Password = "test-postgres-password"

// Server is a throwaway server.
type Server struct {
	programs, dir string
	port          int
	// owner is nil unless the test runs as root, as which Postgres refuses to run.
	owner *syscall.Credential
}

// Start returns a server that ends with the test.
func Start(t testing.TB) *Server {
	t.Helper()
	s, err := Launch()
	Require(t, err)
	t.Cleanup(s.Close)
	return s
}

// Require ends a test whose launch has failed. Without Debian's postgresql package, or its programs on
// PATH, the test is skipped, and in CI it fails.
func Require(t testing.TB, launch error) {
	t.Helper()
	if errors.Is(launch, exec.ErrNotFound) && os.Getenv("CI") == "" {
		t.Skip("PostgreSQL is not installed")
	} else if launch != nil {
		t.Fatal(launch)
	}
}

// Launch returns a server that must be closed.
func Launch() (s *Server, err error) {
	s = &Server{}
	if s.programs, err = findPrograms(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "postgres"); err != nil {
		return nil, err
	}
	for _, step := range []func() error{s.giveAway, s.create, s.startAnywhere} {
		if err := step(); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

func findPrograms() (string, error) {
	if debians, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debians) > 0 {
		return filepath.Dir(debians[len(debians)-1]), nil
	}
	initdb, err := exec.LookPath("initdb")
	return filepath.Dir(initdb), err
}

func (s *Server) giveAway() error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return errors.Join(uidErr, gidErr, os.Chown(s.dir, uid, gid))
}

// startAnywhere takes a port below those that the system hands out, so that it is still free after a crash.
func (s *Server) startAnywhere() (err error) {
	const lowest, count, tries = 10_000, 20_000, 3
	for range tries {
		s.port = lowest + mathrand.IntN(count)
		if err = s.Resume(); err == nil {
			break
		}
	}
	return err
}

func (s *Server) create() error {
	passwordFile := filepath.Join(s.dir, "password")
	if err := os.WriteFile(passwordFile, []byte(Password), 0o644); err != nil {
		return err
	}
	return s.run("initdb", "--auth=scram-sha-256", "--username=parley", "--pwfile="+passwordFile, "--no-sync", "--encoding=UTF8", "--locale=C")
}

func (s *Server) run(program string, args ...string) error {
	command := exec.Command(filepath.Join(s.programs, program), append([]string{"-D", filepath.Join(s.dir, "data")}, args...)...)
	command.Dir, command.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s%s", program, err, output, s.Log())
	}
	return nil
}

// Log returns all that the server has logged.
func (s *Server) Log() string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "log")) // there is none before the first start
	return string(log)
}

// Resume starts the server, and returns when it takes connections.
func (s *Server) Resume() error {
	return s.run("pg_ctl", "--wait", "--log", filepath.Join(s.dir, "log"), "--options", fmt.Sprintf("-h 127.0.0.1 -p %d -k ''", s.port), "start")
}

// Crash ends the server without a checkpoint or a goodbye.
func (s *Server) Crash() error { return s.run("pg_ctl", "--wait", "--mode=immediate", "stop") }

// Close ends the server and removes its files.
func (s *Server) Close() {
	_ = s.Crash()           // it may not be running
	_ = os.RemoveAll(s.dir) // a temporary folder
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://parley:%s@127.0.0.1:%d/%s?sslmode=disable", Password, s.port, database)
}

// URL returns that of the database through which others are created.
func (s *Server) URL() string { return s.url("postgres") }

// NewDatabase returns the URL of an empty database.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, s.url("postgres"), "CREATE DATABASE "+name)
	return s.url(name)
}

// Connections counts those that clients have open.
func (s *Server) Connections(t testing.TB) (count int) {
	t.Helper()
	connected(t, s.url("postgres"), func(conn *pgx.Conn) error {
		return conn.QueryRow(t.Context(), `SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid != pg_backend_pid()`).Scan(&count)
	})
	return count
}

// Exec runs statements in the database of a URL.
func Exec(t testing.TB, url, statements string) {
	t.Helper()
	connected(t, url, func(conn *pgx.Conn) error {
		_, err := conn.Exec(t.Context(), statements)
		return err
	})
}

func connected(t testing.TB, url string, do func(*pgx.Conn) error) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err == nil {
		err = errors.Join(do(conn), conn.Close(context.WithoutCancel(t.Context())))
	}
	if err != nil {
		t.Fatal(err)
	}
}
