package agents

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"parley/agents/session"
	"parley/agents/tools"
	"parley/scope"
)

// A turn asks its sources side by side. It waits longer for one that it has a call for.
const (
	sourceWait       = 15 * time.Second
	calledSourceWait = 2 * time.Minute
)

// outsideTools asks the agent's and the host's sources.
func (t *Turn) outsideTools(ctx context.Context) []tools.Tool {
	sources := slices.DeleteFunc(slices.Concat(t.agent.settings.Tools.Sources, t.session.Sources), t.cannotUse)
	if len(sources) == 0 {
		return nil
	}
	found := make([][]tools.Tool, len(sources))
	var asking sync.WaitGroup
	for i, source := range sources {
		asker, wait := tools.Asker{Speaker: t.opener.Speaker.ID, HasCall: t.hasCallFor(source)}, sourceWait
		if asker.HasCall {
			wait = calledSourceWait
		}
		asking.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, wait)
			defer cancel()
			found[i] = source.Tools(ctx, asker)
		})
	}
	asking.Wait()
	return slices.Concat(found...)
}

// hasCallFor reports whether the turn goes on, or opens, with a call of one of the source's tools.
func (t *Turn) hasCallFor(source tools.Source) bool {
	calls := t.journal.turn().Calls
	if decision := t.opener.Decision; decision != nil && t.opener.Status == session.Waiting {
		calls = append(calls, session.OpenCall{ToolCall: decision.Call, Decision: decision})
	}
	return slices.ContainsFunc(calls, func(call session.OpenCall) bool {
		denied := call.Decision != nil && !call.Decision.Approved
		return !call.Started && !denied && strings.HasPrefix(call.Name, source.Prefix())
	})
}

func (t *Turn) cannotUse(source tools.Source) bool {
	prefix := source.Prefix()
	if task := t.lineage.task; task != nil && !slices.ContainsFunc(task.Tools, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
		return true
	}
	return !t.agent.Reaches(prefix, t.opener.Speaker.Rank) || t.options.Hook && !t.agent.settings.Tools.Hook.Reaches(prefix)
}

// Reaches reports whether a turn of that rank could get any tool of a [tools.Source] with that prefix.
func (a *Agent) Reaches(prefix string, rank scope.Rank) bool {
	return !slices.ContainsFunc(a.settings.Tools.policies(rank), func(policy tools.Policy) bool { return !policy.Reaches(prefix) })
}
