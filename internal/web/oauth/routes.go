// Package oauth serves the pages on which a person connects a service, and the routes by which a user
// of the API does.
package oauth

import (
	_ "embed" // the OpenAPI document
	"errors"
	"net/http"
	"time"

	"parley/agents/router/consent"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/internal/gateway"
	"parley/internal/web/route"
)

// OpenAPI describes the routes.
//
//go:embed openapi.yaml
var OpenAPI []byte

// Routes returns the routes.
func Routes(running *gateway.Gateway) []route.Route {
	a := area{running}
	return []route.Route{
		{Method: http.MethodGet, Path: "/oauth/connect/{ticket}", Open: true, Handle: a.onLink((*consent.Desk).Show)},
		{Method: http.MethodPost, Path: "/oauth/connect/{ticket}", Open: true, MaxBody: 1 << 10, Handle: a.onLink((*consent.Desk).Begin)},
		{Method: http.MethodGet, Path: "/oauth/callback", Open: true, Handle: a.callback},
		{Method: http.MethodGet, Path: "/api/services", Handle: a.list},
		{Method: http.MethodPost, Path: "/api/services/{service}/link", Handle: a.link},
		{Method: http.MethodDelete, Path: "/api/services/{service}", Handle: a.disconnect},
	}
}

type area struct{ running *gateway.Gateway }

func (a area) desk() *consent.Desk { return a.running.Router.Consent() }

func personOf(caller route.Caller) session.Speaker {
	return session.Speaker{ID: state.APIPerson(caller.User), Name: caller.User, Rank: caller.Rank}
}

type serviceBody struct {
	Name        string    `json:"name"`
	Connected   bool      `json:"connected"`
	ConnectedAt time.Time `json:"connected_at,omitzero"`
}

func (a area) list(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
	statuses, err := a.desk().Services(r.Context(), personOf(caller))
	if err != nil {
		return err
	}
	services := []serviceBody{}
	for _, status := range statuses {
		services = append(services, serviceBody{status.Service, status.Connected, status.Since.UTC()})
	}
	return route.Respond(w, http.StatusOK, services)
}

type linkBody struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (a area) link(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
	address, expires, err := a.desk().Link(r.Context(), personOf(caller), r.PathValue("service"))
	if errors.Is(err, consent.ErrNoService) {
		return route.Error(http.StatusNotFound, "%v", err)
	} else if err != nil {
		return err
	}
	return route.Respond(w, http.StatusCreated, linkBody{address, expires.UTC()})
}

func (a area) disconnect(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
	if err := a.desk().Disconnect(r.Context(), personOf(caller), r.PathValue("service")); errors.Is(err, consent.ErrNotConnected) {
		return route.Error(http.StatusNotFound, "%v", err)
	} else if err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
