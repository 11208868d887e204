package operator

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/grants"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/internal/config"
	"parley/internal/store"
	"parley/internal/web/route"
	"parley/scope"
)

type pairings struct {
	Requests []pairingRequest `json:"requests"`
	People   []pairedPerson   `json:"people"`
}

type pairingRequest struct {
	Code    string    `json:"code"`
	Person  string    `json:"person"`
	Name    string    `json:"name"`
	Expires time.Time `json:"expires"`
}

type pairedPerson struct {
	Person  string `json:"person"`
	Name    string `json:"name"`
	Rank    string `json:"rank"`
	Blocked bool   `json:"blocked"`
	// ConfigRank is the one that they have without their pairing, by the setting AdmittedBy.
	ConfigRank string `json:"config_rank,omitempty"`
	AdmittedBy string `json:"admitted_by,omitempty"`
}

func (a api) viewPerson(p state.Person) pairedPerson {
	view := pairedPerson{Person: p.ID, Name: p.Name, Rank: p.Rank.String(), Blocked: p.Blocked}
	if rank, setting := admission(a.Config(), p.ID); setting != "" {
		view.ConfigRank, view.AdmittedBy = rank.String(), setting
	}
	return view
}

// admission returns the setting that lets a person in without a pairing. Only their platform knows their roles.
func admission(cfg *config.Config, id string) (rank scope.Rank, setting string) {
	ids := gate.Roster{Links: cfg.Sessions.IdentityLinks}.IDs(id)
	names := func(list []rules.Principal) bool {
		return slices.ContainsFunc(list, func(p rules.Principal) bool { return slices.Contains(ids, p.String()) })
	}
	switch {
	case names(cfg.Access.Admins):
		return scope.Admin, "access.admins"
	case names(cfg.Access.Members):
		return scope.Member, "access.members"
	case names(cfg.Access.Moderators):
		return scope.Member, "access.moderators"
	}
	platform, user, _ := strings.Cut(id, ":")
	for _, account := range cfg.Accounts {
		switch {
		case string(account.ID.Platform) != platform:
		case slices.Contains(account.Rules.AllowFrom, user):
			return scope.Member, "allowFrom"
		case account.Rules.DMPolicy == rules.DMOpen:
			setting = "dmPolicy: open"
		}
	}
	return scope.Guest, setting
}

func (a api) pairings(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	found, err := store.Read(r.Context(), a.Store, func(tx store.Tx) (pairings, error) {
		waiting, err := tx.Pairings().List(time.Now())
		if err != nil {
			return pairings{}, err
		}
		people, err := tx.People().List()
		return pairings{views(waiting, func(p state.Pairing) pairingRequest { return pairingRequest(p) }), views(people, a.viewPerson)}, err
	})
	if err != nil {
		return err
	}
	return route.Respond(w, http.StatusOK, found)
}

func rankNamed(name string, allowed ...scope.Rank) (scope.Rank, error) {
	if at := slices.IndexFunc(allowed, func(rank scope.Rank) bool { return rank.String() == name }); at >= 0 {
		return allowed[at], nil
	}
	return scope.Guest, route.Error(http.StatusUnprocessableEntity, "rank must be one of %v", allowed)
}

func (a api) approve(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	var body struct {
		Code string `json:"code"`
		Rank string `json:"rank"`
	}
	if err := route.Decode(r, &body); err != nil {
		return err
	}
	rank, err := rankNamed(cmp.Or(body.Rank, scope.Member.String()), scope.Member, scope.Admin)
	if err != nil {
		return err
	}
	var person state.Person
	if err = a.Store.Update(r.Context(), func(tx store.Tx) (err error) {
		person, err = gate.ApprovePairing(tx, a.Config().Platforms, body.Code, rank, time.Now())
		return err
	}); errors.Is(err, state.ErrNotFound) {
		return route.Error(http.StatusNotFound, "no request has that code: a code works once and for an hour")
	} else if err != nil {
		return err
	}
	return route.Respond(w, http.StatusOK, a.viewPerson(person))
}

func (a api) revoke(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	id, links := r.PathValue("person"), a.Config().Sessions.IdentityLinks
	if err := a.Store.Update(r.Context(), func(tx store.Tx) error {
		waiting, err := tx.Pairings().List(time.Now())
		if err != nil {
			return err
		}
		person, err := tx.People().Get(id)
		if err != nil {
			return err
		}
		if person.Rank == scope.Guest && !slices.ContainsFunc(waiting, func(p state.Pairing) bool { return p.Person == id }) {
			return route.Error(http.StatusNotFound, "%s is neither paired nor waiting; a rank from the config is changed there", id)
		}
		if person.Rank > scope.Guest {
			if _, err := grants.End(tx, gate.Roster{Links: links}.IDs(id), ""); err != nil {
				return err
			}
		}
		person.Rank = scope.Guest
		return errors.Join(tx.Pairings().Remove(id), tx.People().Put(person))
	}); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
