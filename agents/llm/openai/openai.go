// Package openai reaches a model through chat completions, at OpenAI or at a compatible server.
package openai

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

type model struct {
	spec llm.Spec
	http wire.Client
}

// New returns the model at an endpoint.
func New(endpoint llm.Endpoint) llm.Model {
	return &model{spec: endpoint.Spec, http: wire.NewClient(endpoint)}
}

func (m *model) Spec() llm.Spec { return m.spec }

func (m *model) Stream(ctx context.Context, body []byte, onText func(string)) (llm.Response, error) {
	var words int
	if m.spec.Quirks.CutsPrompts {
		if words = wordsIn(body); words > m.spec.ContextWindow {
			return llm.Response{}, m.cut(true)
		}
	}
	answer := answer{onText: onText}
	if err := m.http.Stream(ctx, "chat/completions", body, &answer); err != nil {
		return llm.Response{}, err
	}
	response := answer.response(m.spec.Name())
	if m.spec.Quirks.ForeignCost {
		response.Usage.USD = 0
	}
	switch {
	case m.spec.Quirks.CutsPrompts && m.wasCut(words, answer.usage.Prompt):
		return llm.Response{}, m.cut(false)
	case answer.finishReason == windowFull && response.Message.Text == "":
		return llm.Response{}, &llm.Error{Failure: llm.Overflow, Err: errors.New("the context window left no room for an answer")}
	}
	return response, nil
}

// wasCut judges by the tokens that the server has counted. Each word takes one at least, and a prompt
// that was shortened to fit leaves the answer little of the room that was kept for it.
func (m *model) wasCut(words, tokens int) bool {
	const alwaysFit = 1024 // words, in any window
	return tokens > 0 && words > max(tokens, alwaysFit) || tokens > m.spec.ContextWindow-m.spec.MaxOutputTokens/2
}

func (m *model) cut(unbilled bool) error {
	return &llm.Error{Failure: llm.Overflow, Unbilled: unbilled, Err: fmt.Errorf(
		"the server would cut this prompt to fit its context of at most %d tokens; OLLAMA_CONTEXT_LENGTH raises that", m.spec.ContextWindow)}
}

func wordsIn(body []byte) (words int) {
	request, _ := wire.Decode[struct{ Messages []struct{ Content content } }](body) // Encode has made it.
	for _, message := range request.Messages {
		for range strings.FieldsSeq(string(message.Content)) {
			words++
		}
	}
	return words
}
