package connectors

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"parley/agents/router/state"
	"parley/internal/connector"
	"parley/internal/connector/link"
	"parley/internal/gateway"
	"parley/internal/store"
	"parley/internal/web/route"
)

const handshakeTimeout = 10 * time.Second

func (h handlers) pair(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	var asked link.PairRequest
	if err := route.Decode(r, &asked); err != nil {
		return err
	}
	cfg := h.running.Config()
	request := connector.PairRequest{Code: asked.Code, Name: asked.Name, Links: cfg.Sessions.IdentityLinks, Reserved: gateway.ReservedNames(cfg)}
	var paired link.Paired
	err := h.running.Store.Update(r.Context(), func(tx store.Tx) error {
		connector, credential, err := connector.Pair(tx, request, time.Now())
		paired = link.Paired{Owner: connector.Owner, Credential: credential}
		return err
	})
	switch {
	case errors.Is(err, connector.ErrBadCode):
		return route.Error(http.StatusUnauthorized, "%v", err)
	case errors.Is(err, link.ErrBadName):
		return route.Error(http.StatusUnprocessableEntity, "%v", err)
	case errors.Is(err, connector.ErrNameTaken), errors.Is(err, connector.ErrTooMany):
		return route.Error(http.StatusConflict, "%v", err)
	case err != nil:
		return err
	}
	h.running.Logger.Info("a connector is paired", "connector", asked.Name, "owner", paired.Owner)
	return route.Respond(w, http.StatusCreated, paired)
}

func (h handlers) dialIn(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	credential := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	connector, err := store.Read(r.Context(), h.running.Store, func(tx store.Tx) (store.Connector, error) {
		return connector.Identify(tx, credential)
	})
	switch {
	case errors.Is(err, state.ErrNotFound):
		return route.Error(http.StatusUnauthorized, "no connector has this credential")
	case err != nil:
		return err
	case !websocket.IsWebSocketUpgrade(r):
		return route.Error(http.StatusBadRequest, "this is a WebSocket; a proxy in front of the gateway has to pass on the Upgrade and Connection headers")
	case !slices.Contains(websocket.Subprotocols(r), link.Protocol):
		return route.Error(http.StatusBadRequest, "the gateway speaks %s; install its version of parley", link.Protocol)
	}
	var refusal error
	upgrader := websocket.Upgrader{
		Subprotocols: []string{link.Protocol}, HandshakeTimeout: handshakeTimeout,
		Error: func(_ http.ResponseWriter, _ *http.Request, status int, reason error) {
			refusal = route.Error(status, "%v", reason)
		},
	}
	if socket, err := upgrader.Upgrade(hijackable{w}, r, nil); err == nil {
		h.running.Connectors.Take(socket, connector)
	}
	return refusal // after any other failure the connection is gone
}

// hijackable is for the websocket library, which does not look through a writer's wrappers.
type hijackable struct{ http.ResponseWriter }

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return http.NewResponseController(h.ResponseWriter).Hijack()
}
