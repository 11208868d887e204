// Package config turns config.yaml, .env and the environment into the typed settings of the other
// packages, and explains every mistake in them by file, line and key.
//
// The types in document.go are the schema. A reader checks the YAML against them and keeps each
// key's line; viper lays defaults, file and variables over each other; and a resolver checks what
// concerns several keys at once.
package config

import (
	"log/slog"
	"time"

	"parley/agents"
	"parley/agents/knowledge"
	"parley/agents/llm"
	"parley/agents/router/rules"
	"parley/agents/tools"
	"parley/agents/tools/mcp"
	"parley/agents/tools/web"
	"parley/channels"
	"parley/heartbeat"
	"parley/identity"
	"parley/internal/webhook"
	"parley/scope"
	"parley/scope/drive"
	"parley/scope/sandbox"
)

// Config is the gateway's settings, with defaults applied and paths made absolute.
type Config struct {
	// File is empty if there is none.
	File string
	// DotEnv is what .env beside the file sets, whether or not the environment overrides it.
	DotEnv map[string]string

	// Bound is the address that the server has got, once it listens.
	Bound string
	// EncryptionKey is empty if the gateway is to make one, and keep it in [Config.KeyFile].
	EncryptionKey string

	StateDir string
	Timezone *time.Location
	Locale   rules.Locale
	Log      Log
	Server   Server
	Database Database
	Drive    drive.Settings
	Catalog  *llm.Catalog
	Search   web.SearchSettings
	Web      web.Settings
	// TranscriptionModel is empty if voice notes are not understood.
	TranscriptionModel string
	// EmbeddingsModel is empty if knowledge is searched by its words alone.
	EmbeddingsModel string
	// Platforms are those that it was loaded for.
	Platforms channels.Platforms
	// Accounts are those that have a token.
	Accounts  []Account
	Access    rules.Access
	Limits    rules.Limits
	Sessions  rules.Sessions
	Queue     rules.Queue
	Bindings  []rules.Binding
	Agents    []Agent
	Schedules []heartbeat.Job
	Hooks     []webhook.Settings
	Custom    CustomAgents
	// MCPServers are those that are switched on.
	MCPServers []mcp.Settings

	// Warnings are settings that load, but do not do what their author may expect.
	Warnings []Problem

	saved    Saved
	resolved document
	secrets  []string
	// passedOn are those of them that only commands and MCP servers are given.
	passedOn []string
}

// Log says what is logged, and how.
type Log struct {
	Level  slog.Level
	Format LogFormat
}

// LogFormat is how a log record is written.
type LogFormat string

// The log formats.
const (
	LogText LogFormat = "text"
	LogJSON LogFormat = "json"
)

// Choices lists the values that a config file may use.
func (LogFormat) Choices() []string { return []string{"text", "json"} }

// Server is the HTTP server's settings.
type Server struct {
	Listen string
	// Token is empty if the gateway is to make and keep one.
	Token string
	// PublicURL is where browsers reach the server, if that is not Listen.
	PublicURL string
}

// Account is one bot.
type Account struct {
	ID channels.Account
	// Tokens are in the order of the platform's [channels.Descriptor].
	Tokens []string
	APIURL string
	// Proxy is empty if the environment's applies.
	Proxy string
	Rules rules.Account
}

// AgentTools select an agent's tools, and say which of them wait for whose approval.
type AgentTools struct {
	tools.Policy
	tools.Approval
	Approvers []rules.Principal
}

// Agent is one agent's settings, laid over agents.defaults.
type Agent struct {
	ID string
	// Default is true of exactly one agent.
	Default         bool
	Scope           scope.Settings
	Model           llm.Choice
	ContextWindow   int
	ThinkingDefault llm.Thinking
	Mode            scope.Mode
	SystemPrompt    string
	Knowledge       []knowledge.Settings
	Handoff         rules.Handoff
	Questions       rules.Questions
	Tools           AgentTools
	Sandbox         sandbox.Settings
	Subagents       agents.Subagents
	Identity        identity.Identity
	GroupChat       rules.GroupChat
	Heartbeat       heartbeat.Settings
}

// Load reads the config file at path. An empty path means ./config.yaml, then parley/config.yaml in
// the user's config folder, then the defaults alone. Mistakes come back together in one *Error.
func Load(path string, getenv func(string) (string, bool), platforms channels.Platforms) (*Config, error) {
	src, err := locate(path, getenv)
	if err != nil {
		return nil, err
	}
	return load(src, getenv, platforms)
}

func load(src source, getenv func(string) (string, bool), platforms channels.Platforms) (*Config, error) {
	saved := ReadSaved(src.path)
	found := newReport(src.name)
	env := readEnvironment(src, getenv, found)
	root := src.parse(found)
	if err := found.err(); err != nil {
		return nil, err
	}

	in := newReader(env, found, platforms)
	doc, err := layer(in.readFile(root), in)
	if err != nil {
		return nil, err
	}
	config := (&resolver{doc: doc, source: src, env: env, report: found, platforms: platforms}).resolve()
	if err := found.err(); err != nil {
		return nil, err
	}
	config.Warnings, config.saved = inFileOrder(found.warnings), saved
	return config, nil
}
