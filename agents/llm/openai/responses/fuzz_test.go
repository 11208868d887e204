package responses

import (
	"slices"
	"strings"
	"testing"

	"parley/agents/llm"
)

func FuzzAnyAnswerCanBeSentBack(f *testing.F) {
	f.Add(`{"type":"output_item.done","item":{"type":"reasoning","id":"a","encrypted_content":"b"}}
{"type":"output_text.delta","output_index":1,"delta":"c"}
{"type":"output_item.added","output_index":2,"item":{"type":"function_call","name":"d"}}
{"type":"function_call_arguments.delta","output_index":2,"delta":"{}"}
{"type":"output_item.done","output_index":3,"item":{"type":"message","phase":"e","content":[{"text":"f"}]}}
{"type":"completed","response":{"output":[{"type":"reasoning","id":"a"}]}}`)
	f.Fuzz(func(t *testing.T, events string) {
		var a answer
		for event := range strings.Lines(events) {
			if last, err := a.Add("", []byte(event)); last || err != nil {
				break
			}
		}
		message := a.response("m").Message
		if !layoutOf(message).fits(message) || message.Reasoning != nil && len(layoutOf(message).Slots) == 0 {
			t.Fatalf("%+v does not fit its layout", message)
		}
		var calls []llm.ToolCall
		for _, sent := range assistantItems(message) {
			if sent.Type == callItem {
				calls = append(calls, llm.ToolCall{ID: sent.CallID})
			}
		}
		if len(calls) != len(message.Calls) || slices.ContainsFunc(calls, func(call llm.ToolCall) bool { return call.ID == "" }) {
			t.Fatalf("%+v goes back with the calls %+v", message, calls)
		}
	})
}
