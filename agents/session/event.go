// Package session is a conversation's append-only log: its events, its inbox, and the state that
// follows from them. Whatever a model was shown can be rebuilt from the events alone.
package session

import (
	"encoding/json"
	"fmt"
	"time"
)

// Event is one entry of a log. Seq counts from 1 without gaps.
type Event struct {
	Seq  int64
	Time time.Time
	Data Payload
}

// Payload is what an event says: one of this package's event types.
type Payload interface {
	eventType() string
	apply(*State)
}

// Type returns the name under which the event is stored, such as "turn/start".
func (e Event) Type() string { return e.Data.eventType() }

// MarshalJSON writes the event as {type, seq, time, data}.
func (e Event) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Type string    `json:"type"`
		Seq  int64     `json:"seq"`
		Time time.Time `json:"time"`
		Data Payload   `json:"data"`
	}{e.Type(), e.Seq, e.Time, e.Data})
}

func (TurnStart) eventType() string        { return "turn/start" }
func (TurnEnd) eventType() string          { return "turn/end" }
func (RequestHeader) eventType() string    { return "request/header" }
func (UserMessage) eventType() string      { return "user/message" }
func (StepStart) eventType() string        { return "step/start" }
func (StepEnd) eventType() string          { return "step/end" }
func (AssistantMessage) eventType() string { return "assistant/message" }
func (AssistantPartial) eventType() string { return "assistant/partial" }
func (ToolCall) eventType() string         { return "tool/call" }
func (ToolResult) eventType() string       { return "tool/result" }
func (ApprovalAsked) eventType() string    { return "approval/asked" }
func (ApprovalDecided) eventType() string  { return "approval/decided" }
func (Compaction) eventType() string       { return "compaction" }
func (ModeSet) eventType() string          { return "mode/set" }
func (TodosSet) eventType() string         { return "todos/set" }

var decoders = map[string]func([]byte) (Payload, error){
	TurnStart{}.eventType():        decode[TurnStart],
	TurnEnd{}.eventType():          decode[TurnEnd],
	RequestHeader{}.eventType():    decode[RequestHeader],
	UserMessage{}.eventType():      decode[UserMessage],
	StepStart{}.eventType():        decode[StepStart],
	StepEnd{}.eventType():          decode[StepEnd],
	AssistantMessage{}.eventType(): decode[AssistantMessage],
	AssistantPartial{}.eventType(): decode[AssistantPartial],
	ToolCall{}.eventType():         decode[ToolCall],
	ToolResult{}.eventType():       decode[ToolResult],
	ApprovalAsked{}.eventType():    decode[ApprovalAsked],
	ApprovalDecided{}.eventType():  decode[ApprovalDecided],
	Compaction{}.eventType():       decode[Compaction],
	ModeSet{}.eventType():          decode[ModeSet],
	TodosSet{}.eventType():         decode[TodosSet],
}

// DecodePayload reads the JSON of a payload of the named type.
func DecodePayload(eventType string, data []byte) (Payload, error) {
	decoder, known := decoders[eventType]
	if !known {
		return nil, fmt.Errorf("unknown event type %q", eventType)
	}
	return decoder(data)
}

func decode[P Payload](data []byte) (Payload, error) {
	var payload P
	err := json.Unmarshal(data, &payload)
	return payload, err
}
