package config

import (
	"cmp"
	"slices"

	"parley/agents/llm"
	"parley/identity"
)

const agentList = "agents.list"

// agentKey returns the path at which the agent with this index gets a key.
func (r *resolver) agentKey(index int, key string) string {
	return r.inherited(item(agentList, index), "agents.defaults", key)
}

func (r *resolver) agents() []Agent {
	list := r.doc.Agents.List
	r.doc.Agents.Defaults = nil // every entry has them by now
	r.checkNames(agentList, idsOf(list, func(e agentEntry) string { return e.ID }))
	r.chooseDefault(list)
	agents := make([]Agent, len(list))
	for i := range list {
		agents[i] = r.agent(i, &list[i])
	}
	return agents
}

func (r *resolver) agent(i int, entry *agentEntry) Agent {
	entry.Workspace = r.absolute(r.agentKey(i, "workspace"), entry.Workspace)
	entry.AgentDir = r.absolute(r.agentKey(i, "agentDir"), entry.AgentDir)
	entry.Knowledge = r.sources(r.agentKey(i, "knowledge"), entry.Knowledge)
	r.checkStaffRoom(r.agentKey(i, "handoff.room"), entry.Handoff.Room)
	entry.Sandbox.ReadOnlyPaths = r.allAbsolute(r.agentKey(i, "sandbox.readOnlyPaths"), entry.Sandbox.ReadOnlyPaths)
	entry.Model.Primary = cmp.Or(entry.Model.Primary, llm.Auto)
	entry.Identity.Name = cmp.Or(entry.Identity.Name, entry.Name, entry.ID)
	if retention := r.doc.Session.Retention; retention > 0 {
		entry.GroupChat.Keep = min(entry.GroupChat.Keep, retention)
	}
	r.completeDelay(i, &entry.Identity.HumanDelay)
	return Agent{
		ID:              entry.ID,
		Default:         entry.Default,
		Scope:           entry.Settings,
		Model:           entry.Model,
		ContextWindow:   entry.ContextWindow,
		ThinkingDefault: entry.ThinkingDefault,
		SystemPrompt:    entry.SystemPrompt,
		Mode:            entry.Mode,
		Knowledge:       entry.Knowledge,
		Handoff:         entry.Handoff,
		Questions:       entry.Questions,
		Tools:           entry.Tools,
		Sandbox:         entry.Sandbox,
		Subagents:       entry.Subagents,
		Identity:        entry.Identity,
		GroupChat:       entry.GroupChat,
		Heartbeat:       entry.Heartbeat,
	}
}

func (r *resolver) chooseDefault(list []agentEntry) {
	first := max(slices.IndexFunc(list, func(e agentEntry) bool { return e.Default }), 0)
	list[first].Default = true
	for i, entry := range list {
		if entry.Default && i != first {
			r.fail(r.agentKey(i, "default"), "the agent %s is the default already; keep one of the two", quote(list[first].ID))
		}
	}
}

func (r *resolver) completeDelay(index int, delay *identity.Delay) {
	if delay.MaxMs == 0 {
		delay.MaxMs = delay.MinMs
	}
	if delay.MinMs > delay.MaxMs {
		r.fail(r.agentKey(index, "identity.humanDelay"), "minMs (%d) is above maxMs (%d); set both, the smaller as minMs", delay.MinMs, delay.MaxMs)
	}
}
