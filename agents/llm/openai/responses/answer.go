package responses

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

type event struct {
	Type     string           `json:"type"`
	Index    int              `json:"output_index"`
	Item     output           `json:"item"`
	Delta    json.RawMessage  `json:"delta"` // a text, in the events that are read here
	Error    *json.RawMessage `json:"error"`
	Response outcome          `json:"response"`
}

type outcome struct {
	Output     []output        `json:"output"`
	Error      json.RawMessage `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached     int `json:"cached_tokens"`
			CacheWrite int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
		wire.Charge
	} `json:"usage"`
}

// output is an item of an answer.
type output struct {
	Type    string `json:"type"`
	ID      string `json:"id"`
	Phase   string `json:"phase"`
	Content []struct {
		Text    string `json:"text"`
		Refusal string `json:"refusal"`
	} `json:"content"`
	Summary   []json.RawMessage `json:"summary"`
	Encrypted string            `json:"encrypted_content"`
	CallID    string            `json:"call_id"`
	Name      string            `json:"name"`
	Arguments string            `json:"arguments"`
}

// answer gathers a stream's events.
type answer struct {
	onText  func(string)
	items   []*partialItem
	hasText bool
	finish  llm.Finish
	usage   llm.Usage
}

type partialItem struct {
	output
	index int
	done  bool
	// streamed is the text or the arguments so far.
	streamed strings.Builder
}

// between parts the messages of one answer.
const between = "\n\n"

func (a *answer) Finished() bool { return false }

func (a *answer) Add(name string, data []byte) (bool, error) {
	if string(data) == "[DONE]" {
		return false, nil
	}
	next, err := wire.Decode[event](data)
	if err != nil {
		return false, err
	}
	switch kind := strings.TrimPrefix(cmp.Or(next.Type, name), "response."); kind {
	case "output_item.added":
		next.Item.Encrypted = "" // It is whole only when the item is done.
		a.at(next.Index).output = next.Item
	case "output_item.done":
		a.complete(a.at(next.Index), next.Item)
	case "output_text.delta", "refusal.delta", "function_call_arguments.delta":
		err = a.extend(a.at(next.Index), kind, next.Delta)
	case "completed", "incomplete":
		a.end(next.Response, kind == "incomplete")
		return true, a.bounded()
	case "failed":
		return false, wire.EventError(next.Response.Error)
	default:
		if kind == "error" || next.Error != nil {
			return false, wire.EventError(data)
		}
	}
	return false, cmp.Or(err, a.bounded())
}

func (a *answer) bounded() error {
	if len(a.items) > wire.MaxParts {
		return wire.ErrTooManyParts
	}
	return nil
}

func (a *answer) at(index int) *partialItem {
	for _, item := range slices.Backward(a.items) {
		if item.index == index {
			return item
		}
	}
	a.items = append(a.items, &partialItem{index: index})
	return a.items[len(a.items)-1]
}

func (a *answer) extend(item *partialItem, kind string, delta json.RawMessage) error {
	piece, err := wire.Decode[string](delta)
	if kind == "function_call_arguments.delta" {
		item.streamed.WriteString(piece)
		return err
	}
	if kind == "refusal.delta" {
		a.finish = llm.Declined
	}
	item.Type = messageItem
	a.say(item, piece)
	return err
}

func (a *answer) say(item *partialItem, piece string) {
	if piece == "" {
		return
	}
	opens := a.hasText && item.streamed.Len() == 0
	item.streamed.WriteString(piece)
	if a.hasText = true; opens {
		piece = between + piece
	}
	if a.onText != nil {
		a.onText(piece)
	}
}

// complete takes an item as a whole, and passes on the text that came in no delta.
func (a *answer) complete(item *partialItem, whole output) {
	if item.output, item.done = whole, true; whole.Type != messageItem {
		return
	}
	var text strings.Builder
	for _, part := range whole.Content {
		if text.WriteString(part.Text + part.Refusal); part.Refusal != "" {
			a.finish = llm.Declined
		}
	}
	if rest, extends := strings.CutPrefix(text.String(), item.streamed.String()); extends {
		a.say(item, rest)
	}
}

func (a *answer) end(last outcome, incomplete bool) {
	for i, whole := range last.Output[:min(len(last.Output), wire.MaxParts+1)] {
		if item := a.at(i); !item.done {
			a.complete(item, whole)
		} else if item.ID == whole.ID {
			item.Encrypted = cmp.Or(item.Encrypted, whole.Encrypted) // Azure sends it only here.
		}
	}
	if last.Incomplete.Reason == "content_filter" {
		a.finish = llm.Declined
	} else if incomplete {
		a.finish = cmp.Or(a.finish, llm.Truncated)
	}
	used := last.Usage
	a.usage = llm.Usage{
		Input: max(used.Input-used.Details.Cached-used.Details.CacheWrite, 0), Output: used.Output,
		CacheRead: used.Details.Cached, CacheWrite: used.Details.CacheWrite, USD: used.USD(),
	}
}

func (a *answer) response(model string) llm.Response {
	message, finish := llm.Message{Role: llm.Assistant}, cmp.Or(a.finish, llm.Complete)
	var order layout
	for _, item := range a.items {
		next := slot{Type: item.Type, ID: item.ID, Phase: item.Phase}
		switch item.Type {
		case messageItem:
			if message.Text != "" && item.streamed.Len() > 0 {
				message.Text += between
			}
			next.From = len(message.Text)
			message.Text += item.streamed.String()
			next.To = len(message.Text)
		case callItem:
			message.Calls = append(message.Calls, llm.ToolCall{ID: item.CallID, Name: item.Name, Arguments: cmp.Or(item.Arguments, item.streamed.String())})
		case reasoningItem:
			next.Encrypted = item.Encrypted
			next.Summary, _ = json.Marshal(append([]json.RawMessage{}, item.Summary...)) // It was read from JSON, and must be a list.
		default:
			continue
		}
		order.Slots = append(order.Slots, next)
	}
	message.Reasoning = order.sealed(model)
	wire.CompleteCalls(message.Calls, finish)
	return llm.Response{Message: message, Finish: finish, Usage: a.usage}
}
