package threads

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"parley/agents/llm"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/internal/threads"
	"parley/scope"
)

type valuesBody struct {
	Title       string         `json:"title"`
	Messages    []messageBody  `json:"messages"`
	Todos       []session.Todo `json:"todos"`
	Artifacts   []string       `json:"artifacts"`
	Approvals   []approvalBody `json:"approvals"`
	Mode        scope.Mode     `json:"mode"`
	PlanReady   bool           `json:"plan_ready"`
	ActiveRunID string         `json:"active_run_id,omitempty"`
	Queued      []queuedBody   `json:"queued"`
	RetryAt     time.Time      `json:"retry_at,omitzero"`
	Context     contextBody    `json:"context"`
	Error       *errorBody     `json:"__error__,omitempty"`
}

type queuedBody struct {
	RunID   string       `json:"run_id"`
	Kind    session.Kind `json:"kind"`
	Content string       `json:"content"`
	Uploads []string     `json:"uploads,omitempty"`
}

func newQueuedBody(item state.Item) queuedBody {
	return queuedBody{RunID: name(item.Input.ID), Kind: item.Input.Kind, Content: item.Input.Text, Uploads: item.Uploads}
}

type contextBody struct {
	Model    string `json:"model"`
	Used     int    `json:"used"`
	Capacity int    `json:"capacity"`
}

type errorBody struct {
	Error   session.Reason `json:"error"`
	Message string         `json:"message"`
}

func (c *call) values(s threads.Snapshot) valuesBody { return newValuesBody(s, c.outputs(s)) }

// outputs returns those that it finds soon, since a conversation goes on while a drive is away.
func (c *call) outputs(s threads.Snapshot) []threads.File {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	files, _ := s.Outputs().List(ctx)
	return files
}

func newValuesBody(s threads.Snapshot, outputs []threads.File) valuesBody {
	artifacts := bodies(append(s.Artifacts(), outputs...), func(file threads.File) string { return file.Name })
	return valuesBody{
		Title: s.Title, Messages: bodies(s.Messages(), newMessageBody), Artifacts: artifacts, Approvals: bodies(s.Approvals, newApprovalBody),
		Todos: bodies(s.Log.Todos(), func(todo session.Todo) session.Todo {
			todo.Status = cmp.Or(todo.Status, "pending")
			return todo
		}),
		Mode: cmp.Or(s.NextMode, scope.AgentMode), PlanReady: s.PlanReady(), ActiveRunID: name(s.ActiveRun()), Context: contextBody(s.Fill()),
		Queued: bodies(s.Queued(), newQueuedBody), RetryAt: stamp(s.RetryAt()),
	}
}

// name spells the id of a run or a message. 0 is none.
func name[ID ~int64](id ID) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(int64(id), 10)
}

// messageBody has both LangChain's type and the role of the input's format.
type messageBody struct {
	ID         string             `json:"id"`
	Type       string             `json:"type"`
	Role       llm.Role           `json:"role"`
	Content    string             `json:"content"`
	Name       string             `json:"name,omitempty"`
	CreatedAt  time.Time          `json:"created_at,omitzero"`
	Kind       session.Kind       `json:"kind,omitempty"`
	ToolCalls  []toolCallBody     `json:"tool_calls,omitempty"`
	ToolCallID string             `json:"tool_call_id,omitempty"`
	Status     string             `json:"status,omitempty"`
	Outcome    threads.Outcome    `json:"outcome,omitempty"`
	ExitStatus int                `json:"exit_status,omitempty"`
	Partial    bool               `json:"partial,omitempty"`
	Artifacts  []session.Artifact `json:"artifacts,omitempty"`
	Notice     session.Reason     `json:"notice,omitempty"`
}

type toolCallBody struct {
	ID   string          `json:"id"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

func newMessageBody(m threads.Message) messageBody {
	body := messageBody{
		ID: name(m.ID), Role: m.Role, Content: m.Text, Name: m.Name, CreatedAt: stamp(m.Time), Kind: m.Kind,
		ToolCalls: bodies(m.Calls, newToolCallBody), ToolCallID: m.CallID, Artifacts: m.Artifacts, Notice: m.Notice,
		Outcome: m.Outcome, ExitStatus: m.ExitStatus, Partial: m.Partial,
	}
	switch m.Role {
	case llm.User:
		body.Type = "human"
	case llm.Assistant:
		body.Type = "ai"
	case llm.Tool:
		if body.Type, body.Status = "tool", "success"; m.Failed {
			body.Status = "error"
		}
	}
	return body
}

// newToolCallBody leaves out arguments that are no JSON object. The call's result says what was wrong.
func newToolCallBody(call llm.ToolCall) toolCallBody {
	args := strings.TrimSpace(call.Arguments)
	if !strings.HasPrefix(args, "{") || !json.Valid([]byte(args)) {
		args = "{}"
	}
	return toolCallBody{ID: call.ID, Name: call.Name, Args: json.RawMessage(args)}
}
