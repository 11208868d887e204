package gateway

import (
	"fmt"
	"strings"

	"parley/agents/router/setup"
	"parley/internal/config"
	"parley/internal/custom"
	"parley/scope"
)

// Library returns the custom agents under the config in force.
func (g *Gateway) Library() *custom.Library { return g.definitions.Library(g.Config(), g.Store) }

// AgentFor returns the agent that a user means by a name or an id: their own, else a configured one.
// No name, and the names that LangGraph's and DeerFlow's clients send, mean the default agent.
func (g *Gateway) AgentFor(user, name string) (setup.Agent, bool) {
	built := g.Setup()
	if name == "" {
		return built.Agents.Load(built.Agents.Default)
	}
	own := strings.TrimPrefix(strings.ToLower(name), custom.ID(user, ""))
	if agent, found := built.Agents.Load(custom.ID(user, own)); found {
		return agent, true
	}
	for _, agent := range built.Agents.Configured {
		if strings.EqualFold(agent.ID(), name) {
			return agent, true
		}
	}
	if name == "lead_agent" || name == "agent" {
		return built.Agents.Load(built.Agents.Default)
	}
	return setup.Agent{}, false
}

// CustomAgents returns a library's agents, ready to run.
func (s Supplies) CustomAgents(cfg *config.Config, library *custom.Library) setup.CustomAgents {
	return custom.NewCast(library, func(plan custom.Blueprint) (setup.Agent, error) {
		folders, err := scope.NewOwned(plan.ID, cfg.StateDir, plan.User, plan.Name, plan.Scope)
		if err != nil {
			return setup.Agent{}, fmt.Errorf("agent %s: %w", plan.ID, err)
		}
		return s.equip(cfg, plan.Agent, folders, plan.Soul)
	}, s.Logger)
}
