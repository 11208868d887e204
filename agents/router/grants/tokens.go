package grants

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/tools/mcp/oauth"
)

const (
	// renewalLease outlasts a refresh and the storing of its outcome. After it, its holder is taken for dead.
	renewalLease = 3 * oauth.Timeout
	renewalPoll  = 50 * time.Millisecond
	maxWanted    = 50
)

// tokens are the [oauth.TokenSource] of one person and service. They are read from the store for each
// request, so that what another node or process has done to them counts at once.
type tokens struct {
	store   txn.Store
	vault   oauth.Vault
	service oauth.Service
	person  string
	logger  *slog.Logger
}

func (g Grants) tokensOf(service oauth.Service, person string) tokens {
	return tokens{g.DB, g.OAuth.Vault, service, person, g.Logger.With("service", service.Name, "person", person)}
}

func (t tokens) read(ctx context.Context) (record state.Grant, grant oauth.Tokens, err error) {
	record, err = txn.Read(ctx, t.store, func(tx Tx) (state.Grant, error) { return tx.Grants().Get(t.person, t.service.Name) })
	if errors.Is(err, state.ErrNotFound) || err == nil && record.URL != t.service.URL {
		return record, grant, oauth.ErrUnauthorized
	} else if err != nil {
		return record, grant, err
	}
	err = t.vault.Open(oauth.Label{Person: t.person, Service: t.service.Name, URL: t.service.URL}, record.Sealed, &grant)
	if errors.Is(err, oauth.ErrWrongKey) { // it is kept, since the right key may come back
		t.logger.Warn("a stored token was encrypted with another key; put that key back, or have the person connect again")
		err = oauth.ErrUnauthorized
	}
	grant.Client = grant.Client.Following(t.service.Settings)
	return record, grant, err
}

func (t tokens) Token(ctx context.Context, refused string) (string, error) {
	for waited := false; ; waited = true {
		record, grant, err := t.read(ctx)
		if err != nil {
			return "", err
		}
		usable := grant.AccessToken != refused && !grant.Expired()
		renewing := time.Now().Before(record.RenewingUntil)
		if usable && (waited || renewing || !grant.Due() || grant.RefreshToken == "") {
			return grant.AccessToken, nil
		}
		if !renewing {
			switch token, err := t.renew(ctx, record, grant); {
			case errors.Is(err, state.ErrNotFound): // someone else has changed it meanwhile
			case err != nil && usable && !errors.Is(err, oauth.ErrUnauthorized):
				return grant.AccessToken, nil
			default:
				return token, err
			}
		}
		if !txn.Sleep(ctx, renewalPoll) {
			return "", ctx.Err()
		}
	}
}

// renew takes the lease and refreshes. Once begun that is not cancelled: the provider may have
// replaced the refresh token, and the new one would be lost.
func (t tokens) renew(ctx context.Context, record state.Grant, grant oauth.Tokens) (string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewalLease)
	defer cancel()
	record.RenewingUntil = time.Now().Add(renewalLease)
	record, err := t.swap(ctx, record)
	if err != nil {
		return "", err
	}
	record.RenewingUntil = time.Time{}
	renewed, failure := grant.Refresh(ctx)
	switch {
	case errors.Is(failure, oauth.ErrEnded):
		t.logger.Info("the provider has ended an authorization")
		return "", errors.Join(oauth.ErrUnauthorized, txn.Update(ctx, t.store, func(tx Tx) error { return tx.Grants().Drop(record) }))
	case failure != nil:
		t.logger.Warn("could not renew a token", "error", failure)
		_, _ = t.swap(ctx, record) // the lease ends by itself too
		return "", fmt.Errorf("%w, and none could be had just now, so try again later: %w", oauth.ErrNoToken, failure)
	}
	if record.Sealed, err = t.vault.Seal(record.Label(), renewed); err != nil {
		return "", err
	}
	_, err = backoff.Retry(ctx, func() (struct{}, error) {
		_, err := t.swap(ctx, record)
		if errors.Is(err, state.ErrNotFound) {
			return struct{}{}, backoff.Permanent(errors.Join(err, t.disown(ctx, record)))
		}
		return struct{}{}, err
	})
	return renewed.AccessToken, err
}

// disown has tokens revoked whose grant ended while they were being fetched.
func (t tokens) disown(ctx context.Context, record state.Grant) error {
	return txn.Update(ctx, t.store, func(tx Tx) error {
		if _, err := tx.Grants().Get(t.person, t.service.Name); !errors.Is(err, state.ErrNotFound) {
			return err // at some providers a revocation would end the grant that has replaced it
		}
		record.Version = rand.Text()
		return tx.Revocations().Put(state.Revocation{Grant: record})
	})
}

func (t tokens) swap(ctx context.Context, record state.Grant) (state.Grant, error) {
	was := record.Version
	record.Version = rand.Text()
	return record, txn.Update(ctx, t.store, func(tx Tx) error { return tx.Grants().Swap(was, record) })
}

func (t tokens) Want(ctx context.Context, scopes []string) error {
	record, grant, err := t.read(ctx)
	if err != nil || time.Now().Before(record.RenewingUntil) {
		return err // a new version would keep the renewal from being stored
	}
	grant.Client.Provider.Widen(append(record.Wanted, scopes...)...)
	wanted := grant.Client.Provider.Scopes
	record.Wanted = wanted[:min(len(wanted), maxWanted)]
	if _, err = t.swap(ctx, record); errors.Is(err, state.ErrNotFound) {
		return nil
	}
	return err
}
