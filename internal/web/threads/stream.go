package threads

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"parley/agents/llm"
	"parley/agents/session"
	"parley/internal/threads"
	"parley/internal/web/route"
)

type runRef struct {
	RunID    string `json:"run_id"`
	ThreadID string `json:"thread_id"`
}

type updateBody struct {
	Agent struct {
		Messages []messageBody `json:"messages"`
	} `json:"agent"`
}

// runStream tells of one run in LangGraph's events.
type runStream struct {
	*following
	out *route.Stream
	// err is the first failure to write, after which nothing more is tried.
	err error
	// current says that the log has come as far as the run's turn, and no further.
	current bool
	// streamed has the text that has been sent of each message that is not complete.
	streamed map[string]string
	sent     valuesBody
}

func streamRun(f *following) error {
	if len(f.modes) == 0 {
		f.modes = names{"values", "messages-tuple"}
	}
	s := &runStream{following: f, out: route.NewStream(f.w), streamed: map[string]string{}}
	s.send("metadata", s.ref())
	for active := true; active && s.err == nil; active = s.run.Active() {
		updates, reread, err := s.next()
		if err != nil {
			s.breakOff(err)
			return nil
		}
		s.tell(updates, reread)
	}
	if s.run.Status == threads.RunFailed {
		s.send("error", errorBody{Error: s.run.Reason, Message: s.run.Failure})
	}
	s.send("end", nil)
	return nil
}

func (s *runStream) breakOff(err error) {
	switch {
	case s.ctx.Err() != nil:
	case errors.Is(err, threads.ErrRewound), errors.Is(err, threads.ErrNoThread):
		s.send("error", errorBody{Error: session.Stopped, Message: err.Error()})
	default:
		s.gateway.Logger.Error("a run's stream broke off", "thread", s.id, "error", err)
		s.send("error", errorBody{Error: session.Broken, Message: "the thread could not be read"})
	}
}

func (s *runStream) ref() runRef { return runRef{RunID: name(s.run.ID), ThreadID: s.id} }

func (s *runStream) send(event string, data any) {
	if s.err == nil {
		s.err = s.out.Send("", event, data)
	}
}

func (s *runStream) sendIn(mode, event string, data any) {
	if slices.Contains(s.modes, mode) {
		s.send(event, data)
	}
}

func (s *runStream) tell(updates []threads.Update, reread bool) {
	var values valuesBody
	var messages []threads.Message
	if reread {
		values, messages = s.values(s.feed.Snapshot), s.feed.Messages()
	}
	// The values hold every complete message, so they follow those, and precede the one being written.
	logged := len(updates)
	if logged > 0 && updates[logged-1].Delta != nil {
		logged--
	}
	s.relay(updates[:logged], messages)
	if reread && !reflect.DeepEqual(values, s.sent) {
		s.sent = values
		s.sendIn("values", "values", values)
	}
	s.relay(updates[logged:], nil)
	s.joined = false
	if reread && len(updates) == 0 {
		s.err = cmp.Or(s.err, s.out.Ping())
	}
}

func (s *runStream) relay(updates []threads.Update, messages []threads.Message) {
	for _, update := range updates {
		if update.Logged != nil {
			s.logged(*update.Logged, messages)
		} else if update.Delta != nil && s.current {
			s.grow(*update.Delta)
		}
	}
}

func (s *runStream) logged(event session.Event, messages []threads.Message) {
	switch data := event.Data.(type) {
	case session.TurnStart:
		s.current = data.Input == s.run.ID
	case session.UserMessage:
		s.current = s.current || data.Input == s.run.ID
	}
	at, found := slices.BinarySearchFunc(messages, event.Seq, func(m threads.Message, seq int64) int { return cmp.Compare(m.Seq, seq) })
	if s.current && !s.joined && found && messages[at].Role != llm.User {
		s.complete(newMessageBody(messages[at]))
	}
}

// grow cannot take text back, which LangGraph has no event for. The values put that right.
func (s *runStream) grow(delta threads.Delta) {
	id := name(delta.Message)
	if delta.Replace {
		s.streamed[id] = delta.Text
	} else {
		s.streamed[id] += delta.Text
		s.sendChunk(messageBody{ID: id, Type: "ai", Role: llm.Assistant, Content: delta.Text})
	}
	s.sendIn("messages", "messages/partial", []messageBody{{ID: id, Type: "ai", Role: llm.Assistant, Content: s.streamed[id]}})
}

func (s *runStream) complete(message messageBody) {
	rest := message
	if _, streamed := s.streamed[message.ID]; streamed {
		rest.Content = ""
	}
	if delete(s.streamed, message.ID); rest.Content != "" || rest.Type != "ai" || len(rest.ToolCalls) > 0 {
		s.sendChunk(rest)
	}
	var update updateBody
	update.Agent.Messages = []messageBody{message}
	s.sendIn("messages", "messages/complete", update.Agent.Messages)
	s.sendIn("updates", "updates", update)
}

func (s *runStream) sendChunk(message messageBody) {
	if message.Type == "ai" {
		message.Type = "AIMessageChunk"
	}
	s.sendIn("messages-tuple", "messages", [2]any{message, s.ref()})
}
