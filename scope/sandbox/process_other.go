//go:build !linux

package sandbox

import (
	"errors"
	"os"
	"os/exec"
)

const (
	descriptorFolder = "/dev/fd"
	locale           = "en_US.UTF-8"
)

func executable() (string, error) { return os.Executable() }

// Orphans go to init here, so only the shell's process group can be ended.
func adoptOrphans() error { return nil }
func children() []int     { return nil }

func findBubblewrap() (backend, error) { return backend{}, errors.New("bubblewrap needs Linux") }
func findLandlock() (backend, error)   { return backend{}, errors.New("landlock needs Linux") }

func (*Sandbox) shows(string, string) bool { return false }

func (job) confinedCommand() (*exec.Cmd, error) { return nil, errors.ErrUnsupported }
func launch() error                             { return errors.ErrUnsupported }

// Only Linux tells a process's descendants cheaply.
func descendantsUse(int) (processes int, memory Bytes) { return 0, 0 }
func taskLimit(int) uint64                             { return 0 }

func (confinement) apply(arguments []string) ([]string, error) { return arguments, nil }
