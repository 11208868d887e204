package session

import (
	"strings"
	"testing"
)

func TestAToolCallWrittenAsTextNeverShows(t *testing.T) {
	offered := func(tool string) bool { return tool == "ls" }
	for _, text := range []string{
		"Let me look.\n<tool_call>\n<function=ls>\n<parameter=path>\n.\n</parameter>\n</function>\n</tool_call>",
		`Let me look. <tool_call>{"name": "ls", "arguments": {}}</tool_call>`,
		"<tool_call>ls\n<arg_key>path</arg_key>",
		"<function=ls>{}</function>",
		`<minimax:tool_call><invoke name="ls">`,
		`Let me look.[TOOL_CALLS]ls[ARGS]{}`,
		"<｜tool▁calls▁begin｜>ls",
		"<|tool_calls_section_begin|>functions.ls:0",
		`{"name": "ls", "parameters": {"path": "."}}`,
		"```json\n{\"name\": \"ls\", \"arguments\": {}}\n```",
	} {
		if !WritesCall(text, offered) {
			t.Errorf("%q is taken for an answer", text)
		}
		for end := range text {
			if shown := VisibleSoFar(text[:end]); !strings.HasPrefix("Let me look.", shown) {
				t.Errorf("%q shows as %q", text[:end], shown)
			}
		}
	}
	for _, text := range []string{
		"Qwen wraps it in a <tool_call> tag, as XML.",
		"It looks like this:\n```\n<tool_call>\n{}\n</tool_call>\n```",
		"Write `<function=ls>` there.",
		`{"name": "widget", "parameters": {}}`,
	} {
		if shown, _ := Visible(text); shown != text || WritesCall(text, offered) {
			t.Errorf("%q is taken for a call, or shows as %q", text, shown)
		}
	}
}
