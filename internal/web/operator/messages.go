package operator

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/web/route"
)

type decidedMessage struct {
	ID          state.ReceiptID `json:"id"`
	Time        time.Time       `json:"time"`
	Place       channels.Place  `json:"place"`
	RoomName    string          `json:"room_name"`
	Message     string          `json:"message"`
	Person      string          `json:"person"`
	Name        string          `json:"name"`
	Rank        string          `json:"rank"`
	Agent       string          `json:"agent"`
	Rule        string          `json:"rule"`
	Explanation string          `json:"explanation"`
	Outcome     string          `json:"outcome"`
	Result      result          `json:"result"`
}

var outcomeNames = map[state.Outcome]string{
	state.NoWork: "ignored", state.GotTurn: "turn", state.RanCommand: "command", state.ToldToSlowDown: "throttled",
}

// result is what came of a message in the end, where its outcome is only what the gate let it have.
type result string

const (
	answered    result = "answered"
	working     result = "working"
	ranCommand  result = "command"
	approval    result = "approval"
	silent      result = "silent"
	stopped     result = "stopped"
	failed      result = "failed"
	undelivered result = "undelivered"
	overBudget  result = "over-budget"
	throttled   result = "throttled"
	ignored     result = "ignored"
)

var results = []result{answered, working, ranCommand, approval, silent, stopped, failed, undelivered, overBudget, throttled, ignored}

// resultsOfEndings leaves out the failures, so that a new ending never passes for an answer.
var resultsOfEndings = map[string]result{
	"silent": silent, string(state.NothingFound): silent, state.SteppedBack: silent, "too-many-waiting": throttled,
	string(session.Stopped): stopped, state.Dropped: stopped, state.Deleted: stopped, state.Paused: stopped,
	string(session.AwaitingApproval): approval, string(session.OverBudget): overBudget, state.Undelivered: undelivered,
}

func resultOf(d state.Receipt, unanswered bool) result {
	switch {
	case d.Rule == state.Failed:
		return failed
	case d.Rule == "throttled":
		return throttled
	case d.Outcome == state.NoWork:
		return ignored
	case d.Ending != "":
		return cmp.Or(resultsOfEndings[d.Ending], failed)
	case unanswered:
		return working
	case d.Outcome == state.RanCommand:
		return ranCommand
	default:
		return answered
	}
}

func (a api) messages(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	query := r.URL.Query()
	limit, limitErr := count(r, "limit", usualRows, maxRows)
	before, beforeErr := count(r, "before", 0, math.MaxInt)
	wanted := result(query.Get("result"))
	if err := cmp.Or(limitErr, beforeErr); err != nil {
		return err
	} else if wanted != "" && !slices.Contains(results, wanted) {
		return route.Error(http.StatusUnprocessableEntity, "result must be one of %v", results)
	}
	return respondNamed(a, w, r, func(n *names) ([]decidedMessage, error) {
		filter := state.ReceiptFilter{Limit: limit, Before: state.ReceiptID(before), Person: strings.TrimSpace(query.Get("person"))}
		if room := strings.TrimSpace(query.Get("room")); room != "" {
			filter.Chat = n.chat(room)
		}
		return a.findMessages(r.Context(), n, filter, wanted)
	})
}

// findMessages reads page after page, newest first, until it has enough with the wanted result.
func (a api) findMessages(ctx context.Context, n *names, filter state.ReceiptFilter, wanted result) ([]decidedMessage, error) {
	found, limit := []decidedMessage{}, filter.Limit
	unanswered, err := n.Directory().Unanswered()
	for more := true; more && err == nil; filter.Limit = maxRows {
		var page []state.Receipt
		page, err = n.Receipts().Recent(filter)
		for _, d := range slices.Backward(page) {
			if came := resultOf(d, unanswered[d.ID]); len(found) < limit && cmp.Or(wanted, came) == came {
				found = append(found, a.viewMessage(n, d, came))
			}
			filter.Before = d.ID
		}
		more, err = len(page) == filter.Limit && len(found) < limit, cmp.Or(err, ctx.Err())
	}
	return found, err
}

func (a api) viewMessage(n *names, d state.Receipt, came result) decidedMessage {
	return decidedMessage{
		ID: d.ID, Time: d.Time, Place: d.Place, RoomName: n.place(d.Place), Message: d.MessageID,
		Person: d.Sender.ID, Name: d.Sender.Name, Rank: d.Sender.Rank.String(), Agent: d.Agent,
		Rule: d.Rule, Explanation: phrases.Outcome(d.Rule, d.Ending).In(a.Config().Locale), Outcome: outcomeNames[d.Outcome], Result: came,
	}
}
