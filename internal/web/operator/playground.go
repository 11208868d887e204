package operator

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"parley/channels"
	"parley/internal/playground"
	"parley/internal/web/route"
	"parley/scope"
)

// longestPoll is under the 30 s after which many proxies give up on an answer.
const longestPoll = 25 * time.Second

type playgroundView struct {
	Version  int64              `json:"version"`
	Accounts []channels.Account `json:"accounts"`
	Entries  []playground.Entry `json:"entries"`
}

func (a api) playground(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	after, err := strconv.ParseInt(cmp.Or(r.URL.Query().Get("after"), "0"), 10, 64)
	if err != nil {
		return route.Error(http.StatusUnprocessableEntity, "after must be the version of an earlier answer")
	}
	ctx, cancel := context.WithTimeout(r.Context(), longestPoll)
	defer cancel()
	version, entries := a.Playground.Entries(ctx, after)
	return route.Respond(w, http.StatusOK, playgroundView{Version: version, Accounts: a.Playground.Accounts(), Entries: entries})
}

func (a api) resetPlayground(w http.ResponseWriter, _ *http.Request, _ route.Caller) error {
	if err := a.Playground.Reset(); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (a api) say(w http.ResponseWriter, r *http.Request, _ route.Caller) (err error) {
	var body struct {
		playground.Saying
		RankName string `json:"rank"`
	}
	if err := route.Decode(r, &body); err != nil {
		return err
	}
	if body.Rank, err = rankNamed(cmp.Or(body.RankName, scope.Guest.String()), scope.Guest, scope.Member, scope.Admin); err != nil {
		return err
	}
	body.Key = r.Header.Get("Idempotency-Key")
	entry, err := a.Playground.Say(r.Context(), body.Saying)
	if errors.Is(err, playground.ErrUnsayable) {
		return route.Error(http.StatusUnprocessableEntity, "%v", err)
	} else if err != nil {
		return err
	}
	return route.Respond(w, http.StatusCreated, entry)
}
