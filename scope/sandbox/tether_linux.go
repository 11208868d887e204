package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"parley/scope/internal/local"
)

// apply confines what this goroutine starts with the arguments that it returns.
func (c confinement) apply(arguments []string) ([]string, error) {
	switch c.Backend.Mode {
	case Bubblewrap:
		return slices.Concat(c.bubblewrapArguments(), arguments), nil
	case Landlock:
		return arguments, c.restrictThread()
	default:
		return arguments, nil
	}
}

// A user namespace of its own is what keeps it from the gateway's folder in /proc.
func (c confinement) bubblewrapArguments() []string {
	arguments := []string{c.Backend.Bwrap, "--unshare-user", "--cap-drop", "ALL", "--dev-bind", "/", "/"}
	for _, path := range c.Hidden {
		switch {
		case inside(c.Hidden, filepath.Dir(path)):
		case local.IsFolder(path):
			arguments = append(arguments, "--tmpfs", path)
		default:
			arguments = append(arguments, "--ro-bind", os.DevNull, path)
		}
	}
	for _, path := range c.Needed {
		arguments = append(arguments, "--bind", path, path)
	}
	return append(arguments, "--")
}

// restrictThread grants all but the hidden paths. Nothing new can then be made in a folder above one of
// them, so a home folder of that kind gives way to the program's own.
func (c confinement) restrictThread() error {
	runtime.LockOSThread()
	v := view{hidden: c.Hidden, links: map[string]string{}}
	v.addReadOnly(grant{path: "/"})
	paths := c.Needed
	for _, g := range v.grants {
		paths = append(paths, g.path)
	}
	var rules []landlock.Rule
	for _, path := range paths {
		if local.IsFolder(path) {
			rules = append(rules, landlock.RWDirs(path).WithRefer().IgnoreIfMissing())
		} else {
			rules = append(rules, landlock.RWFiles(path).IgnoreIfMissing())
		}
	}
	if own, err := os.Getwd(); err == nil && !inside(paths, resolve(os.Getenv("HOME"))) && inside(paths, own) {
		_ = os.Setenv("HOME", own) // it fails only for a NUL
	}
	ruleset, _, err := landlockConfig(min(c.Backend.ABI, abiTruncate)).NewRulesetFD(rules...)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(ruleset) }()
	if err := dropPrivileges(); err != nil {
		return err
	}
	return os.NewSyscallError("landlock_restrict_self", ll.LandlockRestrictSelf(ruleset, 0))
}
