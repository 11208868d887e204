package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// The ways in which a client proves itself (RFC 7591).
const (
	asPublic = "none"
	inHeader = "client_secret_basic"
	inBody   = "client_secret_post"
)

// Client is the gateway as a provider knows it.
type Client struct {
	Provider    Provider `json:"provider"`
	ID          string   `json:"id"`
	Secret      string   `json:"secret,omitempty"`
	RedirectURL string   `json:"redirectUrl"`
	// AuthMethod is empty if the provider has not said.
	AuthMethod string `json:"authMethod,omitempty"`
	// Registered says that it was not configured, and Expires is zero if its secret lasts.
	Registered bool      `json:"registered,omitempty"`
	Expires    time.Time `json:"expires,omitzero"`

	// These shape a refresh. They are not stored, so that undoing a setting undoes them.
	omitResource, repeatScopes bool
}

// Client returns the configured client, or else the one that was registered before if it still
// serves, or else a new one.
func (s Service) Client(ctx context.Context, p Provider, redirectURL string, before Client) (Client, error) {
	if s.ClientID != "" {
		return Client{Provider: p, ID: s.ClientID, Secret: s.ClientSecret, RedirectURL: redirectURL, AuthMethod: p.prefers(inHeader, inBody)}, nil
	}
	was := before.Provider
	fits := before.Registered && before.RedirectURL == redirectURL && was.Issuer == p.Issuer && was.TokenURL == p.TokenURL &&
		// A provider may hold a client to the scopes that it registered with.
		!slices.ContainsFunc(p.Scopes, func(scope string) bool { return !slices.Contains(was.Scopes, scope) }) &&
		(before.Expires.IsZero() || time.Until(before.Expires) > time.Hour)
	if before.Provider = p; fits && !before.forgotten(ctx) {
		return before, nil
	}
	return register(ctx, p, redirectURL)
}

func (p Provider) prefers(methods ...string) string {
	for _, method := range methods {
		if slices.Contains(p.AuthMethods, method) {
			return method
		}
	}
	return ""
}

// forgotten offers a code that cannot be valid, to see what the provider objects to. There is no
// other way to ask, and a browser that is sent there in an unknown client's name never comes back.
func (c Client) forgotten(ctx context.Context) bool {
	_, err := Attempt{Client: c, Verifier: oauth2.GenerateVerifier()}.exchange(ctx, rand.Text())
	return errors.Is(err, errUnknownClient)
}

func register(ctx context.Context, p Provider, redirectURL string) (Client, error) {
	asked := oauthex.ClientRegistrationMetadata{
		ClientName: "Parley", RedirectURIs: []string{redirectURL}, Scope: strings.Join(p.Scopes, " "), ApplicationType: "web",
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		TokenEndpointAuthMethod: cmp.Or(p.prefers(inBody, inHeader), asPublic),
	}
	if isLoopback(redirectURL) {
		asked.ApplicationType = "native" // the only kind that may have such an address
	}
	made, err := oauthex.RegisterClient(ctx, p.RegistrationURL, &asked, secretClient())
	if err != nil {
		// The library's error quotes the answer, which may hold a secret, from its first brace on.
		reason, _, _ := strings.Cut(err.Error(), "{")
		return Client{}, fmt.Errorf("the provider did not register a client (%.200s); make one there, and set oauth.clientId", strings.TrimSpace(reason))
	}
	return Client{
		Provider: p, ID: made.ClientID, Secret: made.ClientSecret, RedirectURL: redirectURL, Registered: true,
		AuthMethod: cmp.Or(made.TokenEndpointAuthMethod, asked.TokenEndpointAuthMethod), Expires: made.ClientSecretExpiresAt,
	}, nil
}

// Following returns the client as it is configured now. It does not take on another resource: some
// providers would renew a grant for that one, and hand out a token that the person never consented to.
func (c Client) Following(settings Settings) Client {
	c.omitResource = settings.OmitResource || c.Provider.Resource == ""
	c.repeatScopes = c.omitResource || settings.Resource != ""
	if !c.Registered && c.ID == settings.ClientID {
		c.Secret = settings.ClientSecret
	}
	return c
}

func (c Client) authStyle() oauth2.AuthStyle {
	switch {
	case c.Secret == "" || c.AuthMethod == inBody || c.AuthMethod == asPublic:
		return oauth2.AuthStyleInParams
	case c.AuthMethod == inHeader:
		return oauth2.AuthStyleInHeader
	default:
		return oauth2.AuthStyleAutoDetect
	}
}

func (c Client) config() *oauth2.Config {
	return &oauth2.Config{
		ClientID: c.ID, ClientSecret: c.Secret, RedirectURL: c.RedirectURL, Scopes: c.Provider.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: c.Provider.AuthorizationURL, TokenURL: c.Provider.TokenURL, AuthStyle: c.authStyle()},
	}
}
