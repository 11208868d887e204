package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func findBubblewrap() (backend, error) {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return backend{}, errors.New("bubblewrap is not installed: install the package bubblewrap")
	}
	found, err := probe(backend{Mode: Bubblewrap, Bwrap: program})
	if err != nil {
		return backend{}, fmt.Errorf("bubblewrap does not work here (%w): update it, and allow it user namespaces, "+
			"which containers and AppArmor often forbid", err)
	}
	return found, nil
}

// The files that bwrap is started with. It closes each before the shell starts.
const (
	optionsFD = firstExtraFD + iota
	filterFD
	firstGrantFD
)

func (j job) bubblewrapCommand() (*exec.Cmd, error) {
	program, err := slices.Concat(commonRules(), filter{
		// The network namespace holds these families in. It does not hold others, such as vsock.
		allowOnly(unix.SYS_SOCKET, argument(0, unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK)),
	}).compile()
	if err != nil {
		return nil, err
	}
	encoded, err := binary.Append(nil, binary.NativeEndian, program)
	if err != nil {
		return nil, err
	}
	v, err := j.view()
	if err != nil {
		return nil, err
	}
	options, optionsErr := memoryFile([]byte(strings.Join(j.bubblewrapOptions(v), "\x00") + "\x00"))
	seccomp, seccompErr := memoryFile(encoded)
	files := append([]*os.File{options, seccomp}, v.files()...)
	if err := errors.Join(optionsErr, seccompErr); err != nil {
		closeAll(files)
		return nil, err
	}
	args := append([]string{"bwrap", "--args", strconv.Itoa(optionsFD), "--"}, j.arguments()...)
	// bwrap itself is not confined, so it gets no variable such as LD_PRELOAD.
	return &exec.Cmd{Path: j.Backend.Bwrap, Args: args, Env: []string{}, ExtraFiles: files}, nil
}

func (j job) bubblewrapOptions(v *view) []string {
	options := []string{
		"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--seccomp", strconv.Itoa(filterFD),
		// Root needs no capability to write to /proc/sys.
		"--proc", "/proc", "--remount-ro", "/proc",
		// Files in /dev would take up memory that no limit counts.
		"--dev", "/dev", "--bind", j.Scratch.tmp(), "/dev/shm", "--remount-ro", "/dev", "--bind", j.Scratch.tmp(), "/tmp",
	}
	if j.Network {
		options = append(options, "--share-net")
	}
	for _, variable := range j.Env {
		name, value, _ := strings.Cut(variable, "=")
		options = append(options, "--setenv", name, value)
	}
	// Links come first, so that a folder which holds the real one covers its copy.
	names := slices.Sorted(maps.Keys(v.links))
	for _, name := range names {
		if !inside(names, filepath.Dir(name)) {
			options = append(options, "--symlink", v.links[name], name)
		}
	}
	for i, g := range v.grants {
		bind := "--ro-bind-fd"
		if g.writable {
			bind = "--bind-fd"
		}
		options = append(options, bind, strconv.Itoa(firstGrantFD+i), g.path)
	}
	return append(options, "--remount-ro", "/", "--chdir", j.Reach.Workspace)
}
