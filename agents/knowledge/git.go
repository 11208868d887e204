package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const gitTimeout = 15 * time.Minute

// readRepository keeps a clone of the last commit alone, in which a file that has not changed is not touched.
func readRepository(ctx context.Context, u *update) error {
	dir := filepath.Join(u.library.clones, u.key)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, ".parley.lock")) // since parley knowledge sync may run beside the gateway
	if _, err := lock.TryLockContext(ctx, time.Second/4); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()                                                                           // at worst it ends with the process
	for _, stale := range []string{"index.lock", "shallow.lock", "HEAD.lock", "config.lock", "refs/parley.lock"} { // of a git that was killed
		_ = os.Remove(filepath.Join(dir, ".git", stale))
	}
	for _, args := range [][]string{
		{"init", "--quiet"},
		{"fetch", "--quiet", "--depth=1", "--no-tags", "--no-write-fetch-head", "origin", "+" + cmp.Or(u.Branch, "HEAD") + ":refs/parley"},
		{"checkout", "--quiet", "--force", "--detach", "refs/parley"},
	} {
		if err := git(ctx, dir, u.Git, args); err != nil {
			return err
		}
	}
	if _, err := os.Stat(filepath.Join(dir, u.Path)); err != nil {
		return fmt.Errorf("the repository has no folder %s", u.Path)
	}
	return readFolder(ctx, u, dir, cmp.Or(u.Path, "."))
}

// git gets the address in its environment, so that a token in it is neither stored nor shown by ps.
func git(ctx context.Context, dir, address string, args []string) error {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.WaitDelay = dir, time.Second
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // or ssh would ask on the terminal
	command.Env = append(os.Environ(), "GIT_DIR=.git", "GIT_WORK_TREE=.", "GIT_TERMINAL_PROMPT=0", "GIT_LFS_SKIP_SMUDGE=1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=remote.origin.url", "GIT_CONFIG_VALUE_0="+address)
	output, err := command.CombinedOutput()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("git is not installed")
	case err == nil:
		return nil
	}
	said := strings.Join(strings.Fields(string(output)), " ")
	if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
		said = strings.NewReplacer(parsed.User.String()+"@", "", parsed.User.Username()+"@", "").Replace(said)
	}
	return fmt.Errorf("git %s failed: %.300s", args[0], cmp.Or(said, err.Error()))
}
