package config

import (
	"cmp"
	"os"
	"path/filepath"

	"parley/scope"
	"parley/scope/drive"
)

// absolute resolves the path that the setting at key holds. An empty one stays empty.
func (r *resolver) absolute(key, path string) string {
	path, err := expandHome(path, r.env.lookup)
	if err == nil && path != "" {
		// A path in the process's environment starts at the working folder, as a shell user expects.
		if at := r.placeOf(key); !filepath.IsAbs(path) && (!at.variable || at.file != "") {
			path = filepath.Join(r.source.dir, path)
		}
		path, err = filepath.Abs(path)
	}
	if err != nil {
		r.fail(key, "%v", err)
	}
	return path
}

// allAbsolute resolves a list of paths that should exist. An inherited list is shared, so it makes a new one.
func (r *resolver) allAbsolute(key string, paths []string) (resolved []string) {
	for i, path := range paths {
		resolved = append(resolved, r.absolute(item(key, i), path))
		if _, err := os.Stat(resolved[i]); err != nil {
			r.warn(item(key, i), "%s does not exist or cannot be read; create it, or correct the path", resolved[i])
		}
	}
	return resolved
}

// A guarded path is one that no agent's tools may reach.
type guarded struct{ what, path string }

func (r *resolver) checkWorkspaces(agents []Agent, database Database) {
	state := guarded{"the state folder", r.doc.StateDir}
	paths := []guarded{
		{"the config file", r.source.path},
		{"the .env file", filepath.Join(r.source.dir, ".env")},
		state,
		{"the database", database.Path},
	}
	for _, agent := range agents {
		dir := cmp.Or(agent.Scope.AgentDir, scope.DefaultAgentDir(r.doc.StateDir, agent.ID))
		paths = append(paths, guarded{"the agentDir of " + cmp.Or(agent.ID, "agents.defaults"), dir})
	}
	// What lies inside these is other people's, or not for the agent's own tools.
	private := append([]guarded{
		{"the people's own folders", filepath.Join(r.doc.StateDir, "users")},
		{"the rooms' own folders", filepath.Join(r.doc.StateDir, "rooms")},
		{"the conversations' own folders", filepath.Join(r.doc.StateDir, "threads")},
		{"the copies of the drive's folders", filepath.Join(r.doc.StateDir, drive.CopiesFolder)},
	}, paths[len(paths)-len(agents):]...)
	for i, agent := range agents {
		r.checkApart(r.agentKey(i, "workspace"), agent.Scope.Workspace, paths, private)
		for n, source := range agent.Knowledge {
			if source.Git != "" {
				continue
			}
			// Knowledge is only read, and only its prose, so it may lie in an agentDir or beside the config.
			r.checkApart(item(r.agentKey(i, "knowledge"), n), source.Path, []guarded{state}, private[:len(private)-len(agents)])
		}
	}
}

func (r *resolver) checkApart(key, folder string, notInside, notAround []guarded) {
	const fix = "which the agent's tools could then reach; give the agent a folder of its own"
	for _, g := range notInside {
		if scope.Contains(folder, g.path) {
			r.fail(key, "contains %s (%s), %s", g.what, g.path, fix)
		}
	}
	for _, g := range notAround {
		if scope.Contains(g.path, folder) {
			r.fail(key, "lies in %s (%s), %s", g.what, g.path, fix)
		}
	}
}
