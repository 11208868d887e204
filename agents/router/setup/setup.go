// Package setup describes a gateway to the router: its accounts and agents, ready to use, with their rules.
package setup

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"slices"
	"time"

	"parley/agents"
	"parley/agents/router/internal/binding"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/channels"
	"parley/heartbeat"
	"parley/scope"
)

// Gateway is all that a router works with.
type Gateway struct {
	Accounts []Account
	Agents   []Agent
	// Custom is nil if there are only the configured agents.
	Custom CustomAgents
	// DefaultAgent gets the messages that match no binding.
	DefaultAgent string
	Bindings     []rules.Binding
	Schedules    []heartbeat.Job
	OAuth        OAuth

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
	Store state.Store
	// Cluster is nil for the only gateway on its store.
	Cluster Cluster
	// Transcriber is nil if voice notes are not understood.
	Transcriber Transcriber
	// Connectors is nil if none can connect.
	Connectors Connectors
	Logger     *slog.Logger
}

// Account is a bot account with its rules.
type Account struct {
	Channel channels.Channel
	Rules   rules.Account
}

// CommandPrefix returns what a person types before a command's name.
func (a Account) CommandPrefix() string { return cmp.Or(a.Channel.Limits().CommandPrefix, "/") }

// Agent is an agent with the settings that say when it speaks, and who may approve its calls.
type Agent struct {
	*agents.Agent
	GroupChat rules.GroupChat
	Heartbeat heartbeat.Settings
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

// Agent returns the agent with this id.
func (g Gateway) Agent(id string) (Agent, bool) {
	agent, found := find(g.Agents, func(agent Agent) bool { return agent.ID() == id })
	if !found && g.Custom != nil {
		return g.Custom.Agent(id)
	}
	return agent, found
}

// Account returns the account with this id.
func (g Gateway) Account(id channels.Account) (Account, bool) {
	return find(g.Accounts, func(account Account) bool { return account.Channel.Account() == id })
}

// AccountOn returns a platform's account of the given id, or its first if the id is empty.
func (g Gateway) AccountOn(platform channels.Platform, id string) (Account, bool) {
	return find(g.Accounts, func(candidate Account) bool {
		account := candidate.Channel.Account()
		return account.Platform == platform && (id == "" || id == account.ID)
	})
}

// DefaultAgentOf returns the agent that gets an account's messages when no narrower binding matches.
func (g Gateway) DefaultAgentOf(account channels.Account) Agent {
	id, _ := binding.ForAccount(g.Bindings, account)
	agent, _ := g.Agent(cmp.Or(id, g.DefaultAgent))
	return agent
}

// RolesOn returns the ids of a platform's roles or user groups that any setting names.
func (g Gateway) RolesOn(platform channels.Platform) []string {
	var roles []string
	principals := slices.Concat(g.Access.Admins, g.Access.Members)
	for _, agent := range g.Agents {
		principals = append(principals, agent.Approvers...)
	}
	for _, principal := range principals {
		if principal.Role && principal.Platform == platform {
			roles = append(roles, principal.ID)
		}
	}
	for _, route := range g.Bindings {
		if cmp.Or(route.Match.Channel, channels.Discord) == platform {
			roles = append(roles, route.Match.Roles...)
		}
	}
	slices.Sort(roles)
	return slices.Compact(roles)
}

func find[T any](all []T, matches func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i], true
	}
	return found, false
}
