// Package models joins the catalog to the providers' clients.
package models

import (
	"parley/agents/llm"
	"parley/agents/llm/anthropic"
	"parley/agents/llm/openai"
)

// Source opens the models of one agent.
type Source struct {
	Catalog *llm.Catalog
	// ContextWindow, if it is not 0, replaces what the catalog says.
	ContextWindow int
}

// Open returns the model of a name such as "provider/model".
func (s Source) Open(name string) (llm.Model, error) {
	endpoint, err := s.Catalog.Resolve(name)
	if err != nil {
		return nil, err
	}
	if s.ContextWindow > 0 {
		endpoint.Spec = endpoint.Spec.WithContextWindow(s.ContextWindow)
	}
	return open(endpoint), nil
}

// Encoder returns a model that can only encode requests, as it did when the spec was logged.
func Encoder(spec llm.Spec) llm.Model { return open(llm.Endpoint{Spec: spec}) }

func open(endpoint llm.Endpoint) llm.Model {
	switch endpoint.Spec.API {
	case llm.EchoAPI:
		return llm.Echo()
	case llm.Anthropic:
		return anthropic.New(endpoint)
	default:
		return openai.New(endpoint)
	}
}

// Successors returns the models that take over from "auto", best first. Any other name has none.
func (s Source) Successors(name string) []string {
	endpoint, _ := s.Catalog.Resolve(name) // Open reports a bad name.
	return endpoint.Successors
}
