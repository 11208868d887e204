package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"parley/scope"
)

const (
	tetherName = "parley-tether"
	// grace is how long a program gets to end by itself, and then again after SIGTERM.
	grace            = time.Second
	notFoundStatus   = 127
	tetherFailStatus = 126
)

// confinement keeps a program that needs the rest of the machine from the gateway's own files.
type confinement struct {
	// Backend is zero where none works, or nothing is hidden.
	Backend backend
	// Hidden are real paths, and Needed those within them that the program is pointed at.
	Hidden, Needed []string
}

func confinementOf(mode Mode, cmd *exec.Cmd, hidden []string) (c confinement) {
	for _, path := range hidden {
		if path, err := filepath.EvalSymlinks(path); err == nil {
			c.Hidden = append(c.Hidden, path)
		}
	}
	if len(c.Hidden) == 0 {
		return c
	}
	c.Backend, _ = choose(mode)
	for _, word := range slices.Concat([]string{cmd.Dir}, cmd.Args, cmd.Env) {
		path := word[strings.LastIndexByte(word, '=')+1:]
		if !filepath.IsAbs(path) {
			path = filepath.Join(cmd.Dir, path)
		}
		path, err := filepath.EvalSymlinks(path)
		within := func(hidden string) bool { return scope.Contains(hidden, path) }
		if err == nil && slices.ContainsFunc(c.Hidden, within) && !slices.ContainsFunc(c.Hidden, func(hidden string) bool { return scope.Contains(path, hidden) }) {
			c.Needed = append(c.Needed, path)
		}
	}
	return c
}

// Tether starts a program that cannot outlive this process: it ends, with all that it has started, when
// cut is called or this process dies. Where a sandbox works, it sees neither the hidden paths nor this
// process's environment. Args[0] is looked up in the PATH of cmd.Env. The caller waits for cmd, which ends
// after the last of them, and must call cut.
func Tether(cmd *exec.Cmd, hidden []string) (cut func(), err error) { return tether(Auto, cmd, hidden) }

func tether(mode Mode, cmd *exec.Cmd, hidden []string) (cut func(), err error) {
	if !initialized.Load() {
		return nil, errors.New("sandbox.Init was not called")
	}
	if cmd.Path, err = executable(); err != nil {
		return nil, err
	}
	lifeline, holder, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll([]*os.File{lifeline})
	confined, _ := json.Marshal(confinementOf(mode, cmd, hidden)) // plain fields cannot fail
	cmd.Args, cmd.ExtraFiles = append([]string{tetherName, string(confined)}, cmd.Args...), []*os.File{lifeline}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // it must outlive a signal to our group
	cut = func() { _ = holder.Close() }
	if err := cmd.Start(); err != nil {
		cut()
		return nil, err
	}
	return cut, nil
}

// runTethered is the process between [Tether] and the program, whose status it returns.
func runTethered(arguments []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	go func() { // ends with the process
		_, _ = io.Copy(io.Discard, os.NewFile(firstExtraFD, "lifeline"))
		stop()
	}()
	if _, err := exec.LookPath(arguments[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return notFoundStatus
	}
	var c confinement
	err := errors.Join(sealDescriptors(), adoptOrphans(), json.Unmarshal([]byte(arguments[0]), &c))
	if err == nil {
		arguments, err = c.apply(arguments[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return tetherFailStatus
	}
	cmd := exec.Command(arguments[0], arguments[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return notFoundStatus
	}
	processes := tree{root: cmd.Process.Pid}
	endsInTime := func() bool {
		ctx, cancel := context.WithTimeout(context.Background(), grace)
		defer cancel()
		_, ended := processes.wait(ctx)
		return ended
	}
	if _, ended := processes.wait(ctx); !ended && !endsInTime() {
		_ = syscall.Kill(-processes.root, syscall.SIGTERM)
		endsInTime()
	}
	processes.kill()
	return processes.status
}
