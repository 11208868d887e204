// Package custom keeps the agents that users define themselves, in files or in the database, and
// makes each of agents.defaults and its definition.
package custom

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	maxAgentsPerUser    = 100
	maxSoulBytes        = 64 << 10
	maxDescriptionBytes = 4 << 10
	maxListItems        = 256
	maxWordBytes        = 200
)

// The errors that a user can mend. The text of an error that wraps one may be shown to them.
var (
	ErrNotFound = errors.New("there is no such agent")
	ErrInvalid  = errors.New("the agent is not valid")
	ErrTaken    = errors.New("the name is taken")
	ErrReadOnly = errors.New("the agent is read-only")
	ErrBroken   = errors.New("the agent's files cannot be used")
)

// Definition is what a custom agent has of its own.
type Definition struct {
	Description string
	// Model is empty for that of agents.defaults.
	Model string
	// Skills and ToolGroups narrow those of agents.defaults. Nil keeps all, and empty none.
	Skills, ToolGroups []string
	Soul               string
}

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9-]{1,64}$`) })

// ParseName returns a name as it is stored.
func ParseName(name string) (string, error) {
	if !namePattern().MatchString(name) {
		return "", invalid("a name is 1 to 64 letters, digits and hyphens")
	}
	return strings.ToLower(name), nil
}

// ID returns the id under which the router knows a user's agent. No configured id holds a slash.
func ID(user, name string) string { return user + "/" + name }

func (d Definition) check() error {
	words := slices.Concat(d.Skills, d.ToolGroups, []string{d.Model})
	switch {
	case len(d.Soul) > maxSoulBytes:
		return invalid("the soul is over %d KiB", maxSoulBytes>>10)
	case len(d.Description) > maxDescriptionBytes:
		return invalid("the description is over %d KiB", maxDescriptionBytes>>10)
	case len(d.Skills) > maxListItems || len(d.ToolGroups) > maxListItems:
		return invalid("a list has over %d items", maxListItems)
	case slices.ContainsFunc(words, func(word string) bool { return len(word) > maxWordBytes }):
		return invalid("the name of a model, skill or tool group is over %d bytes", maxWordBytes)
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}
