// Package models joins the catalog to the providers' clients.
package models

import (
	"context"

	"parley/agents/llm"
	"parley/agents/llm/anthropic"
	"parley/agents/llm/inquiry"
	"parley/agents/llm/openai"
	"parley/agents/llm/openai/responses"
)

// Source opens the models of one agent.
type Source struct {
	Catalog *llm.Catalog
	// ContextWindow, if it is not 0, replaces what the catalog says.
	ContextWindow int
}

// Open returns the model of a name such as "provider/model". It makes no request.
func (s Source) Open(name string) (llm.Model, error) { return s.openWith(name, llm.Told{}) }

func (s Source) openWith(name string, told llm.Told) (llm.Model, error) {
	endpoint, err := s.Catalog.ResolveWith(name, s.ContextWindow, told)
	if err != nil {
		return nil, err
	}
	if endpoint.Inquiry == "" {
		return open(endpoint), nil
	}
	return inquirer{Model: open(endpoint), source: s, endpoint: endpoint}, nil
}

// inquirer is a model whose provider tells its limits.
type inquirer struct {
	llm.Model
	source   Source
	endpoint llm.Endpoint
}

// Inquire implements [llm.Inquirer].
func (i inquirer) Inquire(ctx context.Context) llm.Model {
	told := inquiry.Ask(ctx, i.endpoint)
	if model, err := i.source.openWith(i.Spec().Name(), told); err == nil {
		return model
	}
	return i
}

// Encoder returns a model that can only encode requests, as it did when the spec was logged.
func Encoder(spec llm.Spec) llm.Model { return open(llm.Endpoint{Spec: spec}) }

func open(endpoint llm.Endpoint) llm.Model {
	switch endpoint.Spec.API {
	case llm.EchoAPI:
		return llm.Echo()
	case llm.Anthropic:
		return anthropic.New(endpoint)
	case llm.OpenAIResponses:
		return responses.New(endpoint)
	default:
		return openai.New(endpoint)
	}
}

// Successors returns the models that take over from "auto", best first. Any other name has none.
func (s Source) Successors(name string) []string {
	endpoint, _ := s.Catalog.Resolve(name) // Open reports a bad name.
	return endpoint.Successors
}
