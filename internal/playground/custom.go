package playground

import "parley/agents/router/setup"

// isolated gives the custom agents the playground's folder, as the configured ones have.
type isolated struct {
	setup.CustomAgents
	dir string
}

func (i isolated) Load(id string) (setup.Agent, bool)   { return i.move(i.CustomAgents.Load(id)) }
func (i isolated) Loaded(id string) (setup.Agent, bool) { return i.move(i.CustomAgents.Loaded(id)) }

func (i isolated) move(agent setup.Agent, found bool) (setup.Agent, bool) {
	if found {
		agent.Agent = agent.Isolated(i.dir)
	}
	return agent, found
}
