package openai_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/agents/llm/openai"
)

var question = llm.Message{Role: llm.User, Text: "hi"}

func encode(t *testing.T, spec llm.Spec, request llm.Request) []byte {
	t.Helper()
	body, err := openai.New(llm.Endpoint{Spec: spec}).Encode(request)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func stream(t *testing.T, spec llm.Spec, events ...string) (llm.Response, error) {
	server := llmtest.NewServer(t)
	server.Script(func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Raw: ": keep-alive\n\ndata: " + strings.Join(events, "\n\ndata: ") + "\n\n"}
	})
	model := openai.New(llm.Endpoint{Spec: spec, BaseURL: server.URL() + "/v1"})
	return model.Stream(t.Context(), encode(t, spec, llm.Request{Messages: []llm.Message{question}}), nil)
}

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

// piece is a fragment of a call. A negative index is left out.
func piece(index int, id, name, arguments string) string {
	fields := map[string]any{"id": id, "function": map[string]string{"name": name, "arguments": arguments}}
	if index >= 0 {
		fields["index"] = index
	}
	encoded, _ := json.Marshal(fields)
	return delta(`"tool_calls":[` + string(encoded) + `]`)
}

func TestCallsAreAssembledInEveryDialect(t *testing.T) {
	t.Parallel()
	const a, b = `{"p":"a"}`, `{"p":"b"}`
	both := "read" + a + " read" + b
	for name, test := range map[string]struct {
		pieces []string
		want   string
	}{
		"interleaved":            {[]string{piece(0, "x", "read", ""), piece(1, "y", "read", b[:4]), piece(0, "", "", a), piece(1, "", "", b[4:])}, both},
		"reused index":           {[]string{piece(0, "x", "read", a), piece(0, "y", "read", b)}, both},
		"reused index, streamed": {[]string{piece(0, "x", "read", "{}"), piece(0, "y", "read", ""), piece(0, "", "", b)}, "read{} read" + b},
		"reused index, twins":    {[]string{piece(0, "x", "read", a), piece(0, "y", "read", a)}, "read" + a + " read" + a},
		"reused index, bare":     {[]string{piece(0, "x", "now", ""), piece(0, "y", "read", b)}, "now{} read" + b},
		"repeated name":          {[]string{piece(0, "x", "read", ""), piece(0, "x", "read", a[:4]), piece(0, "", "read", a[4:]), piece(0, "", "read", "")}, "read" + a},
		"id per fragment":        {[]string{piece(0, "x", "read", ""), piece(0, "y", "", a[:4]), piece(0, "z", "read", a[4:]), piece(0, "w", "read", "")}, "read" + a},
		"missing ids":            {[]string{piece(0, "", "read", a), piece(1, "", "read", b)}, both},
		"missing ids and index":  {[]string{piece(-1, "", "read", a[:4]), piece(-1, "", "", a[4:]), piece(-1, "", "read", b)}, both},
		"missing index":          {[]string{piece(-1, "x", "read", ""), piece(-1, "y", "list", ""), piece(-1, "x", "", a)}, "read" + a + " list{}"},
		"one id for all":         {[]string{piece(0, "x", "read", a), piece(1, "x", "read", b)}, both},
		"name in pieces":         {[]string{piece(0, "x", "re", ""), piece(0, "", "ad", a)}, "read" + a},
		"nested object":          {[]string{piece(0, "x", "read", `{"p":`), piece(0, "y", "read", `{}`), piece(0, "", "", `}`)}, `read{"p":{}}`},
		"arguments twice":        {[]string{piece(0, "x", "read", a), piece(0, "x", "read", a)}, "read" + a},
		"placeholder arguments":  {[]string{piece(0, "x", "read", "{}"), piece(0, "", "", a)}, "read" + a},
		"arguments as an object": {[]string{delta(`"tool_calls":[{"function":{"name":"read","arguments":` + a + `}}]`)}, "read" + a},
		"an empty fragment":      {[]string{piece(0, "", "", "")}, ""},
	} {
		response, err := stream(t, llm.Spec{}, append(test.pieces, "[DONE]")...)
		var got, ids []string
		for _, call := range response.Message.Calls {
			if call.ID == "" || slices.Contains(ids, call.ID) {
				t.Errorf("%s: the id %q is empty or taken", name, call.ID)
			}
			got, ids = append(got, call.Name+call.Arguments), append(ids, call.ID)
		}
		if err != nil || strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, test.want)
		}
	}
}

func TestLooseStreams(t *testing.T) {
	t.Parallel()
	got, err := stream(t, llm.Spec{},
		delta(`"content":[{"type":"thinking"},{"type":"text","text":"o"}]`),
		`{"error":null,"choices":[{"delta":{"content":"k","tool_calls":null},"finish_reason":"stop"}],`+
			`"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":30,"prompt_cache_hit_tokens":4}}`)
	if err != nil || got.Message.Text != "ok" || got.Usage != (llm.Usage{Input: 6, CacheRead: 4, Output: 20}) {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err = stream(t, llm.Spec{}, `{"choices":[{"delta":{"content":"ha"},"finish_reason":"error"}]}`, "[DONE]")
	if failure, ok := errors.AsType[*llm.Error](err); !ok || failure.Failure != llm.Unavailable {
		t.Errorf("got %v", err)
	}
}

func TestSignaturesReturnInPlace(t *testing.T) {
	t.Parallel()
	const signed = `"function":{"name":"now","arguments":"{}"},"extra_content":{"google":{"thought_signature":"c2ln"}}}`
	for dialect, test := range map[string]struct {
		events []string
		want   string
	}{
		"gemini": {[]string{delta(`"tool_calls":[{"id":"x",` + signed + `]`)}, signed},
		"openrouter": {[]string{
			delta(`"reasoning_details":[{"type":"reasoning.text","text":"one ","format":"f"}]`),
			delta(`"reasoning_details":[{"type":"reasoning.text","text":"two"},{"type":"reasoning.text","signature":"s"}]`),
			delta(`"reasoning_details":[{"type":"reasoning.encrypted","data":"d"},{"type":"reasoning.encrypted","data":"e"}],"content":"ok"`),
		}, `[{"type":"reasoning.text","index":0,"format":"f","text":"one two","signature":"s"},` +
			`{"type":"reasoning.encrypted","index":0,"data":"d"},{"type":"reasoning.encrypted","index":0,"data":"e"}]`},
	} {
		spec := llm.Spec{Quirks: llm.Quirks{SignedCalls: true}}
		response, err := stream(t, spec, append(test.events, "[DONE]")...)
		body := encode(t, spec, llm.Request{Messages: []llm.Message{question, response.Message}})
		if err != nil || !strings.Contains(string(body), test.want) {
			t.Errorf("%s: got %s, %v", dialect, body, err)
		}
	}
}

func TestEachModelGetsOnlyFieldsThatItAccepts(t *testing.T) {
	t.Parallel()
	catalog := llm.NewCatalog([]llm.ProviderSettings{{ID: "openai", API: llm.OpenAI}}, func(string) string { return "k" })
	afterFailover := []llm.Message{
		question, {Role: llm.Assistant, Calls: []llm.ToolCall{{ID: "toolu_1", Name: "now"}}}, {Role: llm.Tool, CallID: "toolu_1"},
	}
	for _, test := range []struct {
		model      string
		level      llm.Thinking
		has, lacks string
	}{
		{"openai/gpt-4o", llm.ThinkingHigh, `"max_completion_tokens":8192`, "reasoning"},
		{"openai/o3", llm.ThinkingMinimal, `"reasoning_effort":"low"`, `"max_tokens"`},
		{"openai/gpt-5.6-sol", llm.ThinkingHigh, `"reasoning_effort":"none"`, "extra_content"},
		{"ollama/qwen3", "", `"max_tokens":4096,"reasoning_effort":"none"`, "max_completion"},
		{"ollama/qwen3", llm.ThinkingMinimal, `"reasoning_effort":"low"`, "minimal"},
		{"ollama/qwen3", llm.ThinkingMedium, `"reasoning_effort":"medium"`, "reasoning_content"},
		{"gemini/gemini-3.7-flash", llm.ThinkingLow, "skip_thought_signature_validator", "cache_control"},
		{"deepseek/deepseek-v4-pro", llm.ThinkingOff, `"thinking":{"type":"disabled"}`, "reasoning"},
		{"deepseek/deepseek-v4-pro", llm.ThinkingLow, `"reasoning_content":" "`, "disabled"},
		{"openrouter/anthropic/claude-sonnet-4.6", llm.ThinkingLow, `"reasoning":{"effort":"low"},"cache_control"`, "reasoning_effort"},
	} {
		endpoint, err := catalog.Resolve(test.model)
		if err != nil {
			t.Fatal(err)
		}
		body := string(encode(t, endpoint.Spec, llm.Request{Thinking: test.level, Tools: []llm.ToolSpec{{Name: "now"}}, Messages: afterFailover}))
		if !strings.Contains(body, test.has) || strings.Contains(body, test.lacks) {
			t.Errorf("%+v: got %s", test, body)
		}
	}
}
