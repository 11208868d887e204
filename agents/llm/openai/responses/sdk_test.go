package responses_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/respjson"
	"github.com/openai/openai-go/v3/packages/ssestream"
	sdk "github.com/openai/openai-go/v3/responses"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/agents/llm/openai/responses"
)

// The SDK is slow to compile, so only the tests that need its types are here.

var answered = llmtest.Reply{Thinking: "sealed", Text: "Let me look.", Calls: []llm.ToolCall{{ID: "a", Name: "read", Arguments: `{"path":"a"}`}}}

func TestTheDoubleSendsTheSDKsEvents(t *testing.T) {
	t.Parallel()
	server := llmtest.NewServer(t)
	for _, finish := range []llm.Finish{llm.Complete, llm.Truncated, llm.Declined} {
		reply := answered
		reply.Finish = finish
		server.Script(func(llmtest.Request) llmtest.Reply { return reply })
		response, err := http.Post(server.URL()+"/v1/responses", "application/json", strings.NewReader(`{"stream":true,"store":false}`))
		if err != nil {
			t.Fatal(err)
		}
		var last sdk.Response
		for events := ssestream.NewStream[sdk.ResponseStreamEventUnion](ssestream.NewDecoder(response), nil); events.Next(); {
			last = events.Current().Response
			conforms(t, events.Current().Type, events.Current().AsAny())
		}
		_ = response.Body.Close()
		if last.OutputText() != reply.Text || len(last.Output) != 3 || (last.Status == sdk.ResponseStatusCompleted) != (finish == llm.Complete) {
			t.Errorf("%s: the SDK read %s", finish, last.RawJSON())
		}
	}
}

// conforms fails on a field that the SDK does not know, cannot read, or requires and does not find.
func conforms(t *testing.T, path string, decoded any) {
	t.Helper()
	value := reflect.ValueOf(decoded)
	if union := value.MethodByName("AsAny"); union.IsValid() {
		conforms(t, path, union.Call(nil)[0].Interface())
		return
	}
	if value.Kind() == reflect.Slice {
		for i := range value.Len() {
			conforms(t, fmt.Sprintf("%s[%d]", path, i), value.Index(i).Interface())
		}
	}
	if value.Kind() != reflect.Struct || !value.FieldByName("JSON").IsValid() {
		return
	}
	seen := value.FieldByName("JSON")
	if extra := seen.FieldByName("ExtraFields"); extra.IsValid() && extra.Len() > 0 {
		t.Errorf("%s has the unknown fields %v", path, extra.MapKeys())
	}
	for field, inner := range value.Fields() {
		meta := seen.FieldByName(field.Name)
		if !meta.IsValid() {
			continue
		}
		switch state, _ := reflect.TypeAssert[respjson.Field](meta); {
		case state.Valid():
			conforms(t, path+"."+field.Name, inner.Interface())
		case state.Raw() == respjson.Null:
		case state.Raw() != respjson.Omitted || strings.Contains(field.Tag.Get("api"), "required"):
			t.Errorf("%s.%s is missing or unreadable: %q", path, field.Name, state.Raw())
		}
	}
}

func TestARequestIsWhatTheSDKWouldSend(t *testing.T) {
	t.Parallel()
	server := llmtest.NewServer(t)
	server.Script(func(llmtest.Request) llmtest.Reply { return answered })
	model := responses.New(llm.Endpoint{
		BaseURL: server.URL() + "/v1", Spec: llm.Spec{ID: "m", MaxOutputTokens: 100, SeesImages: true, Efforts: llm.Efforts{Off: "low"}},
	})
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		t.Fatal(err)
	}
	images := []llm.Image{{MediaType: "image/png", Data: picture.Bytes()}}
	request := llm.Request{
		System: "rules", CacheKey: "session", Tools: []llm.ToolSpec{{Name: "read", Description: "Reads.", Parameters: json.RawMessage(`{"type":"object"}`)}},
		Messages: []llm.Message{{Role: llm.User, Text: "hi"}, {Role: llm.Assistant, Text: "hello"}, {Role: llm.User, Text: "look", Images: images}},
	}
	for range 2 {
		body, err := model.Encode(request)
		if err != nil {
			t.Fatal(err)
		}
		response, err := model.Stream(t.Context(), body, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Messages = append(request.Messages, response.Message, llm.Message{Role: llm.Tool, CallID: "a", Text: "seen", Images: images})
	}

	inline, _ := json.Marshal(picture.Bytes())
	url := param.NewOpt("data:image/png;base64," + strings.Trim(string(inline), `"`))
	said := func(role sdk.EasyInputMessageRole, content sdk.EasyInputMessageContentUnionParam) sdk.ResponseInputItemUnionParam {
		return sdk.ResponseInputItemUnionParam{OfMessage: &sdk.EasyInputMessageParam{Type: sdk.EasyInputMessageTypeMessage, Role: role, Content: content}}
	}
	want, err := json.Marshal(sdk.ResponseNewParams{
		Model: "m", Store: param.NewOpt(false), MaxOutputTokens: param.NewOpt[int64](100), Instructions: param.NewOpt("rules"),
		PromptCacheKey: param.NewOpt("3f3af1ecebbd1410ab417ec0d27bbfcb5d340e177ae159b59fc8626c2dfd9175"),
		Reasoning:      sdk.ReasoningParam{Effort: sdk.ReasoningEffortLow},
		Include:        []sdk.ResponseIncludable{sdk.ResponseIncludableReasoningEncryptedContent},
		Tools: []sdk.ToolUnionParam{{OfFunction: &sdk.FunctionToolParam{
			Name: "read", Description: param.NewOpt("Reads."), Parameters: map[string]any{"type": "object"}, Strict: param.NewOpt(false),
		}}},
		Input: sdk.ResponseNewParamsInputUnion{OfInputItemList: sdk.ResponseInputParam{
			said(sdk.EasyInputMessageRoleUser, sdk.EasyInputMessageContentUnionParam{OfString: param.NewOpt("hi")}),
			said(sdk.EasyInputMessageRoleAssistant, sdk.EasyInputMessageContentUnionParam{OfString: param.NewOpt("hello")}),
			said(sdk.EasyInputMessageRoleUser, sdk.EasyInputMessageContentUnionParam{OfInputItemContentList: sdk.ResponseInputMessageContentListParam{
				{OfInputText: &sdk.ResponseInputTextParam{Text: "look"}},
				{OfInputImage: &sdk.ResponseInputImageParam{ImageURL: url, Detail: sdk.ResponseInputImageDetailAuto}},
			}}),
			{OfReasoning: &sdk.ResponseReasoningItemParam{ID: "rs_1", Summary: []sdk.ResponseReasoningItemSummaryParam{}, EncryptedContent: param.NewOpt("sealed")}},
			{OfOutputMessage: &sdk.ResponseOutputMessageParam{ID: "msg_1", Status: sdk.ResponseOutputMessageStatusCompleted, Content: []sdk.ResponseOutputMessageContentUnionParam{
				{OfOutputText: &sdk.ResponseOutputTextParam{Text: answered.Text, Annotations: []sdk.ResponseOutputTextAnnotationUnionParam{}}},
			}}},
			{OfFunctionCall: &sdk.ResponseFunctionToolCallParam{ID: param.NewOpt("fc_0"), CallID: "a", Name: "read", Arguments: `{"path":"a"}`}},
			{OfFunctionCallOutput: &sdk.ResponseInputItemFunctionCallOutputParam{CallID: param.NewOpt("a"), Output: sdk.ResponseInputItemFunctionCallOutputOutputUnionParam{
				OfResponseFunctionCallOutputItemArray: sdk.ResponseFunctionCallOutputItemListParam{
					{OfInputText: &sdk.ResponseInputTextContentParam{Text: "seen"}},
					{OfInputImage: &sdk.ResponseInputImageContentParam{ImageURL: url, Detail: sdk.ResponseInputImageContentDetailAuto}},
				},
			}}},
		}},
	})
	var ours, theirs map[string]any
	if err != nil || json.Unmarshal(want, &theirs) != nil || json.Unmarshal(server.Requests()[1].Body, &ours) != nil {
		t.Fatal("a request is not JSON", err)
	}
	theirs["stream"] = true // The SDK adds it as it sends.
	if diff := cmp.Diff(theirs, ours); diff != "" {
		t.Error(diff)
	}
}
