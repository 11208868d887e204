package session

import (
	"time"

	"parley/agents/llm"
	"parley/scope"
)

// TurnStart opens a turn, which belongs to whoever wrote its first input.
type TurnStart struct {
	Input   InputID `json:"input"`
	Speaker Speaker `json:"speaker"`
}

// TurnEnd closes the open turn.
type TurnEnd struct {
	Reason Reason `json:"reason"`
	// Failure is set when Reason is [ModelFailed].
	Failure llm.Failure `json:"failure,omitempty"`
}

// Reason says why a turn ended.
type Reason string

// The ways in which a turn ends.
const (
	Answered         Reason = "answered"
	Compacted        Reason = "compacted" // as its input asked
	Stopped          Reason = "stopped"
	Forked           Reason = "forked"            // in a copy that was made before its end
	AwaitingApproval Reason = "awaiting-approval" // and another input needed the session
	OutOfSteps       Reason = "out-of-steps"
	Repeating        Reason = "repeating" // the same calls with the same results
	OverBudget       Reason = "over-budget"
	ModelFailed      Reason = "model-failed"
	Broken           Reason = "broken" // by a fault in the gateway or its files
)

// RequestHeader is the part of a request that precedes the messages. It holds until the next one,
// and starts a new prefix: reasoning from before it is no longer sent.
type RequestHeader struct {
	System   string         `json:"system"`
	Tools    []llm.ToolSpec `json:"tools,omitempty"`
	Thinking llm.Thinking   `json:"thinking,omitempty"`
	// Rank decides which earlier tool exchanges the requests may show.
	Rank scope.Rank `json:"rank"`
	// Person is whose personal tool exchanges they may show. It is set once the session holds any.
	Person string `json:"person,omitempty"`
	// BlindModel has refused pictures, and is sent none.
	BlindModel string `json:"blindModel,omitempty"`
	// ToollessModels have refused tools, and are offered none.
	ToollessModels []string `json:"toollessModels,omitempty"`
}

// UserMessage is an input that a turn has taken from the inbox.
type UserMessage struct {
	Input    InputID     `json:"input"`
	Kind     Kind        `json:"kind"`
	Speaker  Speaker     `json:"speaker"`
	Envelope string      `json:"envelope,omitempty"`
	Text     string      `json:"text"`
	Images   []llm.Image `json:"images,omitempty"`
	// Brings is what it adds to the conversation's, besides its speaker's words.
	Brings Exposure `json:"brings,omitzero"`
	// Doubted says that a model has written it while its own conversation was at risk.
	Doubted bool `json:"doubted,omitempty"`
	// Notes come before it, and show only to turns that may search the memory themselves.
	Notes string `json:"notes,omitempty"`
	// Restates says that it brings what tools have found, and so is hidden like their calls. Personal is as in [ToolCall].
	Restates bool `json:"restates,omitempty"`
	Personal bool `json:"personal,omitempty"`
}

// StepStart is logged before each request to a model, a repeated one too.
type StepStart struct {
	Model llm.Spec `json:"model"`
	// MaxOutputTokens is set where a spending limit allowed less than the model's own.
	MaxOutputTokens int `json:"maxOutputTokens,omitempty"`
	// CacheKey is that of the [llm.Request].
	CacheKey string `json:"cacheKey,omitempty"`
	// Summary makes it a request for a summary, in place of the conversation's next step.
	Summary *SummaryRequest `json:"summary,omitempty"`
	// Size is the request's [Size], and Hash the SHA-256 of its body in hex.
	Size int    `json:"size"`
	Hash string `json:"hash"`
}

// SummaryRequest asks for a summary of what was posted in the turns that began before an event.
type SummaryRequest struct {
	Instruction string `json:"instruction"`
	Before      int64  `json:"before"`
	// MaxBytes bounds the transcript.
	MaxBytes int `json:"maxBytes"`
}

// StepEnd says how a request to a model ended. A crash or a stop leaves a step without one.
type StepEnd struct {
	Usage   llm.Usage   `json:"usage,omitzero"`
	Finish  llm.Finish  `json:"finish,omitempty"`
	Failure llm.Failure `json:"failure,omitempty"`
}

// AssistantMessage is a model's answer, with internal text still in it.
type AssistantMessage struct {
	llm.Message
}

// AssistantPartial is what people had read of a message when it was cut off. It is no part of any request.
type AssistantPartial struct {
	Text string `json:"text"`
}

// ToolCall is logged before a tool starts, so that it is never started twice.
type ToolCall struct {
	CallID string `json:"callId"`
	// Personal says that the tool acts as the turn's speaker.
	Personal bool `json:"personal,omitempty"`
	// Brings is what its result adds to the conversation's.
	Brings Exposure `json:"brings,omitzero"`
	// Writes says that it may keep or pass on text that the model has made up.
	Writes bool `json:"writes,omitempty"`
}

// ToolResult answers a call of the last assistant message.
type ToolResult struct {
	CallID string      `json:"callId"`
	Text   string      `json:"text"`
	Images []llm.Image `json:"images,omitempty"`
	Failed bool        `json:"failed,omitempty"`
	// Artifacts are for people, and no part of any request.
	Artifacts []Artifact `json:"artifacts,omitempty"`
}

// ApprovalAsked holds a call until someone decides on it.
type ApprovalAsked struct {
	ID string `json:"id"`
	// Call has the arguments exactly as they would run.
	Call    llm.ToolCall `json:"call"`
	Expires time.Time    `json:"expires"`
	// Personal is as in [ToolCall], for this call or one behind it, whose arguments are private even if it never starts.
	Personal bool `json:"personal,omitempty"`
	// Consent, if it is set, leaves the decision to the turn's speaker alone.
	Consent *Consent `json:"consent,omitempty"`
	// Choice, if it is set, is a question to the turn's speaker.
	Choice *Choice `json:"choice,omitempty"`
	// WithAsides says that what the model had written until then was posted with the request.
	WithAsides bool `json:"withAsides,omitempty"`
}

// Choice is a question with the answers that it offers.
type Choice struct {
	Question string   `json:"question"`
	Options  []string `json:"options" jsonschema:"2 to 5"`
}

// Consent is the wait of a call that a service has turned away, until the speaker connects that service.
type Consent struct {
	Service string `json:"service"`
	// Approved says that the call has had its approval. To connect a service gives none.
	Approved bool `json:"approved,omitempty"`
	// Beside are the ids of calls that were turned away at the same time.
	Beside []string `json:"beside,omitempty"`
}

// ApprovalDecided records a decision, and the call that it applies to.
type ApprovalDecided struct {
	ID       string       `json:"id"`
	Call     llm.ToolCall `json:"call"`
	Approved bool         `json:"approved"`
	By       Speaker      `json:"by"`
	// Answer is what was pressed or typed for a [Choice].
	Answer string `json:"answer,omitempty"`
	// Consent is that of the request.
	Consent *Consent `json:"consent,omitempty"`
}

// Compaction replaces the turns that began before KeepFrom with a summary. It repeats what the
// state needs of them, so that the events from KeepFrom on are enough to go on with the session.
type Compaction struct {
	Summary  string     `json:"summary"`
	KeepFrom int64      `json:"keepFrom"`
	Mode     scope.Mode `json:"mode,omitempty"`
	Todos    TodosSet   `json:"todos,omitzero"`
	Refusal  Refusal    `json:"refusal,omitzero"`
	Exposure Exposure   `json:"exposure,omitzero"`
}

// ModeSet says that the turns from here on are in another mode.
type ModeSet struct {
	Mode scope.Mode `json:"mode"`
}

// TodosSet replaces the list of things to do.
type TodosSet struct {
	Todos []Todo `json:"todos"`
	// Rank is that of the turn that wrote it.
	Rank scope.Rank `json:"rank"`
	// Person is set if that turn had made a personal call.
	Person string `json:"person,omitempty"`
	// Plan says that it was written in plan mode.
	Plan bool `json:"plan,omitempty"`
}

// Todo is one step of a task or a plan.
type Todo struct {
	Content string `json:"content"`
	Status  string `json:"status,omitempty" jsonschema:"pending, in_progress or completed"`
}
