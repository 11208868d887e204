package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

// The body has types of its own. The SDK's lack the dialects' fields, and an upgrade of the SDK
// must not change the bytes whose hashes are in the session log.
type body struct {
	settings
	conversation
}

type settings struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           int    `json:"max_tokens,omitempty"`
	MaxCompletionTokens int    `json:"max_completion_tokens,omitempty"`
	ReasoningEffort     string `json:"reasoning_effort,omitempty"`
	Reasoning           struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
	Thinking     choice `json:"thinking,omitzero"`
	CacheControl choice `json:"cache_control,omitzero"`
}

type conversation struct {
	Messages []message `json:"messages"`
}

type choice struct {
	Type string `json:"type"`
}

type tool struct {
	Type     string       `json:"type"`
	Function llm.ToolSpec `json:"function"`
}

var tools = wire.Tools[tool]{Declare: func(spec llm.ToolSpec) tool { return tool{Type: "function", Function: spec} }}

type message struct {
	Role             llm.Role          `json:"role"`
	Content          said              `json:"content"`
	CallID           string            `json:"tool_call_id,omitempty"`
	Calls            []call            `json:"tool_calls,omitempty"`
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	ReasoningDetails []reasoningDetail `json:"reasoning_details,omitempty"`
	Extra            json.RawMessage   `json:"extra_content,omitempty"`
}

type call struct {
	ID       string          `json:"id"`
	Type     string          `json:"type"`
	Function function        `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

const (
	maxCallIDLength = 40
	// Google documents this signature for calls that Gemini did not make.
	foreignCallSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
)

func (m *model) Encode(request llm.Request) ([]byte, error) {
	out := body{
		settings{Model: m.spec.ID, Stream: true, MaxTokens: cmp.Or(request.MaxOutputTokens, m.spec.MaxOutputTokens), ReasoningEffort: m.spec.Efforts.For(request)},
		conversation{m.messages(request)},
	}
	out.StreamOptions.IncludeUsage = true
	out.translate(m.spec)
	return tools.Body(out.settings, request.Tools, out.conversation)
}

// translate turns a body for the common ground into one for the model's dialect.
func (b *body) translate(spec llm.Spec) {
	switch spec.Dialect {
	case llm.DialectOpenAI:
		b.MaxCompletionTokens, b.MaxTokens = b.MaxTokens, 0
	case llm.DialectOpenRouter:
		b.Reasoning.Effort, b.ReasoningEffort = b.ReasoningEffort, ""
		if strings.HasPrefix(spec.ID, "anthropic/") {
			b.CacheControl.Type = "ephemeral"
		}
	case llm.DialectGemini:
		for _, m := range b.Messages {
			if len(m.Calls) > 0 && m.Calls[0].Extra == nil {
				m.Calls[0].Extra = json.RawMessage(foreignCallSignature)
			}
		}
	case llm.DialectDeepSeek:
		b.translateForDeepSeek()
	}
}

// DeepSeek thinks unless told not to, and then wants some reasoning in every assistant message.
func (b *body) translateForDeepSeek() {
	if b.ReasoningEffort == "" {
		b.Thinking.Type = "disabled"
		return
	}
	b.Thinking.Type = "enabled"
	for i, m := range b.Messages {
		if m.Role == llm.Assistant && m.ReasoningContent == "" {
			b.Messages[i].ReasoningContent = " "
		}
	}
}

func (m *model) messages(request llm.Request) []message {
	var out []message
	if strings.TrimSpace(request.System) != "" {
		out = append(out, message{Role: "system", Content: plain(request.System)})
	}
	validID := func(id string) bool { return len(id) <= maxCallIDLength }
	for _, next := range withImagesAfterResults(wire.History(request, m.spec, validID)) {
		switch last := len(out) - 1; {
		case next.Role == llm.Assistant:
			out = append(out, assistantMessage(next))
		case next.Role == llm.Tool:
			out = append(out, toolMessage(next))
		case last >= 0 && out[last].Role == llm.User:
			// The chat templates of many open models refuse two user messages in a row.
			out[last].Content = withMessage(out[last].Content, next)
		default:
			out = append(out, message{Role: llm.User, Content: withMessage(nil, next)})
		}
	}
	return out
}

const imagesOfResult = "(Part of the result of the tool call %s, and not from a person: %d image(s).)"

// withImagesAfterResults moves the images of tool results into user messages, the only kind that may
// have any. Those follow the last result of a step, since nothing may come between its results.
func withImagesAfterResults(history []llm.Message) []llm.Message {
	moved := make([]llm.Message, 0, len(history))
	var waiting []llm.Message
	for _, next := range history {
		if next.Role != llm.Tool {
			moved, waiting = append(moved, waiting...), nil
		} else if len(next.Images) > 0 {
			waiting = append(waiting, llm.Message{Role: llm.User, Text: fmt.Sprintf(imagesOfResult, next.CallID, len(next.Images)), Images: next.Images})
		}
		moved = append(moved, next)
	}
	return append(moved, waiting...)
}

func assistantMessage(from llm.Message) message {
	kept := reasoningOf(from)
	out := message{Role: llm.Assistant, ReasoningContent: kept.Content, ReasoningDetails: kept.Details, Extra: kept.Extra}
	if from.Text != "" {
		out.Content = plain(from.Text)
	}
	for i, c := range from.Calls {
		out.Calls = append(out.Calls, call{
			ID: c.ID, Type: "function", Function: function{Name: c.Name, Arguments: c.Arguments}, Extra: kept.extraOfCall(i),
		})
	}
	return out
}

// toolMessage says in words that a call failed, since the protocol has no field for it.
func toolMessage(from llm.Message) message {
	text := from.Text
	if from.Failed && !strings.HasPrefix(strings.ToLower(text), "error") {
		text = "Error: " + text
	}
	return message{Role: llm.Tool, Content: plain(text), CallID: from.CallID}
}
