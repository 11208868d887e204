package threads

import (
	"cmp"
	"time"

	"parley/agents/llm"
	"parley/agents/router"
	"parley/agents/router/phrases"
	"parley/agents/session"
)

// Message is one entry of a conversation as people see it. It holds no internal text.
type Message struct {
	// ID is the sequence number of its event. A model's has that of its step, which is known before its text.
	ID int64
	// Seq is that of its event in any case.
	Seq  int64
	Time time.Time
	Role llm.Role
	// Name is the speaker's or the tool's.
	Name   string
	Text   string
	Kind   session.Kind
	Calls  []llm.ToolCall
	CallID string
	Failed bool
	// Artifacts are those of a tool's result.
	Artifacts []session.Artifact
	// Notice is set where the gateway says why a turn ended.
	Notice session.Reason
}

// Messages returns the whole conversation, whatever compaction has kept of it for the model.
func (s Snapshot) Messages() []Message {
	t := transcript{Snapshot: s, tools: map[string]string{}}
	for _, event := range s.Log {
		if message, shown := t.read(event); shown {
			message.ID, message.Seq, message.Time = cmp.Or(message.ID, event.Seq), event.Seq, event.Time
			t.messages = append(t.messages, message)
		}
	}
	return t.messages
}

type transcript struct {
	Snapshot
	messages []Message
	// tools has the tool of each call.
	tools  map[string]string
	step   int64
	finish llm.Finish
	// spoke says that the model has answered the last message, if only by choosing silence.
	spoke bool
}

func (t *transcript) read(event session.Event) (message Message, shown bool) {
	switch data := event.Data.(type) {
	case session.UserMessage:
		t.spoke = t.spoke && data.Kind == session.Inject
		return Message{Role: llm.User, Name: data.Speaker.Name, Text: data.Text, Kind: data.Kind}, data.Kind != session.Decision
	case session.StepStart:
		t.step = event.Seq
	case session.StepEnd:
		t.step, t.finish = 0, data.Finish
	case session.TurnStart:
		t.step, t.finish, t.spoke = 0, "", false
	case session.AssistantMessage:
		text, silent := session.Visible(data.Text)
		t.spoke = t.spoke || silent || text != ""
		for _, call := range data.Calls {
			t.tools[call.ID] = call.Name
		}
		return Message{ID: t.step, Role: llm.Assistant, Text: text, Calls: data.Calls}, text != "" || len(data.Calls) > 0
	case session.ToolResult:
		t.spoke = t.spoke || len(data.Artifacts) > 0
		return Message{Role: llm.Tool, Name: t.tools[data.CallID], Text: data.Text, CallID: data.CallID, Failed: data.Failed, Artifacts: data.Artifacts}, true
	case session.TurnEnd:
		text := t.notice(data)
		return Message{Role: llm.Assistant, Text: text, Notice: data.Reason}, text != ""
	}
	return Message{}, false
}

func (t *transcript) notice(end session.TurnEnd) string {
	switch {
	case end.Reason == session.Stopped:
		return t.service.Router.Composer().Text(phrases.Stopped)
	case end.Reason != session.Answered || !t.spoke:
		return router.Notice(t.service.Router.Composer(), session.Answer{Reason: end.Reason, Failure: end.Failure, Finish: t.finish})
	case t.finish == llm.Truncated:
		return t.service.Router.Composer().Text(phrases.CutShort)
	default:
		return ""
	}
}
