// Package operator serves what only the operator may see: the accounts' health, pairings, verdicts,
// spending, every session's log, the playground and the metrics.
package operator

import (
	_ "embed" // the OpenAPI document
	"net/http"
	"strconv"

	"parley/agents/router/jobs"
	"parley/internal/gateway"
	"parley/internal/web/route"
)

// OpenAPI describes the routes.
//
//go:embed openapi.yaml
var OpenAPI []byte

const (
	usualRows = 100
	maxRows   = 1000
	// maxSaying keeps the playground's entries, which each answer holds, to a few megabytes.
	maxSaying = 32 << 10
)

type api struct{ *gateway.Gateway }

// Routes returns the operator's routes, and /readyz, which is open.
func Routes(running *gateway.Gateway) []route.Route {
	a := api{running}
	routes := []route.Route{
		{Method: http.MethodGet, Path: "/metrics", Handle: a.metrics},
		{Method: http.MethodGet, Path: "/api/operator/channels", Handle: a.channels},
		{Method: http.MethodGet, Path: "/api/operator/config", Handle: a.config},
		{Method: http.MethodGet, Path: "/api/operator/rooms", Handle: a.rooms},
		{Method: http.MethodGet, Path: "/api/operator/standing-approvals", Handle: a.standing},
		{Method: http.MethodDelete, Path: "/api/operator/standing-approvals/{id}", Handle: a.revokeStanding},
		{Method: http.MethodGet, Path: "/api/operator/pairings", Handle: a.pairings},
		{Method: http.MethodPost, Path: "/api/operator/pairings", Handle: a.approve},
		{Method: http.MethodDelete, Path: "/api/operator/pairings/{person}", Handle: a.revoke},
		{Method: http.MethodGet, Path: "/api/operator/messages", Handle: a.messages},
		{Method: http.MethodGet, Path: "/api/operator/questions", Handle: a.questions},
		{Method: http.MethodGet, Path: "/api/operator/questions/export", Handle: a.exportQuestions},
		{Method: http.MethodPost, Path: "/api/operator/questions/close", Handle: a.closeQuestions},
		{Method: http.MethodGet, Path: "/api/operator/knowledge", Handle: a.knowledge},
		{Method: http.MethodPost, Path: "/api/operator/lessons", Handle: a.teach},
		{Method: http.MethodPut, Path: "/api/operator/lessons/{id}", Handle: a.teach},
		{Method: http.MethodDelete, Path: "/api/operator/lessons/{id}", Handle: a.removeLesson},
		{Method: http.MethodGet, Path: "/api/operator/schedules", Handle: a.schedules},
		{Method: http.MethodPost, Path: "/api/operator/schedules/{id}/run", Handle: a.changeSchedule((*jobs.Jobs).Request)},
		{Method: http.MethodPost, Path: "/api/operator/schedules/{id}/pause", Handle: a.changeSchedule((*jobs.Jobs).Pause)},
		{Method: http.MethodPost, Path: "/api/operator/schedules/{id}/resume", Handle: a.changeSchedule((*jobs.Jobs).Resume)},
		{Method: http.MethodDelete, Path: "/api/operator/schedules/{id}", Handle: a.changeSchedule((*jobs.Jobs).Remove)},
		{Method: http.MethodGet, Path: "/api/operator/usage", Handle: a.usage},
		{Method: http.MethodGet, Path: "/api/operator/sessions", Handle: a.sessions},
		{Method: http.MethodGet, Path: "/api/operator/sessions/{id}", Handle: a.session},
		{Method: http.MethodGet, Path: "/api/operator/sessions/{id}/requests/{seq}", Handle: a.request},
		{Method: http.MethodPost, Path: "/api/operator/sessions/{id}/fork", Handle: a.fork},
		{Method: http.MethodGet, Path: "/api/operator/playground", Handle: a.playground},
		{Method: http.MethodDelete, Path: "/api/operator/playground", Handle: a.resetPlayground},
		{Method: http.MethodPost, Path: "/api/operator/playground/messages", Handle: a.say, MaxBody: maxSaying},
	}
	for i := range routes {
		routes[i].OperatorOnly = true
	}
	return append(routes, route.Route{Method: http.MethodGet, Path: "/readyz", Open: true, Handle: a.ready})
}

func (a api) metrics(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	a.Metrics.ServeHTTP(w, r)
	return nil
}

// count reads a query parameter that says how many of something are wanted.
func count(r *http.Request, name string, usual, most int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return usual, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, route.Error(http.StatusUnprocessableEntity, "%s must be a number from 1 to %d", name, most)
	}
	return n, nil
}

// views never returns nil, which JSON would write as null.
func views[Record, View any](records []Record, view func(Record) View) []View {
	all := make([]View, len(records))
	for i, record := range records {
		all[i] = view(record)
	}
	return all
}
