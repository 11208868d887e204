package llm_test

import (
	"bytes"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
)

func withImages(t *testing.T) llm.Request {
	first, _ := prepared(t, encoded(t, png.Encode, marked(4, 4)))
	second, _ := prepared(t, encoded(t, asJPEG, marked(4, 4)))
	return llm.Request{Messages: []llm.Message{
		{Role: llm.User, Images: []llm.Image{first}},
		{Role: llm.Assistant, Calls: []llm.ToolCall{{ID: "a", Name: "read", Arguments: "{}"}}},
		{Role: llm.Tool, CallID: "a", Text: "done"},
		{Role: llm.User, Envelope: "[Ada]", Text: "and these?", Images: []llm.Image{second, first}},
		{Role: llm.User, Text: "be brief"},
	}}
}

func TestImagesReachOnlyAModelThatSees(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		request := withImages(t)
		seen := r.send(request)
		if diff := cmp.Diff(slices.Concat(request.Messages[0].Images, request.Messages[3].Images), seen.Images); diff != "" {
			t.Error(diff)
		}
		if got := seen.Messages[3].Text; got != "[Ada]\nand these?\n\nbe brief" {
			t.Errorf("the texts are %q", got)
		}

		request.WithoutImages = true
		resent := r.send(request)
		if len(resent.Images) != 0 || !strings.Contains(resent.Messages[3].Text, "2 image(s) that you cannot see") {
			t.Errorf("without images: %s", resent.Body)
		}
		r.endpoint.Spec.SeesImages = false
		if blind := r.encode(withImages(t)); !bytes.Equal(blind, resent.Body) {
			t.Errorf("a model that cannot see gets %s", blind)
		}
	})
}

func TestAToolsImagesFollowItsText(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		images := withImages(t).Messages[3].Images
		request := llm.Request{Messages: []llm.Message{
			{Role: llm.User, Text: "look"},
			{Role: llm.Assistant, Calls: []llm.ToolCall{{ID: "a", Name: "f", Arguments: "{}"}, {ID: "b", Name: "f", Arguments: "{}"}}},
			{Role: llm.Tool, CallID: "a", Text: "two", Images: images},
			{Role: llm.Tool, CallID: "b", Text: "broken", Images: images, Failed: true},
		}}
		seen := r.send(request)
		holder := map[llm.API]int{llm.Anthropic: 2, llm.OpenAI: 4, llm.OpenAIResponses: 2}[r.endpoint.Spec.API]
		if diff := cmp.Diff(images, seen.Messages[holder].Images); diff != "" || len(seen.Images) != 2 || seen.Messages[2].Text != "two" {
			t.Errorf("%s\n%s", diff, seen.Body)
		}
		request.Messages = append(request.Messages, llm.Message{Role: llm.Assistant, Text: "seen"}, llm.Message{Role: llm.User, Text: "more"})
		if diff := cmp.Diff(seen.Messages, r.send(request).Messages[:len(seen.Messages)]); diff != "" {
			t.Errorf("the next request does not extend it: %s", diff)
		}
		request.WithoutImages = true
		if blind := r.send(request); len(blind.Images) != 0 || !strings.Contains(blind.Messages[2].Text, "2 image(s) that you cannot see") {
			t.Errorf("without images: %s", blind.Body)
		}
	})
}

func TestARefusalOfImagesIsItsOwnFailure(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		quoting := llm.Request{Messages: []llm.Message{{Role: llm.User, Text: `{"type":"image"}`}}}
		for _, test := range []struct {
			reply         llmtest.Reply
			with, without llm.Failure
		}{
			{llmtest.Reply{Status: 400, Text: "unknown variant `image_url`"}, llm.NoImages, llm.BadRequest},
			{llmtest.Reply{Status: 422, Text: "content must be a string"}, llm.NoImages, llm.BadRequest},
			{llmtest.Reply{Status: 404, Text: "No endpoints found that support image input"}, llm.NoImages, llm.UnknownModel},
			{llmtest.Reply{Status: 500, Text: "image input is not supported"}, llm.NoImages, llm.Unavailable},
			{llmtest.Reply{Raw: `data: {"type":"error","error":{"code":400}}` + "\n\n"}, llm.NoImages, llm.BadRequest},
			{llmtest.Reply{Status: 413}, llm.NoImages, llm.Overflow},
			{llmtest.Reply{Status: 400, Text: "prompt is too long"}, llm.Overflow, llm.Overflow},
			{llmtest.Reply{Status: 404}, llm.UnknownModel, llm.UnknownModel},
			{llmtest.Reply{Status: 503}, llm.Unavailable, llm.Unavailable},
		} {
			r.Script(func(llmtest.Request) llmtest.Reply { return test.reply })
			_, with := r.model().Stream(t.Context(), r.encode(withImages(t)), nil)
			_, without := r.model().Stream(t.Context(), r.encode(quoting), nil)
			if failureOf(t, with).Failure != test.with || failureOf(t, without).Failure != test.without {
				t.Errorf("with images: %v; without: %v", with, without)
			}
		}
	})
}

func TestWhichModelsSee(t *testing.T) {
	t.Parallel()
	catalog := llm.NewCatalog([]llm.ProviderSettings{
		{ID: "openai", Models: []llm.ModelSettings{{ID: "blind", Images: new(false)}}},
		{ID: "deepseek", Models: []llm.ModelSettings{{ID: "deepseek-v4-flash", Images: new(true)}}},
	}, func(string) string { return key })
	for name, want := range map[string]bool{
		"anthropic/claude-sonnet-4-6": true, "deepseek/deepseek-v4-pro": false, "deepseek/deepseek-v4-flash": true,
		"openai/unlisted": true, "openai/blind": false, "echo": false,
	} {
		if got, err := catalog.Resolve(name); err != nil || got.Spec.SeesImages != want {
			t.Errorf("%s: got %+v, %v", name, got.Spec, err)
		}
	}
}

// Session logs hold the hashes of these bytes.
func TestARequestWithoutImagesKeepsItsBytes(t *testing.T) {
	want := map[llm.API]string{
		llm.OpenAI: `{"model":"m","stream":true,"stream_options":{"include_usage":true},"max_tokens":4096,"messages":[` +
			`{"role":"system","content":"a \u003c b"},{"role":"user","content":"[Ada]\n(empty message)\n\n你好"},` +
			`{"role":"assistant","content":null,"tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}}]},` +
			`{"role":"tool","content":"ok","tool_call_id":"a"}]}`,
		llm.OpenAIResponses: `{"model":"m","stream":true,"store":false,"max_output_tokens":4096,"include":["reasoning.encrypted_content"],` +
			`"instructions":"a \u003c b","input":[{"type":"message","role":"user","content":"[Ada]\n(empty message)"},` +
			`{"type":"message","role":"user","content":"你好"},{"type":"function_call","call_id":"a","name":"f","arguments":"{}"},` +
			`{"type":"function_call_output","call_id":"a","output":"ok"}]}`,
		llm.Anthropic: `{"model":"m","stream":true,"max_tokens":4096,` +
			`"system":[{"type":"text","text":"a \u003c b","cache_control":{"type":"ephemeral"}}],"messages":[` +
			`{"role":"user","content":[{"type":"text","text":"[Ada]\n(empty message)"},{"type":"text","text":"你好","cache_control":{"type":"ephemeral"}}]},` +
			`{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"ok","cache_control":{"type":"ephemeral"}}]}]}`,
	}
	eachProvider(t, func(t *testing.T, r *rig) {
		got := r.encode(llm.Request{System: "a < b", Messages: []llm.Message{
			{Role: llm.User, Envelope: "[Ada]"}, {Role: llm.User, Text: "你好"},
			{Role: llm.Assistant, Calls: []llm.ToolCall{{ID: "a", Name: "f", Arguments: "{}"}}}, {Role: llm.Tool, CallID: "a", Text: "ok"},
		}})
		if diff := cmp.Diff(want[r.endpoint.Spec.API], string(got)); diff != "" {
			t.Error(diff)
		}
	})
}
