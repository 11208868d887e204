// Package drivetest starts the servers that a drive needs, on loopback and for the length of a test.
package drivetest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Loopback servers answer at once, but a busy machine may take long to start one.
const startTime = 2 * time.Minute

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// freePorts holds each port until it has them all, so that they differ.
func freePorts(t testing.TB, n int) (ports []string) {
	t.Helper()
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer func() { must(t, listener.Close()) }()
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		ports = append(ports, port)
	}
	return ports
}

// process is a server's.
type process struct {
	command *exec.Cmd
	log     string
	ended   chan struct{}
}

// launch returns a server that is ready, or nil if it has ended, as it does when its port was taken meanwhile.
func launch(t testing.TB, dir string, ready func() bool, program string, args ...string) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, err)
	defer func() { must(t, log.Close()) }()
	p := &process{command: exec.Command(program, args...), log: log.Name(), ended: make(chan struct{})}
	p.command.Dir, p.command.Stdout, p.command.Stderr = dir, log, log
	p.command.Env = []string{"HOME=" + dir, "TMPDIR=" + dir}
	must(t, p.command.Start())
	go func() {
		defer close(p.ended)
		_ = p.command.Wait() // it ends by being killed
	}()
	t.Cleanup(p.kill)
	for late := time.After(startTime); !ready(); {
		select {
		case <-p.ended:
			t.Logf("%s has ended:\n%s", program, p.printed())
			return nil
		case <-late:
			t.Fatalf("%s does not get ready:\n%s", program, p.printed())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return p
}

func (p *process) printed() []byte {
	text, _ := os.ReadFile(p.log) // it only explains another failure
	return text[max(len(text)-4000, 0):]
}

func (p *process) kill() {
	_ = p.command.Process.Kill() // it may have ended already
	<-p.ended
}

// insist tries a start a few times.
func insist(t testing.TB, start func() *process) *process {
	t.Helper()
	for range 3 {
		if p := start(); p != nil {
			return p
		}
	}
	t.Fatal("the server does not start")
	return nil
}
