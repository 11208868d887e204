package operator

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"parley/agents"
	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/models"
	"parley/internal/threads"
	"parley/internal/web/route"
	"parley/scope"
)

type sessionRecord struct {
	ID      session.ID     `json:"id"`
	Agent   string         `json:"agent"`
	Place   channels.Place `json:"place,omitzero"`
	Owner   string         `json:"owner,omitempty"`
	Room    string         `json:"room,omitempty"`
	Parent  session.ID     `json:"parent,omitempty"`
	Created time.Time      `json:"created"`
	Updated time.Time      `json:"updated"`

	Title     string `json:"title,omitempty"`
	ThreadID  string `json:"thread_id,omitempty"`
	OwnerName string `json:"owner_name,omitempty"`
	RoomName  string `json:"room_name,omitempty"`
}

func (n *names) session(s state.Session) sessionRecord {
	view := viewSession(s)
	title, thread, err := threads.Name(n.Tx, s)
	view.Title, view.ThreadID, view.RoomName, n.err = title, thread, n.place(s.Place), cmp.Or(n.err, err)
	if s.Owner != "" {
		view.OwnerName = n.person(s.Owner)
	}
	return view
}

func viewSession(s state.Session) sessionRecord {
	return sessionRecord{ID: s.ID, Agent: s.Agent, Place: s.Place, Owner: s.Owner, Room: s.Room, Parent: s.Parent, Created: s.Created, Updated: s.Updated}
}

type sessionLog struct {
	Session sessionRecord   `json:"session"`
	Events  []session.Event `json:"events"`
}

func (a api) sessions(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	limit, err := count(r, "limit", usualRows, maxRows)
	if err != nil {
		return err
	}
	return respondNamed(a, w, r, func(n *names) ([]sessionRecord, error) {
		records, err := n.Sessions().List(state.SessionFilter{Limit: limit})
		return views(records, n.session), err
	})
}

// readLog returns the session that the path names.
func (a api) readLog(r *http.Request) (sessionLog, error) {
	return readNamed(r.Context(), a.Store, func(n *names) (sessionLog, error) {
		record, err := n.Sessions().Get(session.ID(r.PathValue("id")))
		if err != nil {
			return sessionLog{}, noSuchSession(err)
		}
		events, err := n.Sessions().Events(record.ID)
		return sessionLog{n.session(record), append([]session.Event{}, events...)}, err
	})
}

func noSuchSession(err error) error {
	if errors.Is(err, state.ErrNotFound) {
		return route.Error(http.StatusNotFound, "there is no such session")
	}
	return err
}

func (a api) session(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	log, err := a.readLog(r)
	if err != nil {
		return err
	}
	return route.Respond(w, http.StatusOK, log)
}

func (a api) request(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	log, err := a.readLog(r)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(log.Events, func(event session.Event) bool {
		_, starts := event.Data.(session.StepStart)
		return starts && strconv.FormatInt(event.Seq, 10) == r.PathValue("seq")
	})
	if at < 0 {
		return route.Error(http.StatusNotFound, "no step starts with that event")
	}
	body, err := agents.ReplayLast(log.Events[:at+1], models.Encoder)
	if err != nil {
		return route.Error(http.StatusConflict, "%v", err)
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body) // the client has left
	return nil
}

func (a api) fork(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	var body struct {
		At int64 `json:"at"`
	}
	if err := route.Decode(r, &body); err != nil {
		return err
	}
	log, err := a.readLog(r)
	if err != nil {
		return err
	}
	if body.At < 0 || body.At > int64(len(log.Events)) {
		return route.Error(http.StatusUnprocessableEntity, "the session has the events 1 to %d", len(log.Events))
	}
	fork, _, err := sessions.Fork(r.Context(), a.Router.DB(), a.Setup().Storage, log.Session.ID, body.At)
	if errors.Is(err, scope.ErrTooLargeToCopy) {
		return route.Error(http.StatusUnprocessableEntity, "%v", err)
	} else if err != nil {
		return noSuchSession(err)
	}
	return route.Respond(w, http.StatusCreated, viewSession(fork))
}
