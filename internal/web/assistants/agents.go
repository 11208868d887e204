// Package assistants holds the routes for custom agents, and the list of all agents that a caller can talk to.
package assistants

import (
	_ "embed" // the OpenAPI document
	"errors"
	"net/http"

	"parley/internal/custom"
	"parley/internal/gateway"
	"parley/internal/web/route"
)

// OpenAPI describes the routes.
//
//go:embed openapi.yaml
var OpenAPI []byte

// Routes returns the routes.
func Routes(running *gateway.Gateway) []route.Route {
	guarded := func(method, path string, handle func(request) error) route.Route {
		return route.Route{Method: method, Path: path, Handle: func(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
			if !running.Config().Custom.API {
				return route.Error(http.StatusForbidden, "the agents API is off; set agentsApi.enabled to true in config.yaml")
			}
			return classify(handle(request{Request: r, w: w, user: caller.User, library: running.Library()}))
		}}
	}
	return []route.Route{
		{Method: http.MethodGet, Path: "/api/assistants", Handle: directory{running}.list},
		guarded(http.MethodGet, "/api/agents", request.list),
		guarded(http.MethodPost, "/api/agents", request.create),
		guarded(http.MethodGet, "/api/agents/check", request.check),
		guarded(http.MethodGet, "/api/agents/{name}", request.get),
		guarded(http.MethodPut, "/api/agents/{name}", request.update),
		guarded(http.MethodDelete, "/api/agents/{name}", request.delete),
	}
}

func classify(err error) error {
	switch {
	case errors.Is(err, custom.ErrNotFound):
		return route.Error(http.StatusNotFound, "%v", err)
	case errors.Is(err, custom.ErrInvalid):
		return route.Error(http.StatusUnprocessableEntity, "%v", err)
	case errors.Is(err, custom.ErrTaken), errors.Is(err, custom.ErrReadOnly), errors.Is(err, custom.ErrBroken):
		return route.Error(http.StatusConflict, "%v", err)
	}
	return err
}

// request is a call on the caller's own agents.
type request struct {
	*http.Request
	w       http.ResponseWriter
	user    string
	library *custom.Library
}

func (r request) list() error {
	entries, err := r.library.List(r.Context(), r.user)
	if err != nil {
		return err
	}
	answer := agentList{Agents: []agent{}}
	for _, entry := range entries {
		answer.Agents = append(answer.Agents, describe(entry))
	}
	return route.Respond(r.w, http.StatusOK, answer)
}

func (r request) check() error {
	name, err := custom.ParseName(r.URL.Query().Get("name"))
	if err != nil {
		return err
	}
	available, err := r.library.Available(r.Context(), r.user, name)
	if err != nil {
		return err
	}
	return route.Respond(r.w, http.StatusOK, availability{Available: available, Name: name})
}

func (r request) create() error {
	var body change
	if err := route.Decode(r.Request, &body); err != nil {
		return err
	}
	name, err := custom.ParseName(body.Name)
	if err != nil {
		return err
	}
	var definition custom.Definition
	body.apply(&definition)
	entry, err := r.library.Create(r.Context(), r.user, name, definition)
	if err != nil {
		return err
	}
	return route.Respond(r.w, http.StatusCreated, describe(entry))
}

func (r request) get() error {
	name, err := custom.ParseName(r.PathValue("name"))
	if err != nil {
		return err
	}
	entry, err := r.library.Get(r.Context(), r.user, name)
	if err != nil {
		return err
	}
	return route.Respond(r.w, http.StatusOK, describe(entry))
}

func (r request) update() error {
	name, err := custom.ParseName(r.PathValue("name"))
	if err != nil {
		return err
	}
	var body struct {
		change
		// Expected is what the caller has read of the fields that it changes.
		Expected change `json:"expected"`
	}
	if err := route.Decode(r.Request, &body); err != nil {
		return err
	}
	entry, err := r.library.Update(r.Context(), r.user, name, func(stored *custom.Definition) error {
		if !body.Expected.holdsFor(*stored) {
			return route.Error(http.StatusPreconditionFailed, "the agent has been changed since you read it")
		}
		body.apply(stored)
		return nil
	})
	if err != nil {
		return err
	}
	return route.Respond(r.w, http.StatusOK, describe(entry))
}

func (r request) delete() error {
	name, err := custom.ParseName(r.PathValue("name"))
	if err != nil {
		return err
	}
	if err := r.library.Delete(r.Context(), r.user, name); err != nil {
		return err
	}
	r.w.WriteHeader(http.StatusNoContent)
	return nil
}
