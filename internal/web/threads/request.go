package threads

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"parley/internal/threads"
)

type runRequest struct {
	AssistantID string `json:"assistant_id"`
	Input       struct {
		Messages []inputMessage `json:"messages"`
	} `json:"input"`
	Strategy     threads.Strategy `json:"multitask_strategy"`
	CheckpointID string           `json:"checkpoint_id"`
	Checkpoint   checkpointRef    `json:"checkpoint"`
	StreamMode   names            `json:"stream_mode"`
	OnDisconnect string           `json:"on_disconnect"`
	IfNotExists  string           `json:"if_not_exists"`
	Uploads      []string         `json:"uploads"`

	// DeerFlow's clients name a custom agent in one of these.
	Context agentChoice `json:"context"`
	Config  struct {
		Configurable agentChoice `json:"configurable"`
	} `json:"config"`
}

type agentChoice struct {
	AgentName string `json:"agent_name"`
}

func (r runRequest) assistant() string {
	return cmp.Or(r.Context.AgentName, r.Config.Configurable.AgentName, r.AssistantID)
}

func (r runRequest) check() error {
	for _, message := range r.Input.Messages {
		if err := oneOf("a message's role", cmp.Or(message.Role, message.Type), "user", "human"); err != nil {
			return err
		}
	}
	return cmp.Or(oneOf("multitask_strategy", r.Strategy, "reject", "enqueue", "interrupt", "rollback"),
		oneOf("on_disconnect", r.OnDisconnect, "continue", "cancel"), oneOf("if_not_exists", r.IfNotExists, "reject", "create"))
}

func (r runRequest) text() string {
	texts := bodies(r.Input.Messages, func(message inputMessage) string { return string(message.Content) })
	return strings.TrimSpace(strings.Join(texts, "\n\n"))
}

type inputMessage struct {
	Role    string  `json:"role"`
	Type    string  `json:"type"`
	Content content `json:"content"`
}

// content is a text, or a list of parts that are texts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		if part.Type != "text" {
			return errors.New("a message has only text; send pictures and files to the thread's uploads")
		}
		*c += content(part.Text + "\n")
	}
	return nil
}

// names is one name or a list of them.
type names []string

func (n *names) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]string)(n))
	}
	*n = names{""}
	return json.Unmarshal(data, &(*n)[0])
}

// queryNames reads a parameter that is repeated, or holds a JSON list.
func queryNames(values []string) names {
	var listed names
	if len(values) == 1 && json.Unmarshal([]byte(values[0]), &listed) == nil {
		return listed
	}
	return values
}
