// Package hooks lets CI and monitoring wake an agent.
package hooks

import (
	_ "embed" // the OpenAPI document
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"parley/agents/router/jobs"
	"parley/heartbeat"
	"parley/internal/gateway"
	"parley/internal/web/route"
	"parley/scope"
)

// OpenAPI describes the route.
//
//go:embed openapi.yaml
var OpenAPI []byte

// Routes returns the one route.
func Routes(running *gateway.Gateway) []route.Route {
	return []route.Route{{Method: http.MethodPost, Path: "/api/hooks/{agent}", Handle: trigger{running}.handle}}
}

type hookRequest struct {
	Text      string           `json:"text"`
	Channel   heartbeat.Target `json:"channel"`
	AccountID string           `json:"accountId"`
	To        chatID           `json:"to"`
}

// chatID may be written as a number, as some platforms' are.
type chatID string

func (id *chatID) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*id = chatID(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(id))
}

// mistake returns "" if there is none.
func (r hookRequest) mistake(platforms []string) string {
	switch onPlatform := slices.Contains(platforms, string(r.Channel)); {
	case strings.TrimSpace(r.Text) == "":
		return "text is missing"
	case r.Channel != "" && !slices.Contains(heartbeat.Targets(platforms), string(r.Channel)):
		return "channel must be one of " + strings.Join(heartbeat.Targets(platforms), ", ")
	case onPlatform != (r.To != ""):
		return "give both a platform as channel and a chat's id as to, or neither for the first admin's DM"
	default:
		return ""
	}
}

type hookAccepted struct {
	ID        string `json:"id"`
	Duplicate bool   `json:"duplicate"`
}

type trigger struct{ running *gateway.Gateway }

func (t trigger) handle(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
	if caller.Rank < scope.Admin {
		return route.Error(http.StatusForbidden, "a hook needs an admin's token")
	}
	var body hookRequest
	if err := route.Decode(r, &body); err != nil {
		return err
	}
	if mistake := body.mistake(t.running.Config().Platforms.Names()); mistake != "" {
		return route.Error(http.StatusUnprocessableEntity, "%s", mistake)
	}
	id, fresh, err := t.running.Router.Jobs().Trigger(r.Context(), jobs.Hook{
		Agent: r.PathValue("agent"), Key: r.Header.Get("Idempotency-Key"), Text: body.Text,
		Target: body.Channel, AccountID: body.AccountID, To: string(body.To),
	})
	switch {
	case err == nil:
		return route.Respond(w, http.StatusAccepted, hookAccepted{ID: id, Duplicate: !fresh})
	case errors.Is(err, jobs.ErrNoAgent):
		return route.Error(http.StatusNotFound, "%v", err)
	case errors.Is(err, jobs.ErrNoTarget):
		return route.Error(http.StatusUnprocessableEntity, "%v", err)
	case errors.Is(err, jobs.ErrTooManyHooks):
		w.Header().Set("Retry-After", "30")
		return route.Error(http.StatusTooManyRequests, "%v", err)
	default:
		return err
	}
}
