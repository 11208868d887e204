// Package anthropic reaches a model through the Messages API, at Anthropic or at a compatible server.
package anthropic

import (
	"context"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

type model struct {
	spec llm.Spec
	http wire.Client
}

// New returns the model at an endpoint.
func New(endpoint llm.Endpoint) llm.Model {
	return &model{spec: endpoint.Spec, http: wire.NewAnthropicClient(endpoint)}
}

func (m *model) Spec() llm.Spec { return m.spec }

func (m *model) Stream(ctx context.Context, body []byte, onText func(string)) (llm.Response, error) {
	answer := answer{onText: onText}
	if err := m.http.Stream(ctx, "v1/messages", body, &answer); err != nil {
		return llm.Response{}, err
	}
	return answer.response(m.spec.Name())
}
