package custom

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/agents/router/setup"
)

const maxBuiltAgents = 256

// Cast is a library's agents, ready to run. It implements [setup.CustomAgents].
type Cast struct {
	library *Library
	build   func(Blueprint) (setup.Agent, error)
	logger  *slog.Logger
	// An agent is kept while its definition stands, since it knows which models are failing.
	built *lru.Cache[string, built]
}

type built struct {
	from  Definition
	agent setup.Agent
	// problem is the one that was last logged.
	problem string
}

// NewCast returns a cast that builds each agent when it is first needed.
func NewCast(library *Library, build func(Blueprint) (setup.Agent, error), logger *slog.Logger) *Cast {
	cache, _ := lru.New[string, built](maxBuiltAgents) // only a size below 1 fails
	return &Cast{library: library, build: build, logger: logger, built: cache}
}

// Loaded returns the agent of an [ID] as Load last found it.
func (c *Cast) Loaded(id string) (setup.Agent, bool) {
	last, _ := c.built.Get(id)
	return last.agent, last.agent.Agent != nil
}

// Load returns the agent of an [ID], as it is defined now. It logs why one cannot run.
func (c *Cast) Load(id string) (setup.Agent, bool) {
	user, written, _ := strings.Cut(id, "/")
	if name, err := ParseName(written); err != nil || name != written {
		return setup.Agent{}, false
	}
	last, _ := c.built.Get(id)
	now, err := c.refresh(last, user, written)
	switch {
	case err == nil:
		c.built.Add(id, now)
	case errors.Is(err, ErrNotFound):
		c.built.Remove(id)
	case err.Error() != last.problem:
		c.built.Add(id, built{problem: err.Error()})
		c.logger.Warn("a custom agent cannot run", "agent", id, "error", err)
	}
	return now.agent, err == nil
}

func (c *Cast) refresh(last built, user, name string) (built, error) {
	entry, err := c.library.Get(context.Background(), user, name)
	if err = errors.Join(err, entry.Problem); err != nil {
		return built{}, err
	}
	if last.agent.Agent != nil && reflect.DeepEqual(last.from, entry.Definition) {
		return last, nil
	}
	plan, err := blueprint(c.library.cfg, user, name, entry.Definition)
	if err != nil {
		return built{}, err
	}
	agent, err := c.build(plan)
	if err != nil {
		return built{}, fmt.Errorf("build it: %w", err)
	}
	agent.Owner = user
	return built{from: entry.Definition, agent: agent}, nil
}

// InChat returns the operator's agents that can run.
func (c *Cast) InChat() (choices []setup.Choice) {
	entries, err := c.library.List(context.Background(), Operator)
	if err != nil {
		c.logger.Warn("could not list the custom agents", "error", err)
	}
	for _, entry := range entries {
		if entry.Problem == nil {
			choices = append(choices, setup.Choice{Name: entry.Name, ID: ID(Operator, entry.Name)})
		}
	}
	return choices
}
