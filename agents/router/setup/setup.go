// Package setup describes a gateway to the router: its accounts and agents, ready to use, with their rules.
package setup

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"time"

	"parley/agents"
	"parley/agents/knowledge"
	"parley/agents/router/rules"
	"parley/agents/router/txn"
	"parley/agents/tools"
	"parley/channels"
	"parley/heartbeat"
	"parley/scope"
)

// Gateway is all that a router works with.
type Gateway struct {
	Accounts  Accounts
	Agents    Agents
	Bindings  []rules.Binding
	Schedules []heartbeat.Job
	OAuth     OAuth

	Access   rules.Access
	Limits   rules.Limits
	Queue    rules.Queue
	Sessions rules.Sessions
	Locale   rules.Locale
	// Timezone is where days begin, and applies to heartbeats that name none.
	Timezone *time.Location

	// OutageWait is for how long a turn waits for models that have failed. It needs a router that runs.
	OutageWait time.Duration

	// ArtifactsURL is what a secret is appended to for a link to an artifact. If it is empty, there are no links.
	ArtifactsURL string

	scope.Storage
	Store txn.Store
	// KeepKnowledge, unless it is nil, keeps the agents' knowledge up to date until ctx ends.
	KeepKnowledge func(ctx context.Context)
	// Cluster is nil for the only gateway on its store.
	Cluster Cluster
	// Transcriber is nil if voice notes are not understood.
	Transcriber Transcriber
	// Connectors is nil if none can connect.
	Connectors Connectors
	// Secrets never show in a chat.
	Secrets []string
	Logger  *slog.Logger
}

// Account is a bot account with its rules.
type Account struct {
	Channel channels.Channel
	Rules   rules.Account
}

// Agent is an agent with the settings that say when it speaks, and who may approve its calls.
type Agent struct {
	*agents.Agent
	GroupChat rules.GroupChat
	Heartbeat heartbeat.Settings
	// Knowledge has no sources unless the config gives it some, but can always be taught.
	Knowledge *knowledge.Base
	Handoff   rules.Handoff
	Questions rules.Questions
	// Approvers may decide besides the admins.
	Approvers []rules.Principal
	// Runner returns what runs its commands, or nil where no sandbox works. The first call finds that out.
	// It must be set if any job of the agent has a check.
	Runner func() scope.Runner
	// Owner is the user whose custom agent it is, or empty for a configured one.
	Owner string
}

// Transcriber turns speech into text.
type Transcriber interface {
	Transcribe(ctx context.Context, name string, audio io.Reader) (string, error)
}

// Accounts are a gateway's, in the config's order.
type Accounts []Account

// Get returns the account with this id.
func (all Accounts) Get(id channels.Account) (Account, bool) {
	return find(all, func(account Account) bool { return account.Channel.Account() == id })
}

// On returns a platform's account of the given id, or its first if the id is empty.
func (all Accounts) On(platform channels.Platform, id string) (Account, bool) {
	return find(all, func(candidate Account) bool {
		account := candidate.Channel.Account()
		return account.Platform == platform && (id == "" || id == account.ID)
	})
}

// Agents are a gateway's.
type Agents struct {
	Configured []Agent
	// Custom is nil if there are only the configured ones.
	Custom CustomAgents
	// Default is the id of the one that gets the messages which match no binding.
	Default string
}

// CustomAgents are the agents that users define while the gateway runs. No id of theirs is a configured agent's.
type CustomAgents interface {
	// Load returns an agent as it is defined now, and Loaded as Load last found it.
	Load(id string) (Agent, bool)
	Loaded(id string) (Agent, bool)
	// InChat returns those that an admin may choose for a chat.
	InChat() []Choice
}

// Load returns the agent with this id. It may read files, so no write transaction calls it.
func (all Agents) Load(id string) (Agent, bool) { return all.find(id, CustomAgents.Load) }

// Loaded is for write transactions. It knows a custom agent only if Load has been called before.
func (all Agents) Loaded(id string) (Agent, bool) { return all.find(id, CustomAgents.Loaded) }

func (all Agents) find(id string, custom func(CustomAgents, string) (Agent, bool)) (Agent, bool) {
	agent, found := find(all.Configured, func(agent Agent) bool { return agent.ID() == id })
	if !found && all.Custom != nil {
		return custom(all.Custom, id)
	}
	return agent, found
}

// Choice is an agent under the name by which people choose it.
type Choice struct{ Name, ID string }

// Choosable returns the agents that an admin may choose for a chat, the configured ones first. It may read files.
func (all Agents) Choosable() (choices []Choice) {
	for _, agent := range all.Configured {
		choices = append(choices, Choice{Name: agent.ID(), ID: agent.ID()})
	}
	if all.Custom != nil {
		choices = append(choices, all.Custom.InChat()...)
	}
	return choices
}

// Connectors reach people's own machines. A person is named by any of their ids, such as "api:ann".
type Connectors interface {
	Of(tx txn.Tx, person string) ([]Connector, error)
	// Invite returns the command that pairs a machine for an account, and for how long it works.
	Invite(tx txn.Tx, account string) (commandLine string, lasts time.Duration, err error)
	// Remove returns [state.ErrNotFound] if they have none of that name.
	Remove(tx txn.Tx, person, name string) error
	RemoveAll(tx txn.Tx, person string) error
}

// Connector is a machine that a person has paired.
type Connector struct {
	ID, Name string
	Online   bool
	Seen     time.Time
	// Source has the tools that it last offered, and Tools counts them. Source is nil if the connector's
	// name has since become that of one of the gateway's own sources.
	Source tools.Source
	Tools  int
}

func find[T any](all []T, matches func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i], true
	}
	return found, false
}
