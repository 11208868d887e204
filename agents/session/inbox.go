package session

import (
	"slices"
	"time"

	"parley/agents/llm"
	"parley/scope"
)

// Kind says when an input is taken, and whether it wakes an idle agent.
type Kind string

// The kinds of input.
const (
	// Followup gets a turn of its own.
	Followup Kind = "followup"
	// Steer joins a running turn before the next step, and keeps it open. With none it is a Followup.
	Steer Kind = "steer"
	// Inject is taken before the next step, whenever that is, and starts none.
	Inject Kind = "inject"
	// Decision goes on with the turn that waits for it. If that has ended, it gets a turn of its own.
	Decision Kind = "decision"
	// Compact gets a turn that only summarizes those before it.
	Compact Kind = "compact"
)

// InputID names an input. Later inputs have higher ids.
type InputID int64

// Speaker is who an input is from.
type Speaker struct {
	// ID is "<channel>:<id>" for a person.
	ID   string     `json:"id"`
	Name string     `json:"name,omitempty"`
	Rank scope.Rank `json:"rank"`
}

// About returns the speaker's id and rank.
func (s Speaker) About() string { return s.ID + ", " + s.Rank.String() }

// Quote returns a text as this speaker's.
func (s Speaker) Quote(text string) Quote {
	return Quote{Name: s.Name, About: s.About(), Rank: s.Rank, Text: text}
}

// Input is a message for an agent. It stays in the inbox until the turn that took it has ended, so
// the inbox alone shows which sessions have work left after a crash.
type Input struct {
	ID      InputID   `json:"-"`
	Status  Status    `json:"-"`
	Kind    Kind      `json:"kind"`
	Speaker Speaker   `json:"speaker"`
	Time    time.Time `json:"time"`
	Text    string    `json:"text"`

	// Context is other people's words, which the model gets as quotations.
	Context []Quote     `json:"context,omitempty"`
	Images  []llm.Image `json:"-"`
	// Private says that its text holds that of files or notes.
	Private bool `json:"-"`
	// Inherits is the exposure under which a model has written it, as a task or a schedule's prompt.
	Inherits Exposure `json:"inherits,omitzero"`
	// Background is what the gateway has looked up for it, such as passages of the agent's knowledge.
	Background []Background `json:"-"`
	// Notes are from the audience's memory.
	Notes []string `json:"-"`
	// Task is set on one that a turn has handed to a sub-agent in the background, and ResultOf on its result.
	Task     *Task `json:"task,omitempty"`
	ResultOf *Task `json:"resultOf,omitempty"`
	// Joins lets a Steer join the turn of this person, who has a lower rank.
	Joins    string           `json:"joins,omitempty"`
	Decision *ApprovalDecided `json:"decision,omitempty"`
	Options  Options          `json:"options,omitzero"`
}

// Task is what a sub-agent keeps of the turn that has started it, which it may outlast.
type Task struct {
	// Tools are all that it may use, and DepthLeft says how deep its own sub-agents may go.
	Tools     []string `json:"tools,omitempty"`
	DepthLeft int      `json:"depthLeft,omitempty"`
	// Personal says that it may act as its speaker.
	Personal bool `json:"personal,omitempty"`
}

// Background is quoted texts of one kind.
type Background struct {
	// Lead says what they are.
	Lead  string
	Texts []string
}

// Options apply to the turn that an input opens. What is empty comes from the agent's settings.
type Options struct {
	Model    string       `json:"model,omitempty"`
	Mode     scope.Mode   `json:"mode,omitempty"`
	Thinking llm.Thinking `json:"thinking,omitempty"`
	// AutoRun says whether tools run without approval.
	AutoRun *bool `json:"autoRun,omitempty"`
	// Network grants commands the network.
	Network bool `json:"network,omitempty"`
	// Hook says that an outside system has started the turn.
	Hook bool `json:"hook,omitempty"`
	// Instructions end the system prompt.
	Instructions string `json:"instructions,omitempty"`
}

// Quote is something that a person other than the speaker wrote.
type Quote struct {
	Name string `json:"name"`
	// About is what the gateway knows of the author, whose name anyone can take.
	About string `json:"about,omitempty"`
	Text  string `json:"text"`
	// Rank is a guest's for all but the own words of a member or an admin.
	Rank scope.Rank `json:"rank,omitempty"`
	// RepliedTo says that the input is a reply to it.
	RepliedTo bool `json:"repliedTo,omitempty"`
	// ForwardedBy names who passed the words on. Name is then their origin, as the platform gives it.
	ForwardedBy string `json:"forwardedBy,omitempty"`
	// Missing, in place of all the above, counts the messages that are left out at this point.
	Missing int `json:"missing,omitempty"`
}

// Status is how far an input has come.
type Status int

// The states of an input. Their numbers are stored.
const (
	Waiting Status = iota
	Claimed        // it opened the open turn
	Halted         // claimed, and someone has asked for its turn to stop
	Joined         // the open turn has taken it besides
)

// Inbox is a session's inputs, oldest first.
type Inbox []Input

func (in Inbox) first(matches func(Input) bool) (Input, bool) {
	if i := slices.IndexFunc(in, matches); i >= 0 {
		return in[i], true
	}
	return Input{}, false
}

func (i Input) wakes() bool { return i.Status == Waiting && i.Kind != Inject }

// Get returns the input with this id.
func (in Inbox) Get(id InputID) (Input, bool) {
	return in.first(func(input Input) bool { return input.ID == id })
}

// Opener returns the input that the next turn starts with.
func (in Inbox) Opener() (Input, bool) { return in.first(Input.wakes) }

// DecisionOn returns the waiting decision on an approval.
func (in Inbox) DecisionOn(approvalID string) (Input, bool) {
	return in.first(func(input Input) bool {
		return input.Status == Waiting && input.Decision != nil && input.Decision.ID == approvalID
	})
}

// Injected returns the waiting injections.
func (in Inbox) Injected() []Input {
	return slices.DeleteFunc(slices.Clone(in), func(input Input) bool { return input.Status != Waiting || input.Kind != Inject })
}

// Steering returns the steers that may join the owner's turn: their own at the same rank, and those
// that a higher rank aims at it. None overtakes an earlier message of the owner's.
func (in Inbox) Steering(owner Speaker) []Input {
	var found []Input
	overtaking := false
	for _, input := range in {
		switch own := input.Speaker.ID == owner.ID; {
		case !input.wakes():
		case own && (input.Kind != Steer || input.Speaker.Rank != owner.Rank):
			overtaking = true
		case own && !overtaking, input.Kind == Steer && input.Joins == owner.ID && input.Speaker.Rank > owner.Rank:
			found = append(found, input)
		}
	}
	return found
}
