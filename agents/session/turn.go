package session

import (
	"hash/crc32"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"parley/agents/llm"
)

// Turn is the state of a turn that has not ended.
type Turn struct {
	TurnStart
	// ReplyTo is the newest input of the turn that asks for an answer.
	ReplyTo InputID
	// Steps counts the model's messages since that input.
	Steps int
	// Asides are the texts that the model has written beside tool calls, and that no [Answer] has had yet.
	Asides []string
	// Repeats counts the last steps whose calls and results had all been seen before in this turn.
	Repeats int
	// Calls are the tool calls that still lack a result.
	Calls []OpenCall
	// Todos is the last list that this turn wrote.
	Todos []Todo
	// Artifacts counts those of its results.
	Artifacts int
	// Steered says that someone other than its speaker has steered it.
	Steered bool

	outcomes map[uint64]bool
	// asked says that a model has answered in this turn.
	asked bool
}

// OpenCall is a tool call without a result.
type OpenCall struct {
	llm.ToolCall
	Started bool
	// Asked is the id of the approval that it needs, and Decision what came of that.
	Asked    string
	Decision *ApprovalDecided
	// Service is set if what it has asked for is a [Consent].
	Service string
	// Chooses says that what it has asked for is a [Choice].
	Chooses bool
}

// Approved reports whether someone has approved the call.
func (c OpenCall) Approved() bool {
	return c.Decision != nil && c.Decision.Approved && (c.Decision.Consent == nil || c.Decision.Consent.Approved)
}

// Consented reports whether the service that it waited for has been connected.
func (c OpenCall) Consented() bool {
	return c.Decision != nil && c.Decision.Approved && c.Decision.Consent != nil
}

// Turn returns the open turn.
func (s *State) Turn() (turn Turn, open bool) {
	if s.turn == nil {
		return Turn{}, false
	}
	turn = *s.turn
	turn.Calls = slices.Clone(turn.Calls)
	return turn, true
}

// Awaits returns the id of the approval that the turn waits for, or "".
func (t Turn) Awaits() string {
	if len(t.Calls) > 0 && t.Calls[0].Decision == nil {
		return t.Calls[0].Asked
	}
	return ""
}

// Repair returns the results that close the open turn's started calls. The process that ran them
// was cut off, so they may have had their effect, and must not run again.
func (s *State) Repair() []Payload {
	var results []Payload
	turn, _ := s.Turn()
	for _, call := range turn.Calls {
		if call.Started {
			results = append(results, ToolResult{CallID: call.ID, Failed: true,
				Text: "Interrupted, outcome unknown: this call may or may not have taken effect. Check before you repeat it."})
		}
	}
	return results
}

// Close returns the events that end the open turn, if there is one. They leave no call without a
// result, since providers refuse such a history for good.
func (s *State) Close(end TurnEnd) []Payload {
	turn, open := s.Turn()
	if !open {
		return nil
	}
	events := s.Repair()
	for _, call := range turn.Calls {
		result := ToolResult{CallID: call.ID, Failed: true, Text: "Not run: the turn ended first."}
		if end.Reason == AwaitingApproval && call.Service != "" {
			result.Text = "Not run yet: the person has been asked to connect " + call.Service + ". Do not call it again; you will hear when they have."
		} else if end.Reason == AwaitingApproval && call.Chooses {
			result.Text = "The question is posted, and not answered yet. Do not ask it again; you will hear of the answer."
		} else if end.Reason == AwaitingApproval && call.Asked != "" {
			result.Text = "Not run yet: it is awaiting approval. Do not call it again; you will hear of the decision."
		}
		if !call.Started {
			events = append(events, result)
		}
	}
	return append(events, end)
}

func (e TurnStart) apply(s *State) {
	s.turn = &Turn{TurnStart: e, ReplyTo: e.Input}
	s.history.turn, s.history.turnRank, s.history.actsAs = s.seq, e.Speaker.Rank, ""
}

func (e TurnEnd) apply(s *State) {
	unasked := s.turn != nil && !s.turn.asked
	s.turn = nil
	if e.Reason == OverBudget && unasked {
		s.history.dropOpener() // or one long message would put a room beyond everyone's budget, for free
	} else if e.Reason != Answered && e.Reason != Compacted {
		// Without this, the next turn could carry out the request with someone else's rights.
		// The wording is part of the format: old requests are rebuilt with it.
		s.history.add(llm.Message{Role: llm.User, Envelope: GatewayEnvelope,
			Text: "The request above ended unfinished. Take it up only if you are asked again."})
	}
}

func (e UserMessage) apply(s *State) {
	s.exposure = s.exposure.Plus(e.Brings).Plus(WordsOf(e.Speaker.Rank))
	if e.Notes != "" {
		notes := llm.Message{Role: llm.User, Envelope: GatewayEnvelope, Text: e.Notes}
		s.history.exchanges = append(s.history.exchanges, exchange{message: notes, turn: s.history.turn, restated: true, needs: MemoryTool})
	}
	s.history.add(llm.Message{Role: llm.User, Envelope: e.Envelope, Text: e.Text, Images: e.Images})
	added := &s.history.exchanges[len(s.history.exchanges)-1]
	if added.doubted, added.restated = e.Doubted, e.Restates; e.Personal {
		s.history.actAs(e.Speaker.ID)
	}
	if t := s.turn; t != nil && e.Kind != Inject {
		t.ReplyTo, t.Steps, t.Repeats = e.Input, 0, 0
		t.Steered = t.Steered || e.Speaker.ID != t.Speaker.ID
	}
}

func (e AssistantMessage) apply(s *State) {
	s.history.add(e.Message)
	if s.turn == nil {
		return
	}
	s.turn.asked = true
	s.turn.Steps++
	s.turn.Repeats++ // until a result shows otherwise
	if len(e.Calls) == 0 {
		s.turn.Asides = nil // they are answered together with this message
	} else if strings.TrimSpace(e.Text) != "" {
		s.turn.Asides = append(s.turn.Asides, e.Text)
	}
	for _, call := range e.Calls {
		s.turn.Calls = append(s.turn.Calls, OpenCall{ToolCall: call})
	}
}

func (AssistantPartial) apply(*State) {}

func (e ToolCall) apply(s *State) {
	s.expose(e)
	s.changeCall(e.CallID, func(call *OpenCall) { call.Started = true })
	if e.Personal && s.turn != nil {
		s.history.actAs(s.turn.Speaker.ID)
	}
}

func (e ApprovalAsked) apply(s *State) {
	if e.Personal && s.turn != nil {
		s.history.actAs(s.turn.Speaker.ID)
	}
	if e.WithAsides && s.turn != nil {
		s.turn.Asides = nil
	}
	s.changeCall(e.Call.ID, func(call *OpenCall) { *call = OpenCall{ToolCall: call.ToolCall, Asked: e.ID, Chooses: e.Choice != nil} })
	if e.Consent == nil {
		return
	}
	s.changeCall(e.Call.ID, func(call *OpenCall) { call.Service = e.Consent.Service })
	for _, id := range e.Consent.Beside {
		s.changeCall(id, func(call *OpenCall) { call.Started = false })
	}
}

func (e ApprovalDecided) apply(s *State) {
	s.changeCall(e.Call.ID, func(call *OpenCall) { call.Decision = &e })
}

func (e ToolResult) apply(s *State) {
	s.history.addResult(llm.Message{Role: llm.Tool, CallID: e.CallID, Text: e.Text, Images: e.Images, Failed: e.Failed})
	s.changeCall(e.CallID, func(call *OpenCall) {
		// The end of a result that went to a file names that file, which is new each time.
		const comparedBytes = 8 << 10
		outcome := []string{call.Name, call.Arguments, e.Text[:min(len(e.Text), comparedBytes)], strconv.Itoa(len(e.Text))}
		for _, image := range e.Images {
			outcome = append(outcome, strconv.Itoa(int(crc32.ChecksumIEEE(image.Data))))
		}
		s.turn.noteOutcome(outcome...)
	})
	if s.turn != nil {
		s.turn.Artifacts += len(e.Artifacts)
		s.turn.Calls = slices.DeleteFunc(s.turn.Calls, func(call OpenCall) bool { return call.ID == e.CallID })
	}
}

func (s *State) changeCall(id string, change func(*OpenCall)) {
	if s.turn == nil {
		return
	}
	if i := slices.IndexFunc(s.turn.Calls, func(call OpenCall) bool { return call.ID == id }); i >= 0 {
		change(&s.turn.Calls[i])
	}
}

func (t *Turn) noteOutcome(parts ...string) {
	hash := fnv.New64a()
	for _, part := range parts {
		hash.Write([]byte(part + "\x00"))
	}
	if t.outcomes == nil {
		t.outcomes = map[uint64]bool{}
	}
	if !t.outcomes[hash.Sum64()] {
		t.outcomes[hash.Sum64()], t.Repeats = true, 0
	}
}
