package operator

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"parley/agents/router/state"
	"parley/channels"
	"parley/internal/store"
	"parley/internal/web/route"
)

// names finds what people call rooms and each other, within one view. A name that is not known is "".
type names struct {
	store.Tx
	rooms []store.Room
	// err is the first failure of a look-up.
	err error
}

func readNamed[Body any](ctx context.Context, db *store.Store, read func(*names) (Body, error)) (Body, error) {
	return store.Read(ctx, db, func(tx store.Tx) (Body, error) {
		n := &names{Tx: tx}
		n.rooms, n.err = tx.Directory().Rooms()
		body, err := read(n)
		return body, cmp.Or(err, n.err)
	})
}

func respondNamed[Body any](a api, w http.ResponseWriter, r *http.Request, read func(*names) (Body, error)) error {
	body, err := readNamed(r.Context(), a.Store, read)
	if err != nil {
		return err
	}
	return route.Respond(w, http.StatusOK, body)
}

func (a api) rooms(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	return respondNamed(a, w, r, func(n *names) ([]store.Room, error) { return append([]store.Room{}, n.rooms...), nil })
}

func (n *names) person(id string) string {
	if user, overHTTP := strings.CutPrefix(id, state.APIPerson("")); user == state.Operator && overHTTP {
		return "The operator"
	} else if overHTTP {
		return "API user " + user
	} else if _, rank, plays := strings.Cut(id, ":playground-"); plays {
		return "Playground " + rank
	}
	name, err := n.Directory().PersonName(id)
	n.err = cmp.Or(n.err, err)
	return name
}

// place returns the name of a place's room.
func (n *names) place(p channels.Place) string {
	if p.Direct || p.Account.Platform == state.API {
		return ""
	}
	home, err := n.Places().Home(p)
	n.err = cmp.Or(n.err, err)
	for _, room := range n.rooms {
		if room.Place.Account.Platform == p.Account.Platform && room.Place.Chat == home.Chat && room.Name != "" {
			return room.Name
		}
	}
	return ""
}

// room names one as spending does, such as "telegram:-100".
func (n *names) room(key string) string {
	platform, rest, _ := strings.Cut(key, ":")
	chat, _, _ := strings.Cut(rest, ":")
	switch {
	case key == state.APIPerson(state.Operator):
		return "The console"
	case platform == string(state.API):
		return n.person(key)
	case chat == "playground":
		return "The playground"
	}
	return n.place(channels.Place{Account: channels.Account{Platform: channels.Platform(platform)}, Chat: chat})
}

// chat returns the id of the room that has this id or name, or else a name that holds it.
func (n *names) chat(typed string) string {
	var partly string
	for _, room := range n.rooms {
		if room.Place.Chat == typed || strings.EqualFold(room.Name, typed) {
			return room.Place.Chat
		} else if partly == "" && strings.Contains(strings.ToLower(room.Name), strings.ToLower(typed)) {
			partly = room.Place.Chat
		}
	}
	return cmp.Or(partly, typed)
}
