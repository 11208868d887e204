package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"parley/internal/config"
)

// The linker sets these for the Debian package alone, so that no other build stumbles on the service's data.
var serviceConfig, serviceUser string

// joinService makes the service's config root's usual one, and everyone else's last. A command on that config runs as the
// service's user, since a file that root left in the state folder would lock the gateway out.
func (c *cli) joinService() error {
	if serviceConfig == "" || c.inService {
		return nil
	}
	if meant, err := c.meansService(); err != nil || !meant {
		return err
	}
	account, err := user.Lookup(serviceUser)
	if err != nil {
		return fmt.Errorf("find the service's user: %w", err)
	}
	if os.Geteuid() == 0 {
		if err := become(account); err != nil {
			return fmt.Errorf("become the user %s: %w", serviceUser, err)
		}
	} else if strconv.Itoa(os.Geteuid()) != account.Uid {
		return fmt.Errorf("%w: %s belongs to the service, so run this with sudo; for a gateway of your own, "+
			"start with `parley init --config config.yaml`", errUsage, serviceConfig)
	}
	c.configPath, c.inService = serviceConfig, true
	return nil
}

func (c *cli) meansService() (bool, error) {
	name, err := config.Find(c.configPath, c.getenv)
	if err != nil {
		return false, err
	}
	// Root often stands in a folder with some other config.yaml, such as the checkout that made the package.
	if _, err := os.Lstat(name); c.configPath == "" && (err != nil || os.Geteuid() == 0) {
		return true, nil
	}
	found, foundErr := os.Stat(name)
	services, servicesErr := os.Stat(serviceConfig)
	return filepath.Clean(name) == serviceConfig || foundErr == nil && servicesErr == nil && os.SameFile(found, services), nil
}

// become gives up root for good, and takes the groups that systemd gives the service.
func become(account *user.User) error {
	groups, err := account.GroupIds()
	if err != nil {
		return err
	}
	var ids []int
	for _, id := range append([]string{account.Uid, account.Gid}, groups...) {
		number, err := strconv.Atoi(id)
		if err != nil {
			return err
		}
		ids = append(ids, number)
	}
	if err := errors.Join(syscall.Setgroups(ids[1:]), syscall.Setgid(ids[1])); err != nil {
		return err
	}
	// Root's home and temporary folders are closed to that user.
	return errors.Join(syscall.Setuid(ids[0]), os.Setenv("HOME", account.HomeDir), os.Unsetenv("TMPDIR"))
}

func configHelp() string {
	places := "./config.yaml, then parley/config.yaml in your config folder"
	if serviceConfig != "" {
		places = serviceConfig + " for root, and else " + places
	}
	return "the config `FILE` (default " + places + ")"
}

// commandName is how the user is to call Parley.
func commandName(inService bool) string {
	if inService {
		return "sudo parley"
	}
	return "parley"
}

// explainDenial tells someone who typed sudo why a file was refused all the same.
func (c *cli) explainDenial(err error) error {
	if c.inService && errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; this command runs as the user %s, who can use /var/backups/parley", err, serviceUser)
	}
	return err
}
