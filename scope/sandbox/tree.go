package sandbox

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// A shell reports death by a signal as this plus the signal's number.
const (
	signalStatus       = 128
	killedStatus       = signalStatus + int(syscall.SIGKILL)
	fileTooLargeStatus = signalStatus + int(syscall.SIGXFSZ)
)

// tree is all the processes below a supervisor. One goroutine both reaps and kills them, so that no
// child's id can pass to a stranger in between.
type tree struct {
	// root is the shell, which leads a session of its own.
	root   int
	status int
	ended  bool
}

// wait returns the shell's exit status, or false if ctx ends first.
func (t *tree) wait(ctx context.Context) (status int, ended bool) {
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, syscall.SIGCHLD)
	defer signal.Stop(deaths)
	for ctx.Err() == nil {
		if t.reap(); t.ended {
			break
		}
		select {
		case <-deaths:
		case <-ctx.Done():
		}
	}
	return t.status, t.ended
}

// kill ends the tree a generation at a time: the children of each that dies become ours. It gives
// up in the end, since a process can be stuck in the kernel.
func (t *tree) kill() {
	_ = syscall.Kill(-t.root, syscall.SIGKILL)
	for deadline := time.Now().Add(stepTimeout); t.reap() && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		for _, pid := range children() {
			_ = syscall.Kill(-pid, syscall.SIGKILL) // its group, if it leads one
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

// reap collects the dead, and reports whether any child is left.
func (t *tree) reap() bool {
	// The bound keeps a command that sheds orphans without end from holding us here.
	for range 4096 {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return false
		case pid == 0:
			return true
		case pid == t.root && status.Signaled():
			t.status, t.ended = signalStatus+int(status.Signal()), true
		case pid == t.root:
			t.status, t.ended = status.ExitStatus(), true
		}
	}
	return true
}
