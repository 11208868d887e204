package assistants

import (
	"net/http"

	"parley/agents/router/setup"
	"parley/agents/session"
	"parley/internal/custom"
	"parley/internal/gateway"
	"parley/internal/web/route"
	"parley/scope"
)

type directory struct{ running *gateway.Gateway }

type assistant struct {
	ID            string     `json:"assistant_id"`
	AgentID       string     `json:"agent_id"`
	Name          string     `json:"name"`
	Description   string     `json:"description"`
	Model         string     `json:"model"`
	ContextWindow int        `json:"context_window"`
	Mode          scope.Mode `json:"mode"`
	Skills        []string   `json:"skills"`
	Default       bool       `json:"default"`
	Custom        bool       `json:"custom"`
}

type assistantList struct {
	Assistants []assistant `json:"assistants"`
}

func (a directory) list(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
	entries, err := a.running.Library().List(r.Context(), caller.User)
	if err != nil {
		return err
	}
	built := a.running.Setup()
	var all []assistant
	for _, agent := range built.Agents.Configured {
		if meant, _ := a.running.AgentFor(caller.User, agent.ID()); meant.Owner == "" { // else the caller's own hides it
			configured := introduce(agent)
			configured.Default = agent.ID() == built.Agents.Default
			all = append(all, configured)
		}
	}
	for _, entry := range entries {
		if agent, runs := built.Agents.Load(custom.ID(caller.User, entry.Name)); runs {
			own := introduce(agent)
			own.ID, own.Name, own.Description, own.Custom = entry.Name, entry.Name, entry.Description, true
			all = append(all, own)
		}
	}
	return route.Respond(w, http.StatusOK, assistantList{all})
}

func introduce(agent setup.Agent) assistant {
	skills := []string{}
	for _, skill := range agent.Scope().Skills() {
		skills = append(skills, skill.Name)
	}
	return assistant{
		ID: agent.ID(), AgentID: agent.ID(), Name: agent.Identity().Name, Skills: skills,
		Model: agent.Model().Name(), ContextWindow: agent.Model().ContextWindow, Mode: agent.Resolve(session.Options{}).Mode,
	}
}
