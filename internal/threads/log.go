package threads

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"parley/agents/session"
)

// Log is a session's events from its first on.
type Log []session.Event

// Checkpoint names the log's end. With the time in it, the name holds in a copy of the log, and never
// comes to mean an event that a rerun has put in the same place.
func (l Log) Checkpoint() string {
	if len(l) == 0 {
		return "0"
	}
	return fmt.Sprintf("%d-%x", len(l), l[len(l)-1].Time.UnixMilli())
}

// Find returns the length that the log had at a checkpoint.
func (l Log) Find(checkpoint string) (length int, found bool) {
	seq, _, _ := strings.Cut(checkpoint, "-")
	length, err := strconv.Atoi(seq)
	return length, err == nil && length <= len(l) && l[:length].Checkpoint() == checkpoint
}

// BeforeLastTurn returns the log as it was when its last turn had not begun.
func (l Log) BeforeLastTurn() Log {
	for i, event := range slices.Backward(l) {
		if is[session.TurnStart](event) {
			return l[:i]
		}
	}
	return nil
}

// Open reports whether the last turn has not ended.
func (l Log) Open() bool { return len(l) > 0 && !is[session.TurnEnd](l[len(l)-1]) }

// Todos returns the list of things to do.
func (l Log) Todos() []session.Todo {
	list, _ := last[session.TodosSet](l)
	return list.Todos
}

// Compacted reports whether a summary has been made since a run began.
func (l Log) Compacted(run session.InputID) bool {
	start := slices.IndexFunc(l, func(event session.Event) bool {
		turn, ok := event.Data.(session.TurnStart)
		return ok && turn.Input == run
	})
	return start >= 0 && slices.ContainsFunc(l[start:], is[session.Compaction])
}

// endOfTurn returns the log's length at the end of the turn that holds an event, or all of it.
func (l Log) endOfTurn(seq int) int {
	if i := slices.IndexFunc(l[seq-1:], is[session.TurnEnd]); i >= 0 {
		return seq + i
	}
	return len(l)
}

// question returns the first message that asks for an answer.
func (l Log) question() string {
	for _, event := range l {
		if message, ok := event.Data.(session.UserMessage); ok && (message.Kind == session.Followup || message.Kind == session.Steer) {
			return message.Text
		}
	}
	return ""
}

func is[P session.Payload](event session.Event) bool {
	_, ok := event.Data.(P)
	return ok
}

func last[P session.Payload](log Log) (payload P, found bool) {
	for _, event := range slices.Backward(log) {
		if payload, found = event.Data.(P); found {
			break
		}
	}
	return payload, found
}
