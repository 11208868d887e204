package agents

import (
	"slices"
	"sync"

	"parley/agents/session"
)

// LiveEvent tells of something as it happens. It is never logged, and never reaches a model.
type LiveEvent struct {
	Type    LiveType
	Session session.ID
	Status  Status
	// Text is a piece of the model's text, internal parts included, or the names of running tools.
	Text string
	// Seq is how far the log had come, for the events of a turn.
	Seq int64
}

// LiveType is the kind of a [LiveEvent].
type LiveType string

// The live events.
const (
	AgentCreated  LiveType = "agent/created"
	AgentDisposed LiveType = "agent/disposed"
	AgentStatus   LiveType = "agent/status"
	// AgentPreStep comes before each request for the conversation's next message, whose text starts anew.
	AgentPreStep LiveType = "agent/pre-step"
	TextDelta    LiveType = "text/delta"
	ToolsRunning LiveType = "tools/running"
)

// Watchers are the subscribers to each session's live events.
type Watchers struct {
	watchMu  sync.RWMutex
	sessions map[session.ID][]*func(LiveEvent)

	stepsMu sync.Mutex
	// steps has an entry for each session whose agent is running.
	steps map[session.ID]*step
}

// step is how far a turn has come, and the message that its model is writing, if it is.
type step struct {
	seq     int64
	writing bool
	text    []byte
}

// Subscribe has a session's live events passed to watch until stop is called. Watch runs on the
// turn's goroutine: it must return at once, and must not call the registry.
func (w *Watchers) Subscribe(id session.ID, watch func(LiveEvent)) (stop func()) {
	w.watchMu.Lock()
	defer w.watchMu.Unlock()
	return w.add(id, watch)
}

// Join is Subscribe for someone who may come late. Watch first gets the text of the step under way.
func (w *Watchers) Join(id session.ID, watch func(LiveEvent)) (stop func()) {
	w.watchMu.Lock() // which keeps Emit from the steps too
	defer w.watchMu.Unlock()
	if current := w.steps[id]; current != nil {
		watch(LiveEvent{Type: AgentStatus, Session: id, Status: Running, Seq: current.seq})
		if current.writing {
			watch(LiveEvent{Type: AgentPreStep, Session: id, Seq: current.seq})
			watch(LiveEvent{Type: TextDelta, Session: id, Seq: current.seq, Text: string(current.text)})
		}
	}
	return w.add(id, watch)
}

func (w *Watchers) add(id session.ID, watch func(LiveEvent)) (stop func()) {
	if w.sessions == nil {
		w.sessions = map[session.ID][]*func(LiveEvent){}
	}
	w.sessions[id] = append(w.sessions[id], &watch)
	return func() {
		w.watchMu.Lock()
		defer w.watchMu.Unlock()
		w.sessions[id] = slices.DeleteFunc(w.sessions[id], func(other *func(LiveEvent)) bool { return other == &watch })
		if len(w.sessions[id]) == 0 {
			delete(w.sessions, id)
		}
	}
}

// Emit passes an event to its session's subscribers.
func (w *Watchers) Emit(event LiveEvent) {
	w.watchMu.RLock()
	defer w.watchMu.RUnlock()
	w.note(event)
	for _, watch := range w.sessions[event.Session] {
		(*watch)(event)
	}
}

func (w *Watchers) note(event LiveEvent) {
	w.stepsMu.Lock()
	defer w.stepsMu.Unlock()
	switch current := w.steps[event.Session]; {
	case event.Status == Running:
		if w.steps == nil {
			w.steps = map[session.ID]*step{}
		}
		w.steps[event.Session] = &step{}
	case current == nil:
	case event.Status == Idle:
		delete(w.steps, event.Session)
	case event.Type == AgentPreStep:
		*current = step{seq: event.Seq, writing: true}
	case event.Type == TextDelta:
		current.text = append(current.text, event.Text...)
	case event.Type == ToolsRunning:
		*current = step{seq: event.Seq}
	}
}
