// Package oauth serves the pages on which a person connects a service, and the routes by which a user
// of the API does.
package oauth

import (
	"context"
	_ "embed" // the OpenAPI document
	"errors"
	"net/http"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/grants"
	"parley/agents/router/sessions"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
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
		{Method: http.MethodGet, Path: "/oauth/connect/{ticket}", Open: true, Handle: a.onLink(signIn.Show)},
		{Method: http.MethodPost, Path: "/oauth/connect/{ticket}", Open: true, MaxBody: 1 << 10, Handle: a.onLink(signIn.Begin)},
		{Method: http.MethodGet, Path: "/oauth/callback", Open: true, Handle: a.callback},
		{Method: http.MethodGet, Path: "/api/services", Handle: a.list},
		{Method: http.MethodPost, Path: "/api/services/{service}/link", Handle: a.link},
		{Method: http.MethodDelete, Path: "/api/services/{service}", Handle: a.disconnect},
	}
}

type area struct{ running *gateway.Gateway }

func (a area) signIn() signIn { return signIn{a.running.Router.Grants(), gate.New(a.running.Setup())} }

func personOf(caller route.Caller) session.Speaker {
	return session.Speaker{ID: state.APIPerson(caller.User), Name: caller.User, Rank: caller.Rank}
}

type serviceBody struct {
	Name        string    `json:"name"`
	Connected   bool      `json:"connected"`
	ConnectedAt time.Time `json:"connected_at,omitzero"`
}

func (a area) list(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
	statuses, err := a.signIn().Services(r.Context(), personOf(caller))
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
	address, expires, err := a.signIn().Link(r.Context(), personOf(caller), r.PathValue("service"))
	if errors.Is(err, ErrNoService) {
		return route.Error(http.StatusNotFound, "%v", err)
	} else if err != nil {
		return err
	}
	return route.Respond(w, http.StatusCreated, linkBody{address, expires.UTC()})
}

func (a area) disconnect(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
	if err := a.signIn().Disconnect(r.Context(), personOf(caller), r.PathValue("service")); errors.Is(err, ErrNotConnected) {
		return route.Error(http.StatusNotFound, "%v", err)
	} else if err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// What a user of the HTTP API is refused with.
var (
	ErrNoService    = errors.New("there is no such service that you can connect")
	ErrNotConnected = errors.New("you have not connected that service")
)

// Services returns those that a person may connect, or has connected.
func (s signIn) Services(ctx context.Context, person session.Speaker) (shown []grants.Status, err error) {
	statuses, err := txn.Read(ctx, s.DB, func(tx grants.Tx) ([]grants.Status, error) { return s.Statuses(tx, person.ID) })
	for i, status := range statuses {
		if status.Connected || s.mayUse(person, s.OAuth.Services[i]) {
			shown = append(shown, status)
		}
	}
	return shown, err
}

// mayUse goes by all configured agents, since a thread can name any.
func (s signIn) mayUse(person session.Speaker, service setup.Service) bool {
	for _, agent := range s.gate.Agents.Configured {
		if agent.Reaches(service.Server.Prefix(), person.Rank) {
			return true
		}
	}
	return false
}

// Link returns a new link for a person, which the caller gives to nobody else.
func (s signIn) Link(ctx context.Context, person session.Speaker, name string) (address string, expires time.Time, err error) {
	service, known := s.OAuth.Service(name)
	if !known || !s.mayUse(person, service) && !s.awaits(ctx, person, service) {
		return "", expires, ErrNoService
	}
	err = txn.Update(ctx, s.DB, func(c change) (err error) {
		address, expires, err = s.NewLink(c, service, person, channels.Address{})
		return err
	})
	return address, expires, err
}

// awaits reports whether a call of the person's waits for the service, as one of their own agent can.
func (s signIn) awaits(ctx context.Context, person session.Speaker, service setup.Service) bool {
	open, _ := txn.Read(ctx, s.DB, func(tx sessions.Tx) ([]state.Approval, error) { return tx.Approvals().List() }) // then none does
	for _, waiting := range open {
		if waiting.AwaitsConsent(person.ID, service.Name) {
			return true
		}
	}
	return false
}

// Disconnect ends a person's grant, and has it revoked.
func (s signIn) Disconnect(ctx context.Context, person session.Speaker, name string) error {
	return txn.Update(ctx, s.DB, func(c change) error {
		if service, known := s.OAuth.Service(name); known {
			name = service.Name
		}
		ended, err := grants.End(c, s.gate.Roster.IDs(person.ID), name)
		if err == nil && len(ended) == 0 {
			return ErrNotConnected
		}
		return err
	})
}
