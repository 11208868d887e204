package grants

import (
	"context"
	"errors"
	"time"

	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/tools/mcp/oauth"
)

const (
	revocationPoll = time.Minute
	// The wait doubles from revocationPoll, so the last try is after some 17 hours.
	maxRevocationTries = 11
)

// End takes away a person's grant for a service, or all their grants if service is empty. No token
// of theirs is used from then on, and their providers are told afterwards.
// It goes by all of their ids, since some grants may be older than the link between those.
func End(c Change, ids []string, service string) (all []state.Grant, err error) {
	c.Signal(Ended)
	for _, id := range ids {
		ended, err := c.Grants().End(id, service)
		if err != nil {
			return nil, err
		}
		all = append(all, ended...)
	}
	return all, nil
}

// Ended has a grant's provider told without delay.
const Ended txn.Signal = "grant ended"

// KeepRevoking tells providers of ended grants, until ctx ends. It has to look, since another process may end one.
func (g Grants) KeepRevoking(ctx context.Context) {
	g.DB.Repeat(ctx, Ended, func() time.Duration {
		if _, err := g.Revoke(ctx); err != nil && ctx.Err() == nil {
			g.Logger.Warn("could not revoke ended grants", "error", err)
		}
		return revocationPoll
	})
}

// Revoke makes the revocations that are due, and returns how many are left for later. To make one
// twice does no harm.
func (g Grants) Revoke(ctx context.Context) (left int, err error) {
	pending, err := txn.Read(ctx, g.DB, func(tx Tx) ([]state.Revocation, error) { return tx.Revocations().List() })
	for _, revocation := range pending {
		if time.Now().Before(revocation.Due) {
			left++
			continue
		}
		failure := revoke(ctx, g.OAuth, revocation.Grant)
		if ctx.Err() != nil {
			return left, ctx.Err()
		}
		revocation.Due = time.Now().Add(revocationPoll << revocation.Tries)
		revocation.Tries++
		again := failure != nil && revocation.Tries < maxRevocationTries && !errors.Is(failure, oauth.ErrNoRevocation)
		if failure != nil {
			g.Logger.Warn("a token is deleted here, but not revoked at its provider",
				"service", revocation.Service, "person", revocation.Person, "error", failure, "tryingAgain", again)
		}
		if again {
			left++
		}
		if err := txn.Update(ctx, g.DB, func(tx Tx) error {
			if again {
				return tx.Revocations().Put(revocation)
			}
			return tx.Revocations().Remove(revocation)
		}); err != nil {
			return left, err
		}
	}
	return left, err
}

func revoke(ctx context.Context, settings setup.OAuth, record state.Grant) error {
	var grant oauth.Tokens
	if err := settings.Vault.Open(record.Label(), record.Sealed, &grant); err != nil {
		return err
	}
	if service, known := settings.Service(record.Service); known && service.URL == record.URL {
		grant.Client = grant.Client.Following(service.Settings)
	}
	return grant.Revoke(ctx)
}
