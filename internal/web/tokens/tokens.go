// Package tokens issues API tokens to users other than the operator, and knows them again.
package tokens

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/internal/connector"
	"parley/internal/store"
	"parley/internal/web/route"
	"parley/scope"
)

// The errors that whoever asked can mend.
var (
	ErrInvalid = errors.New("no token can be issued")
	ErrNoToken = errors.New("that user has no token")
)

// A user's name is also a folder's. With no colon, it is never the id of a person in chat.
var userPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`) })

// Holder is a user who has a token.
type Holder struct {
	User string `json:"user"`
	Rank string `json:"rank"`
}

// Issued is a new token, which cannot be shown again.
type Issued struct {
	Holder
	Token string `json:"token"`
}

// Issue makes a user's token, which ends their earlier one. No rank means guest.
func Issue(ctx context.Context, db *store.Store, to Holder) (Issued, error) {
	user := store.APIUser{Name: strings.ToLower(to.User)}
	switch {
	case !userPattern().MatchString(to.User):
		return Issued{}, fmt.Errorf("%w: a user's name is up to 64 letters, digits, - and _, and starts with a letter or digit", ErrInvalid)
	case user.Name == route.OperatorUser:
		return Issued{}, fmt.Errorf("%w: the user %s has the admin token, which `parley token show` prints", ErrInvalid, user.Name)
	}
	switch strings.ToLower(to.Rank) {
	case "", scope.Guest.String():
	case scope.Member.String():
		user.Rank = scope.Member
	case scope.Admin.String():
		user.Rank = scope.Admin
	default:
		return Issued{}, fmt.Errorf("%w: the rank is guest, member or admin", ErrInvalid)
	}
	token := rand.Text()
	return Issued{holder(user), token}, db.Tokens().Put(ctx, user, hash(token))
}

// Revoke ends a user's token, whereupon the gateway stops their runs. Their agents and threads stay.
// Their connectors go, since whoever had the token could have paired them.
func Revoke(ctx context.Context, db *store.Store, user string) error {
	user = strings.ToLower(user)
	if err := db.Tokens().Remove(ctx, user); errors.Is(err, state.ErrNotFound) {
		return ErrNoToken
	} else if err != nil {
		return err
	}
	return txn.Update(ctx, db.ForRouter(), connector.Owner{state.APIPerson(user)}.RemoveAll)
}

// Holders returns all who have a token, by name.
func Holders(ctx context.Context, db *store.Store) ([]Holder, error) {
	users, err := db.Tokens().Users(ctx)
	holders := make([]Holder, len(users))
	for i, user := range users {
		holders[i] = holder(user)
	}
	return holders, err
}

// Identify returns whose token it is. The time that the search takes depends on the hash alone.
func Identify(ctx context.Context, db *store.Store, token string) (caller route.Caller, known bool, err error) {
	user, err := db.Tokens().Holder(ctx, hash(token))
	if errors.Is(err, state.ErrNotFound) {
		return caller, false, nil
	}
	return route.Caller{User: user.Name, Rank: user.Rank}, err == nil, err
}

func holder(user store.APIUser) Holder { return Holder{User: user.Name, Rank: user.Rank.String()} }

// hash needs no salt or stretching, since a token is 128 random bits.
func hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}
