package config

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"parley/agents/tools"
	"parley/agents/tools/mcp"
)

// An mcpEntry has the keys of a server as the various MCP clients spell them.
type mcpEntry struct {
	// Name is the entry's key.
	Name                           string
	Type, Transport, TransportType mcpTransport

	Command string
	Args    []string
	Env     map[string]string
	Cwd     string
	// Sandbox is true if it is nil.
	Sandbox *bool

	URL, ServerURL, HttpURL string //nolint:revive // HTTPURL would make the key hTTPUrl
	Headers                 map[string]string
	Oauth, Auth             *oauthEntry

	Timeout                     mcpTimeout
	AutoApprove, AlwaysAllow    []string
	Trust                       bool
	IncludeTools, Tools         []string
	ExcludeTools, DisabledTools []string

	// An entry that is switched off never gets this far.
	Disabled    bool
	Enabled     *bool
	Description string
}

type mcpTransport string

func (t *mcpTransport) UnmarshalText(text []byte) error {
	switch fold(string(text)) {
	case "stdio", "local":
		*t = mcpTransport(mcp.Stdio)
	case "http", "streamablehttp", "streamable", "remote":
		*t = mcpTransport(mcp.HTTP)
	case "sse":
		*t = mcpTransport(mcp.SSE)
	default:
		return fmt.Errorf("%q is not a transport; write stdio, http or sse", text)
	}
	return nil
}

// mcpTimeout takes a bare number too, by which Cline means seconds and Gemini CLI milliseconds.
type mcpTimeout string

func (t *mcpTimeout) UnmarshalText(text []byte) error {
	v := scalar{text: string(text), quoted: quote(string(text))}
	if number, err := parseAmount(v); err == nil {
		unit := "ms"
		if number < 1000 || number == 1800 || number == 3600 { // the longest two in Cline's menu
			unit = "s"
		}
		v.text += unit
	}
	duration, err := parseDuration(v)
	*t = mcpTimeout(duration.String())
	return err
}

func (r *resolver) mcpServers() (servers []mcp.Settings) {
	known := slices.Concat(r.secrets, r.passedOn)
	for _, entry := range r.doc.McpServers {
		path := join("mcpServers", entry.Name)
		server := mcp.Settings{
			Name: entry.Name, Transport: mcp.Transport(cmp.Or(entry.Type, entry.Transport, entry.TransportType)),
			Command: entry.Command, Args: entry.Args, Env: entry.Env,
			URL: cmp.Or(entry.HttpURL, entry.URL, entry.ServerURL), Headers: entry.Headers, OAuth: r.oauthOf(path, entry),
			AutoApprove: slices.Concat(entry.AutoApprove, entry.AlwaysAllow),
			Only:        slices.Concat(entry.IncludeTools, entry.Tools), Except: slices.Concat(entry.ExcludeTools, entry.DisabledTools),
		}
		server.Timeout, _ = time.ParseDuration(string(entry.Timeout)) // none is zero
		if entry.Trust || slices.Contains(server.AutoApprove, "true") {
			server.AutoApprove = []string{"*"}
		}
		if server.Transport == "" {
			server.Transport = impliedTransport(server)
		}
		if server.Transport == mcp.Stdio {
			r.locateProgram(path, &server, entry.Cwd)
		}
		r.checkServer(path, server, servers)
		r.checkOAuth(path, server)
		for _, secret := range known {
			if len(secret) >= shortestSecret && server.Holds(secret) && !slices.Contains(server.Concealed, secret) {
				server.Concealed = append(server.Concealed, secret)
			}
		}
		r.passedOn = append(r.passedOn, server.Secrets()...)
		servers = append(servers, server)
	}
	return servers
}

func impliedTransport(server mcp.Settings) mcp.Transport {
	switch address, err := url.Parse(server.URL); {
	case server.URL == "":
		return mcp.Stdio
	case err == nil && strings.HasSuffix(strings.TrimSuffix(address.Path, "/"), "/sse"):
		return mcp.SSE
	default:
		return mcp.HTTP
	}
}

func (r *resolver) checkServer(path string, server mcp.Settings, earlier []mcp.Settings) {
	prefix, local := mcp.Prefix(server.Name), server.Transport == mcp.Stdio
	twin := slices.IndexFunc(earlier, func(other mcp.Settings) bool { return strings.EqualFold(mcp.Prefix(other.Name), prefix) })
	switch {
	case r.refusedWithin(path):
	case twin >= 0:
		r.fail(path, "its tools would be named %s..., like those of %s; rename one of the two", prefix, quote(earlier[twin].Name))
	case server.Command != "" && server.URL != "":
		r.fail(path, "has both a command and a url; keep one")
	case server.Command == "" && server.URL == "":
		r.fail(path, "needs a command to run, or a url")
	case local != (server.Command != ""):
		r.fail(path, "its type is %s, but stdio goes with a command, and http and sse with a url", server.Transport)
	case local && server.OAuth != nil:
		r.fail(join(path, "oauth"), "is for a server with a url; give a command its key in env")
	}
}

// locateProgram keeps a server out of the config's folder unless it is pointed there, since many a
// runtime reads the .env of the folder that it starts in.
func (r *resolver) locateProgram(path string, server *mcp.Settings, cwd string) {
	base, _ := filepath.Abs(r.source.dir) // without one, nothing is found there
	if cwd != "" {
		base = r.absolute(join(path, "cwd"), cwd)
	}
	exists := func(name string) bool {
		if !filepath.IsAbs(name) {
			name = filepath.Join(base, name)
		}
		_, err := os.Stat(name)
		return err == nil
	}
	if words := strings.Fields(server.Command); len(words) > 1 && len(server.Args) == 0 && !exists(server.Command) {
		server.Command, server.Args = words[0], words[1:]
	}
	if strings.HasPrefix(server.Command, "~/") {
		server.Command = r.absolute(join(path, "command"), server.Command)
	} else if strings.Contains(server.Command, "/") && !filepath.IsAbs(server.Command) {
		server.Command = filepath.Join(base, server.Command)
	}
	server.Dir = base
	if cwd == "" && !slices.ContainsFunc(server.Args, func(arg string) bool { return arg != "" && !filepath.IsAbs(arg) && exists(arg) }) {
		server.Dir, server.MakeDir = filepath.Join(r.doc.StateDir, "mcp", strings.TrimSuffix(mcp.Prefix(server.Name), tools.Separator)), true
	}
}
