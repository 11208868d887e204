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
	// Outcome is that of a tool's result, and ExitStatus that of a command.
	Outcome    Outcome
	ExitStatus int
	// Partial says that the model was stopped before it had finished the text.
	Partial bool
	// Artifacts are those of a tool's result.
	Artifacts []session.Artifact
	// Notice is set where the gateway says why a turn ended.
	Notice session.Reason
}

// Messages returns the whole conversation, whatever compaction has kept of it for the model.
func (s Snapshot) Messages() []Message {
	t := transcript{Snapshot: s, calls: map[string]*call{}, undecided: map[string]int{}}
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
	// calls are those of the model's last message.
	calls map[string]*call
	// undecided has the message of each call that was closed without its approval, by that one's id.
	undecided map[string]int
	// lastFailed are the messages of the results that have failed since the turn last began something.
	lastFailed []int
	step       int64
	finish     llm.Finish
	// spoke says that the model has answered the last message, if only by choosing silence.
	spoke bool
}

func (t *transcript) read(event session.Event) (message Message, shown bool) {
	switch data := event.Data.(type) {
	case session.UserMessage:
		t.spoke = t.spoke && data.Kind == session.Inject
		return Message{Role: llm.User, Name: data.Speaker.Name, Text: data.Text, Kind: data.Kind}, data.Kind != session.Decision
	case session.StepStart:
		t.step, t.lastFailed = event.Seq, nil
		if last := len(t.messages) - 1; last >= 0 && t.messages[last].Partial {
			t.messages = t.messages[:last] // a restart has cut it off, and now it is written anew
		}
	case session.StepEnd:
		t.step, t.finish = 0, data.Finish
	case session.TurnStart:
		t.step, t.finish, t.spoke, t.lastFailed, t.calls = 0, "", false, nil, map[string]*call{}
	case session.AssistantMessage:
		text, silent := session.Visible(data.Text)
		t.spoke = t.spoke || silent || text != ""
		t.calls = map[string]*call{}
		for _, made := range data.Calls {
			t.call(made.ID).tool = made.Name
		}
		return Message{ID: t.step, Role: llm.Assistant, Text: text, Calls: data.Calls}, text != "" || len(data.Calls) > 0
	case session.AssistantPartial:
		return Message{ID: t.step, Role: llm.Assistant, Text: data.Text, Partial: true}, true
	case session.ToolCall:
		t.call(data.CallID).started, t.lastFailed = true, nil
	case session.ApprovalAsked:
		t.call(data.Call.ID).asked, t.lastFailed = &data, nil
	case session.ApprovalDecided:
		t.decide(data)
	case session.ToolResult:
		t.spoke = t.spoke || len(data.Artifacts) > 0
		return t.result(data), true
	case session.TurnEnd:
		text := t.end(data, event.Time)
		return Message{Role: llm.Assistant, Text: text, Notice: data.Reason}, text != ""
	}
	return Message{}, false
}

// end returns what the gateway has to say of a turn's end.
func (t *transcript) end(end session.TurnEnd, at time.Time) string {
	switch expired := t.expired(at); {
	case end.Reason == session.Stopped && expired != "":
		t.cutOff(CallExpired)
		return t.service.Router.Composer().Text(phrases.ApprovalExpired, expired)
	case end.Reason == session.Stopped:
		t.cutOff(CallStopped)
		return t.service.Router.Composer().Text(phrases.Stopped)
	case end.Reason == session.Forked && t.spoke && len(t.calls) == 0:
		return ""
	case end.Reason == session.Forked:
		t.cutOff(CallNotRun)
		return t.service.Router.Composer().Text(phrases.ForkedEarly)
	case end.Reason != session.Answered || !t.spoke:
		return router.Notice(t.service.Router.Composer(), session.Answer{Reason: end.Reason, Failure: end.Failure, Finish: t.finish})
	case t.finish == llm.Truncated:
		return t.service.Router.Composer().Text(phrases.CutShort)
	default:
		return ""
	}
}
