package session

import (
	"slices"
	"strings"

	"parley/agents/llm"
)

// KeepFrom returns the start of the oldest turn that a compaction keeps, if the earlier turns that
// it keeps may have a size of tail. It always keeps the current turn and drops at least one other.
// It reports false if there is none to drop.
func (s *State) KeepFrom(tail int) (seq int64, possible bool) {
	earlier := s.history.earlierTurns()
	if len(earlier) == 0 {
		return 0, false
	}
	seq = s.history.turn
	for _, turn := range slices.Backward(earlier[1:]) {
		if tail -= turn.size; tail < 0 {
			break
		}
		seq = turn.start
	}
	return seq, true
}

// SummaryEnd returns how far towards keepFrom one summary can reach, if its transcript may have
// maxBytes. That is at least one turn.
func (s *State) SummaryEnd(keepFrom int64, maxBytes int) int64 {
	maxBytes -= len(s.history.summary)
	for i, turn := range s.history.earlierTurns() {
		if maxBytes -= turn.posted; turn.start >= keepFrom || maxBytes < 0 && i > 0 {
			return turn.start
		}
	}
	return keepFrom
}

// Compaction returns the event that replaces the turns before keepFrom with a summary.
func (s *State) Compaction(summary string, keepFrom int64) Compaction {
	return Compaction{Summary: summary, KeepFrom: keepFrom, Mode: s.mode, Todos: s.todos, Refusal: s.window.refusal, Exposure: s.exposure}
}

func (e Compaction) apply(s *State) {
	s.mode, s.todos, s.window.refusal = e.Mode, e.Todos, e.Refusal
	s.exposure = s.exposure.Plus(e.Exposure)
	h := &s.history
	h.summary = e.Summary
	h.exchanges = slices.DeleteFunc(h.exchanges, func(old exchange) bool { return old.turn < e.KeepFrom })
	if len(e.Todos.Todos) == 0 {
		return
	}
	list := "Your list of things to do:"
	for _, todo := range e.Todos.Todos {
		list += "\n- " + todo.Content + " (" + todo.Status + ")"
	}
	h.exchanges = slices.Insert(h.exchanges, 0, exchange{
		message: llm.Message{Role: llm.User, Envelope: GatewayEnvelope, Text: list}, rank: e.Todos.Rank, person: e.Todos.Person, restated: true,
	})
}

type turnExtent struct {
	start        int64
	size, posted int
}

func (h *history) earlierTurns() []turnExtent {
	var turns []turnExtent
	for _, e := range h.exchanges {
		if e.restated || e.turn == h.turn {
			continue
		}
		if len(turns) == 0 || turns[len(turns)-1].start != e.turn {
			turns = append(turns, turnExtent{start: e.turn})
		}
		turn := &turns[len(turns)-1]
		turn.size += messagesSize(e.results) + messageSize(e.message)
		turn.posted += len(e.posted())
	}
	return turns
}

// transcript holds only what was posted, since turns of every rank will see its summary.
func (h *history) transcript(before int64) string {
	var text strings.Builder
	if h.summary != "" {
		text.WriteString("⟦summary of what came before⟧\n" + h.summary + "\n\n")
	}
	for _, e := range h.exchanges {
		if e.turn < before {
			text.WriteString(e.posted())
		}
	}
	return text.String()
}

func (e exchange) posted() string {
	switch {
	case e.restated || len(e.message.Calls) > 0:
		return ""
	case e.message.Role == llm.Assistant:
		return "⟦assistant⟧\n" + postedText(e.message.Text) + "\n\n"
	default:
		return e.message.Envelope + "\n" + e.message.Text + "\n\n"
	}
}

// Clip shortens text to about maxBytes by leaving out its middle.
func Clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	half := maxBytes / 2
	return strings.ToValidUTF8(text[:half]+"\n[…]\n"+text[len(text)-half:], "")
}
