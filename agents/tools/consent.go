package tools

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// ConsentError says that a call did nothing, because the person who asked has yet to connect a
// service. A turn that can wait asks them, and then makes the call again.
type ConsentError struct{ Service string }

func (e *ConsentError) Error() string {
	return "nothing was done, because the person who asked has not connected " + e.Service + ", or it does not accept their sign-in; they can use /connect"
}

// StandIn makes the tool that a [Source] has in place of those which it cannot list. Every policy
// that reaches the source permits it, and it takes all calls whose names have the source's prefix.
// It only ever fails, with why.
func StandIn(prefix, description string, why error) Tool {
	definition := Definition{
		Name: prefix + "connect_account", Description: description, Group: GroupMCP, ReadOnly: true, Personal: true, standsFor: prefix,
	}
	return Adopt(definition, nil, func(context.Context, Env, json.RawMessage) (Output, error) { return Output{}, why })
}

// Takes reports whether the set has a tool of that name, or a [StandIn] for it.
func (s *Set) Takes(name string) bool {
	_, ok := s.toolFor(name)
	return ok
}

// toolFor returns the tool that a call of that name goes to.
func (s *Set) toolFor(name string) (Tool, bool) {
	i := slices.IndexFunc(s.tools, func(t *Tool) bool { return t.standsFor != "" && strings.HasPrefix(name, t.standsFor) })
	if i < 0 {
		return s.find(name)
	}
	return *s.tools[i], true
}
