package oauthtest

import (
	"net/http"
	"net/url"
	"testing"

	"parley/agents/tools/mcp/oauth"
)

// Grant goes through a sign-in as an account, with no gateway.
func (s *Service) Grant(t *testing.T, settings oauth.Settings, account string) oauth.Tokens {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	service := oauth.Service{URL: s.URL(), Settings: settings}
	provider, err := service.Discover(t.Context())
	must(err)
	client, err := service.Client(t.Context(), provider, "https://gateway.invalid/callback", oauth.Client{})
	must(err)
	attempt, address := service.Begin(client, "state")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"&account="+url.QueryEscape(account), nil)
	must(err)
	response, err := s.provider.Client().Transport.RoundTrip(request)
	must(err)
	must(response.Body.Close())
	callback, err := response.Location()
	must(err)
	grant, err := attempt.Finish(t.Context(), callback.Query())
	must(err)
	return grant
}
