package config_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"parley/agents/tools/mcp"
)

const pastedServers = `
"mcpServers": {
	"Desktop 1.x": {"command": "npx", "args": ["-y", "", " a ", 5432, "--api-key", "key-in-an-argument"], "env": {"Token": "${env:TOKEN}", "a.b": 1}},
	"cursor": {"command": "node ./server.js"},
	"code": {"type": "http", "url": "https://h/mcp?key=key-in-a-query", "headers": {"X-Api-Key": "Bearer key-in-a-header"}},
	"windsurf": {"serverUrl": "https://h/${PATH_KEY}/sse"},
	"cline": {"transportType": "streamableHttp", "url": "https://h/sse", "timeout": 60, "autoApprove": ["a"], "disabled": false},
	"gemini": {"httpUrl": "https://h/mcp", "timeout": 5000, "trust": true, "excludeTools": ["b"]},
	"editor": {"command": "./run", "args": ["${workspaceFolder}/x"], "cwd": "tools", "gallery": true},
	"off": {"command": "x", "env": {"A": "${UNSET}"}, "disabled": true}
}
`

func TestServersPastedFromOtherClients(t *testing.T) {
	t.Parallel()
	f, env := newFolder(t, pastedServers).with("server.js", ""), vars{"PATH_KEY": "key-in-a-path", "TOKEN": "key-in-a-variable"}
	cfg := f.load(env)
	for i, server := range cfg.MCPServers {
		equal(t, "hides the state folder", slices.Contains(server.Hidden, cfg.StateDir), server.Transport == mcp.Stdio)
		cfg.MCPServers[i].Hidden = nil
	}
	equal(t, "servers", cfg.MCPServers, []mcp.Settings{
		{Name: "Desktop 1.x", Transport: mcp.Stdio, Command: "npx", Args: []string{"-y", "", " a ", "5432", "--api-key", "key-in-an-argument"},
			Env: map[string]string{"Token": "key-in-a-variable", "a.b": "1"}, Dir: f.path(".parley/mcp/Desktop_1_x"), MakeDir: true,
			Concealed: []string{"key-in-a-variable"}},
		{Name: "cursor", Transport: mcp.Stdio, Command: "node", Args: []string{"./server.js"}, Dir: f.dir},
		{Name: "code", Transport: mcp.HTTP, URL: "https://h/mcp?key=key-in-a-query", Headers: map[string]string{"X-Api-Key": "Bearer key-in-a-header"}},
		{Name: "windsurf", Transport: mcp.SSE, URL: "https://h/key-in-a-path/sse", Concealed: []string{"key-in-a-path"}},
		{Name: "cline", Transport: mcp.HTTP, URL: "https://h/sse", Timeout: time.Minute, AutoApprove: []string{"a"}},
		{Name: "gemini", Transport: mcp.HTTP, URL: "https://h/mcp", Timeout: 5 * time.Second, AutoApprove: []string{"*"}, Except: []string{"b"}},
		{Name: "editor", Transport: mcp.Stdio, Command: f.path("tools/run"), Args: []string{f.path("x")}, Dir: f.path("tools")},
	})
	if len(cfg.Warnings) != 1 || cfg.Warnings[0].Key != "mcpServers.editor.gallery" {
		t.Errorf("the warnings are %v", cfg.Warnings)
	}
	shown := f.shown(env)
	if strings.Contains(shown, "key-in-a") || !strings.Contains(shown, "Desktop 1.x:") {
		t.Errorf("config show prints:\n%s", shown)
	}
	equal(t, "servers in what is shown", len(newFolder(t, shown).load(nil).MCPServers), len(cfg.MCPServers))
}

func TestAWholeFileOfServersCanBePastedUnderTheKey(t *testing.T) {
	t.Parallel()
	equal(t, "the name", newFolder(t, `mcpServers: {"servers": {"a": {"command": "x"}}}`).load(nil).MCPServers[0].Name, "a")
}

func TestMistakesInServers(t *testing.T) {
	t.Parallel()
	wantOneEach(t, [][2]string{
		{"mcpServers: {files: {comand: x}}", "1: mcpServers.files.comand: unknown key; did you mean command?"},
		{"mcpServers: [a]", "1: mcpServers: expected servers by name"},
		{"mcpServers: {a: }", "1: mcpServers.a: a server needs"},
		{"mcpServers: {a: npx}", "1: mcpServers.a: expected keys"},
		{"mcpServers: {a: {args: [x]}}", "1: mcpServers.a: needs a command"},
		{"mcpServers: {a: {command: x, url: 'http://h'}}", "1: mcpServers.a: has both"},
		{"mcpServers: {a: {command: x, type: sse}}", "1: mcpServers.a: its type is sse"},
		{"mcpServers: {a: {url: 'http://h', type: ws}}", `1: mcpServers.a.type: "ws" is not a transport`},
		{"mcpServers: {a: {url: h}}", "1: mcpServers.a.url: is not a web address"},
		{"mcpServers: {a: {command: x, timeout: soon}}", "1: mcpServers.a.timeout: …not a length of time"},
		{"mcpServers: {a: {command: x, oauth: true}}", "1: mcpServers.a.oauth: is for a server with a url"},
		{`mcpServers: {a: {url: 'http://h', headers: {A: "x\ny"}}}`, "1: mcpServers.a.headers.A: holds a line break"},
		{"mcpServers: {a: {command: x, env: {A: '${input:key}'}}}", "1: mcpServers.a.env.A: …write ${VAR}"},
		{"mcpServers: {a.b: {command: x}, a b: {command: x}}", "1: mcpServers.a b: …rename one"},
		{"mcpServers: {a: {command: x}, a: {command: y}}", "1: mcpServers.a: is already set"},
	})
}
