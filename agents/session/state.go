package session

import (
	"cmp"
	"slices"

	"parley/agents/llm"
	"parley/scope"
)

// GatewayEnvelope leads a message that the gateway itself writes to a model.
const GatewayEnvelope = "⟦gateway⟧"

// State is what follows from a log's events so far. The zero State is an empty log.
type State struct {
	seq      int64
	header   RequestHeader
	mode     scope.Mode
	todos    TodosSet
	history  history
	window   window
	exposure Exposure
	turn     *Turn
}

// Rebuild returns the state after events.
func Rebuild(events []Event) *State {
	state := &State{}
	for _, event := range events {
		state.Apply(event)
	}
	return state
}

// Apply takes the log's next event into account.
func (s *State) Apply(event Event) {
	s.seq = event.Seq
	event.Data.apply(s)
}

// Seq returns the sequence number of the last event.
func (s *State) Seq() int64 { return s.seq }

// Header returns the header in force.
func (s *State) Header() RequestHeader { return s.header }

// Mode returns the mode of the last turn.
func (s *State) Mode() scope.Mode { return cmp.Or(s.mode, scope.AgentMode) }

// Todos returns the last list of things to do.
func (s *State) Todos() TodosSet { return s.todos }

// ActsAs returns the current turn's speaker if it has made a personal call, or else "".
func (s *State) ActsAs() string { return s.history.actsAs }

// HoldsPersonal reports whether the conversation has an exchange that only one person's turns may see.
func (s *State) HoldsPersonal() bool {
	return slices.ContainsFunc(s.history.exchanges, func(e exchange) bool { return e.person != "" })
}

// EarlierSize returns the [Size] of the turns before the current one, which a compaction could shorten.
func (s *State) EarlierSize() (size int) {
	for _, turn := range s.history.earlierTurns() {
		size += turn.size
	}
	return size
}

// Accepted reports whether a model is the last that has answered in this session.
func (s *State) Accepted(model llm.Spec) bool { return s.window.answered == model.Name() }

// CallsFor returns the conversation's tool calls that a speaker's turns could see, oldest first.
func (s *State) CallsFor(speaker Speaker) (calls []llm.ToolCall) {
	for _, e := range s.history.exchanges {
		if e.isFor(speaker.ID, speaker.Rank) {
			calls = append(calls, e.message.Calls...)
		}
	}
	return calls
}

// Request returns what a step that starts now asks its model.
func (s *State) Request(step StepStart) llm.Request {
	if summary := step.Summary; summary != nil {
		transcript := llm.Message{Role: llm.User, Text: Clip(s.history.transcript(summary.Before), summary.MaxBytes)}
		return llm.Request{System: summary.Instruction, Messages: []llm.Message{transcript}, MaxOutputTokens: step.MaxOutputTokens}
	}
	return llm.Request{
		System: s.header.System, Tools: s.header.Tools, Thinking: s.header.Thinking, Messages: s.history.messages(),
		WithoutImages: s.header.BlindModel == step.Model.Name(), WithoutTools: slices.Contains(s.header.ToollessModels, step.Model.Name()),
		CacheKey: step.CacheKey, MaxOutputTokens: step.MaxOutputTokens,
	}
}

// Equal reports whether two headers make the same requests.
func (e RequestHeader) Equal(other RequestHeader) bool {
	return e.System == other.System && e.Thinking == other.Thinking && e.Rank == other.Rank && e.Person == other.Person &&
		e.BlindModel == other.BlindModel && slices.Equal(e.ToollessModels, other.ToollessModels) &&
		slices.EqualFunc(e.Tools, other.Tools, llm.ToolSpec.Equal)
}

func (e RequestHeader) apply(s *State) {
	s.header = e
	s.history.startPrefix(e)
	s.window.extends = false
}

func (e ModeSet) apply(s *State) { s.mode = e.Mode }

func (e TodosSet) apply(s *State) {
	if s.todos = e; s.turn != nil {
		s.turn.Todos = e.Todos
	}
}
