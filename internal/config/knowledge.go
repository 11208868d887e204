package config

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"parley/agents/knowledge"
	"parley/channels"
)

// IndexDir holds the knowledge index of a SQLite database, and the clones of repositories.
func (c *Config) IndexDir() string {
	if c.Database.Path != "" {
		return filepath.Join(filepath.Dir(c.Database.Path), ".index")
	}
	return filepath.Join(c.StateDir, ".index")
}

// SourceKey returns the key under which a source that is written as one value belongs.
func SourceKey(source string) string {
	switch remote := strings.Contains(source, "://"); {
	case remote && strings.HasSuffix(source, ".git"), strings.HasPrefix(source, "git@"), strings.HasPrefix(source, "ssh://"):
		return "git"
	case remote:
		return "site"
	}
	return "path"
}

func parseSource(v scalar) (tree, error) {
	v.text = strings.TrimSpace(v.text)
	if SourceKey(v.text) == "site" {
		_, err := parseWebURL(v)
		return tree{"site": v.text}, err
	}
	return tree{SourceKey(v.text): v.text}, nil
}

// sources makes a new list, since an inherited one is shared.
func (r *resolver) sources(key string, written []knowledge.Settings) (all []knowledge.Settings) {
	for i, source := range written {
		at := item(key, i)
		switch {
		case r.refusedWithin(at):
		case hidesLogin(source):
			r.fail(at, "is not an address whose login can be told from the rest; write one such as https://user:password@host/path, with any / ? # %% or further @ percent-encoded")
		case source.Site != "" && source.Path+source.Git+source.URL != "":
			r.fail(at, "has site together with path, git or url; give the site an entry of its own")
		case source.Branch != "" && (source.Git == "" || strings.ContainsAny(source.Branch, ": *")):
			r.fail(join(at, "branch"), "must name one branch or tag of the repository that git names")
		case source.Refresh != 0 && source.Refresh < time.Second:
			r.fail(join(at, "refresh"), "is under a second; write one such as 10m")
		case source.Git != "":
			source = r.repository(at, source)
		case source.Site == "" && source.Path == "":
			r.fail(at, "names no source; give it a path, git or site")
		case source.Site == "":
			source.Path = r.absolute(at, source.Path)
			if info, err := os.Stat(source.Path); err != nil {
				r.warn(at, "%s does not exist or cannot be read; create it, or correct the path", source.Path)
			} else if !info.IsDir() {
				source.Path, source.Include = filepath.Dir(source.Path), []string{"/" + filepath.Base(source.Path)}
			}
		}
		r.secrets = append(r.secrets, loginOf(source.Git+source.Site)...)
		all = append(all, source)
	}
	return all
}

func (r *resolver) repository(at string, source knowledge.Settings) knowledge.Settings {
	if !strings.Contains(source.Git, ":") {
		source.Git = r.absolute(join(at, "git"), source.Git)
	}
	if source.Path = strings.Trim(source.Path, "/"); source.Path != "" && !filepath.IsLocal(source.Path) {
		r.fail(join(at, "path"), "leads out of the repository; write a folder in it, such as docs")
	}
	return source
}

// hidesLogin reports whether a password may lie where url.Parse finds none, so that it would be shown.
func hidesLogin(source knowledge.Settings) bool {
	address := source.Git + source.Site
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		login, _, hasLogin := strings.Cut(address, "@")
		return hasLogin && strings.Contains(login, ":")
	}
	end := strings.IndexAny(rest+"/", "/?#")
	_, err := url.Parse(address)
	// Sites have paths such as /@name, which a password leads to only after a colon.
	return scheme != "file" && (err != nil || strings.Contains(rest[end:], "@") && (source.Git != "" || strings.Contains(rest[:end], ":")))
}

// loginOf also returns a token that stands in the place of a user's name.
func loginOf(address string) []string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil || !strings.HasPrefix(parsed.Scheme, "http") {
		return nil
	} else if _, hasPassword := parsed.User.Password(); !hasPassword {
		return []string{parsed.User.Username()}
	}
	return passwordsIn(address)
}

func (r *resolver) checkStaffRoom(key, room string) {
	platform, chat, _ := strings.Cut(room, ":")
	if _, known := r.platforms.Find(channels.Platform(platform)); room != "" && (!known || chat == "") {
		r.fail(key, `%s is not a room; write "<channel>:<chat>", with the chat's id as /whoami shows it there`, quote(room))
	}
}
