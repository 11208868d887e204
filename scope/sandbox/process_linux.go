package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	descriptorFolder = "/proc/self/fd"
	locale           = "C.UTF-8"
	// selfPath leads to this very program, even once an upgrade has replaced its file.
	selfPath = "/proc/self/exe"
)

func executable() (string, error) { return selfPath, nil }

// adoptOrphans makes this process the parent of any descendant that loses its own.
func adoptOrphans() error {
	return os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

func children() []int { return childrenOf(os.Getpid()) }

// descendantsUse counts this process's descendants, up to a little more than most, and the memory that is
// theirs alone or shared among them.
func descendantsUse(most int) (processes int, memory Bytes) {
	var own, shared Bytes
	for pending := children(); len(pending) > 0 && (most == 0 || processes <= most); processes++ {
		pid := pending[0]
		pending = append(pending[1:], childrenOf(pid)...)
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // it may have ended
		own, shared = own+kibibytes(status, "RssAnon:"), max(shared, kibibytes(status, "RssShmem:"))
	}
	return processes, own + shared
}

func kibibytes(status []byte, field string) Bytes {
	var amount uint64
	_, rest, _ := strings.Cut(string(status), field)
	_, _ = fmt.Sscan(rest, &amount)
	return Bytes(amount << 10)
}

// taskLimit leaves room for the threads of that many processes, beside all that the machine has already.
func taskLimit(processes int) uint64 {
	const threadsEach = 4
	var (
		load             float64
		running, present uint64
	)
	text, _ := os.ReadFile("/proc/loadavg")
	if _, err := fmt.Sscanf(string(text), "%f %f %f %d/%d", &load, &load, &load, &running, &present); err != nil || processes == 0 {
		return 0
	}
	return present + threadsEach*uint64(processes)
}

func childrenOf(parent int) []int {
	var pids []int
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			if pid, err := strconv.Atoi(field); err == nil && pid > 1 {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func (j job) confinedCommand() (*exec.Cmd, error) {
	if j.Backend.Mode == Bubblewrap {
		return j.bubblewrapCommand()
	}
	return j.landlockCommand()
}

// memoryFile holds data for another program to read, which keeps it off the disk and out of ps.
func memoryFile(data []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate("sandbox", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "sandbox")
	if _, err := file.WriteAt(data, 0); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func descriptorPath(file *os.File) string { return fmt.Sprintf("%s/%d", descriptorFolder, file.Fd()) }
