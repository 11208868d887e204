// Package responses reaches a model through OpenAI's Responses API. Nothing is stored there: each
// request holds the whole conversation, with the model's reasoning in its encrypted form.
package responses

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

// The API's own limits.
const (
	maxCallIDLength   = 64
	leastOutputTokens = 16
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
	answer := answer{onText: onText}
	if err := m.http.Stream(ctx, "responses", body, &answer); err != nil {
		if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Failure == llm.UnknownModel {
			failure.Err = fmt.Errorf("%w; a server that has only chat completions needs api: openai", failure.Err)
		}
		return llm.Response{}, err
	}
	return answer.response(m.spec.Name()), nil
}

type settings struct {
	Model           string `json:"model"`
	Stream          bool   `json:"stream"`
	Store           bool   `json:"store"`
	MaxOutputTokens int    `json:"max_output_tokens"`
	Reasoning       struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
	Include  []string `json:"include,omitempty"`
	CacheKey string   `json:"prompt_cache_key,omitempty"`
}

type conversation struct {
	Instructions string `json:"instructions,omitempty"`
	Input        []item `json:"input"`
}

type tool struct {
	Type string `json:"type"`
	llm.ToolSpec
	// Strict is on unless it is sent, and then makes every parameter required.
	Strict bool `json:"strict"`
}

var tools = wire.Tools[tool]{Declare: func(spec llm.ToolSpec) tool { return tool{Type: "function", ToolSpec: spec} }}

// The types of item.
const (
	messageItem   = "message"
	reasoningItem = "reasoning"
	callItem      = "function_call"
	resultItem    = "function_call_output"
)

type item struct {
	Type string `json:"type"`
	ID   string `json:"id,omitempty"`

	Role    llm.Role `json:"role,omitempty"`
	Status  string   `json:"status,omitempty"`
	Phase   string   `json:"phase,omitempty"`
	Content content  `json:"content,omitempty"`

	Summary   json.RawMessage `json:"summary,omitempty"`
	Encrypted string          `json:"encrypted_content,omitempty"`

	CallID    string  `json:"call_id,omitempty"`
	Name      string  `json:"name,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
	Output    content `json:"output,omitempty"`
}

// content is a plain text, or parts.
type content interface{ isContent() }

type (
	plain string
	parts []part
)

func (plain) isContent() {}
func (parts) isContent() {}

type part struct {
	Type        string     `json:"type"`
	Text        *string    `json:"text,omitempty"`
	Annotations []struct{} `json:"annotations,omitzero"`
	ImageURL    string     `json:"image_url,omitempty"`
	Detail      string     `json:"detail,omitempty"`
}

func (m *model) Encode(request llm.Request) ([]byte, error) {
	request = wire.Offered(request)
	head := settings{Model: m.spec.ID, Stream: true}
	head.MaxOutputTokens = max(cmp.Or(request.MaxOutputTokens, m.spec.MaxOutputTokens), leastOutputTokens)
	head.Reasoning.Effort = m.spec.Efforts.For(request)
	if m.spec.Efforts != (llm.Efforts{}) { // A model that cannot reason refuses this.
		head.Include = []string{"reasoning.encrypted_content"}
	}
	if request.CacheKey != "" {
		// A hash has the greatest length allowed, and tells the provider nothing.
		head.CacheKey = fmt.Sprintf("%x", sha256.Sum256([]byte(request.CacheKey)))
	}
	var rest conversation
	if strings.TrimSpace(request.System) != "" {
		rest.Instructions = request.System
	}
	for _, next := range wire.History(request, m.spec, func(id string) bool { return len(id) <= maxCallIDLength }) {
		switch next.Role {
		case llm.Assistant:
			rest.Input = append(rest.Input, assistantItems(next)...)
		case llm.Tool:
			rest.Input = append(rest.Input, item{Type: resultItem, CallID: next.CallID, Output: contentOf(wire.ResultText(next), next.Images)})
		default:
			rest.Input = append(rest.Input, item{Type: messageItem, Role: llm.User, Content: contentOf(next.Text, next.Images)})
		}
	}
	return tools.Body(head, request.Tools, rest)
}

func contentOf(text string, images []llm.Image) content {
	if len(images) == 0 {
		return plain(text)
	}
	all := parts{{Type: "input_text", Text: &text}}
	for _, image := range images {
		all = append(all, part{Type: "input_image", ImageURL: wire.DataURL(image), Detail: "auto"})
	}
	return all
}
