package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"parley/agents/session"
	"parley/agents/tools"
)

// maxSpawnDepth caps the setting of that name.
const maxSpawnDepth = 5

// Subagents say what an agent may hand work to.
type Subagents struct {
	// AllowAgents are the ids of other agents, or "*". A copy of itself is always allowed.
	AllowAgents []string
	// MaxConcurrent counts all of the agent's sub-agents at one depth. Further ones wait.
	MaxConcurrent int
	MaxSpawnDepth int
}

// lineage is what a turn inherits from the one that spawned it.
type lineage struct {
	depth, depthLeft int
	// ceiling and parent are nil for a turn that has none.
	ceiling *tools.Set
	parent  *Turn
}

type spawnArguments struct {
	Agent string `json:"agent,omitempty" jsonschema:"default: a copy of yourself"`
	Task  string `json:"task" jsonschema:"all that it needs to know"`
}

var spawnDeclaration = sync.OnceValue(func() tools.Declaration[spawnArguments] {
	return tools.Declare[spawnArguments](tools.Definition{
		Name: "spawn_agent", Group: tools.GroupAutomation, Concurrent: true,
		Description: "Hand a task to a sub-agent with a fresh context, and get its answer. Several can run at once.",
	})
})

func (t *Turn) spawnTool() tools.Tool {
	tool := spawnDeclaration().BindOutput(t.spawn)
	if others := t.agent.settings.Subagents.AllowAgents; len(others) > 0 {
		tool.Description += " Other agents: " + strings.Join(others, ", ") + "."
	}
	return tool
}

func (t *Turn) spawn(ctx context.Context, _ tools.Env, args spawnArguments) (tools.Output, error) {
	id, allowed := cmp.Or(args.Agent, t.agent.ID()), t.agent.settings.Subagents.AllowAgents
	if id != t.agent.ID() && !slices.Contains(allowed, id) && !slices.Contains(allowed, "*") {
		return tools.Output{}, fmt.Errorf("you may not spawn %.64q; you may spawn %s", id, strings.Join(append([]string{t.agent.ID()}, allowed...), ", "))
	}
	if strings.TrimSpace(args.Task) == "" {
		return tools.Output{}, errors.New("the task is empty")
	}
	places := t.agent.children[t.lineage.depth]
	select {
	case places <- struct{}{}:
		defer func() { <-places }()
	case <-ctx.Done():
		return tools.Output{}, ctx.Err()
	}
	answer, artifacts, err := t.runChild(ctx, id, args.Task)
	if err != nil {
		return tools.Output{}, err
	}
	if answer.Reason != session.Answered {
		return tools.Output{}, fmt.Errorf("the sub-agent ended without an answer (%s)", cmp.Or(string(answer.Failure), string(answer.Reason)))
	}
	text, _ := answer.Visible()
	return tools.Output{Text: text, Artifacts: artifacts}, nil
}

func (t *Turn) runChild(ctx context.Context, id, task string) (session.Answer, []tools.Artifact, error) {
	input := session.Input{Kind: session.Followup, Speaker: t.opener.Speaker, Text: task, Time: time.Now(), Inherits: t.beforeCalls}
	ceiling := t.toolbox.free()
	if id == t.agent.ID() {
		input.Options = t.options
	} else {
		input.Options.Hook = t.options.Hook
		// Or what was said to this agent could end up in another's memory.
		ceiling = ceiling.Where(func(tool tools.Definition) bool { return tool.Group != tools.GroupMemory })
	}
	input.Options.Instructions = "You are a sub-agent. Another agent gave you this task, and only your last message goes back to it."
	agent, child, done, err := t.session.Host.Spawn(ctx, id, input)
	if err != nil {
		return session.Answer{}, nil, err
	}
	defer done()
	if own, theirs := t.agent.settings.Tools, agent.settings.Tools; !own.Unconfined && (theirs.Unconfined || theirs.Networked && !own.Networked) {
		ceiling = ceiling.Where(func(tool tools.Definition) bool { return tool.Group != tools.GroupRuntime })
	}
	inbox, err := child.Log.Waiting(ctx)
	if err != nil {
		return session.Answer{}, nil, err
	}
	turn, err := agent.NextTurn(ctx, child, inbox)
	if err != nil || turn == nil {
		return session.Answer{Reason: session.Stopped}, nil, err
	}
	turn.lineage = lineage{depth: t.lineage.depth + 1, depthLeft: min(t.lineage.depthLeft-1, turn.lineage.depthLeft), ceiling: ceiling}
	turn.lineage.parent = t
	err = turn.Run(ctx)
	return turn.answer, turn.handedUp, err
}
