// Package agents runs an agent's turns on a session log. It knows neither chat platforms nor SQL.
package agents

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"parley/agents/llm"
	"parley/agents/session"
	"parley/identity"
	"parley/scope"
)

// Models opens models by name.
type Models interface {
	// Open takes "provider/model" or [llm.Auto]. Its error can be shown to an admin.
	Open(name string) (llm.Model, error)
	// Successors names the models that take over if this one does not exist or has no quota.
	Successors(name string) []string
}

// Settings describe an agent.
type Settings struct {
	ID           string
	Identity     identity.Identity
	Scope        *scope.Scope
	SystemPrompt string
	// Soul, unless it is nil, takes the place of SOUL.md.
	Soul *string

	Models   Models
	Model    llm.Choice
	Thinking llm.Thinking
	Mode     scope.Mode

	Tools     Tools
	Subagents Subagents
	MaxSteps  int

	// Timezone is the zone in which the model is told the time.
	Timezone *time.Location
	// Secrets are masked in all that the agent writes for people.
	Secrets []string
	Logger  *slog.Logger
}

// Agent is one scoped agent. It keeps nothing about any session, and is safe for concurrent use.
type Agent struct {
	settings Settings
	models   *llm.Failover
	// children has the free places for sub-agents at each depth. One pool for all depths could deadlock.
	children [maxSpawnDepth]chan struct{}
}

// New opens the agent's models. A fallback that has no key is left out.
func New(settings Settings) (*Agent, error) {
	var choices [][]llm.Model
	for i, name := range append([]string{settings.Model.Primary}, settings.Model.Fallbacks...) {
		choice, err := openChoice(settings.Models, name)
		if _, keyless := errors.AsType[*llm.MissingKeyError](err); keyless && i > 0 {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("agent %s: %w", settings.ID, err)
		}
		choices = append(choices, choice)
	}
	agent := &Agent{settings: settings, models: llm.NewFailover(choices...)}
	for depth := range agent.children {
		agent.children[depth] = make(chan struct{}, max(settings.Subagents.MaxConcurrent, 1))
	}
	return agent, nil
}

func openChoice(source Models, name string) (choice []llm.Model, err error) {
	for _, name := range append([]string{name}, source.Successors(name)...) {
		model, err := source.Open(name)
		if err != nil {
			return nil, err
		}
		choice = append(choice, model)
	}
	return choice, nil
}

// ID returns the agent's id.
func (a *Agent) ID() string { return a.settings.ID }

// Identity returns how the agent presents itself.
func (a *Agent) Identity() identity.Identity { return a.settings.Identity }

// Scope returns the agent's folders.
func (a *Agent) Scope() *scope.Scope { return a.settings.Scope }

// Resolve fills in what a turn's options leave to the agent, but for the model.
func (a *Agent) Resolve(options session.Options) session.Options {
	options.Mode = cmp.Or(options.Mode, a.settings.Mode, scope.AgentMode)
	options.Thinking = cmp.Or(options.Thinking, a.settings.Thinking, llm.ThinkingOff)
	options.AutoRun = cmp.Or(options.AutoRun, &a.settings.Tools.AutoRun)
	return options
}

// Model returns the model that the agent tries first.
func (a *Agent) Model() llm.Spec { return a.models.Preferred().Spec() }

// ModelFor returns the model that a turn with these options tries first. That is the agent's own if
// the chosen one has left the config since.
func (a *Agent) ModelFor(options session.Options) llm.Spec {
	if model, err := a.ResolveModel(options.Model); err == nil {
		return model
	}
	return a.Model()
}

// ResolveModel returns the model of a name. "" is the agent's own.
func (a *Agent) ResolveModel(name string) (llm.Spec, error) {
	models, err := a.failover(name)
	if err != nil {
		return llm.Spec{}, err
	}
	return models.Preferred().Spec(), nil
}

// failover gives a named model no fallbacks: whoever asks for one model wants no other.
func (a *Agent) failover(name string) (*llm.Failover, error) {
	if name == "" {
		return a.models, nil
	}
	choice, err := openChoice(a.settings.Models, name)
	return llm.NewFailover(choice), err
}
