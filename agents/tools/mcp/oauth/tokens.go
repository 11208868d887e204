package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// refreshAhead is how long before its end a token is replaced, unless that is over half its life.
const refreshAhead = time.Minute

var (
	// ErrEnded says that a provider will not renew a grant. Any other failure may pass.
	ErrEnded = errors.New("the provider has ended the authorization")
	// ErrNoRevocation says that a provider offers no way to give a grant back.
	ErrNoRevocation = errors.New("the provider has no revocation endpoint")
	// ErrResource says that a provider does not accept the resource parameter.
	ErrResource = errors.New("the provider refuses the resource parameter (invalid_target, AADSTS9010010); in the server's config, " +
		"set oauth.resource to false and list oauth.scopes, or set it to the provider's name for the server and connect again")

	errUnknownClient = errors.New("the provider does not accept the client")
)

// Tokens are one person's, with all that is needed to renew and revoke them.
type Tokens struct {
	Client       Client `json:"client"`
	AccessToken  string `json:"accessToken"`
	RefreshToken string `json:"refreshToken,omitempty"`
	// Both are zero if the provider has not said when the access token ends.
	RefreshAt time.Time `json:"refreshAt,omitzero"`
	Expires   time.Time `json:"expires,omitzero"`
}

func newTokens(client Client, token *oauth2.Token, err error) (Tokens, error) {
	if err != nil {
		return Tokens{}, classify(client, err)
	}
	grant := Tokens{Client: client, AccessToken: token.AccessToken, RefreshToken: token.RefreshToken, Expires: token.Expiry}
	if !token.Expiry.IsZero() {
		grant.RefreshAt = token.Expiry.Add(-min(refreshAhead, max(time.Until(token.Expiry)/2, 0)))
	}
	return grant, nil
}

// refusesResource knows RFC 8707's code, and Microsoft Entra's for a resource that does not match the
// scopes or is not supported.
func refusesResource(code, description string) bool {
	return code == "invalid_target" || strings.Contains(description, "AADSTS9010010") || strings.Contains(description, "AADSTS901002:")
}

// classify repeats nothing of an answer but its status and code, since the rest may echo a secret.
func classify(client Client, err error) error {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return fmt.Errorf("get a token from the provider: %w", withoutURL(err))
	}
	switch status, code := refusal.Response.StatusCode, refusal.ErrorCode; {
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return fmt.Errorf("the provider answered %d", status)
	case refusesResource(code, refusal.ErrorDescription):
		return ErrResource
	case code == "invalid_grant", code == "bad_refresh_token", code == "invalid_refresh_token": // the last two are GitHub's and Slack's
		return ErrEnded
	case code != "invalid_client" && code != "unauthorized_client":
		return fmt.Errorf("the provider answered %d %.40q", status, code)
	case client.Registered:
		return fmt.Errorf("%w: %w", ErrEnded, errUnknownClient)
	default: // a mistake in the config must not cost everyone their grant
		return fmt.Errorf("%w; check oauth.clientId and oauth.clientSecret", errUnknownClient)
	}
}

// Due reports whether the access token should be replaced.
func (g Tokens) Due() bool { return !g.RefreshAt.IsZero() && !time.Now().Before(g.RefreshAt) }

// Expired reports whether the access token has ended.
func (g Tokens) Expired() bool { return !g.Expires.IsZero() && !time.Now().Before(g.Expires) }

// Refresh returns the grant with new tokens. The old refresh token may not work again.
func (g Tokens) Refresh(ctx context.Context) (Tokens, error) {
	if g.RefreshToken == "" {
		return Tokens{}, ErrEnded
	}
	// oauth2.Config cannot add the resource to a refresh, and this one lets the grant type be set.
	request := clientcredentials.Config{
		ClientID: g.Client.ID, ClientSecret: g.Client.Secret, TokenURL: g.Client.Provider.TokenURL, AuthStyle: g.Client.authStyle(),
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.RefreshToken}},
	}
	if !g.Client.omitResource {
		request.EndpointParams.Set("resource", g.Client.Provider.Resource)
	}
	// Entra needs them to tell whom the token is for. Others may have granted fewer, and would refuse.
	if g.Client.repeatScopes {
		request.Scopes = g.Client.Provider.Scopes
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, secretClient()))
	return newTokens(g.Client, token, err)
}

// Revoke gives the tokens back (RFC 7009).
func (g Tokens) Revoke(ctx context.Context) error {
	if g.Client.Provider.RevocationURL == "" {
		return ErrNoRevocation
	}
	if g.RefreshToken == "" {
		return g.Client.revoke(ctx, g.AccessToken, "access_token")
	}
	err := g.Client.revoke(ctx, g.RefreshToken, "refresh_token")
	if err == nil {
		_ = g.Client.revoke(ctx, g.AccessToken, "access_token") // most have done that already, and some cannot
	}
	return err
}

func (c Client) revoke(ctx context.Context, token, kind string) error {
	form := url.Values{"token": {token}, "token_type_hint": {kind}}
	inParams := c.authStyle() == oauth2.AuthStyleInParams
	if inParams {
		if form.Set("client_id", c.ID); c.Secret != "" {
			form.Set("client_secret", c.Secret)
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Provider.RevocationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if !inParams {
		request.SetBasicAuth(url.QueryEscape(c.ID), url.QueryEscape(c.Secret))
	}
	response, err := secretClient().Do(request)
	if err != nil {
		return fmt.Errorf("reach the provider: %w", withoutURL(err))
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("the provider answered %d", response.StatusCode)
	}
	return cmp.Or(err, response.Body.Close())
}
