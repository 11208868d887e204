package responses

import (
	"encoding/json"
	"slices"

	"parley/agents/llm"
)

// layout is the Data of an [llm.Reasoning]. Reasoning must go back before the very item that followed
// it, so there is a slot for each item of the answer. The texts and calls stay in the message itself.
// What the same model left under chat completions reads as a layout without slots.
type layout struct {
	Slots []slot `json:"items"`
}

type slot struct {
	Type  string `json:"type"`
	ID    string `json:"id,omitempty"`
	Phase string `json:"phase,omitempty"`
	// From and To are the bytes of the message's text that an item holds.
	From      int             `json:"from,omitempty"`
	To        int             `json:"to,omitempty"`
	Summary   json.RawMessage `json:"summary,omitempty"`
	Encrypted string          `json:"encrypted,omitempty"`
}

func (s slot) isReasoning() bool { return s.Type == reasoningItem }

// sealed returns nil if there is neither reasoning nor a phase to keep.
func (l layout) sealed(model string) *llm.Reasoning {
	// Reasoning at the very end was cut off, and the API refuses it without an item to follow.
	for len(l.Slots) > 0 && l.Slots[len(l.Slots)-1].isReasoning() {
		l.Slots = l.Slots[:len(l.Slots)-1]
	}
	if slices.ContainsFunc(l.Slots, func(s slot) bool { return s.isReasoning() && s.Encrypted == "" }) {
		// The server would look such reasoning up by its id, and would miss it beside the other items' ids.
		l.Slots = slices.DeleteFunc(l.Slots, slot.isReasoning)
		for i := range l.Slots {
			l.Slots[i].ID = ""
		}
	}
	if !slices.ContainsFunc(l.Slots, func(s slot) bool { return s.isReasoning() || s.Phase != "" }) {
		return nil
	}
	data, _ := json.Marshal(l) // It was read from JSON.
	return &llm.Reasoning{Model: model, Data: data}
}

// layoutOf returns a message's layout. If it has none, or no longer fits it, that is the text and then the calls.
func layoutOf(message llm.Message) (kept layout) {
	if message.Reasoning != nil && json.Unmarshal(message.Reasoning.Data, &kept) == nil && kept.fits(message) {
		return kept
	}
	var text []slot
	if message.Text != "" {
		text = []slot{{Type: messageItem, To: len(message.Text)}}
	}
	return layout{slices.Concat(text, slices.Repeat([]slot{{Type: callItem}}, len(message.Calls)))}
}

func (l layout) fits(message llm.Message) bool {
	end, calls := 0, 0
	for _, s := range l.Slots {
		switch {
		case s.Type == callItem:
			calls++
		case s.Type != messageItem:
		case s.From < end || s.To < s.From:
			return false
		default:
			end = s.To
		}
	}
	return end == len(message.Text) && calls == len(message.Calls)
}

func assistantItems(message llm.Message) []item {
	var items []item
	calls := message.Calls
	for _, s := range layoutOf(message).Slots {
		next := item{Type: s.Type, ID: s.ID, Phase: s.Phase, Summary: s.Summary, Encrypted: s.Encrypted}
		switch s.Type {
		case messageItem:
			text := message.Text[s.From:s.To]
			if next.Role, next.Content = llm.Assistant, plain(text); s.ID != "" {
				// With an id, a message must have the form in which it came.
				next.Status, next.Content = "completed", parts{{Type: "output_text", Text: &text, Annotations: []struct{}{}}}
			}
		case callItem:
			next.CallID, next.Name, next.Arguments = calls[0].ID, calls[0].Name, calls[0].Arguments
			calls = calls[1:]
		}
		items = append(items, next)
	}
	return items
}
