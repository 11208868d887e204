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
	// task is nil for a turn that nobody has spawned, and parent also for one in the background.
	task   *session.Task
	parent *Turn
}

// lineageOf returns that of an input's turn, as if it ran in the background.
func (a *Agent) lineageOf(input session.Input) lineage {
	own := lineage{depthLeft: min(a.settings.Subagents.MaxSpawnDepth, maxSpawnDepth), task: input.Task}
	if input.Task != nil {
		own.depth, own.depthLeft = 1, min(own.depthLeft, input.Task.DepthLeft)
	}
	return own
}

type spawnArguments struct {
	Agent      string `json:"agent,omitempty" jsonschema:"default: a copy of yourself"`
	Task       string `json:"task" jsonschema:"all that it needs to know"`
	Background bool   `json:"background,omitempty" jsonschema:"do not wait; its answer comes later"`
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
	input, err := t.taskFor(id, args.Task)
	if err != nil {
		return tools.Output{}, err
	}
	// A result starts no further one, so that no chain of them goes on with nobody asking.
	if args.Background && t.session.InChat && t.opener.ResultOf == nil {
		return tools.Output{Text: "It has started. Its answer will come as a message; do not wait for it."},
			t.session.Host.Start(ctx, id, input, max(t.agent.settings.Subagents.MaxConcurrent, 1))
	}
	places := t.agent.children[t.lineage.depth]
	select {
	case places <- struct{}{}:
		defer func() { <-places }()
	case <-ctx.Done():
		return tools.Output{}, ctx.Err()
	}
	answer, artifacts, err := t.runChild(ctx, id, input)
	if err != nil {
		return tools.Output{}, err
	}
	if answer.Reason != session.Answered {
		return tools.Output{}, fmt.Errorf("the sub-agent ended without an answer (%s)", cmp.Or(string(answer.Failure), string(answer.Reason)))
	}
	text, _ := answer.Visible()
	return tools.Output{Text: text, Artifacts: artifacts}, nil
}

// taskFor returns a sub-agent's input, which grants it no more than this turn may do unasked.
func (t *Turn) taskFor(id, text string) (session.Input, error) {
	input := session.Input{Kind: session.Followup, Speaker: t.opener.Speaker, Text: text, Time: time.Now(), Inherits: t.beforeCalls}
	agent, err := t.session.Host.Agent(id)
	if err != nil {
		return input, err
	}
	if id == t.agent.ID() {
		input.Options = t.options
	}
	input.Options.Hook = t.options.Hook
	input.Options.Instructions = "You are a sub-agent. Another agent gave you this task, and only your last message goes back to it."
	input.Task = &session.Task{DepthLeft: t.lineage.depthLeft - 1, Personal: t.toolbox.personal}
	own, theirs := t.agent.settings.Tools, agent.settings.Tools
	reachesFurther := !own.Unconfined && (theirs.Unconfined || theirs.Networked && !own.Networked)
	for _, tool := range t.toolbox.free().Definitions() {
		// With memory, what was said to this agent could end up in another's.
		if (tool.Group != tools.GroupMemory || id == t.agent.ID()) && (tool.Group != tools.GroupRuntime || !reachesFurther) {
			input.Task.Tools = append(input.Task.Tools, tool.Name)
		}
	}
	return input, nil
}

func (t *Turn) runChild(ctx context.Context, id string, input session.Input) (session.Answer, []tools.Artifact, error) {
	agent, err := t.session.Host.Agent(id)
	if err != nil {
		return session.Answer{}, nil, err
	}
	child, done, err := t.session.Host.Spawn(ctx, id, input)
	if err != nil {
		return session.Answer{}, nil, err
	}
	defer done()
	inbox, err := child.Log.Waiting(ctx)
	if err != nil {
		return session.Answer{}, nil, err
	}
	turn := agent.NextTurn(child, nil, inbox)
	if turn == nil {
		return session.Answer{Reason: session.Stopped}, nil, nil
	}
	turn.lineage.depth, turn.lineage.parent = t.lineage.depth+1, t
	err = turn.Run(ctx)
	return turn.answer, turn.handedUp, err
}
