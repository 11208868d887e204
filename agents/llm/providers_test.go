package llm_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
)

// rigFor puts a built-in provider, or a new one that has chat completions, on the server.
func rigFor(t *testing.T, name string) *rig {
	server := llmtest.NewServer(t)
	settings := llm.ProviderSettings{BaseURL: server.URL() + "/v1", APIKey: key}
	if settings.ID, _, _ = strings.Cut(name, "/"); settings.ID == "own" {
		settings.API = llm.OpenAI
	}
	endpoint, err := llm.NewCatalog([]llm.ProviderSettings{settings}, func(string) string { return "" }).Resolve(name)
	if err != nil {
		t.Fatal(err)
	}
	return &rig{Server: server, t: t, endpoint: endpoint}
}

func events(data ...string) llmtest.Reply {
	return llmtest.Reply{Raw: "data: " + strings.Join(data, "\r\n\r\ndata: ") + "\n\n"}
}

var afterACall = llm.Request{Tools: []llm.ToolSpec{{Name: "now"}}, Messages: []llm.Message{
	hello.Messages[0],
	{Role: llm.Assistant, Calls: []llm.ToolCall{{ID: "toolu_01", Name: "now", Arguments: `{"zone":"UTC"}`}, {ID: "call00000", Name: "now"}}},
	{Role: llm.Tool, CallID: "toolu_01", Text: "noon"},
	{Role: llm.Tool, CallID: "call00000", Text: "no clock", Failed: true},
	{Role: llm.User, Text: "and now?"},
}}

func TestRefusalsInEachProvidersWords(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		r.endpoint.Spec.MaxOutputTokens = 8000
		for _, test := range []struct {
			status int
			text   string
			want   llm.Failure
			output int
		}{
			{400, "Prompt exceeds max length", llm.Overflow, 0},
			{400, "Range of input length should be [1, 129024]", llm.Overflow, 0},
			{400, "Input is too long for requested model.", llm.Overflow, 0},
			{400, "prompt token count of 12000 exceeds the limit of 8000", llm.Overflow, 0},
			{400, "You have reached your specified API usage limits. You will regain access on 2027-01-01.", llm.OutOfCredit, 0},
			{403, "Key limit exceeded (total limit).", llm.OutOfCredit, 0},
			{402, "You requested up to 8000 tokens, but can only afford 1454.", llm.OutOfCredit, 1454},
			{402, "You requested up to 8000 tokens, but can only afford 12.", llm.OutOfCredit, 0},
			{413, "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 11000, please", llm.Overflow, 5000},
			{429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 50000.", llm.Overflow, 0},
			{400, "max_tokens: 8000 > 4096, which is the maximum allowed number of output tokens", llm.BadRequest, 4096},
			{429, "Quota exceeded for metric: generate_content_free_tier_requests, limit: 0, model: m\nPlease retry in 28s.", llm.NoQuota, 0},
			{429, "Quota exceeded for metric: generate_content_free_tier_requests, limit: 0\nPlease retry", llm.NoQuota, 0},
			{429, "Quota exceeded for metric: generate_content_free_tier_requests, limit: 20, model: m", llm.RateLimited, 0},
			{429, "Too many tokens per minute. Limit 0.5 per second", llm.RateLimited, 0},
			{400, "The model `m` has been decommissioned and is no longer supported.", llm.UnknownModel, 0},
			{400, "Unknown Model, please check the model code.", llm.UnknownModel, 0},
			{400, "Invalid model: m", llm.UnknownModel, 0},
			{403, "Project `p` does not have access to model `m`", llm.UnknownModel, 0},
			{410, "", llm.UnknownModel, 0},
			{503, "model not available, try again", llm.Unavailable, 0},
			{400, "gemma3:latest does not support tools", llm.NoTools, 0},
			{400, `"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set`, llm.NoTools, 0},
			{500, "tools param requires --jinja flag", llm.NoTools, 0},
			{404, "No endpoints found that support tool use.", llm.NoTools, 0},
			{400, "Function calling is not enabled for models/m", llm.NoTools, 0},
			{400, "`tool calling` is not supported with this model", llm.NoTools, 0},
			{400, "Invalid schema for function 'now' in tools[0]", llm.BadRequest, 0},
			{400, "The encrypted content for item rs_1 could not be verified.", llm.StaleReasoning, 0},
			{404, "Item with id 'rs_1' not found.", llm.StaleReasoning, 0},
		} {
			r.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: test.status, Text: test.text} })
			_, err := r.model().Stream(t.Context(), r.encode(afterACall), nil)
			if got := failureOf(t, err); got.Failure != test.want || got.MaxOutputTokens != test.output {
				t.Errorf("got %v with the limit %d, want %s with %d", got, got.MaxOutputTokens, test.want, test.output)
			}
			if _, err := r.model().Stream(t.Context(), r.encode(hello), nil); failureOf(t, err).Failure == llm.NoTools {
				t.Errorf("without tools: %v", err)
			}
		}
	})
}

func TestWithoutToolsEarlierCallsAreToldInWords(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		request := afterACall
		request.WithoutTools = true
		seen := r.send(request)
		if len(seen.Tools) > 0 || len(seen.Messages) != 1 || len(afterACall.Messages[1].Calls) != 2 {
			t.Fatalf("sent %s", seen.Body)
		}
		for _, want := range []string{`now was run with {"zone":"UTC"}`, "noon", "Error: no clock", "and now?"} {
			if !strings.Contains(seen.Messages[0].Text, want) {
				t.Errorf("%q is missing from %s", want, seen.Body)
			}
		}
	})
}

func TestASessionGoesOnUnderAnotherProtocolAndTheSameName(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		response, err := r.answer(llmtest.Reply{Thinking: "private thought", Text: "so", Calls: []llm.ToolCall{{ID: "a", Name: "now"}}})
		if err != nil {
			t.Fatal(err)
		}
		for _, api := range protocols {
			next := newRig(t, api)
			next.endpoint.Spec.Provider = r.endpoint.Spec.Provider
			seen := next.send(llm.Request{Messages: []llm.Message{hello.Messages[0], response.Message, {Role: llm.Tool, CallID: "a"}}})
			if bytes.Contains(seen.Body, []byte("private thought")) != (api == r.endpoint.Spec.API) || seen.Messages[1].Text != "so" {
				t.Errorf("%s got %s", api, seen.Body)
			}
		}
	})
}

func TestMistralGetsItsIDsAndItsOrder(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"own/mistral-large-latest", "own/Devstral-Small", "own/mixtral-8x7b", "own/ministral-8b", "openrouter/mistralai/codestral"} {
		var roles []llm.Role
		for _, message := range rigFor(t, name).send(afterACall).Messages {
			if roles = append(roles, message.Role); message.Role == llm.Tool && !regexp.MustCompile(`^[a-zA-Z0-9]{9}$`).MatchString(message.CallID) {
				t.Errorf("%s got the id %q", name, message.CallID)
			}
		}
		if !slices.Equal(roles, []llm.Role{llm.User, llm.Assistant, llm.Tool, llm.Tool, llm.Assistant, llm.User}) {
			t.Errorf("%s got %v", name, roles)
		}
	}
}

func TestKimiGetsReasoningWithAnotherModelsCalls(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"moonshot/kimi-k3": `"reasoning_content":"."`, "own/moonshotai/Kimi-K2.5": `"reasoning_content":"."`,
		"kimi-coding/kimi-for-coding": `[{"type":"thinking","thinking":".","signature":""},{"type":"tool_use"`,
		"groq/moonshotai/kimi-k2":     `"arguments":"{}"}}]},`,
	} {
		if body := rigFor(t, name).send(afterACall).Body; !bytes.Contains(body, []byte(want)) {
			t.Errorf("%s got %s", name, body)
		}
	}
}

func TestALoggedDialectKeepsItsBytes(t *testing.T) {
	t.Parallel()
	const call = `{"role":"assistant","content":null,"tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}%s}]%s}`
	for dialect, want := range map[string][3]string{
		"":           {`"max_tokens":9,"reasoning_effort":"low"`},
		"openai":     {`"max_completion_tokens":9,"reasoning_effort":"low"`},
		"openrouter": {`"max_tokens":9,"reasoning":{"effort":"low"},"cache_control":{"type":"ephemeral"}`},
		"deepseek":   {`"max_tokens":9,"reasoning_effort":"low","thinking":{"type":"enabled"}`, "", `,"reasoning_content":" "`},
		"gemini":     {`"max_tokens":9,"reasoning_effort":"low"`, `,"extra_content":{"google":{"thought_signature":"skip_thought_signature_validator"}}`},
	} {
		r := rig{t: t}
		logged := `{"id":"anthropic/kimi-mistral","api":"openai","maxOutputTokens":9,"efforts":{"off":"low"},"dialect":"` + dialect + `"}`
		if err := json.Unmarshal([]byte(logged), &r.endpoint.Spec); err != nil {
			t.Fatal(err)
		}
		got := r.encode(llm.Request{CacheKey: "k", Messages: []llm.Message{
			hello.Messages[0], {Role: llm.Assistant, Calls: []llm.ToolCall{{ID: "a", Name: "f"}}}, {Role: llm.Tool, CallID: "a", Text: "ok"}, hello.Messages[0],
		}})
		if string(got) != `{"model":"anthropic/kimi-mistral","stream":true,"stream_options":{"include_usage":true},`+want[0]+
			`,"messages":[{"role":"user","content":"hello"},`+fmt.Sprintf(call, want[1], want[2])+
			`,{"role":"tool","content":"ok","tool_call_id":"a"},{"role":"user","content":"hello"}]}` {
			t.Errorf("%s: got %s", dialect, got)
		}
	}
}

func TestReportedUsageAndCost(t *testing.T) {
	t.Parallel()
	r := rigFor(t, "own/m")
	const tokens = `"prompt_tokens":10,"completion_tokens":2`
	for chunk, want := range map[string]llm.Usage{
		`{"choices":[{"usage":{` + tokens + `,"cached_tokens":4}}]}`:                                         {Input: 6, CacheRead: 4, Output: 2},
		`{"usage":{` + tokens + `,"cost":0.5,"cost_details":{"upstream_inference_cost":0.5}}}`:               {Input: 10, Output: 2, USD: 0.5},
		`{"usage":{` + tokens + `,"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":5}}}`: {Input: 10, Output: 2, USD: 5.25},
		`{"usage":{` + tokens + `,"cost_in_usd_ticks":2500000000}}`:                                          {Input: 10, Output: 2, USD: 0.25},
		`{"usage":{` + tokens + `,"cost":{"total_cost":1}}}`:                                                 {Input: 10, Output: 2},
		`{"usage":{` + tokens + `,"cost":-1}}`:                                                               {Input: 10, Output: 2},
	} {
		if got, err := r.answer(events(chunk, "[DONE]")); err != nil || got.Usage != want || r.endpoint.Spec.Cost(got.Usage) != want.USD {
			t.Errorf("%s: got %+v, %v", chunk, got.Usage, err)
		}
	}
}

func TestAPromptThatOllamaHasCutIsAnOverflow(t *testing.T) {
	t.Parallel()
	r := rigFor(t, "ollama/qwen3")
	for _, test := range []struct {
		words, counted int
		cut            bool
	}{{6000, 8000, false}, {6000, 2050, true}, {100, 31_900, true}, {40_000, 0, true}} {
		r.Script(func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: "ok", Usage: llm.Usage{Input: test.counted, Output: 1}}
		})
		_, err := r.model().Stream(t.Context(), r.encode(llm.Request{Messages: []llm.Message{{Role: llm.User, Text: strings.Repeat("word ", test.words)}}}), nil)
		if (err != nil) != test.cut || test.cut && failureOf(t, err).Failure != llm.Overflow {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestResponsesThatAreRefusedOrFail(t *testing.T) {
	t.Parallel()
	r := rigFor(t, "openai/gpt-6-sol")
	got, err := r.answer(events(`{"type":"response.completed","response":{"output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]}}`))
	if err != nil || got.Finish != llm.Declined || got.Message.Text != "No." {
		t.Errorf("got %+v, %v", got, err)
	}
	for event, want := range map[string]llm.Failure{
		`{"type":"response.failed","response":{"error":{"code":"server_error","message":"why"}}}`:            llm.Unavailable,
		`{"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"why"}}}`: llm.Overflow,
		`{"type":"response.failed","response":{"error":{"code":"invalid_prompt","message":"why"}}}`:          llm.BadRequest,
		`{"type":"error","code":"rate_limit_exceeded","message":"why"}`:                                      llm.RateLimited,
	} {
		if _, err := r.answer(events(event)); failureOf(t, err).Failure != want || !strings.HasSuffix(err.Error(), ": why") {
			t.Errorf("%s: got %v", event, err)
		}
	}
}

func TestResponsesItemsReturnInOrder(t *testing.T) {
	t.Parallel()
	r := rigFor(t, "openai/gpt-6-sol")
	message := func(id, phase, text string) string {
		return fmt.Sprintf(`{"type":"message","id":%q,"role":"assistant","status":"completed","phase":%q,`+
			`"content":[{"type":"output_text","text":%q,"annotations":[]}]}`, id, phase, text)
	}
	const thought = `{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"hm"}],"encrypted_content":"sealed"}`
	replay := func(edit func(*llm.Message), want string, items ...string) {
		t.Helper()
		got, err := r.answer(events(`{"type":"response.incomplete","response":{"output":[` + strings.Join(items, ",") + `]}}`))
		edit(&got.Message)
		if body := r.encode(llm.Request{Messages: []llm.Message{got.Message}}); err != nil || !bytes.Contains(body, []byte(`"},`+want+`,{"type":"message","role":"user"`)) {
			t.Errorf("got %s, %v; want %s", body, err, want)
		}
	}
	items := []string{message("msg_1", "commentary", "Fïrst."), thought, message("msg_2", "final_answer", "Second.")}
	replay(func(*llm.Message) {}, strings.Join(items, ","), append(items, thought)...)
	replay(func(m *llm.Message) { m.Text += "!" }, `{"type":"message","role":"assistant","content":"Fïrst.\n\nSecond.!"}`, items...)
	replay(func(*llm.Message) {}, `{"type":"message","role":"assistant","phase":"final_answer","content":"Second."}`, `{"type":"reasoning","id":"rs_1"}`, items[2])
}
