package openclaw

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"parley/scope"
)

// knowledge gives each agent a list of its own, since a path is relative to the agent's workspace and adds to the shared ones.
func (t *translation) knowledge(a agent) {
	var paths []*node
	enabled := ""
	for _, search := range []*node{a.from.at("memory.search"), a.from.at("memorySearch"), t.from.at("memory.search"), t.from.at("agents.defaults.memorySearch")} {
		paths, enabled = append(paths, search.at("extraPaths").list()...), cmp.Or(enabled, search.at("enabled").take())
	}
	if enabled == "false" {
		return
	}
	var added []string
	for _, entry := range paths {
		path := folders{base: a.workspace, home: t.folders.home}.resolve(t.expand(cmp.Or(entry.at("path"), entry).take()))
		include := markdownOnly(entry.at("pattern").take())
		switch {
		case t.holdsPrivateFiles(path):
			entry.leave("This path takes in private memory or OpenClaw's own folder, and in Parley everyone may search an agent's knowledge. So it is not searched.")
		case !slices.Contains(added, path+include):
			added = append(added, path+include)
			source := a.to.add("knowledge")
			source.set("path", path)
			source.setList("include", []string{include})
			t.report.change(entry.path, "These notes are now the agent's knowledge, which everyone who may talk to it can search, guests too. Take private ones out of knowledge in the new config.")
		}
	}
}

// expand leaves a variable that is not set for the config's check to report.
func (t *translation) expand(path string) string {
	if !strings.Contains(path, "${") {
		return path
	}
	return os.Expand(path, func(name string) string { return cmp.Or(t.getenv(name), t.secrets[name], "${"+name+"}") })
}

// markdownOnly keeps to the files that OpenClaw searched, where Parley would read other documents too.
func markdownOnly(pattern string) string {
	if pattern = "/" + cmp.Or(strings.TrimPrefix(pattern, "./"), "**"); strings.HasSuffix(pattern, "**") {
		pattern += "/*"
	}
	return strings.TrimSuffix(pattern, ".md") + ".md"
}

func (t *translation) holdsPrivateFiles(path string) bool {
	for _, a := range t.agents {
		for _, name := range privateFiles {
			private := filepath.Join(a.workspace, name)
			if exists(private) && (scope.Contains(path, private) || scope.Contains(private, path)) {
				return true
			}
		}
	}
	return scope.Contains(path, t.folders.base)
}
