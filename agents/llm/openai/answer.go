package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

// answer gathers a stream's chunks.
type answer struct {
	onText       func(string)
	text         strings.Builder
	calls        assembler
	thinking     strings.Builder
	details      []reasoningDetail
	extra        json.RawMessage
	refused      bool
	finishReason string
	usage        usage
}

// windowFull is Z.AI's finish reason for an overflow.
const windowFull = "model_context_window_exceeded"

// Finished takes a finish reason as the answer's end, since some servers send no [DONE].
func (a *answer) Finished() bool { return a.finishReason != "" }

func (a *answer) Add(name string, data []byte) (bool, error) {
	if string(data) == "[DONE]" {
		return true, nil
	}
	next, err := wire.Decode[chunk](data)
	switch {
	case err != nil:
		return false, err
	case next.failed() || name == "error":
		return false, wire.EventError(data)
	default:
		return false, a.addChunk(next)
	}
}

func (a *answer) addChunk(next chunk) error {
	a.usage = *cmp.Or(next.Usage, &a.usage)
	if len(next.Choices) == 0 {
		return nil
	}
	a.usage = *cmp.Or(next.Usage, next.Choices[0].Usage, &a.usage)
	a.finishReason = cmp.Or(next.Choices[0].FinishReason, a.finishReason)
	delta := next.Choices[0].Delta
	a.refused = a.refused || delta.Refusal != ""
	if text := string(delta.Content) + delta.Refusal; text != "" {
		a.text.WriteString(text)
		if a.onText != nil {
			a.onText(text)
		}
	}
	a.thinking.WriteString(delta.ReasoningContent)
	a.details = append(a.details, delta.ReasoningDetails...)
	if delta.Extra != nil {
		a.extra = *delta.Extra
	}
	for _, piece := range delta.Calls {
		if a.calls.add(piece); len(a.calls) > wire.MaxParts {
			return wire.ErrTooManyParts
		}
	}
	return nil
}

func (a *answer) response(model string) llm.Response {
	message := llm.Message{Role: llm.Assistant, Text: a.text.String()}
	kept := reasoning{Content: a.thinking.String(), Details: joinDetails(a.details), Extra: a.extra}
	for i, call := range a.calls {
		message.Calls = append(message.Calls, llm.ToolCall{ID: call.id, Name: call.name, Arguments: call.arguments.String()})
		if call.extra != nil {
			kept.CallExtras = append(kept.CallExtras, callExtra{Call: i, Extra: call.extra})
		}
	}
	message.Reasoning = kept.sealed(model)
	wire.CompleteCalls(message.Calls, a.finish())
	return llm.Response{Message: message, Finish: a.finish(), Usage: a.usage.normalized()}
}

func (a *answer) finish() llm.Finish {
	switch {
	case a.refused, strings.HasPrefix(a.finishReason, "content_filter"), a.finishReason == "sensitive":
		return llm.Declined
	case a.finishReason == "length", a.finishReason == "model_length", a.finishReason == windowFull:
		return llm.Truncated
	default:
		return llm.Complete
	}
}
