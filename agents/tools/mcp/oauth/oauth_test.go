package oauth_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"parley/agents/tools/mcp/oauth"
	"parley/internal/oauthtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachKindOfProviderGrantsRenewsAndRevokes(t *testing.T) {
	t.Parallel()
	configured := oauth.Settings{ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret}
	for name, c := range map[string]struct {
		options  oauthtest.Options
		settings oauth.Settings
		explicit bool
		revoked  error
	}{
		"registration":      {},
		"OpenID Connect":    {options: oauthtest.Options{OpenID: true}},
		"a public client":   {options: oauthtest.Options{Metadata: map[string]any{"token_endpoint_auth_methods_supported": []string{"none"}}}},
		"a configured one":  {options: oauthtest.Options{NoRegistration: true}, settings: configured},
		"no metadata":       {options: oauthtest.Options{Legacy: true}, revoked: oauth.ErrNoRevocation},
		"unusable metadata": {options: oauthtest.Options{Metadata: map[string]any{"issuer": "other"}}, settings: configured, explicit: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			double := oauthtest.New(t, c.options)
			if at := double.Issuer(); c.explicit {
				c.settings.AuthorizationURL, c.settings.TokenURL, c.settings.RevocationURL = at+"/authorize", at+"/token", at+"/revoke"
			}
			grant, err := double.Grant(t, c.settings, "ann").Refresh(t.Context())
			must(t, err)
			if err := grant.Revoke(t.Context()); !errors.Is(err, c.revoked) {
				t.Fatalf("revoking: %v", err)
			}
			if _, err = grant.Refresh(t.Context()); errors.Is(err, oauth.ErrEnded) != (c.revoked == nil) {
				t.Errorf("a refresh after the revocation: %v", err)
			}
		})
	}
}

func TestAnUnfitProviderIsRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	for want, metadata := range map[string]map[string]any{
		"does not match issuer": {"issuer": "https://other.invalid"},
		"S256":                  {"code_challenge_methods_supported": []string{"plain"}},
		"HTTPS":                 {"token_endpoint": "http://provider.invalid/token"},
		"in the clear":          {"revocation_endpoint": "http://provider.invalid/revoke"},
		"set oauth.clientId":    {"registration_endpoint": ""},
	} {
		_, err := oauth.Service{URL: oauthtest.New(t, oauthtest.Options{Metadata: metadata}).URL()}.Discover(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAClientIsRegisteredAgainOnlyIfItNoLongerServes(t *testing.T) {
	t.Parallel()
	double := oauthtest.New(t, oauthtest.Options{})
	service := oauth.Service{URL: double.URL()}
	provider, err := service.Discover(t.Context())
	must(t, err)
	var client oauth.Client
	step := func(redirectURL string, want int) {
		t.Helper()
		client, err = service.Client(t.Context(), provider, redirectURL, client)
		if got := double.Counts().Registrations; err != nil || got != want {
			t.Fatalf("%d registrations, want %d: %v", got, want, err)
		}
	}
	step("https://one.invalid/", 1)
	step("https://one.invalid/", 1)
	step("https://two.invalid/", 2)
	double.ForgetClients()
	step("https://two.invalid/", 3)
	double.SetDown(true)
	step("https://two.invalid/", 3)
}

func TestAWrongClientSecretEndsNoGrantAndIsNotRepeated(t *testing.T) {
	t.Parallel()
	settings := oauth.Settings{ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret}
	grant := oauthtest.New(t, oauthtest.Options{}).Grant(t, settings, "ann")
	grant.Client = grant.Client.Following(oauth.Settings{ClientID: oauthtest.ClientID, ClientSecret: "mistyped"})
	_, err := grant.Refresh(t.Context())
	if err == nil || errors.Is(err, oauth.ErrEnded) || strings.Contains(err.Error(), grant.RefreshToken) {
		t.Errorf("got %v", err)
	}
	grant.Client = grant.Client.Following(settings)
	_, err = grant.Refresh(t.Context())
	must(t, err)
}

func TestARefreshIsNeverForAnotherResourceThanWasConsentedTo(t *testing.T) {
	t.Parallel()
	double := oauthtest.New(t, oauthtest.Options{})
	grant := double.Grant(t, oauth.Settings{}, "ann")
	grant.Client = grant.Client.Following(oauth.Settings{Resource: "api://payroll"})
	grant, err := grant.Refresh(t.Context())
	must(t, err)
	double.ActLikeEntra("api://payroll")
	if _, err := grant.Refresh(t.Context()); !errors.Is(err, oauth.ErrResource) || errors.Is(err, oauth.ErrEnded) {
		t.Errorf("got %v", err)
	}
}

func TestAnAnswerWithoutThePromisedIssuerIsRefused(t *testing.T) {
	t.Parallel()
	attempt := oauth.Attempt{Client: oauth.Client{Provider: oauth.Provider{Issuer: "https://provider.invalid", NamesItself: true}}}
	if _, err := attempt.Finish(t.Context(), url.Values{"error": {"access_denied"}}); err == nil || errors.Is(err, oauth.ErrDeclined) {
		t.Errorf("got %v", err)
	}
}

func TestASecretOpensOnlyWithItsKeyLabelAndKind(t *testing.T) {
	t.Parallel()
	vault := func(key string) oauth.Vault { return oauth.Vault{Key: func() (string, error) { return key, nil }} }
	label := oauth.Label{Person: "ann", Service: "notes", URL: "https://one.invalid"}
	sealed, err := vault("right").Seal(label, oauth.Tokens{AccessToken: "token"})
	must(t, err)
	var grant oauth.Tokens
	if must(t, vault("right").Open(label, sealed, &grant)); grant.AccessToken != "token" {
		t.Errorf("got %+v", grant)
	}
	for what, err := range map[string]error{
		"key":     vault("wrong").Open(label, sealed, &grant),
		"person":  vault("right").Open(oauth.Label{Person: "bob", Service: label.Service, URL: label.URL}, sealed, &grant),
		"service": vault("right").Open(oauth.Label{Person: label.Person, Service: "mail", URL: label.URL}, sealed, &grant),
		"URL":     vault("right").Open(oauth.Label{Person: label.Person, Service: label.Service}, sealed, &grant),
		"kind":    vault("right").Open(label, sealed, &oauth.Attempt{}),
		"length":  vault("right").Open(label, sealed[:3], &grant),
	} {
		if !errors.Is(err, oauth.ErrWrongKey) {
			t.Errorf("with another %s: %v", what, err)
		}
	}
}

type fixedToken string

func (f fixedToken) Token(context.Context, string) (string, error) { return string(f), nil }
func (fixedToken) Want(context.Context, []string) error            { return nil }

// trickle answers with a text, a byte at a time.
type trickle string

func (text trickle) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.OneByteReader(strings.NewReader(string(text))))}, nil
}

func get(t *testing.T, transport http.RoundTripper, address string) (string, error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(response.Body)
	return string(text), errors.Join(err, response.Body.Close())
}

func TestAnEchoedTokenIsMaskedHoweverItArrives(t *testing.T) {
	t.Parallel()
	service, long := oauth.Service{URL: "https://server.invalid/mcp"}, strings.Repeat("0123456789", 450)
	for _, c := range [][3]string{
		{"abc/def&", `abc/def&, aabc\/def&, abc/def\u0026 and abc/de`, `********, a********, ******** and abc/de`},
		{"x" + long, "[x" + long + "]", "[********" + long[3999:] + "]"},
	} {
		if got, err := get(t, service.Transport(trickle(c[1]), fixedToken(c[0])), service.URL); err != nil || got != c[2] {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestATokenDoesNotFollowARedirectToAnotherHost(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other host was asked") }))
	defer other.Close()
	server := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer server.Close()
	_, err := get(t, oauth.Service{URL: server.URL}.Transport(http.DefaultTransport, fixedToken("a-token")), server.URL)
	if !strings.Contains(fmt.Sprint(err), "another host") {
		t.Errorf("got %v", err)
	}
}
