// Package hooks lets CI and monitoring wake an agent.
package hooks

import (
	_ "embed" // the OpenAPI document
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"parley/agents/router/jobs"
	"parley/heartbeat"
	"parley/internal/gateway"
	"parley/internal/web/route"
	"parley/internal/webhook"
	"parley/scope"
)

// OpenAPI describes the route.
//
//go:embed openapi.yaml
var OpenAPI []byte

// Routes returns that for an admin's token, and that of the config's hooks.
func Routes(running *gateway.Gateway) []route.Route {
	const maxPayload = 2 << 20
	return []route.Route{
		{Method: http.MethodPost, Path: "/api/hooks/{agent}", Handle: trigger{running}.handle},
		{Method: http.MethodPost, Path: "/hooks/{id}", Open: true, MaxBody: maxPayload, Handle: trigger{running}.deliver},
	}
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
	// Ignored says that the hook's filter has not passed it.
	Ignored bool `json:"ignored,omitempty"`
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
	return t.run(w, r, jobs.Hook{
		Agent: r.PathValue("agent"), Key: r.Header.Get("Idempotency-Key"), Text: body.Text,
		Target: body.Channel, AccountID: body.AccountID, To: string(body.To),
	})
}

func (t trigger) deliver(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	all := t.running.Config().Hooks
	at := slices.IndexFunc(all, func(hook webhook.Settings) bool { return hook.ID == r.PathValue("id") })
	if at < 0 {
		return route.Error(http.StatusNotFound, "the config has no hook of that id")
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	hook := all[at]
	d, err := hook.Open(r.Header, body)
	switch {
	case err != nil:
		return route.Error(http.StatusUnauthorized, "%v", err)
	case !d.Payload.IsJSON():
		return route.Error(http.StatusUnprocessableEntity, "the body is not JSON")
	case hook.Verify == webhook.GitHub && d.Event == "ping", !d.Payload.Passes(hook.When):
		return route.Respond(w, http.StatusAccepted, hookAccepted{Ignored: true})
	}
	call := jobs.Hook{
		Name: hook.ID, Agent: hook.Agent, Key: d.Key, RepeatsWithin: d.RepeatsWithin, Prompt: hook.Prompt, Text: d.Payload.Fill(hook.Message),
		Target: hook.Target, AccountID: hook.AccountID, To: hook.To, Model: hook.Model,
	}
	if hook.Prompt != "" {
		call.Text = strings.TrimSpace(fmt.Sprintf("%.64s %s", d.Event, d.Payload.Lean()))
	}
	return t.run(w, r, call)
}

func (t trigger) run(w http.ResponseWriter, r *http.Request, hook jobs.Hook) error {
	switch id, fresh, err := t.running.Router.Jobs().Trigger(r.Context(), hook); {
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
