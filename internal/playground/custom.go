package playground

import "parley/agents/router/setup"

// isolated gives the custom agents the playground's folder, as the configured ones have.
type isolated struct {
	custom setup.CustomAgents
	dir    string
}

func (a isolated) InChat() []setup.Choice { return a.custom.InChat() }

func (a isolated) Agent(id string) (setup.Agent, bool) {
	agent, found := a.custom.Agent(id)
	if found {
		agent.Agent = agent.Isolated(a.dir)
	}
	return agent, found
}
