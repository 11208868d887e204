package operator

import (
	"errors"
	"net/http"
	"time"

	"parley/agents/router"
	"parley/channels"
	"parley/internal/web/route"
)

const whileReconnecting = "Parley keeps trying. If this lasts, check the network and any proxy, and run `parley doctor`."

type accountHealth struct {
	Account channels.Account      `json:"account"`
	State   router.AccountState   `json:"state"`
	Since   time.Time             `json:"since"`
	Bot     string                `json:"bot,omitempty"`
	Error   string                `json:"error,omitempty"`
	ErrorAt time.Time             `json:"error_at,omitzero"`
	Shards  []router.AccountState `json:"shards,omitempty"`
	Remedy  string                `json:"remedy,omitempty"`
}

func (a api) channels(w http.ResponseWriter, _ *http.Request, _ route.Caller) error {
	return route.Respond(w, http.StatusOK, views(a.Router.Health(), func(h router.AccountHealth) accountHealth {
		view := accountHealth{Account: h.Account, State: h.State, Since: h.Since, Bot: h.BotName, ErrorAt: h.LastErrorAt, Shards: h.Shards}
		if fatal, ok := errors.AsType[*channels.FatalError](h.LastError); ok {
			h.LastError, view.Remedy = fatal.Err, fatal.Remedy
		} else if h.State == router.Reconnecting {
			view.Remedy = whileReconnecting
		}
		if h.LastError != nil {
			view.Error = a.Logger.Mask(h.LastError.Error())
		}
		return view
	}))
}

type configState struct {
	Refused     string    `json:"refused,omitempty"`
	Since       time.Time `json:"refused_at,omitzero"`
	NeedRestart []string  `json:"needs_restart,omitempty"`
}

func (a api) config(w http.ResponseWriter, _ *http.Request, _ route.Caller) error {
	return route.Respond(w, http.StatusOK, configState(a.FileState()))
}
