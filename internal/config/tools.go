package config

import (
	"slices"
	"strings"

	"parley/agents/tools"
)

// builtInTools are the names that a policy can mean. A misspelt one in deny or ask would fail open.
var builtInTools = strings.Fields(`ls read_file grep glob write_file edit_file send_file create_artifact bash
	memory_search memory_write web_fetch web_search schedule spawn_agent search_docs read_doc hand_over load_skill write_todos
	read_chat post_message react ask_choice`)

func (r *resolver) checkTools(agents []Agent) {
	if err := r.doc.Search.Check(); err != nil && !r.refusedWithin("search") {
		r.fail("search", "%v", err)
	}
	r.checkPolicy(r.doc.Access.Tools.Member, func(key string) string { return "access.tools.member." + key })
	r.checkPolicy(r.doc.Access.Tools.Guest, func(key string) string { return "access.tools.guest." + key })
	r.checkPolicy(r.doc.Access.Tools.Hook, func(key string) string { return "access.tools.hook." + key })
	ids := idsOf(agents, func(agent Agent) string { return agent.ID })
	for i, agent := range agents {
		r.checkPolicy(agent.Tools.Policy, func(key string) string { return r.agentKey(i, "tools."+key) })
		r.checkToolNames(r.agentKey(i, "tools.ask"), agent.Tools.Ask)
		if agent.Tools.ApprovalTimeout == 0 {
			r.fail(r.agentKey(i, "tools.approvalTimeout"), "0 would leave no time to decide; write one such as 24h")
		}
		for n, id := range agent.Subagents.AllowAgents {
			if id != "*" && !slices.Contains(ids, id) {
				r.fail(item(r.agentKey(i, "subagents.allowAgents"), n), "there is no agent %s; the agents are %s", quote(id), strings.Join(ids, ", "))
			}
		}
		for _, value := range agent.Sandbox.Env {
			r.passedOn = append(r.passedOn, value)
		}
	}
}

func (r *resolver) checkPolicy(policy tools.Policy, path func(key string) string) {
	r.checkToolNames(path("allow"), policy.Allow)
	r.checkToolNames(path("deny"), policy.Deny)
}

func (r *resolver) checkToolNames(path string, patterns []string) {
	for i, pattern := range patterns {
		name := strings.ToLower(strings.TrimSpace(pattern))
		if name != "" && !strings.ContainsAny(name, "*?[:") && !strings.Contains(name, "__") && !slices.Contains(builtInTools, name) {
			r.warn(item(path, i), "there is no tool %s, so this has no effect; the tools are %s", quote(pattern), strings.Join(builtInTools, ", "))
		}
	}
}
