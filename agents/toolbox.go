package agents

import (
	"context"
	"slices"

	"parley/agents/llm"
	"parley/agents/session"
	"parley/agents/tools"
	"parley/scope"
)

// Tools are an agent's tools and the rules for them.
type Tools struct {
	// Installed returns all that exist, besides those that a turn brings itself. No start has to wait for it.
	Installed func() *tools.Set
	// Sources are asked for more in each turn.
	Sources []tools.Source
	// Own narrows them for every turn, Member and Guest further for those ranks, and Hook for those runs.
	Own, Member, Guest, Hook tools.Policy
	tools.Approval
	// Unconfined and Networked say what its commands can reach besides their folders.
	Unconfined, Networked bool
}

// toolbox is what one turn may use.
type toolbox struct {
	offered *tools.Set
	// asking are those of them that need approval.
	asking *tools.Set
	index  toolIndex
	// personal says that a source has tools which act as the speaker, whether or not this turn is offered them.
	personal bool
}

// free returns the tools that run without asking.
func (b toolbox) free() *tools.Set {
	return b.offered.Where(func(tool tools.Definition) bool { return !b.asking.Has(tool.Name) })
}

// policies are those that must all permit a tool.
func (t Tools) policies(rank scope.Rank) []tools.Policy {
	switch rank {
	case scope.Member:
		return []tools.Policy{t.Own, t.Member}
	case scope.Guest:
		return []tools.Policy{t.Own, t.Guest}
	default:
		return []tools.Policy{t.Own}
	}
}

// toolbox takes resolved options.
func (t Tools) toolbox(rank scope.Rank, options session.Options, brought ...tools.Tool) toolbox {
	box := toolbox{offered: t.Installed().With(brought...).InMode(options.Mode), asking: tools.NewSet()}
	for _, policy := range t.policies(rank) {
		box.offered = box.offered.Narrow(policy)
	}
	if options.Hook {
		box.offered = box.offered.Narrow(t.Hook)
	}
	if !*options.AutoRun {
		box.asking = box.offered.Where(t.Asks)
	}
	if options.Mode != scope.AgentMode {
		box.offered = box.free()
	}
	return box
}

// Offers reports whether a turn of that rank and with those options gets a tool: an installed one, or one that it brings.
func (a *Agent) Offers(tool string, rank scope.Rank, options session.Options, brought ...tools.Tool) bool {
	return a.settings.Tools.toolbox(rank, a.Resolve(options), brought...).offered.Has(tool)
}

// equip settles the turn's tools.
func (t *Turn) equip(ctx context.Context) {
	brought := slices.Concat([]tools.Tool{todosTool()}, t.session.Tools, t.outsideTools(ctx))
	personal := slices.ContainsFunc(brought, func(tool tools.Tool) bool { return tool.Personal })
	if t.session.InChat {
		brought = append(brought, choiceTool())
	}
	if t.lineage.depthLeft > 0 {
		spawn := t.spawnTool()
		spawn.Personal = personal // a sub-agent's answer can hold what its own personal calls found
		brought = append(brought, spawn)
	}
	t.toolbox = t.agent.settings.Tools.toolbox(t.opener.Speaker.Rank, t.options, brought...)
	t.toolbox.personal = personal
	if task := t.lineage.task; task != nil {
		// A sub-agent has nobody to ask for an approval.
		t.toolbox.offered = t.toolbox.free().Where(func(tool tools.Definition) bool { return slices.Contains(task.Tools, tool.Name) })
	}
	if t.toolbox.index = indexOf(t.toolbox.offered); len(t.toolbox.index) > 0 {
		load := loadDeclaration().Bind(t.toolbox.index.load)
		// Its answer describes tools, and a person's own can name their folders and projects.
		load.Personal = slices.ContainsFunc(t.toolbox.index, func(tool llm.ToolSpec) bool { return t.toolbox.offered.Personal(tool.Name) })
		t.toolbox.offered = t.toolbox.offered.With(load) // it grants nothing, so no policy applies
	}
}
