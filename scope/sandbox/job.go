package sandbox

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"parley/scope"
)

// job is all that another process must know to run a command.
type job struct {
	Backend backend
	Script  string
	Env     []string
	Network bool
	Limits  Limits
	Scratch scratch
	Reach   scope.Reach
	// Shared are the operator's read-only paths.
	Shared []string
	Hidden []string
	// Bare leaves out all of the system but its programs.
	Bare bool
	// Gateway is the id of the process that asks.
	Gateway int
}

// preamble tells a sandbox that failed from a script that did. Until it runs, standard error belongs
// to the backend; it ends that with a NUL, and joins the script's two streams.
const preamble = `printf '\0' >&2; exec -a bash "$BASH" -c "$1" 2>&1`

func (j job) arguments() []string {
	return []string{j.Backend.Shell, "-c", j.Limits.ulimits() + preamble, "bash", j.Script}
}

// shell is a job that has been started.
type shell struct {
	cmd         *exec.Cmd
	setupErrors *os.File
}

// start runs the job in a session of its own, where it has no terminal and shares no process group.
func (j job) start(output io.Writer) (shell, error) {
	cmd, err := j.command()
	if err != nil {
		return shell{}, err
	}
	defer closeAll(cmd.ExtraFiles)
	setupErrors, stderr, err := os.Pipe()
	if err != nil {
		return shell{}, err
	}
	defer closeAll([]*os.File{stderr})

	cmd.Dir, cmd.Stdout, cmd.Stderr = j.Reach.Workspace, output, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		_ = setupErrors.Close()
		return shell{}, fmt.Errorf("start the command in %s: %w", cmd.Dir, err)
	}
	return shell{cmd, setupErrors}, nil
}

func (j job) command() (*exec.Cmd, error) {
	if j.Backend.Mode != Off {
		return j.confinedCommand()
	}
	return &exec.Cmd{Path: j.Backend.Shell, Args: j.arguments(), Env: j.Env}, nil
}

// setupError returns why the script never began, if it did not. Call it once, when the shell has ended.
func (s shell) setupError() error {
	defer closeAll([]*os.File{s.setupErrors})
	_ = s.setupErrors.SetReadDeadline(time.Now().Add(stepTimeout))
	text, _ := io.ReadAll(io.LimitReader(s.setupErrors, 4<<10))
	if bytes.IndexByte(text, 0) >= 0 {
		return nil
	}
	return fmt.Errorf("the sandbox did not start: %q", bytes.TrimSpace(text))
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
