package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// Provider is a service's authorization server.
type Provider struct {
	// Issuer is empty if the settings name the endpoints and no issuer.
	Issuer string `json:"issuer,omitempty"`
	// NamesItself says that every callback carries the issuer (RFC 9207).
	NamesItself      bool   `json:"namesItself,omitempty"`
	AuthorizationURL string `json:"authorizationUrl"`
	TokenURL         string `json:"tokenUrl"`
	RegistrationURL  string `json:"registrationUrl,omitempty"`
	RevocationURL    string `json:"revocationUrl,omitempty"`
	// AuthMethods are the ways in which a client may prove itself.
	AuthMethods []string `json:"authMethods,omitempty"`
	// Resource is the server's name, to which its tokens are bound (RFC 8707). An empty one is not sent.
	Resource string   `json:"resource"`
	Scopes   []string `json:"scopes,omitempty"`
}

// Discover finds the service's provider.
func (s Service) Discover(ctx context.Context) (Provider, error) {
	challenge, err := s.challenge(ctx)
	if err != nil {
		return Provider{}, fmt.Errorf("reach the server: %w", err)
	}
	explicit := s.AuthorizationURL != "" && s.TokenURL != ""
	resource, err := s.describeResource(ctx, challenge["resource_metadata"])
	if err != nil && !explicit && s.Issuer == "" {
		return Provider{}, err
	}
	p := Provider{Issuer: s.Issuer, Scopes: s.Scopes}
	if !s.OmitResource {
		p.Resource = cmp.Or(s.Resource, resource.Resource)
		for _, offered := range [][]string{strings.Fields(challenge["scope"]), resource.ScopesSupported} {
			if len(p.Scopes) == 0 {
				p.Scopes = offered
			}
		}
	}
	if !explicit {
		if err := s.describeProvider(ctx, &p, resource.AuthorizationServers[0]); err != nil {
			return Provider{}, err
		}
	}
	p.AuthorizationURL, p.TokenURL = cmp.Or(s.AuthorizationURL, p.AuthorizationURL), cmp.Or(s.TokenURL, p.TokenURL)
	p.RegistrationURL, p.RevocationURL = cmp.Or(s.RegistrationURL, p.RegistrationURL), cmp.Or(s.RevocationURL, p.RevocationURL)
	switch {
	case p.AuthorizationURL == "" || p.TokenURL == "":
		return Provider{}, errors.New("the provider names no endpoints; set oauth.authorizationUrl and oauth.tokenUrl")
	case p.RegistrationURL == "" && s.ClientID == "":
		return Provider{}, errors.New("the provider registers no clients by itself; make one there, and set oauth.clientId")
	}
	return p, nil
}

// challenge returns what the server says to a request without a token.
func (s Service) challenge(ctx context.Context) (map[string]string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"ping"}`))
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := s.discoveryClient().Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	_ = response.Body.Close() // only the header matters
	if response.StatusCode >= http.StatusInternalServerError {
		return nil, fmt.Errorf("it answered %d", response.StatusCode)
	}
	return bearerChallenge(response), nil
}

func bearerChallenge(response *http.Response) map[string]string {
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate")) // a garbled one is as good as none
	for _, challenge := range challenges {
		if challenge.Scheme == "bearer" {
			return challenge.Params
		}
	}
	return nil
}

// withoutURL leaves out an address, whose query may hold a key.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// describeResource reads the server's metadata (RFC 9728). Where there is none, and beside an error,
// it returns what the protocol's version of 2025-03-26 assumes: the server is its own provider.
func (s Service) describeResource(ctx context.Context, named string) (*oauthex.ProtectedResourceMetadata, error) {
	server, _ := url.Parse(s.URL) // the challenge has reached it
	origin := server.Scheme + "://" + server.Host
	whole, path := origin+server.EscapedPath(), strings.TrimSuffix(server.EscapedPath(), "/")
	assumed := &oauthex.ProtectedResourceMetadata{Resource: whole, AuthorizationServers: []string{origin}}
	const wellKnown = "/.well-known/oauth-protected-resource"
	places := slices.Compact([]string{origin + wellKnown + path, origin + wellKnown})
	if named != "" {
		if err := s.checkNamed(named); err != nil {
			return assumed, fmt.Errorf("the address of the server's metadata %w", err)
		}
		places = slices.Compact(slices.Insert(places, 0, named))
	}
	var first error
	for _, place := range places {
		// Servers differ in how much of their address they call their name.
		for _, name := range slices.Compact([]string{whole, s.URL, origin + path, origin + path + "/", origin, origin + "/"}) {
			found, err := oauthex.GetProtectedResourceMetadata(ctx, place, name, s.discoveryClient())
			if err == nil && len(found.AuthorizationServers) > 0 {
				return found, nil
			} else if _, unreachable := errors.AsType[*url.Error](err); unreachable {
				return assumed, fmt.Errorf("read the server's metadata: %w", err)
			}
			first = cmp.Or(first, err, errors.New("it names no provider"))
		}
	}
	if named != "" {
		return assumed, fmt.Errorf("read the server's metadata: %w", first)
	}
	return assumed, nil
}

// describeProvider reads a provider's metadata (RFC 8414, or else OpenID Connect's).
func (s Service) describeProvider(ctx context.Context, p *Provider, named string) error {
	issuer := strings.TrimSuffix(cmp.Or(s.Issuer, named), "/")
	if err := s.checkNamed(issuer); err != nil {
		return fmt.Errorf("the provider %s %w", issuer, err)
	}
	meta, err := auth.GetAuthServerMetadata(ctx, issuer, s.discoveryClient())
	switch {
	case err != nil:
		return fmt.Errorf("read the provider's metadata: %w; to do without it, set oauth.authorizationUrl and oauth.tokenUrl", err)
	case meta == nil:
		meta = &oauthex.AuthServerMeta{
			Issuer: issuer, AuthorizationEndpoint: issuer + "/authorize", TokenEndpoint: issuer + "/token", RegistrationEndpoint: issuer + "/register",
		}
	case !slices.Contains(meta.CodeChallengeMethodsSupported, "S256"):
		return errors.New("the provider does not offer PKCE with S256")
	}
	for _, endpoint := range []string{meta.AuthorizationEndpoint, meta.TokenEndpoint, meta.RegistrationEndpoint, meta.RevocationEndpoint} {
		if err := s.checkNamed(endpoint); endpoint != "" && err != nil {
			return fmt.Errorf("the provider's endpoint %s %w", endpoint, err)
		}
	}
	p.Issuer, p.NamesItself, p.AuthMethods = meta.Issuer, meta.AuthorizationResponseIssParameterSupported, meta.TokenEndpointAuthMethodsSupported
	p.AuthorizationURL, p.TokenURL = meta.AuthorizationEndpoint, meta.TokenEndpoint
	p.RegistrationURL, p.RevocationURL = meta.RegistrationEndpoint, meta.RevocationEndpoint
	// Some providers give a refresh token only for this scope. Asked for alone, it would displace their default ones.
	const offline = "offline_access"
	if len(s.Scopes) == 0 && len(p.Scopes) > 0 && slices.Contains(meta.ScopesSupported, offline) {
		p.Widen(offline)
	}
	return nil
}

// Widen adds scopes to those that are asked for.
func (p *Provider) Widen(scopes ...string) {
	for _, scope := range scopes {
		if !slices.Contains(p.Scopes, scope) {
			p.Scopes = append(slices.Clip(p.Scopes), scope)
		}
	}
}
