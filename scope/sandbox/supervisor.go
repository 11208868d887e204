package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

// The names under which this program starts itself.
const (
	supervisorName = "sandbox-supervisor"
	launcherName   = "sandbox-launcher"
)

const (
	// firstExtraFD is the number that the first of a command's ExtraFiles gets.
	firstExtraFD = 3
	// stepTimeout bounds each wait for what should take no time.
	stepTimeout = 10 * time.Second
)

var initialized atomic.Bool

// Init must be the first thing that main, or TestMain, calls. In a process that this package
// started, it does that process's work and exits. In any other it returns at once.
func Init() {
	switch os.Args[0] {
	case supervisorName:
		superviseAndReport()
		syscall.Exit(0) // os.Exit lingers for a second under the race detector
	case tetherName:
		syscall.Exit(runTethered(os.Args[1:]))
	case launcherName:
		fmt.Fprintln(os.Stderr, launch())
		syscall.Exit(1)
	}
	initialized.Store(true)
}

// outcome is a supervisor's report.
type outcome struct {
	Status int
	// Stopped says that the shell did not end by itself.
	Stopped bool
	// Exceeded is the limit for which it was stopped, if any.
	Exceeded string
	Error    string
}

// delegate has a supervisor run the job, and returns when that has cleaned up. The job goes down the
// supervisor's standard input, whose end, by a cancelled ctx or by our death, is the order to stop.
func delegate(ctx context.Context, j job, output io.Writer) (outcome, error) {
	self, err := executable()
	if err != nil {
		return outcome{}, err
	}
	report, reporter, err := os.Pipe()
	if err != nil {
		return outcome{}, err
	}
	defer closeAll([]*os.File{report, reporter})

	cmd := exec.CommandContext(ctx, self)
	cmd.Args, cmd.Env = []string{supervisorName}, []string{}
	cmd.Stdout, cmd.ExtraFiles = output, []*os.File{reporter}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // it must outlive a signal to our group
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return outcome{}, err
	}
	cmd.Cancel, cmd.WaitDelay = lifeline.Close, 2*stepTimeout
	if err := cmd.Start(); err != nil {
		return outcome{}, fmt.Errorf("start the command's supervisor: %w", err)
	}
	_ = reporter.Close()
	_ = json.NewEncoder(lifeline).Encode(j) // the report, or its absence, tells of a failure

	var result outcome
	waitErr := cmd.Wait()
	if err := json.NewDecoder(report).Decode(&result); err != nil {
		return outcome{}, fmt.Errorf("the command's supervisor gave no report: %w", cmp.Or(waitErr, err))
	}
	if result.Error != "" {
		return outcome{}, errors.New(result.Error)
	}
	return result, waitErr
}

func superviseAndReport() {
	result, err := supervise()
	if err != nil {
		result.Error = err.Error()
	}
	_ = json.NewEncoder(os.NewFile(firstExtraFD, "report")).Encode(result) // the gateway may be gone
}

func supervise() (outcome, error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	var j job
	if err := json.NewDecoder(os.Stdin).Decode(&j); err != nil {
		return outcome{}, fmt.Errorf("read the command: %w", err)
	}
	go func() { // ends with the process
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	if err := errors.Join(sealDescriptors(), adoptOrphans()); err != nil {
		return outcome{}, err
	}
	release, err := j.Scratch.create()
	if err != nil {
		return outcome{}, err
	}
	defer release()

	yield()
	shell, err := j.start(os.Stdout)
	if err != nil {
		return outcome{}, err
	}
	processes := tree{root: shell.cmd.Process.Pid}
	exceeded := make(chan string, 1)
	go func() {
		exceeded <- j.Limits.exceeded(ctx)
		stop()
	}()
	status, ended := processes.wait(ctx)
	processes.kill()
	if !ended {
		return outcome{Stopped: true, Exceeded: <-exceeded}, nil
	}
	return outcome{Status: status}, shell.setupError()
}

// yield gives what this goroutine starts a lower priority than the gateway's, and on Linux makes it the
// first to be killed when the machine runs out of memory. Where either is refused, the command still runs.
func yield() {
	const niceness = 10
	runtime.LockOSThread() // on Linux a priority belongs to a thread
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, niceness)
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("500"), 0)
}

// sealDescriptors keeps every open file but the standard three from the next program. Go does so for
// those that it opens, but not for those that a process was started with.
func sealDescriptors() error {
	dir, err := os.Open(descriptorFolder)
	if err != nil {
		return err
	}
	defer closeAll([]*os.File{dir})
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd >= firstExtraFD {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}
