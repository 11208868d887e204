// Package llm is what an agent knows of a language model: one request and response shape for all
// providers, the catalog of models, and failover between them.
package llm

import (
	"bytes"
	"context"
	"encoding/json"
)

// Model is one model at one provider. It is safe for concurrent use, and never retries.
//
// A call has two halves, so that the exact bytes of a request can be hashed into the session log
// before they are sent, and rebuilt from it later.
type Model interface {
	Spec() Spec
	// Encode returns the request's body. It depends on the Spec and the request alone.
	Encode(Request) ([]byte, error)
	// Stream sends a body that Encode made, and calls onText, if it is not nil, with each piece of
	// the answer's text. Unless ctx has ended, its error is an [*Error].
	Stream(ctx context.Context, body []byte, onText func(string)) (Response, error)
}

// Inquirer is a [Model] whose provider can be asked for its limits.
type Inquirer interface {
	// Inquire returns the model with the limits that its provider tells, or as it is if that fails.
	// It remembers the answer, so that most calls make no request.
	Inquire(ctx context.Context) Model
}

// Request is all that a model is given.
type Request struct {
	System   string
	Tools    []ToolSpec
	Messages []Message
	Thinking Thinking
	// WithoutImages sends a note in place of each message's images, as for a model that cannot see.
	WithoutImages bool
	// WithoutTools offers no tools, and sends earlier calls and their results as text.
	WithoutTools bool
	// CacheKey is the same for the requests of one session, and helps a provider to find their cached prefix.
	CacheKey string
	// MaxOutputTokens, if it is not 0, replaces the model's own limit.
	MaxOutputTokens int
}

// ToolSpec offers a tool to a model.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"` // a JSON Schema
}

// Equal reports whether a model would be told the same of both.
func (t ToolSpec) Equal(other ToolSpec) bool {
	return t.Name == other.Name && t.Description == other.Description && bytes.Equal(t.Parameters, other.Parameters)
}

// Role says whose a message is.
type Role string

// The roles of a conversation.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Message is one entry of a conversation. Neighbours may have the same role. Each call of an
// assistant message is answered by one Tool message, and those follow it directly.
type Message struct {
	Role Role `json:"role"`
	// Envelope is a line that says who wrote a user message and when. It is sent before Text.
	Envelope string `json:"envelope,omitempty"`
	Text     string `json:"text,omitempty"`
	// Images belong to a user message or a tool's result. They come from [PrepareImage].
	Images []Image `json:"images,omitempty"`

	Calls     []ToolCall `json:"calls,omitempty"`
	Reasoning *Reasoning `json:"reasoning,omitempty"`

	// CallID is the call that a Tool message answers, and Failed says that it answers with an error.
	CallID string `json:"callId,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

// ToolCall is a model's request to run a tool.
type ToolCall struct {
	// ID is never empty, and is unique within its message.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments are as the model wrote them, and so may be cut short or not be JSON at all.
	Arguments string `json:"arguments"`
}

// Reasoning is a model's private state, such as signed thinking. Only the provider that made it
// reads it, and it goes back unchanged to that model alone.
type Reasoning struct {
	Model string          `json:"model"` // "provider/model"
	Data  json.RawMessage `json:"data"`
}

// Response is a model's complete answer.
type Response struct {
	Message Message
	Finish  Finish
	Usage   Usage
}

// Finish says why a model stopped writing.
type Finish string

// The ways in which an answer ends.
const (
	Complete  Finish = "complete"  // with or without tool calls
	Truncated Finish = "truncated" // at the output limit
	Declined  Finish = "declined"  // by the provider's content rules
)

// Usage counts a call's tokens. The four counts do not overlap.
type Usage struct {
	Input      int `json:"input"`
	CacheRead  int `json:"cacheRead,omitempty"`
	CacheWrite int `json:"cacheWrite,omitempty"`
	Output     int `json:"output"`
	// USD is what the provider says that the call cost, or 0.
	USD float64 `json:"usd,omitempty"`
}

// Thinking is how long a model may reason before it answers. The zero value means off.
type Thinking string

// The thinking levels.
const (
	ThinkingOff     Thinking = "off"
	ThinkingMinimal Thinking = "minimal"
	ThinkingLow     Thinking = "low"
	ThinkingMedium  Thinking = "medium"
	ThinkingHigh    Thinking = "high"
)

// Choices lists the values that a config file may use.
func (Thinking) Choices() []string { return []string{"off", "minimal", "low", "medium", "high"} }
