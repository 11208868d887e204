package config

// CustomAgents are the settings of the agents that users define themselves.
type CustomAgents struct {
	// API says that the routes under /api/agents answer.
	API bool
	// InDatabase says that they are kept there, and not in files.
	InDatabase bool
	// Base is agents.defaults, which each of them starts from. It has no ID.
	Base Agent
}

type agentBackend string

const agentsInDatabase agentBackend = "db"

func (agentBackend) Choices() []string { return []string{"file", "db"} }

// customAgents resolves agents.defaults as if it were one more entry of agents.list.
func (r *resolver) customAgents() CustomAgents {
	base := r.agent(len(r.doc.Agents.List), &agentEntry{agentKeys: *r.doc.Agents.Defaults})
	for _, value := range base.Sandbox.Env {
		r.passedOn = append(r.passedOn, value)
	}
	return CustomAgents{API: r.doc.AgentsAPI.Enabled, InDatabase: r.doc.AgentStorage.Backend == agentsInDatabase, Base: base}
}
