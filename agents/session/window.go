package session

import "parley/agents/llm"

const (
	// A picture costs some 1,600 tokens, whatever its size on disk.
	imageSize       = 6400
	messageOverhead = 40
	// What providers add to a request by themselves, such as their own words on tools.
	hiddenTokens = 600

	usualBytesPerToken = 3.5
	// Anything above this comes from a server that cuts requests short without saying so.
	mostBytesPerToken = 5
)

// Size measures a request in bytes of what the model reads, whatever the provider's format.
func Size(request llm.Request) int {
	size := len(request.System) + messagesSize(request.Messages)
	for _, tool := range request.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Parameters) + messageOverhead
	}
	return size
}

func messagesSize(messages []llm.Message) (size int) {
	for _, message := range messages {
		size += messageSize(message)
	}
	return size
}

func messageSize(m llm.Message) int {
	size := messageOverhead + len(m.Envelope) + len(m.Text) + len(m.Images)*imageSize
	for _, call := range m.Calls {
		size += messageOverhead + len(call.Name) + len(call.Arguments)
	}
	if m.Reasoning != nil {
		size += len(m.Reasoning.Data)
	}
	return size
}

// Refusal is the smallest request that a model has refused as too long.
type Refusal struct {
	Model         string `json:"model"`
	ContextWindow int    `json:"contextWindow"`
	Size          int    `json:"size"`
}

// appliesTo lets a change of the configured window wipe out what was learned.
func (r Refusal) appliesTo(model llm.Spec) bool {
	return r.Model == model.Name() && r.ContextWindow == model.ContextWindow
}

// window is what providers have reported of the session's requests.
type window struct {
	step StepStart // the last that started
	// counted is the last step of the conversation whose input was counted, as tokens.
	counted StepStart
	tokens  int
	// extends says that the next request begins with the counted one.
	extends bool
	refusal Refusal
	// answered is the last model that did.
	answered string
}

func (e StepStart) apply(s *State) { s.window.step = e }

func (e StepEnd) apply(s *State) {
	w := &s.window
	model, size := w.step.Model, w.step.Size
	known := w.refusal.appliesTo(model)
	switch e.Failure {
	case "":
		w.answered = model.Name()
	case llm.NoAnswer: // the wording of both is part of the format
		if all := s.history.exchanges; len(all) > 0 && len(all[len(all)-1].results) > 0 { // where the same request gets the same silence
			s.history.add(llm.Message{Role: llm.User, Envelope: GatewayEnvelope, Text: "You have not answered yet. Do so now."})
		}
	case llm.CallAsText:
		s.history.add(llm.Message{Role: llm.User, Envelope: GatewayEnvelope, Text: "You wrote a tool call as text, so it did not run and nobody " +
			"saw it. Call the tool properly if you have it, or else answer in words."})
	}
	switch {
	case e.Failure == llm.Overflow && (!known || size < w.refusal.Size):
		w.refusal = Refusal{Model: model.Name(), ContextWindow: model.ContextWindow, Size: size}
	case e.Failure == "" && known && size >= w.refusal.Size:
		w.refusal = Refusal{}
	}
	if tokens := e.Usage.Input + e.Usage.CacheRead + e.Usage.CacheWrite; tokens > 0 && w.step.Summary == nil {
		w.counted, w.tokens, w.extends = w.step, tokens, true
	}
}

// Window is how much of a model's context a session fills.
type Window struct {
	// Size is that of the next request, and Room the largest that leaves space for the answer.
	Size, Room int
	// Tokens estimates Size in tokens.
	Tokens int
}

// Window combines the model's configured window with what its provider has reported.
func (s *State) Window(model llm.Spec) Window {
	bytesPerToken := usualBytesPerToken
	if w := s.window; w.tokens > 0 && w.counted.Model.Name() == model.Name() {
		bytesPerToken = min(max(float64(w.counted.Size)/float64(w.tokens), 1), mostBytesPerToken)
	}
	size := Size(s.Request(StepStart{Model: model}))
	window := Window{
		Size: size, Room: int(float64(model.ContextWindow-model.MaxOutputTokens) * bytesPerToken),
		Tokens: int(float64(size) / bytesPerToken),
	}
	if model.CompactAt > 0 {
		window.Room = min(window.Room, int(float64(model.CompactAt)*bytesPerToken))
	}
	if refusal := s.window.refusal; refusal.appliesTo(model) {
		window.Room = min(window.Room, refusal.Size*9/10)
	}
	return window
}

// Capacity returns the model's context window in tokens, or less if it has proved smaller.
func (s *State) Capacity(model llm.Spec) int {
	if refusal := s.window.refusal; refusal.appliesTo(model) {
		return min(model.ContextWindow, int(float64(refusal.Size)/usualBytesPerToken))
	}
	return model.ContextWindow
}

// MostTokens bounds a step's input tokens from above. What the provider has not counted before is
// taken at a token a byte, which no tokenizer exceeds.
func (s *State) MostTokens(step StepStart) int {
	most, w := step.Size+hiddenTokens, s.window
	if w.tokens == 0 || step.Summary != nil || w.counted.Model.Name() != step.Model.Name() {
		return most
	}
	uncounted := max(step.Size-w.counted.Size, 0)
	if w.extends {
		return w.tokens + uncounted
	}
	newPrefix := Size(llm.Request{System: s.header.System, Tools: s.header.Tools}) + len(s.history.summary) + hiddenTokens
	return min(most, w.tokens+uncounted+newPrefix)
}
