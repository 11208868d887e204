// Package mcp offers the tools of Model Context Protocol servers to agents.
package mcp

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	"parley/agents/tools/mcp/oauth"
)

// Settings describe one server.
type Settings struct {
	// Name is the server's key in the config. See [Prefix] for what becomes of it in a tool's name.
	Name      string
	Transport Transport

	// Command, Args, Env and Dir are for [Stdio].
	Command string
	Args    []string
	Env     map[string]string
	Dir     string
	// MakeDir says that Dir is the server's own, and is made if it is missing.
	MakeDir bool
	// Hidden are the paths that a local server must not see.
	Hidden []string

	// URL, Headers and OAuth are for the other transports.
	URL     string
	Headers map[string]string
	// OAuth, unless it is nil, makes the server act as the person who asks.
	OAuth *oauth.Settings

	// Concealed are secrets within the settings above whose names there need not mark them as such.
	Concealed []string

	// Timeout bounds a call. Zero means a minute.
	Timeout time.Duration
	// AutoApprove are the tools that need no approval though they are not read-only. Only and Except
	// choose the tools to offer; an empty Only means all. Each entry is a name as the server gives
	// it, or a wildcard.
	AutoApprove, Only, Except []string
}

// isPointedAtFiles reports whether it is a local server that was given a folder, which may be a workspace.
func (s Settings) isPointedAtFiles() bool {
	return s.Transport == Stdio && (!s.MakeDir || slices.ContainsFunc(slices.AppendSeq(slices.Clone(s.Args), maps.Values(s.Env)), filepath.IsAbs))
}

// Transport is the way to a server.
type Transport string

// The transports.
const (
	Stdio Transport = "stdio"
	HTTP  Transport = "http" // streamable HTTP
	SSE   Transport = "sse"  // its predecessor
)
