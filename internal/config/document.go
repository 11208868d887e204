package config

import (
	"parley/agents"
	"parley/agents/knowledge"
	"parley/agents/llm"
	"parley/agents/router/rules"
	"parley/agents/tools/web"
	"parley/heartbeat"
	"parley/identity"
	"parley/internal/webhook"
	"parley/scope"
	"parley/scope/drive"
	"parley/scope/sandbox"
)

// A document is the config file's layout. Each exported field, here and in the settings of the other
// packages, is a key of the same name; an embedded struct's keys stand at its owner's level.
type document struct {
	StateDir      string
	EncryptionKey string
	Timezone      string
	Locale        rules.Locale
	Log           struct {
		Level  logLevel
		Format LogFormat
	}
	Server   Server
	Database struct {
		Backend     backend
		SqliteDir   string
		PostgresURL string
	}
	// Checkpointer is DeerFlow's way to name the database.
	Checkpointer struct {
		Type             backend
		ConnectionString string
	}
	Drive drive.Settings
	// RunEvents is DeerFlow's too. Events are always in the database.
	RunEvents     struct{ Backend eventsBackend }
	AgentsAPI     struct{ Enabled bool }
	AgentStorage  struct{ Backend agentBackend }
	Providers     []llm.ProviderSettings
	Search        web.SearchSettings
	Web           web.Settings
	Transcription struct{ Model string }
	Embeddings    struct{ Model string }
	Channels      map[string]*channelSection
	Access        rules.Access
	Limits        rules.Limits
	Session       rules.Sessions
	Queue         rules.Queue
	McpServers    []mcpEntry
	Bindings      []rules.Binding
	Schedules     []heartbeat.Job
	Hooks         []webhook.Settings
	Agents        struct {
		Defaults *agentKeys
		List     []agentEntry
	}
}

type logLevel string

func (logLevel) Choices() []string { return []string{"debug", "info", "warn", "error"} }

type eventsBackend string

func (eventsBackend) Choices() []string { return []string{"db"} }

type channelSection struct {
	accountKeys
	Accounts []accountEntry
}

type accountEntry struct {
	ID string
	accountKeys
}

type accountKeys struct {
	// Tokens stands for the keys that the platform names. Viper has put them in lower case.
	Tokens map[string]string `mapstructure:",remain"`
	APIURL string
	Proxy  string
	rules.Account
}

type agentEntry struct {
	ID      string
	Default bool
	agentKeys
}

type agentKeys struct {
	Name string
	scope.Settings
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
