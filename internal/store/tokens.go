package store

import (
	"context"
	"time"

	"parley/agents/router/state"
	"parley/scope"
)

// APIUser is someone who holds an issued token.
type APIUser struct {
	Name string
	Rank scope.Rank
}

// Tokens are the hashes of the issued tokens, one for each user, and of the console's cookies.
type Tokens struct{ store *Store }

// Tokens returns the store's tokens.
func (s *Store) Tokens() Tokens { return Tokens{s} }

func scanAPIUser(r row) (user APIUser, err error) {
	err = r.Scan(&user.Name, &user.Rank)
	return user, err
}

// Put replaces the user's token and rank.
func (k Tokens) Put(ctx context.Context, user APIUser, hash []byte) error {
	return k.store.writer.do(ctx, func(t tx) error {
		return t.exec(`INSERT INTO api_tokens (holder, rank, hash) VALUES (?1, ?2, ?3) ON CONFLICT (holder) DO UPDATE SET rank = ?2, hash = ?3`,
			user.Name, user.Rank, hash)
	})
}

// Remove ends a user's token, or returns [state.ErrNotFound]. Their grants end too, since the name may go to someone else.
func (k Tokens) Remove(ctx context.Context, user string) error {
	return k.store.writer.do(ctx, func(t tx) error {
		if _, err := (grants{t}).End(state.APIPerson(user), ""); err != nil {
			return err
		}
		// Files that were kept when their thread was deleted are the operator's from here on.
		if err := t.exec(`DELETE FROM uploads WHERE owner = ? AND NOT EXISTS (SELECT 1 FROM sessions WHERE folder = uploads.folder)`, user); err != nil {
			return err
		}
		return orNotFound(t.change(`DELETE FROM api_tokens WHERE holder = ?`, user))
	})
}

// Holder returns the user whose token has this hash, or [state.ErrNotFound].
func (k Tokens) Holder(ctx context.Context, hash []byte) (APIUser, error) {
	return lookUp(ctx, k.store, func(t tx) (APIUser, error) {
		return one(t, scanAPIUser, `SELECT holder, rank FROM api_tokens WHERE hash = ?`, hash)
	})
}

// Users returns all who hold a token, by name.
func (k Tokens) Users(ctx context.Context) ([]APIUser, error) {
	return lookUp(ctx, k.store, func(t tx) ([]APIUser, error) {
		return all(t, scanAPIUser, `SELECT holder, rank FROM api_tokens ORDER BY holder`)
	})
}

// SignIn records a console's cookie, and forgets all but the newest hundred.
func (k Tokens) SignIn(ctx context.Context, hash []byte, expires time.Time) error {
	return k.store.writer.do(ctx, func(t tx) error {
		if err := t.exec(`DELETE FROM sign_ins WHERE hash NOT IN (SELECT hash FROM sign_ins ORDER BY expires DESC LIMIT 99)`); err != nil {
			return err
		}
		return t.exec(`INSERT INTO sign_ins (hash, expires) VALUES (?, ?)`, hash, expires.UnixMilli())
	})
}

// SignedIn reports whether a cookie holds at that time.
func (k Tokens) SignedIn(ctx context.Context, hash []byte, now time.Time) (bool, error) {
	return lookUp(ctx, k.store, func(t tx) (bool, error) {
		return one(t, column[bool], `SELECT EXISTS (SELECT 1 FROM sign_ins WHERE hash = ? AND expires > ?)`, hash, now.UnixMilli())
	})
}

// SignOut forgets a cookie.
func (k Tokens) SignOut(ctx context.Context, hash []byte) error {
	return k.store.writer.do(ctx, func(t tx) error { return t.exec(`DELETE FROM sign_ins WHERE hash = ?`, hash) })
}

type apiUsers struct{ tx }

func (t apiUsers) Rank(user string) (scope.Rank, error) {
	if user == state.Operator {
		return scope.Admin, nil
	}
	return one(t.tx, column[scope.Rank], `SELECT rank FROM api_tokens WHERE holder = ?`, user)
}
