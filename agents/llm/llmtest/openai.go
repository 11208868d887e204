package llmtest

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"parley/agents/llm"
)

type openAIRequest struct {
	Model    string
	Stream   bool
	Tools    []struct{ Function struct{ Name string } }
	Messages []struct {
		Role    llm.Role
		Content openAIContent
		CallID  string `json:"tool_call_id"`
		Calls   []struct {
			ID       string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
}

// openAIContent is a text, or a list of texts and images.
type openAIContent struct {
	text   string
	images []llm.Image
}

func (c *openAIContent) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Type, Text string
		Image      json.RawMessage `json:"image_url"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var texts []string
	for _, part := range parts {
		if strings.HasSuffix(part.Type, "text") {
			texts = append(texts, part.Text)
			continue
		}
		var link struct{ URL string }
		var err error
		switch part.Type {
		case "image_url":
			err = json.Unmarshal(part.Image, &link)
		case "input_image":
			err = json.Unmarshal(part.Image, &link.URL)
		}
		mediaType, encoded, inline := strings.Cut(strings.TrimPrefix(link.URL, "data:"), ";base64,")
		image, badData := base64.StdEncoding.DecodeString(encoded)
		if !inline || err != nil || badData != nil {
			return fmt.Errorf("a part of type %q is neither a text nor an image", part.Type)
		}
		c.images = append(c.images, llm.Image{MediaType: mediaType, Data: image})
	}
	c.text = strings.Join(texts, "\n\n")
	return nil
}

func (c *openAIContent) saysError() bool { return strings.HasPrefix(strings.ToLower(c.text), "error") }

func parseOpenAI(body []byte) (Request, error) {
	var wire openAIRequest
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	if !wire.Stream {
		return Request{}, errors.New("it asks for no stream")
	}
	request := Request{Model: wire.Model}
	for _, tool := range wire.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	for _, m := range wire.Messages {
		if m.Role == "system" {
			request.System = m.Content.text
			continue
		}
		if m.Role == llm.Tool && len(m.Content.images) > 0 {
			return Request{}, errors.New("a tool message has an image")
		}
		if m.Content.text == "" && len(m.Calls) == 0 {
			return Request{}, errors.New("a message is empty")
		}
		message := llm.Message{Role: m.Role, Text: m.Content.text, Images: m.Content.images, CallID: m.CallID}
		message.Failed = m.Role == llm.Tool && m.Content.saysError()
		for _, call := range m.Calls {
			if !json.Valid([]byte(call.Function.Arguments)) {
				return Request{}, fmt.Errorf("the arguments of %q are not JSON", call.ID)
			}
			message.Calls = append(message.Calls, llm.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
		request.Messages = append(request.Messages, message)
	}
	return request, nil
}

func streamOpenAI(w io.Writer, reply Reply) {
	send := func(format string, values ...any) { _, _ = fmt.Fprintf(w, "data: "+format+"\n\n", values...) }
	delta := func(format string, values ...any) { send(`{"choices":[{"index":0,"delta":`+format+`}]}`, values...) }

	delta(`{"role":"assistant","content":null}`)
	for _, piece := range pieces(reply.Thinking) {
		delta(`{"reasoning_content":%s}`, quote(piece))
	}
	for _, piece := range pieces(reply.Text) {
		delta(`{"content":%s}`, quote(piece))
	}
	finish := "stop"
	for i, call := range reply.Calls {
		finish = "tool_calls"
		delta(`{"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":""}}]}`,
			i, quote(call.ID), quote(call.Name))
		for _, piece := range pieces(call.Arguments) {
			delta(`{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}`, i, quote(piece))
		}
	}
	if reply.pause(w); reply.Cut || reply.Stall {
		return
	}
	switch reply.Finish {
	case llm.Truncated:
		finish = "length"
	case llm.Declined:
		finish = "content_filter"
	}
	send(`{"choices":[{"index":0,"delta":{},"finish_reason":%q}]}`, finish)
	usage := reply.Usage
	send(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,`+
		`"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}}`,
		usage.Input+usage.CacheRead+usage.CacheWrite, usage.Output, usage.CacheRead, usage.CacheWrite)
	send("[DONE]")
}
