package gateway

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"parley/agents"
	"parley/agents/router/setup"
	"parley/agents/tools"
	"parley/agents/tools/memory"
	"parley/agents/tools/web"
	"parley/internal/config"
	"parley/internal/models"
	"parley/internal/textfile"
	"parley/scope"
	"parley/scope/sandbox"
)

// Supplies are what all agents share.
type Supplies struct {
	Files     scope.Storage
	Sources   []tools.Source
	Knowledge Knowledge
	Logger    *slog.Logger
}

func (s Supplies) newAgent(cfg *config.Config, configured config.Agent) (setup.Agent, error) {
	folders, err := scope.New(configured.ID, cfg.StateDir, configured.Scope)
	if err != nil {
		return setup.Agent{}, fmt.Errorf("agent %s: %w", configured.ID, err)
	}
	return s.equip(cfg, configured, folders, nil)
}

func (s Supplies) equip(cfg *config.Config, configured config.Agent, folders *scope.Scope, soul *string) (agent setup.Agent, err error) {
	logger := s.Logger.With("agent", configured.ID)
	agent = setup.Agent{
		GroupChat: configured.GroupChat, Heartbeat: configured.Heartbeat, Approvers: configured.Tools.Approvers,
		Knowledge: s.Knowledge.Of(cfg, configured.Knowledge), Handoff: configured.Handoff, Questions: configured.Questions,
	}
	machine := machineOf(cfg, configured, logger)
	agent.Runner, folders = machine.Runner, folders.On(machine)
	installed := sync.OnceValue(func() *tools.Set { return builtInTools(cfg, machine.Runner()) })
	agent.Agent, err = agents.New(agents.Settings{
		ID: configured.ID, Identity: configured.Identity, Scope: folders.OnDrive(s.Files.Drive).Beside(neighbours(cfg)), SystemPrompt: configured.SystemPrompt, Soul: soul,
		Models: models.Source{Catalog: cfg.Catalog, ContextWindow: configured.ContextWindow},
		Model:  configured.Model, Thinking: configured.ThinkingDefault, Mode: configured.Mode,
		Tools: agents.Tools{
			Installed: installed, Sources: s.Sources, Approval: configured.Tools.Approval,
			Unconfined: configured.Sandbox.Mode == sandbox.Off, Networked: configured.Sandbox.Network,
			Own: configured.Tools.Policy, Member: cfg.Access.Tools.Member, Guest: cfg.Access.Tools.Guest, Hook: cfg.Access.Tools.Hook,
		},
		Subagents: configured.Subagents, MaxSteps: cfg.Limits.MaxSteps, Timezone: cfg.Timezone, Secrets: secretsOf(cfg), Logger: logger,
	})
	return agent, err
}

// Inspect returns an agent's scope as its turns would have it, and creates no folder.
func Inspect(cfg *config.Config, agent config.Agent) *scope.Scope {
	return scope.Locate(agent.ID, cfg.StateDir, agent.Scope).On(machineOf(cfg, agent, slog.New(slog.DiscardHandler)))
}

func machineOf(cfg *config.Config, agent config.Agent, logger *slog.Logger) (machine scope.Machine) {
	for _, account := range cfg.Accounts {
		machine.Platforms = append(machine.Platforms, string(account.ID.Platform))
	}
	// A sandbox's trial run takes as long as all the rest of a start.
	machine.Runner = sync.OnceValue(func() scope.Runner {
		box, err := sandbox.New(agent.Sandbox, privatePaths(cfg))
		if err != nil {
			logger.Warn("bash is withheld", "reason", err)
			return nil
		}
		return box
	})
	return machine
}

func builtInTools(cfg *config.Config, runner scope.Runner) *tools.Set {
	installed := slices.Concat(tools.Files(), memory.Tools(), []tools.Tool{tools.LoadSkill(), tools.CreateArtifact(), web.Fetch(cfg.Web)})
	if cfg.Search.Backend != "" {
		installed = append(installed, web.Search(cfg.Search))
	}
	if runner != nil {
		installed = append(installed, tools.Bash(runner))
	}
	return tools.NewSet(installed...)
}

// privatePaths are those that no command may see, even where they lie in one of the system's folders.
func privatePaths(cfg *config.Config) []string {
	paths := cfg.PrivatePaths()
	if dir := cfg.Custom.Base.Scope.AgentDir; dir != "" {
		paths = append(paths, dir)
	}
	for _, agent := range cfg.Agents {
		paths = append(paths, cmp.Or(agent.Scope.AgentDir, scope.DefaultAgentDir(cfg.StateDir, agent.ID)))
	}
	return paths
}

// neighbours are all agents' folders, under their ids. Custom agents have those of agents.defaults.
func neighbours(cfg *config.Config) map[string]scope.Settings {
	all := map[string]scope.Settings{"": cfg.Custom.Base.Scope}
	for _, agent := range cfg.Agents {
		all[agent.ID] = agent.Scope
	}
	return all
}

// secretsOf adds to the config's those that the gateway has made for itself.
func secretsOf(cfg *config.Config) []string {
	secrets := cfg.Credentials()
	for _, path := range []string{cfg.TokenFile(), cfg.KeyFile()} {
		if made, err := textfile.Read(path, 4<<10); err == nil && strings.TrimSpace(made) != "" {
			secrets = append(secrets, strings.TrimSpace(made))
		}
	}
	return secrets
}
