package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/scope"
)

// Set is the tools that a turn may use. It never changes, and is safe for concurrent use.
type Set struct {
	tools []*Tool // in the order of their names
}

// NewSet returns a set of tools. Of two with one name, the first is kept.
func NewSet(tools ...Tool) *Set { return new(Set).With(tools...) }

// Narrow returns the tools of s that the policy allows and does not deny.
func (s *Set) Narrow(policy Policy) *Set { return s.Where(policy.permits) }

// Where returns the tools of s for which keep holds.
func (s *Set) Where(keep func(Definition) bool) *Set {
	drop := func(t *Tool) bool { return !keep(t.Definition) }
	if !slices.ContainsFunc(s.tools, drop) {
		return s
	}
	return &Set{slices.DeleteFunc(slices.Clone(s.tools), drop)}
}

// With returns s and further tools.
func (s *Set) With(tools ...Tool) *Set {
	all := append(make([]*Tool, 0, len(s.tools)+len(tools)), s.tools...)
	for _, tool := range tools {
		all = append(all, &tool)
	}
	slices.SortStableFunc(all, func(a, b *Tool) int { return cmp.Compare(a.Name, b.Name) })
	return &Set{slices.CompactFunc(all, func(a, b *Tool) bool { return a.Name == b.Name })}
}

// InMode returns the tools of s that a mode allows.
func (s *Set) InMode(mode scope.Mode) *Set {
	switch mode {
	case scope.AskMode:
		return s.Where(func(d Definition) bool { return d.AnyMode || d.ReadOnly && d.Group != GroupMemory })
	case scope.PlanMode:
		return s.Where(func(d Definition) bool { return d.AnyMode || d.ReadOnly })
	default:
		return s
	}
}

// Has reports whether the set has a tool of that name.
func (s *Set) Has(name string) bool {
	_, ok := s.find(name)
	return ok
}

// Definitions returns those of the set's tools, in the order of their names.
func (s *Set) Definitions() []Definition {
	definitions := make([]Definition, len(s.tools))
	for i, tool := range s.tools {
		definitions[i] = tool.Definition
	}
	return definitions
}

// Definition returns that of the named tool, or a zero one.
func (s *Set) Definition(name string) Definition {
	tool, _ := s.toolFor(name)
	return tool.Definition
}

// Personal reports whether the named tool acts as the person who asked.
func (s *Set) Personal(name string) bool {
	tool, _ := s.toolFor(name)
	return tool.Personal
}

// Private reports whether a call is one that its tool says brings something private.
func (s *Set) Private(call llm.ToolCall) bool {
	tool, _ := s.find(call.Name)
	arguments, valid := s.Arguments(call)
	return valid && tool.Private != nil && tool.Private([]byte(arguments))
}

// Arguments returns a call's arguments in the one spelling that it would run with, which is what an
// approval is bound to. It reports false for a call that Run would refuse.
func (s *Set) Arguments(call llm.ToolCall) (arguments string, valid bool) {
	tool, ok := s.find(call.Name)
	if !ok {
		return "", false
	}
	checked, err := tool.check(call.Arguments)
	return string(checked), err == nil
}

// Specs describes the tools to a model. Equal sets give equal bytes, which keeps prompt caches warm.
func (s *Set) Specs() []llm.ToolSpec {
	specs := slices.Grow([]llm.ToolSpec(nil), len(s.tools))
	for _, tool := range s.tools {
		specs = append(specs, tool.spec())
	}
	return specs
}

// Concurrent reports whether calls of the named tool may run beside others.
func (s *Set) Concurrent(name string) bool {
	tool, ok := s.find(name)
	return ok && (tool.ReadOnly || tool.Concurrent)
}

// Run checks a call and carries it out. Whatever goes wrong is a failed result that tells the model why.
func (s *Set) Run(ctx context.Context, env Env, call llm.ToolCall) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.ErrorContext(ctx, "a tool panicked", "tool", call.Name, "panic", cause, "stack", string(debug.Stack()))
			result = Result{Output: Output{Text: "Error: " + errCrashed.Error()}, Failed: true}
		}
	}()
	output, err := s.attempt(ctx, env, call)
	if s.Personal(call.Name) {
		env.Scope = nil // so a long output is cut, and not saved where others could read it
	}
	if err != nil {
		result = Result{Output: Output{Text: presentable(ctx, env, "Error: "+err.Error())}, Failed: true}
		if lack, ok := errors.AsType[*ConsentError](err); ok {
			result.Lacks = lack.Service
		}
		return result
	}
	return Result{Output: output.checked(ctx, env)}
}

var (
	errStopped = errors.New("the call was stopped before it finished")
	errCrashed = errors.New("the tool failed with an internal error, and may have done part of its work")
)

func (s *Set) attempt(ctx context.Context, env Env, call llm.ToolCall) (output Output, err error) {
	tool, ok := s.toolFor(call.Name)
	if !ok {
		return Output{}, s.unavailable(call.Name)
	}
	run, err := tool.bind(call.Arguments)
	if err != nil {
		return Output{}, err
	}
	if ctx.Err() != nil {
		return Output{}, errStopped
	}
	if tool.ChangesFiles && tool.Group == GroupMCP && env.Scope != nil { // a command is watched where it is run
		end, err := env.Scope.Watch(env.Conversation, false)
		if err != nil {
			return Output{}, err
		}
		defer end()
	}
	if output, err = run(ctx, env); err != nil && ctx.Err() != nil {
		return Output{}, errStopped
	}
	return output, err
}

func (s *Set) find(name string) (Tool, bool) {
	i, found := slices.BinarySearchFunc(s.tools, name, func(t *Tool, name string) int { return cmp.Compare(t.Name, name) })
	if !found {
		return Tool{}, false
	}
	return *s.tools[i], true
}

func (s *Set) unavailable(name string) error {
	if len(s.tools) == 0 {
		return fmt.Errorf("the tool %.64q is not available in this turn, nor is any other; answer without tools", name)
	}
	const maxListed = 2 << 10
	var names []string
	for _, tool := range s.tools {
		names = append(names, tool.Name)
	}
	return fmt.Errorf("the tool %.64q is not available in this turn; you may use %s", name, head(strings.Join(names, ", "), maxListed))
}
