package llmtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"parley/agents/llm"
)

type responsesRequest struct {
	Model, Instructions string
	Stream              bool
	Store               *bool
	Tools               []struct{ Name string }
	Input               []responsesItem
}

type responsesItem struct {
	Type, ID, Name, Arguments string
	Role                      llm.Role
	Content, Output           openAIContent
	CallID                    string `json:"call_id"`
	Encrypted                 string `json:"encrypted_content"`
}

func parseResponses(body []byte) (Request, error) {
	var wire responsesRequest
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	if !wire.Stream || wire.Store == nil || *wire.Store {
		return Request{}, errors.New("it asks for no stream, or lets the response be stored")
	}
	request := Request{Model: wire.Model, System: wire.Instructions}
	for _, tool := range wire.Tools {
		request.Tools = append(request.Tools, tool.Name)
	}
	for i, item := range wire.Input {
		if item.Type == "reasoning" {
			if item.Encrypted == "" || i+1 == len(wire.Input) || wire.Input[i+1].ID == "" {
				return Request{}, fmt.Errorf("the reasoning %q is not stored, or lacks the item that followed it", item.ID)
			}
			continue
		}
		message, err := item.message()
		if err != nil {
			return Request{}, fmt.Errorf("item %d: %w", i, err)
		}
		request.join(message)
	}
	return request, nil
}

func (i responsesItem) message() (llm.Message, error) {
	switch {
	case i.Type == "message" && i.Content.text != "":
		return llm.Message{Role: i.Role, Text: i.Content.text, Images: i.Content.images}, nil
	case i.Type == "function_call" && len(i.CallID) <= 64 && json.Valid([]byte(i.Arguments)):
		return llm.Message{Role: llm.Assistant, Calls: []llm.ToolCall{{ID: i.CallID, Name: i.Name, Arguments: i.Arguments}}}, nil
	case i.Type == "function_call_output":
		return llm.Message{Role: llm.Tool, Text: i.Output.text, Images: i.Output.images, CallID: i.CallID, Failed: i.Output.saysError()}, nil
	default:
		return llm.Message{}, fmt.Errorf("this %q is empty, malformed or unknown", i.Type)
	}
}

// join makes one message of neighbouring items of the user, or of the assistant.
func (r *Request) join(next llm.Message) {
	if len(r.Messages) == 0 || next.Role == llm.Tool || r.Messages[len(r.Messages)-1].Role != next.Role {
		r.Messages = append(r.Messages, next)
		return
	}
	last := &r.Messages[len(r.Messages)-1]
	if last.Text != "" && next.Text != "" {
		last.Text += "\n\n"
	}
	last.Text, last.Images, last.Calls = last.Text+next.Text, append(last.Images, next.Images...), append(last.Calls, next.Calls...)
}

type responsesStream struct {
	w      io.Writer
	events int
	items  []string
}

func (s *responsesStream) send(event, fields string, values ...any) {
	_, _ = fmt.Fprintf(s.w, "event: response.%s\ndata: {\"type\":\"response.%[1]s\",\"sequence_number\":%d,%s}\n\n",
		event, s.events, fmt.Sprintf(fields, values...))
	s.events++
}

// item sends one output item, whose text arrives as events of a kind with some more fields.
func (s *responsesStream) item(id, opening, whole, kind, fields, text string) {
	index := len(s.items)
	s.items = append(s.items, fmt.Sprintf(`{"id":%q,%s}`, id, whole))
	s.send("output_item.added", `"output_index":%d,"item":{"id":%q,%s}`, index, id, opening)
	for _, piece := range pieces(text) {
		s.send(kind+".delta", `"output_index":%d,"item_id":%q,%s"delta":%s`, index, id, fields, quote(piece))
	}
	s.send("output_item.done", `"output_index":%d,"item":%s`, index, s.items[index])
}

func (s *responsesStream) status(event, fields string) {
	s.send(event, `"response":{"id":"resp_1","object":"response","created_at":1,"model":"m","error":null,"instructions":null,"metadata":{},`+
		`"access_programs":null,"parallel_tool_calls":true,`+
		`"temperature":1,"top_p":1,"tool_choice":"auto","tools":[],"output":[%s],%s}`, strings.Join(s.items, ","), fields)
}

func streamResponses(w io.Writer, reply Reply) {
	s := responsesStream{w: w}
	s.status("created", `"status":"in_progress","incomplete_details":null`)
	if reply.Thinking != "" {
		const reasoning = `"type":"reasoning","summary":[],"encrypted_content":`
		s.item("rs_1", reasoning+`"incomplete"`, reasoning+quote(reply.Thinking), "", "", "")
	}
	if reply.Text != "" {
		const message = `"type":"message","role":"assistant","status":%q,"content":[%s]`
		text := fmt.Sprintf(`{"type":"output_text","text":%s,"annotations":[],"logprobs":[]}`, quote(reply.Text))
		s.item("msg_1", fmt.Sprintf(message, "in_progress", ""), fmt.Sprintf(message, "completed", text), "output_text", `"content_index":0,"logprobs":[],`, reply.Text)
	}
	for i, call := range reply.Calls {
		head := fmt.Sprintf(`"type":"function_call","call_id":%s,"name":%s,"arguments":`, quote(call.ID), quote(call.Name))
		s.item(fmt.Sprint("fc_", i), head+`""`, head+quote(call.Arguments), "function_call_arguments", "", call.Arguments)
	}
	if reply.pause(w); reply.Cut || reply.Stall {
		return
	}
	status, details := "completed", ""
	switch reply.Finish {
	case llm.Truncated:
		status, details = "incomplete", `{"reason":"max_output_tokens"}`
	case llm.Declined:
		status, details = "incomplete", `{"reason":"content_filter"}`
	}
	used := reply.Usage
	input := used.Input + used.CacheRead + used.CacheWrite
	s.status(status, fmt.Sprintf(`"status":%q,"incomplete_details":%s,"usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d,`+
		`"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d},"output_tokens_details":{"reasoning_tokens":0}}`,
		status, cmp.Or(details, "null"), input, used.Output, input+used.Output, used.CacheRead, used.CacheWrite))
}
