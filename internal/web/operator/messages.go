package operator

import (
	"net/http"
	"slices"
	"time"

	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/channels"
	"parley/internal/store"
	"parley/internal/web/route"
)

type decidedMessage struct {
	Time        time.Time      `json:"time"`
	Place       channels.Place `json:"place"`
	Message     string         `json:"message"`
	Person      string         `json:"person"`
	Name        string         `json:"name"`
	Rank        string         `json:"rank"`
	Agent       string         `json:"agent"`
	Rule        string         `json:"rule"`
	Explanation string         `json:"explanation"`
	Outcome     string         `json:"outcome"`
}

var outcomeNames = map[state.Outcome]string{
	state.NoWork: "ignored", state.GotTurn: "turn", state.RanCommand: "command", state.ToldToSlowDown: "throttled",
}

func (a api) messages(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	limit, err := count(r, "limit", usualRows, maxRows)
	if err != nil {
		return err
	}
	decisions, err := store.Read(r.Context(), a.Store, func(tx store.Tx) ([]state.Receipt, error) {
		return tx.Receipts().Recent(state.ReceiptFilter{Limit: limit})
	})
	if err != nil {
		return err
	}
	slices.Reverse(decisions)
	locale := a.Config().Locale
	return route.Respond(w, http.StatusOK, views(decisions, func(d state.Receipt) decidedMessage {
		return decidedMessage{
			Time: d.Time, Place: d.Place, Message: d.MessageID, Person: d.Sender.ID, Name: d.Sender.Name, Rank: d.Sender.Rank.String(),
			Agent: d.Agent, Rule: d.Rule, Explanation: phrases.Outcome(d.Rule, d.Ending).In(locale), Outcome: outcomeNames[d.Outcome],
		}
	}))
}
