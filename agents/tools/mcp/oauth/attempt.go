package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

// ErrDeclined says that the person did not consent.
var ErrDeclined = errors.New("consent was not given")

// Attempt is what has to be kept while a person is at the provider.
type Attempt struct {
	Client   Client `json:"client"`
	Verifier string `json:"verifier"`
}

// Begin returns the address at which a person consents. The callback will carry state.
func (s Service) Begin(client Client, state string) (attempt Attempt, address string) {
	attempt = Attempt{Client: client, Verifier: oauth2.GenerateVerifier()}
	options := client.Provider.resourceParam()
	for name, value := range s.AuthorizationParams {
		options = append(options, oauth2.SetAuthURLParam(name, value))
	}
	return attempt, client.config().AuthCodeURL(state, append(options, oauth2.S256ChallengeOption(attempt.Verifier))...)
}

func (p Provider) resourceParam() []oauth2.AuthCodeOption {
	if p.Resource == "" {
		return nil
	}
	return []oauth2.AuthCodeOption{oauth2.SetAuthURLParam("resource", p.Resource)}
}

// OwnParams are the parameters that [Settings.AuthorizationParams] may not set.
func OwnParams() []string {
	return []string{"client_id", "code_challenge", "code_challenge_method", "redirect_uri", "resource", "response_mode", "response_type", "scope", "state"}
}

// Finish takes the query of the callback, whose state the caller has checked.
func (a Attempt) Finish(ctx context.Context, callback url.Values) (Tokens, error) {
	provider, issuer := a.Client.Provider, callback.Get("iss")
	// Otherwise one provider could have another's code sent to itself.
	if issuer == "" && provider.NamesItself ||
		issuer != "" && provider.Issuer != "" && strings.TrimSuffix(issuer, "/") != strings.TrimSuffix(provider.Issuer, "/") {
		return Tokens{}, fmt.Errorf("the answer came from %.100q, not from the provider %s", issuer, provider.Issuer)
	}
	switch code := callback.Get("error"); {
	case refusesResource(code, callback.Get("error_description")):
		return Tokens{}, ErrResource
	case code == "access_denied":
		return Tokens{}, ErrDeclined
	case code != "":
		return Tokens{}, fmt.Errorf("the provider answered %.60q: %.200q", code, callback.Get("error_description"))
	case callback.Get("code") == "":
		return Tokens{}, errors.New("the provider sent no code")
	}
	return a.exchange(ctx, callback.Get("code"))
}

func (a Attempt) exchange(ctx context.Context, code string) (Tokens, error) {
	token, err := a.Client.config().Exchange(context.WithValue(ctx, oauth2.HTTPClient, secretClient()), code,
		append(a.Client.Provider.resourceParam(), oauth2.VerifierOption(a.Verifier))...)
	return newTokens(a.Client, token, err)
}
