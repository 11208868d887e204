package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

type body struct {
	settings
	conversation
}

type settings struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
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
	resultsSeen     = "I have the results."
	// Google documents this signature for calls that Gemini did not make.
	foreignCallSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
)

func (m *model) Encode(request llm.Request) ([]byte, error) {
	request = wire.Offered(request)
	out := body{
		settings{Model: m.spec.ID, Stream: true, MaxTokens: cmp.Or(request.MaxOutputTokens, m.spec.MaxOutputTokens), ReasoningEffort: m.spec.Efforts.For(request)},
		conversation{m.messages(request)},
	}
	out.adapt(m.spec.ChatQuirks())
	out.fillIn(m.spec.ChatQuirks())
	return tools.Body(out.settings, request.Tools, out.conversation)
}

func (s *settings) adapt(quirks llm.Quirks) {
	s.StreamOptions.IncludeUsage = !quirks.NoStreamOptions
	if quirks.ThinkingSwitch {
		if s.Thinking.Type = "enabled"; s.ReasoningEffort == "" {
			s.Thinking.Type = "disabled"
		}
	}
	if quirks.MaxCompletionTokens {
		s.MaxCompletionTokens, s.MaxTokens = s.MaxTokens, 0
	}
	if quirks.NestedEffort {
		s.Reasoning.Effort, s.ReasoningEffort = s.ReasoningEffort, ""
	}
	if quirks.CacheControl {
		s.CacheControl.Type = "ephemeral"
	}
}

// fillIn gives assistant messages what the model demands of its own, and other models have left out.
func (b *body) fillIn(quirks llm.Quirks) {
	for i, m := range b.Messages {
		if quirks.SignedCalls && len(m.Calls) > 0 && m.Calls[0].Extra == nil {
			m.Calls[0].Extra = json.RawMessage(foreignCallSignature)
		}
		if m.Role == llm.Assistant && b.Thinking.Type != "disabled" {
			b.Messages[i].ReasoningContent = cmp.Or(m.ReasoningContent, quirks.StandInReasoning)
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
			out = append(out, message{Role: llm.Tool, Content: plain(wire.ResultText(next)), CallID: next.CallID})
		case last >= 0 && out[last].Role == llm.User:
			// The chat templates of many open models refuse two user messages in a row.
			out[last].Content = withMessage(out[last].Content, next)
		default:
			if m.spec.Quirks.AnswersResults && last >= 0 && out[last].Role == llm.Tool {
				out = append(out, message{Role: llm.Assistant, Content: plain(resultsSeen)})
			}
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
