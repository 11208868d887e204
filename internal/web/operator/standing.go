package operator

import (
	"net/http"
	"slices"
	"time"

	"parley/agents/llm"
	"parley/agents/router/approvals"
	"parley/agents/router/state"
	"parley/internal/store"
	"parley/internal/web/route"
)

type standingApproval struct {
	ID      string    `json:"id"`
	Agent   string    `json:"agent"`
	Tool    string    `json:"tool"`
	Subject string    `json:"subject"`
	By      string    `json:"by"`
	ByName  string    `json:"by_name"`
	Since   time.Time `json:"since"`
	Lapsed  bool      `json:"lapsed"`
}

// standingOf leaves out those for other people's machines, which are theirs alone.
func standingOf(tx store.Tx) ([]state.StandingApproval, error) {
	all, err := tx.Standing().List()
	return slices.DeleteFunc(all, func(s state.StandingApproval) bool {
		return s.Connector() != "" && s.By != state.APIPerson(state.Operator)
	}), err
}

func (a api) standing(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	return respondNamed(a, w, r, func(n *names) ([]standingApproval, error) {
		all, err := standingOf(n.Tx)
		return views(all, func(s state.StandingApproval) standingApproval {
			return standingApproval{
				ID: s.ID, Agent: s.Agent, Tool: s.Tool, Subject: approvals.Subject(llm.ToolCall{Arguments: s.Arguments}),
				By: s.By, ByName: n.person(s.By), Since: s.Since, Lapsed: s.Workspace == "",
			}
		}), err
	})
}

func (a api) revokeStanding(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	id := r.PathValue("id")
	if err := a.Store.Update(r.Context(), func(tx store.Tx) error {
		if all, err := standingOf(tx); err != nil {
			return err
		} else if !slices.ContainsFunc(all, func(s state.StandingApproval) bool { return s.ID == id }) {
			return route.Error(http.StatusNotFound, "there is no such standing approval")
		}
		return tx.Standing().Remove(id)
	}); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
