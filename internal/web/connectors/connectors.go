// Package connectors serves the routes by which users manage their connectors, and by which those pair and dial in.
package connectors

import (
	"cmp"
	_ "embed" // the OpenAPI document
	"errors"
	"net/http"
	"strings"
	"time"

	"parley/agents/router/state"
	"parley/internal/connector"
	"parley/internal/connector/link"
	"parley/internal/gateway"
	"parley/internal/store"
	"parley/internal/web/route"
	"parley/scope"
)

// OpenAPI describes the routes.
//
//go:embed openapi.yaml
var OpenAPI []byte

// Routes returns the routes. The two that a machine calls have secrets of their own.
func Routes(running *gateway.Gateway) []route.Route {
	h := handlers{running}
	return []route.Route{
		{Method: http.MethodGet, Path: "/api/connectors", Handle: h.list},
		{Method: http.MethodPost, Path: "/api/connectors/codes", Handle: h.issueCode},
		{Method: http.MethodDelete, Path: "/api/connectors/{id}", Handle: h.remove},
		{Method: http.MethodPost, Path: link.PairPath, Open: true, MaxBody: 1 << 10, Handle: h.pair},
		{Method: http.MethodGet, Path: link.SocketPath, Open: true, Handle: h.dialIn},
	}
}

type handlers struct{ running *gateway.Gateway }

func (h handlers) list(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
	found, err := store.Read(r.Context(), h.running.Store, func(tx store.Tx) ([]store.Connector, error) {
		if caller.Operator {
			return tx.Connectors().List()
		}
		return tx.Connectors().Of(state.APIPerson(caller.User))
	})
	if err != nil {
		return err
	}
	listed := []connector.Listed{}
	for _, c := range found {
		listed = append(listed, connector.Describe(c))
	}
	return route.Respond(w, http.StatusOK, listed)
}

type issuedCode struct {
	Code    string    `json:"code"`
	Command string    `json:"command"`
	Expires time.Time `json:"expires_at"`
}

func (h handlers) issueCode(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
	if caller.Rank < scope.Member {
		return route.Error(http.StatusForbidden, "only members and admins can pair a connector")
	}
	var code connector.Code
	if err := h.running.Store.Update(r.Context(), func(tx store.Tx) (err error) {
		code, err = connector.IssueCode(tx, state.APIPerson(caller.User), time.Now())
		return err
	}); err != nil {
		return err
	}
	// The caller has just reached the gateway by this Host, perhaps through a tunnel.
	address := cmp.Or(strings.TrimRight(h.running.Config().Server.PublicURL, "/"), "http://"+r.Host)
	return route.Respond(w, http.StatusCreated, issuedCode{Code: code.Text, Command: code.CommandLine(address), Expires: code.Expires})
}

func (h handlers) remove(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
	err := h.running.Store.Update(r.Context(), func(tx store.Tx) error {
		found, err := tx.Connectors().Get(r.PathValue("id"))
		if err != nil || !caller.Operator && found.Owner != state.APIPerson(caller.User) {
			return cmp.Or(err, state.ErrNotFound)
		}
		return connector.Remove(tx, found)
	})
	if errors.Is(err, state.ErrNotFound) {
		return route.Error(http.StatusNotFound, "there is no such connector; GET /api/connectors shows the ids")
	} else if err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
