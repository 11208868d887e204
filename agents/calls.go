package agents

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"parley/agents/session"
	"parley/agents/tools"
)

const maxCallsAtOnce = 16

// useTools works through the open calls, then takes what has come into the inbox meanwhile.
func (t *Turn) useTools(ctx context.Context) error {
	for calls := t.journal.turn().Calls; len(calls) > 0; calls = t.journal.turn().Calls {
		if err := t.useNext(ctx, calls); err != nil {
			return err
		}
	}
	t.offerLoaded()
	if err := t.readInbox(ctx); err != nil {
		return err
	}
	// A decision that this turn has just taken is still waiting in the inbox until the next commit.
	t.inbox = slices.DeleteFunc(t.inbox, func(input session.Input) bool { return slices.Contains(t.journal.claims, input.ID) })
	t.takeArrivals()
	return nil
}

// useNext deals with the first call, and with those after it that can run beside it.
func (t *Turn) useNext(ctx context.Context, calls []session.OpenCall) error {
	first := calls[0]
	if result, settled := t.withoutRunning(first); settled {
		t.journal.stage(result)
		return nil
	}
	exact, needed, err := t.needsApproval(ctx, first)
	if err != nil {
		return err
	} else if needed && t.lineage.task != nil {
		t.journal.stage(session.ToolResult{CallID: first.ID, Failed: true, Text: "Not run: this address needs an approval, for which a sub-agent cannot wait."})
		return nil
	} else if needed {
		return t.park(ctx, exact)
	} else if choice := t.choiceIn(first.ToolCall); choice != nil {
		return t.wait(ctx, session.ApprovalAsked{Call: first.ToolCall, Choice: choice, Expires: time.Now().Add(t.agent.settings.Tools.ApprovalTimeout)})
	}
	sideBySide := func(call session.OpenCall) bool {
		_, settled := t.withoutRunning(call)
		return !settled && t.toolbox.offered.Concurrent(call.Name) && !t.asks(call.ToolCall)
	}
	count := 1
	for sideBySide(first) && count < min(len(calls), maxCallsAtOnce) && sideBySide(calls[count]) {
		count++
	}
	return t.runCalls(ctx, calls[:count])
}

func (t *Turn) runCalls(ctx context.Context, calls []session.OpenCall) error {
	var names []string
	t.beforeCalls = t.journal.state.Exposure()
	for _, call := range calls {
		t.journal.stage(t.started(call.ToolCall))
		if t.toolbox.offered.Has(call.Name) && !slices.Contains(names, call.Name) {
			names = append(names, call.Name)
		}
	}
	if err := t.journal.commit(ctx, nil); err != nil {
		return err
	}
	t.emit(ToolsRunning, strings.Join(names, ", "))
	results, err := t.run(ctx, calls)
	if results == nil {
		return storageError{err}
	} else if err != nil {
		t.logger.Error("could not record what follows from a change of files", "error", err)
	}
	stopped := ctx.Err()
	waiting, service := t.lackingConsent(calls, results)
	for i, call := range calls {
		if stopped == nil && slices.Contains(waiting, call) {
			continue
		}
		t.journal.stage(t.logged(call.ID, results[i]))
		t.noteTodos(call.ToolCall, results[i])
	}
	// The tools have had their effect, so their results are kept even if the turn is being stopped.
	if err := t.journal.commit(context.WithoutCancel(ctx), nil); err != nil {
		return err
	}
	if stopped == nil && len(waiting) > 0 {
		return t.askConsent(ctx, waiting, service)
	}
	return stopped
}

// run returns no results if the calls could not be started.
func (t *Turn) run(ctx context.Context, calls []session.OpenCall) (results []tools.Result, err error) {
	folders, conversation := t.agent.settings.Scope, t.session.Conversation
	conversation.Seen = &t.seen
	env := tools.Env{
		Scope: folders, Conversation: conversation, Files: folders.Files(conversation),
		Speaker: t.opener.Speaker.ID, Rank: t.opener.Speaker.Rank, Network: t.options.Network, Hook: t.options.Hook,
		AtRisk: t.beforeCalls.AtRisk(t.opener.Speaker.Rank), Commands: t.toolbox.offered.Has("bash"),
	}
	runAll := func() {
		results = make([]tools.Result, len(calls))
		var running sync.WaitGroup
		for i, call := range calls {
			running.Go(func() { results[i] = t.toolbox.offered.Run(ctx, env, call.ToolCall) })
		}
		running.Wait()
	}
	if slices.ContainsFunc(calls, func(call session.OpenCall) bool { return t.toolbox.offered.Definition(call.Name).ChangesFiles }) {
		err = t.session.Host.Changing(ctx, runAll)
	} else {
		runAll()
	}
	return results, err
}
