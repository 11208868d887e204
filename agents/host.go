package agents

import (
	"context"
	"errors"

	"parley/agents/llm"
	"parley/agents/session"
	"parley/agents/tools"
	"parley/scope"
)

// Session is a session as a turn needs it from whoever hosts the agent.
type Session struct {
	ID session.ID
	// Conversation says whose files and memory it reaches. The turn fills in the rank.
	Conversation scope.Conversation
	Log          session.Log
	Meter        Meter
	Host         Host
	// Tools are the host's own, such as send_file. The agent's policies apply to them too.
	Tools []tools.Tool
	// Sources are the host's own too.
	Sources []tools.Source
	Emit    func(LiveEvent)
	// Unattended says that the speaker is not there to be asked to connect a service.
	Unattended bool
	// InChat says that they can be shown buttons, and be told of a result later.
	InChat bool
	// Where tells the model where its answers go.
	Where string
}

// Host answers what a turn cannot know by itself.
type Host interface {
	// Preapproved reports whether this exact call has a standing approval.
	Preapproved(ctx context.Context, call llm.ToolCall) (bool, error)
	// Discloses reports whether a call would take what the conversation holds to people who may not see it.
	Discloses(ctx context.Context, call llm.ToolCall, holds session.Exposure) bool
	// Changing runs calls that may change the workspace's files. After an error they may or may not have run.
	Changing(ctx context.Context, change func()) error
	// ThinksUnmarked reports whether a model has been seen to close reasoning that it did not open.
	ThinksUnmarked(ctx context.Context, model string) bool
	// Postpone reports whether the turn will be run again later, and is to stay open until then.
	Postpone(outage *llm.Outage) bool
	// Spawn makes a session of the named agent whose inbox holds the input. Its answers go nowhere.
	// The caller runs its turn, and then calls done.
	Spawn(ctx context.Context, agentID string, input session.Input) (child Session, done func(), err error)
	// Start is Spawn for a session that runs by itself, unless the speaker has as many of those as the limit.
	// Its answer comes back through the inbox.
	Start(ctx context.Context, agentID string, input session.Input, limit int) error
	// Agent returns one that the turn may hand work to.
	Agent(id string) (*Agent, error)
}

// ErrOverBudget is a [Meter]'s refusal.
var ErrOverBudget = errors.New("a spending limit is reached")

// ErrTight is how [session.Log.Append] refuses a batch when a presumed call does not fit as it is.
var ErrTight = errors.New("a spending limit is too near to presume a call")

// Meter keeps model calls within spending limits.
type Meter interface {
	// Presume is Reserve without a commit of its own. The log's next Append sets the cost aside, or
	// else stores nothing and returns [ErrTight].
	Presume(model llm.Spec, inputTokens int) Reservation
	// Reserve sets aside the most that a call can cost, and may wait for others to settle.
	Reserve(ctx context.Context, model llm.Spec, inputTokens int) (Reservation, error)
}

// Reservation is leave for one model call.
type Reservation struct {
	// MaxOutputTokens is 0 if the model's own limit is affordable.
	MaxOutputTokens int
	// Settle must be called once, with what the call used. Nil means that this is not known.
	Settle func(used *llm.Usage)
}
