package llm_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/agents/llm"
	"parley/agents/llm/anthropic"
	"parley/agents/llm/llmtest"
	"parley/agents/llm/openai"
	"parley/agents/llm/openai/responses"
)

const key = "test-key-0123"

var (
	protocols = []llm.API{llm.OpenAI, llm.OpenAIResponses, llm.Anthropic}
	hello     = llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "hello"}}}
)

// rig is one provider's real client and a server for it.
type rig struct {
	*llmtest.Server
	t        *testing.T
	endpoint llm.Endpoint
}

func newRig(t *testing.T, api llm.API) *rig {
	server := llmtest.NewServer(t)
	settings := llm.ProviderSettings{ID: "own-" + string(api), API: api, BaseURL: server.URL() + "/v1", APIKey: key}
	endpoint, err := llm.NewCatalog([]llm.ProviderSettings{settings}, nil).Resolve(settings.ID + "/m")
	if err != nil {
		t.Fatal(err)
	}
	return &rig{Server: server, t: t, endpoint: endpoint}
}

func eachProvider(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	for _, api := range protocols {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, api))
		})
	}
}

func (r *rig) model() llm.Model {
	switch r.endpoint.Spec.API {
	case llm.Anthropic:
		return anthropic.New(r.endpoint)
	case llm.OpenAIResponses:
		return responses.New(r.endpoint)
	default:
		return openai.New(r.endpoint)
	}
}

func (r *rig) encode(request llm.Request) []byte {
	body, err := r.model().Encode(request)
	if err != nil {
		r.t.Error(err)
	}
	return body
}

func (r *rig) answer(reply llmtest.Reply) (llm.Response, error) {
	r.Script(func(llmtest.Request) llmtest.Reply { return reply })
	return r.model().Stream(r.t.Context(), r.encode(hello), nil)
}

// send returns the request as the server saw it.
func (r *rig) send(request llm.Request) llmtest.Request {
	r.t.Helper()
	if _, err := r.model().Stream(r.t.Context(), r.encode(request), nil); err != nil {
		r.t.Fatal(err)
	}
	requests := r.Requests()
	return requests[len(requests)-1]
}

func failureOf(t *testing.T, err error) *llm.Error {
	t.Helper()
	failure, ok := errors.AsType[*llm.Error](err)
	if !ok || strings.Contains(err.Error(), key) {
		t.Fatalf("want a classified error without the key, got %v", err)
	}
	return failure
}

func TestAnAnswerIsStreamed(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		want := llm.Response{
			Message: llm.Message{Role: llm.Assistant, Text: "Let me look 🌧 at both of them.", Calls: []llm.ToolCall{
				{ID: "a", Name: "read", Arguments: `{"path": "a.txt"}`}, {ID: "b", Name: "read", Arguments: `{}`},
			}},
			Finish: llm.Complete, Usage: llm.Usage{Input: 10, CacheRead: 200, CacheWrite: 30, Output: 4},
		}
		r.Script(func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: want.Message.Text, Calls: []llm.ToolCall{want.Message.Calls[0], {ID: "b", Name: "read"}}, Usage: want.Usage}
		})
		body := r.encode(llm.Request{
			System:   "Be brief.",
			Tools:    []llm.ToolSpec{{Name: "read", Parameters: json.RawMessage("{\n\"type\": \"object\"\n}")}, {Name: "now"}},
			Messages: []llm.Message{{Role: llm.User, Envelope: "[Ada]", Text: "a < b\nso?"}},
		})
		var pieces []string
		got, err := r.model().Stream(t.Context(), body, func(text string) { pieces = append(pieces, text) })
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		if len(pieces) < 2 || strings.Join(pieces, "") != want.Message.Text {
			t.Errorf("streamed %q", pieces)
		}
		seen := r.Requests()[0]
		if !bytes.Equal(seen.Body, body) || bytes.Contains(body, []byte("\n")) {
			t.Errorf("encoded %s, sent %s", body, seen.Body)
		}
		if seen.Model != "m" || seen.System != "Be brief." || len(seen.Tools) != 2 || seen.Messages[0].Text != "[Ada]\na < b\nso?" ||
			seen.Header.Get("Authorization") != "Bearer "+key {
			t.Errorf("the server saw %+v", seen)
		}
	})
}

func TestFinishes(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		for _, arguments := range []string{`{"path": "a.t`, ""} {
			got, err := r.answer(llmtest.Reply{Calls: []llm.ToolCall{{Name: "write", Arguments: arguments}}, Finish: llm.Truncated})
			if err != nil || got.Finish != llm.Truncated || got.Message.Calls[0].Arguments != arguments {
				t.Errorf("cut at %q: got %+v, %v", arguments, got, err)
			}
		}
		if got, err := r.answer(llmtest.Reply{Finish: llm.Declined}); err != nil || got.Finish != llm.Declined {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestFailuresAreClassified(t *testing.T) {
	event := func(body string) llmtest.Reply { return llmtest.Reply{Raw: "event: error\ndata: " + body + "\n\n"} }
	eachProvider(t, func(t *testing.T, r *rig) {
		for _, test := range []struct {
			reply llmtest.Reply
			want  llm.Failure
			wait  time.Duration
		}{
			{llmtest.Reply{Status: 429, Header: http.Header{"Retry-After": {"7"}}}, llm.RateLimited, 7 * time.Second},
			{llmtest.Reply{Status: 429, Raw: `[{"error":{"code":429,"details":[{"retryDelay": "1.5s"}]}}]`}, llm.RateLimited, 1500 * time.Millisecond},
			{llmtest.Reply{Status: 429, Raw: `{"error":{"code":"insufficient_quota"}}`}, llm.OutOfCredit, 0},
			{llmtest.Reply{Status: 400, Text: "Your credit balance is too low"}, llm.OutOfCredit, 0},
			{llmtest.Reply{Status: 401, Text: "bad key " + key}, llm.Unauthorized, 0},
			{llmtest.Reply{Status: 400, Text: "API key not valid"}, llm.Unauthorized, 0},
			{llmtest.Reply{Status: 404, Raw: `{"error":"no such model"}`}, llm.UnknownModel, 0},
			{llmtest.Reply{Status: 400, Text: "prompt is too long"}, llm.Overflow, 0},
			{llmtest.Reply{Status: 500, Text: "exceeds the available context size"}, llm.Overflow, 0},
			{llmtest.Reply{Status: 413}, llm.Overflow, 0},
			{llmtest.Reply{Status: 400, Text: "the block is bound to a different conversation"}, llm.StaleReasoning, 0},
			{llmtest.Reply{Status: 400}, llm.BadRequest, 0},
			{llmtest.Reply{Status: 307, Header: http.Header{"Location": {"/elsewhere"}}}, llm.BadRequest, 0},
			{llmtest.Reply{Raw: `{"error":"Unexpected endpoint"}`}, llm.BadRequest, 0},
			{llmtest.Reply{Status: 502, Raw: "<html>Bad Gateway</html>"}, llm.Unavailable, 0},
			{llmtest.Reply{Status: 529}, llm.Unavailable, 0},
			{llmtest.Reply{Text: "half an ans", Cut: true}, llm.Unavailable, 0},
			{llmtest.Reply{Raw: "data: {broken\n\n"}, llm.Unavailable, 0},
			{event(`{"type":"error","error":{"type":"overloaded_error","message":"` + key + `"}}`), llm.Unavailable, 0},
			{event(`{"type":"error","error":{"type":"rate_limit_error"}}`), llm.RateLimited, 0},
			{event(`{"error":{"code":402,"message":"top up"}}`), llm.OutOfCredit, 0},
		} {
			before := len(r.Requests())
			_, err := r.answer(test.reply)
			if got := failureOf(t, err); got.Failure != test.want || got.RetryAfter != test.wait || len(r.Requests()) != before+1 {
				t.Errorf("%+v: got %v, a wait of %v and %d requests", test.reply, got, got.RetryAfter, len(r.Requests())-before)
			}
		}
	})
}

func TestSilenceEndsACall(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		r.endpoint.StallTimeout = 50 * time.Millisecond
		for _, reply := range []llmtest.Reply{{Hold: make(chan struct{})}, {Text: "half", Stall: true}} {
			_, err := r.answer(reply)
			if failureOf(t, err).Failure != llm.Unavailable || !strings.Contains(err.Error(), "silent") {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestAnEndlessAnswerIsRefused(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		_, err := r.answer(llmtest.Reply{Raw: strings.Repeat(":"+strings.Repeat("x", 1<<20)+"\n", 65), Stall: true})
		if !strings.Contains(failureOf(t, err).Error(), "64 MiB") {
			t.Errorf("got %v", err)
		}
		_, err = r.answer(llmtest.Reply{Calls: make([]llm.ToolCall, 600)})
		if !strings.Contains(failureOf(t, err).Error(), "parts") {
			t.Errorf("got %v", err)
		}
	})
}

func TestCancellingIsNoFailureOfTheModel(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		r.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "half", Stall: true} })
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := r.model().Stream(ctx, r.encode(hello), func(string) { cancel() })
		if _, classified := errors.AsType[*llm.Error](err); classified || !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestConcurrentCallsReuseConnections(t *testing.T) {
	const calls = 20
	eachProvider(t, func(t *testing.T, r *rig) {
		model, body := r.model(), r.encode(hello)
		for range 4 {
			var arrived atomic.Int32
			all := make(chan struct{})
			r.Script(func(llmtest.Request) llmtest.Reply {
				if arrived.Add(1) == calls {
					close(all)
				}
				return llmtest.Reply{Text: "ok", Hold: all}
			})
			var wave sync.WaitGroup
			for range calls {
				wave.Go(func() {
					if _, err := model.Stream(t.Context(), body, nil); err != nil {
						t.Error(err)
					}
				})
			}
			wave.Wait()
		}
		if got := r.Connections(); got > 2*calls {
			t.Errorf("%d connections for %d calls at a time", got, calls)
		}
	})
}

func TestNothingComesFromTheEnvironment(t *testing.T) {
	decoy := llmtest.NewServer(t)
	for _, name := range []string{
		"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE",
	} {
		t.Setenv(name, "ambient")
	}
	for _, sdk := range []string{"OPENAI", "ANTHROPIC"} {
		t.Setenv(sdk+"_BASE_URL", decoy.URL())
		t.Setenv(sdk+"_CUSTOM_HEADERS", "X-Secret: ambient")
	}
	for _, api := range protocols {
		r := newRig(t, api)
		r.endpoint.APIKey = ""
		if header := r.send(hello).Header; strings.Contains(fmt.Sprint(header), "ambient") || header.Get("Authorization") != "" {
			t.Errorf("%s sent %v", api, header)
		}
	}
}
