// Package knowledge keeps an index of an agent's documents, and finds the passages that answer a
// question. It knows neither chats nor models.
package knowledge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Settings describe a source: a folder, a git repository, or a site.
type Settings struct {
	// Path is the folder, or with Git a folder in the repository.
	Path        string
	Git, Branch string
	Site        string
	// URL is where the pages of a folder or a repository are published.
	URL              string
	Include, Exclude []string
	Refresh          time.Duration
}

// Name tells people which source it is, and holds no password.
func (s Settings) Name() string {
	if s.isFolder() {
		return s.Path
	}
	return strings.TrimSpace(withoutLogin(s.Git+s.Site) + " " + s.Path)
}

func withoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

func (s Settings) isFolder() bool { return s.Git == "" && s.Site == "" }

func (s Settings) interval() time.Duration {
	switch {
	case s.Site != "":
		return cmp.Or(s.Refresh, 24*time.Hour)
	case s.Git != "":
		return cmp.Or(s.Refresh, time.Hour)
	}
	return cmp.Or(s.Refresh, time.Minute)
}

// indexFormat is raised when stored segments can no longer be used, and so has every source indexed anew.
const indexFormat = 1

// fingerprint changes with all that decides what is in the index, so a page that is newly excluded is gone at once.
func (s Settings) fingerprint(embeddings string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %q %q", indexFormat, s.Name(), s.Branch, s.Include, s.Exclude, embeddings))
	return fmt.Sprintf("%x", sum[:12])
}

// CheckPattern reports why an entry of Include or Exclude could never match.
func CheckPattern(pattern string) error {
	if !doublestar.ValidatePattern(pattern) || strings.HasPrefix(pattern, "!") || strings.Contains(pattern, "://") {
		return fmt.Errorf("%q is not a pattern of paths; write one such as ru/** or *.pdf", pattern)
	}
	return nil
}

func (s Settings) excludes(name string) bool { return matchesAny(s.Exclude, name) }

func (s Settings) wants(name string) bool {
	return (len(s.Include) == 0 || matchesAny(s.Include, name)) && !s.excludes(name)
}

// mayInclude reports false only if Include matches neither a name nor anything below it.
func (s Settings) mayInclude(name string) bool {
	return len(s.Include) == 0 || slices.ContainsFunc(s.Include, func(pattern string) bool {
		pattern = strings.TrimSuffix(strings.ReplaceAll(pattern, `\`, "/"), "/")
		if !strings.Contains(pattern, "/") {
			return true
		}
		wanted, parts := strings.Split(path.Join("/", pattern)[1:], "/"), strings.Split(name, "/")
		for i := range min(len(wanted), len(parts)) {
			if strings.Contains(wanted[i], "**") || !doublestar.ValidatePattern(wanted[i]) { // as half of {a/b,c} is not
				return true
			} else if wanted[i] != "" && !doublestar.MatchUnvalidated(wanted[i], parts[i]) {
				return false
			}
		}
		return true
	})
}

// matchesAny reads patterns as git does: one without a slash holds at any depth, and a folder stands for all below it.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if pattern = strings.TrimSuffix(strings.ReplaceAll(pattern, `\`, "/"), "/"); !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		return doublestar.MatchUnvalidated(path.Join("/", pattern, "**"), path.Join("/", name, "page"))
	})
}
