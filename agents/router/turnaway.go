package router

import (
	"parley/agents/router/internal/access"
	"parley/agents/router/internal/phrases"
)

func (h *handling) allowHint() string {
	if prefix := h.Via.CommandPrefix(); prefix != "/" {
		return h.Text(phrases.AllowHintPrefix, prefix)
	}
	return h.Text(phrases.AllowHint)
}

func (h *handling) offerPairing() error {
	admins, err := h.Roster.Admins(h.Tx)
	if err != nil {
		return err
	}
	pairing, isNew, err := access.Offer(h.Tx, h.Who.Speaker, h.Now)
	if err != nil {
		return err
	}
	text := h.Text(phrases.PairingCode, pairing.Code)
	if len(admins) == 0 {
		text = h.Text(phrases.FirstPairingCode, pairing.Code)
	}
	if !isNew {
		h.turnAway(text)
		return nil
	}
	h.Logger.Info("pairing requested", "person", pairing.Person, "name", pairing.Name, "code", pairing.Code)
	h.TellText(text)
	return nil
}

// bearsWith reports whether the sender may be refused aloud once more.
func (h *handling) bearsWith() bool {
	return h.Message.Command.AwaitsAnswer() || h.patience.Allow(h.Who.ID+" "+h.Message.Place.Chat, h.Now)
}

func (h *handling) turnAway(text string) {
	if h.bearsWith() {
		h.TellText(text)
	}
}
