package grants

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/tools/mcp/oauth"
	"parley/internal/oauthtest"
	"parley/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a database in which Ann has connected a service.
type fixture struct {
	*testing.T
	double *oauthtest.Service
	path   string
	first  oauth.Tokens
}

func newFixture(t *testing.T, adjust func(*state.Grant, *oauth.Tokens)) (fixture, tokens) {
	t.Parallel()
	f := fixture{T: t, double: oauthtest.New(t, oauthtest.Options{}), path: filepath.Join(t.TempDir(), "parley.db")}
	f.first = f.double.Grant(t, oauth.Settings{}, "ann")
	own, record := f.node(), state.Grant{Person: "ann", Service: "notes", URL: f.double.URL(), Version: "first"}
	adjust(&record, &f.first)
	var err error
	record.Sealed, err = own.vault.Seal(record.Label(), f.first)
	must(t, err)
	must(t, txn.Update(t.Context(), own.store, func(tx Tx) error { return tx.Grants().Put(record) }))
	return f, own
}

// node shares nothing with another but the database.
func (f fixture) node() tokens {
	db, err := store.Open(f.Context(), f.path)
	must(f.T, err)
	f.Cleanup(func() { must(f.T, db.Close()) })
	vault := oauth.Vault{Key: func() (string, error) { return "key", nil }}
	return tokens{db.ForRouter(), vault, oauth.Service{Name: "notes", URL: f.double.URL()}, "ann", slog.New(slog.DiscardHandler)}
}

func (f fixture) revoke(own tokens) (left int) {
	left, err := Grants{DB: &txn.DB{Store: own.store}, OAuth: setup.OAuth{Vault: own.vault}, Logger: own.logger}.Revoke(f.Context())
	must(f.T, err)
	return left
}

func due(_ *state.Grant, g *oauth.Tokens)     { g.RefreshAt = time.Now() }
func expired(_ *state.Grant, g *oauth.Tokens) { g.RefreshAt, g.Expires = time.Now(), time.Now() }

func TestNodesRefreshAnExpiredTokenOnce(t *testing.T) {
	f, own := newFixture(t, expired)
	nodes := []tokens{own, f.node(), f.node()}
	var asking sync.WaitGroup
	for i := range 12 {
		asking.Go(func() {
			if token, err := nodes[i%3].Token(t.Context(), ""); err != nil || token == f.first.AccessToken {
				t.Errorf("got %q, %v", token, err)
			}
		})
	}
	asking.Wait()
	if counts := f.double.Counts(); counts.Refreshes != 1 {
		t.Errorf("got %+v", counts)
	}
}

func TestATokenIsRefreshedAheadAndServesThroughAnOutage(t *testing.T) {
	f, own := newFixture(t, due)
	for _, down := range []bool{true, false} {
		f.double.SetDown(down)
		if token, err := own.Token(t.Context(), ""); err != nil || (token == f.first.AccessToken) != down {
			t.Errorf("with the provider down being %v: %q, %v", down, token, err)
		}
	}
}

func TestADeadNodesLeaseRunsOut(t *testing.T) {
	var ends time.Time
	_, own := newFixture(t, func(record *state.Grant, grant *oauth.Tokens) {
		expired(record, grant)
		ends = time.Now().Add(200 * time.Millisecond)
		record.RenewingUntil = ends
	})
	if _, err := own.Token(t.Context(), ""); err != nil || time.Now().Before(ends) {
		t.Errorf("%s before the lease's end: %v", time.Until(ends), err)
	}
}

// ending ends Ann's grant after the first change, which is that of the lease.
type ending struct {
	txn.Store
	once sync.Once
}

func (e *ending) Update(ctx context.Context, change func(txn.Tx) error) error {
	err := e.Store.Update(ctx, change)
	e.once.Do(func() { err = errors.Join(err, end(ctx, e.Store)) })
	return err
}

func end(ctx context.Context, db txn.Store) error {
	return txn.Update(ctx, db, func(tx Tx) error {
		_, err := tx.Grants().End("ann", "")
		return err
	})
}

func TestARefreshDoesNotBringBackAnEndedGrant(t *testing.T) {
	f, own := newFixture(t, expired)
	own.store = &ending{Store: own.store}
	if token, err := own.Token(t.Context(), ""); !errors.Is(err, oauth.ErrUnauthorized) {
		t.Errorf("got %q, %v", token, err)
	}
	f.double.SetDown(true)
	if left := f.revoke(own); left != 2 {
		t.Errorf("%d revocations wait, want those of the old tokens and the new", left)
	}
}

func TestARevocationIsTriedAgain(t *testing.T) {
	f, own := newFixture(t, due)
	must(t, end(t.Context(), own.store))
	f.double.SetDown(true)
	f.revoke(own)
	f.double.SetDown(false)
	if left := f.revoke(own); left != 1 {
		t.Fatalf("before it is due again, %d are left", left)
	}
	must(t, txn.Update(t.Context(), own.store, func(tx Tx) error {
		pending, err := tx.Revocations().List()
		pending[0].Due = time.Now()
		return errors.Join(err, tx.Revocations().Put(pending[0]))
	}))
	if left := f.revoke(own); left != 0 || f.double.Counts().Revocations != 1 {
		t.Errorf("%d are left: %+v", left, f.double.Counts())
	}
}
