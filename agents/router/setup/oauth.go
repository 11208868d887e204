package setup

import (
	"context"
	"strings"

	"parley/agents/router/state"
	"parley/agents/tools"
	"parley/agents/tools/mcp/oauth"
)

// OAuth is the services that act as the person who asks.
type OAuth struct {
	Services []Service
	Vault    oauth.Vault
	// BaseURL is where a browser reaches the gateway, without a slash at its end.
	BaseURL string
}

// Service is one that each person connects for themselves.
type Service struct {
	oauth.Service
	Server PersonalServer
}

// PersonalServer has a session for each person.
type PersonalServer interface {
	// Prefix is how its tools' names begin.
	Prefix() string
	// Tools returns those of the session that goes by key, which it opens with the tokens if need be.
	// If these will not do, its error is [oauth.ErrUnauthorized], and that of a tool a [tools.ConsentError].
	Tools(ctx context.Context, asker tools.Asker, key string, tokens oauth.TokenSource) ([]tools.Tool, error)
}

// Service returns the service of that name, in any letter case.
func (o OAuth) Service(name string) (Service, bool) {
	return find(o.Services, func(service Service) bool { return strings.EqualFold(service.Name, name) })
}

// GrantStatus says whether a stored grant is of use.
type GrantStatus string

// What may have become of a grant.
const (
	Usable      GrantStatus = "connected"
	ServiceGone GrantStatus = "service-removed"
	URLChanged  GrantStatus = "url-changed"
	WrongKey    GrantStatus = "wrong-key"
)

// StatusOf asks no provider.
func (o OAuth) StatusOf(grant state.Grant) GrantStatus {
	switch service, known := o.Service(grant.Service); {
	case !known || service.Name != grant.Service:
		return ServiceGone
	case service.URL != grant.URL:
		return URLChanged
	case o.Vault.Open(grant.Label(), grant.Sealed, &oauth.Tokens{}) != nil:
		return WrongKey
	default:
		return Usable
	}
}
