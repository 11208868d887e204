package store

import (
	"errors"
	"testing"
	"time"

	"parley/agents/router/state"
	"parley/agents/session"
)

func TestALinkToAnArtifactExpires(t *testing.T) {
	t.Parallel()
	link := state.Link{Secret: "secret", Expires: time.Now()}
	must(t, open(t, newPath(t)).Update(t.Context(), func(tx Tx) error {
		if err := errors.Join(
			tx.Sessions().Add(state.Session{ID: "s"}),
			tx.Artifacts().Add("s", session.Artifact{Path: "a/page.html", Content: []byte("<p>")}),
			tx.Artifacts().SetLink("s", "a/page.html", link),
		); err != nil {
			return err
		}
		if _, err := tx.Artifacts().Linked(link.Secret, link.Expires); !errors.Is(err, state.ErrNotFound) {
			t.Errorf("an expired link gives %v", err)
		}
		_, err := tx.Artifacts().Linked(link.Secret, link.Expires.Add(-time.Second))
		return err
	}))
}
