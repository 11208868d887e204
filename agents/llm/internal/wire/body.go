package wire

import (
	"encoding/json"
	"slices"
	"sync"

	"parley/agents/llm"
)

// Tools encodes each list of tools once, since that is much of a request and the same in most.
type Tools[T any] struct {
	// Declare returns a tool as the protocol has it.
	Declare func(llm.ToolSpec) T

	mu sync.Mutex
	// recent has the newest at its end.
	recent []encodedTools
}

const listsKept = 8

type encodedTools struct {
	tools []llm.ToolSpec
	json  []byte
}

// Body returns one JSON object with the members of settings, then "tools" if there are any, and then
// the members of conversation. Both are structs, neither without members.
func (t *Tools[T]) Body(settings any, tools []llm.ToolSpec, conversation any) ([]byte, error) {
	head, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	list, err := t.encode(tools)
	if err != nil {
		return nil, err
	}
	rest, err := json.Marshal(conversation)
	if err != nil {
		return nil, err
	}
	return slices.Concat(head[:len(head)-1], list, []byte(","), rest[1:]), nil
}

func (t *Tools[T]) encode(tools []llm.ToolSpec) ([]byte, error) {
	if len(tools) == 0 {
		return nil, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, known := range t.recent {
		if slices.EqualFunc(known.tools, tools, llm.ToolSpec.Equal) {
			return known.json, nil
		}
	}
	declared := make([]T, len(tools))
	for i, tool := range tools {
		if len(tool.Parameters) == 0 || string(tool.Parameters) == "null" {
			tool.Parameters = json.RawMessage(`{"type":"object","properties":{}}`) // every protocol wants a schema
		}
		declared[i] = t.Declare(tool)
	}
	list, err := json.Marshal(declared)
	if err != nil {
		return nil, err
	}
	list = append([]byte(`,"tools":`), list...)
	t.recent = append(t.recent[max(len(t.recent)-listsKept+1, 0):], encodedTools{slices.Clone(tools), list})
	return list, nil
}
