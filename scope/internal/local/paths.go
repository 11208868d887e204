package local

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Below returns path relative to folder, if by its spelling alone it lies there.
func Below(folder, path string) (string, bool) {
	rel, err := filepath.Rel(folder, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// Within reports whether path is folder or, by its spelling alone, lies in it.
func Within(folder, path string) bool {
	_, ok := Below(folder, path)
	return ok
}

// IsFolder follows links.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// MaxLinks is how many symbolic links one path may pass through, as on Linux.
const MaxLinks = 40

// ErrLinkLoop refuses a path with more than [MaxLinks].
var ErrLinkLoop = errors.New("the path's symbolic links form a loop")

// RealPath returns the absolute path with no symbolic link in it. Unlike [filepath.EvalSymlinks],
// it accepts parts that do not exist, and follows a dangling link to where its target would be.
func RealPath(path string) (string, error) {
	path, _, err := FollowLinks(path)
	return path, err
}

// RealOrGiven leaves a path whose links form a loop as it is, for its first use to fail.
func RealOrGiven(path string) string {
	if resolved, err := RealPath(path); err == nil {
		return resolved
	}
	return path
}

// FollowLinks is [RealPath], and also says where the links on the way lie.
func FollowLinks(path string) (resolved string, links []string, err error) {
	return FollowLinksBy(path, ReadLink)
}

// ReadLink reads a link on this machine.
func ReadLink(path string) (target string, isLink bool) {
	target, err := os.Readlink(path)
	return target, err == nil
}

// FollowLinksBy is [FollowLinks] for links that need not be on this machine.
func FollowLinksBy(path string, read func(string) (target string, isLink bool)) (resolved string, links []string, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return "", nil, err
	}
	resolved, pending := SplitPath(path)
	for len(pending) > 0 {
		next := filepath.Join(resolved, pending[0])
		pending = pending[1:]
		target, isLink := read(next)
		if !isLink {
			resolved = next
			continue
		}
		if links = append(links, next); len(links) > MaxLinks {
			return "", nil, ErrLinkLoop
		}
		root, parts := SplitPath(target)
		if root != "" {
			resolved = root
		}
		pending = append(parts, pending...)
	}
	return resolved, links, nil
}

// SplitPath returns a path's root, which is empty if the path is relative, and its other parts.
func SplitPath(path string) (root string, parts []string) {
	if filepath.IsAbs(path) {
		volume := filepath.VolumeName(path)
		root, path = volume+string(filepath.Separator), path[len(volume):]
	}
	return root, strings.Split(filepath.ToSlash(path), "/")
}
