package openclaw

import (
	"cmp"

	"go.yaml.in/yaml/v3"
)

func (t *translation) mcpServers() {
	all, servers := t.from.at("mcp.servers"), newSection()
	for _, name := range all.keys() {
		from, to := all.fields[name], newSection()
		if from.at("command") == nil && from.at("url") == nil {
			from.leave("This MCP server is left out, because it has neither a command nor a url.")
			continue
		}
		to.set("type", cmp.Or(from.at("transport").take(), from.at("type").take()))
		to.carry(from, "command", "args", "cwd", "workingDirectory>cwd", "url", "enabled", "toolFilter.include>includeTools", "toolFilter.exclude>excludeTools")
		if seconds := from.at("timeout").take(); seconds != "" {
			to.set("timeout", seconds+"s")
		}
		if auth := from.at("auth"); auth != nil && auth.text == "oauth" {
			auth.take()
			if scope := from.at("oauth.scope").take(); scope != "" {
				to.set("oauth.scope", scope)
			} else {
				to.set("oauth", "true")
			}
		}
		for _, key := range []string{"env", "headers"} {
			values, ours := from.at(key), newSection()
			for _, variable := range values.keys() {
				ours.append(variable, scalar(t.secret(values.fields[variable], "MCP", name, variable)))
			}
			to.merge(key, ours)
		}
		servers.append(name, to.Node)
	}
	t.to.merge("mcpServers", servers)
}

// append sets a key that the user chose, and that may have dots in it.
func (s section) append(key string, value *yaml.Node) {
	s.Content = append(s.Content, scalar(key), value)
}
