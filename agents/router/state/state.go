// Package state declares the records that the router stores, and the few methods of each table. Each
// part of the router lists the tables that it needs in a Tx of its own, which Parley's store satisfies.
package state

import (
	"errors"

	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

// ErrNotFound is returned by a look-up whose record must exist.
var ErrNotFound = errors.New("not found")

// API stands for the platform in the place of a session that is held over HTTP. The account is its user.
const API channels.Platform = "api"

// Operator is the user of the HTTP API who holds the admin token, and so no issued one.
const Operator = "default"

// APIPerson returns the id that a user of the HTTP API has as a speaker.
func APIPerson(user string) string { return string(API) + ":" + user }

// APIUsers are those who hold a token for the HTTP API.
type APIUsers interface {
	// Rank returns [ErrNotFound] for a user who has no token.
	Rank(user string) (scope.Rank, error)
}

// Peers reaches the nodes of a cluster, if and when the transaction commits. Only a node may use it.
type Peers interface {
	// Wake has some node look at a session, which has work for someone of that rank. The function that
	// it returns is to be called after the commit, since that node may be this one.
	Wake(session.ID, scope.Rank) (committed func(), err error)
	// Tell reaches every node that is listening, this one included.
	Tell(topic string, body []byte) error
}
