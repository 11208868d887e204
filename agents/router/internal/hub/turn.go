package hub

import "parley/agents/router/state"

// ForTurn returns the hub of one turn. What it logs names that turn, as does what the courier logs
// of the messages that it posts.
func (h *Hub) ForTurn(turn state.TurnRef) *Hub {
	own := *h
	own.Logger, own.turn = turn.Mark(h.Logger), turn
	return &own
}

func (h *Hub) nameTurn(messages []state.Outgoing) {
	for i := range messages {
		messages[i].Turn = h.turn
	}
}
