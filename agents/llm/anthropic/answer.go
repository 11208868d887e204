package anthropic

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

// event is one event of a stream.
type event struct {
	Type    string `json:"type"`
	Index   int    `json:"index"`
	Message struct {
		Usage usage `json:"usage"`
	} `json:"message"`
	Block blockStart `json:"content_block"`
	Delta struct {
		Text        string `json:"text"`
		Thinking    string `json:"thinking"`
		Signature   string `json:"signature"`
		PartialJSON string `json:"partial_json"`
		StopReason  string `json:"stop_reason"`
	} `json:"delta"`
	Usage usage `json:"usage"`
}

type blockStart struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	Thinking  string          `json:"thinking"`
	Signature string          `json:"signature"`
	Data      string          `json:"data"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
}

type usage struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
	wire.Charge
}

// answer gathers a stream's events.
type answer struct {
	onText     func(string)
	blocks     []*partialBlock
	stopReason string
	usage      llm.Usage
}

type partialBlock struct {
	index int
	start blockStart
	// content is the text, the thinking or the arguments.
	content, signature strings.Builder
}

func (a *answer) Finished() bool { return a.stopReason != "" }

func (a *answer) Add(name string, data []byte) (bool, error) {
	if string(data) == "[DONE]" {
		return false, nil
	}
	next, err := wire.Decode[event](data)
	if err != nil {
		return false, err
	}
	if next.Type = cmp.Or(next.Type, name); next.Type == "error" {
		return false, wire.EventError(data)
	}
	return next.Type == "message_stop", a.addEvent(next)
}

func (a *answer) addEvent(next event) error {
	switch next.Type {
	case "message_start":
		a.count(next.Message.Usage)
	case "message_delta":
		a.count(next.Usage)
		a.stopReason = cmp.Or(next.Delta.StopReason, a.stopReason)
	case "content_block_start":
		if len(a.blocks) == wire.MaxParts {
			return wire.ErrTooManyParts
		}
		block := &partialBlock{index: next.Index, start: next.Block}
		a.blocks = append(a.blocks, block)
		a.extend(block, next.Block.Text+next.Block.Thinking, next.Block.Signature)
	case "content_block_delta":
		for _, block := range slices.Backward(a.blocks) {
			if block.index == next.Index {
				a.extend(block, next.Delta.Text+next.Delta.Thinking+next.Delta.PartialJSON, next.Delta.Signature)
				return nil
			}
		}
		return errors.New("the stream continues a block that it never began")
	}
	return nil
}

func (a *answer) extend(block *partialBlock, content, signature string) {
	block.content.WriteString(content)
	block.signature.WriteString(signature)
	if block.start.Type == textBlock && content != "" && a.onText != nil {
		a.onText(content)
	}
}

// count takes running totals, of which a later event may leave some out.
func (a *answer) count(totals usage) {
	a.usage = llm.Usage{
		Input:      cmp.Or(totals.Input, a.usage.Input),
		CacheRead:  cmp.Or(totals.CacheRead, a.usage.CacheRead),
		CacheWrite: cmp.Or(totals.CacheWrite, a.usage.CacheWrite),
		Output:     cmp.Or(totals.Output, a.usage.Output),
		USD:        cmp.Or(totals.USD(), a.usage.USD),
	}
}

func (a *answer) response(model string) (llm.Response, error) {
	message := llm.Message{Role: llm.Assistant}
	var order layout
	for _, block := range a.blocks {
		start, content := block.start, block.content.String()
		switch start.Type {
		case textBlock:
			message.Text += content
			order = append(order, slot{Type: textBlock, Length: len(content)})
		case toolUseBlock:
			if content == "" && string(start.Input) != "{}" {
				content = string(start.Input) // A compatible server may send the input whole.
			}
			message.Calls = append(message.Calls, llm.ToolCall{ID: start.ID, Name: start.Name, Arguments: content})
			order = append(order, slot{Type: toolUseBlock})
		case thinkingBlock, redactedBlock:
			order = append(order, slot{Type: start.Type, Thinking: content, Signature: block.signature.String(), Data: start.Data})
		}
	}
	message.Reasoning = order.sealed(model)

	finish := llm.Complete
	switch a.stopReason {
	case "refusal":
		finish = llm.Declined
	case "max_tokens":
		finish = llm.Truncated
	case "model_context_window_exceeded":
		if finish = llm.Truncated; message.Text == "" {
			return llm.Response{}, &llm.Error{Failure: llm.Overflow, Err: errors.New("the context window left no room for an answer")}
		}
	}
	wire.CompleteCalls(message.Calls, finish)
	return llm.Response{Message: message, Finish: finish, Usage: a.usage}, nil
}
