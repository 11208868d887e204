// Package oauthtest is a loopback authorization server with an MCP server that it protects. It is
// as strict as the specifications allow.
package oauthtest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

// The client that is known without registration.
const (
	ClientID     = "configured-client"
	ClientSecret = "configured-client-secret"
)

// Options make a service differ from one that has all that the protocol asks for.
type Options struct {
	// Legacy has no metadata at all, and the MCP server is its own provider.
	Legacy bool
	// OpenID has the provider's metadata only where OpenID Connect puts it.
	OpenID         bool
	NoRegistration bool
	// Metadata is laid over the provider's.
	Metadata map[string]any
	// SignedIn is the account that consents if a request names none.
	SignedIn string
}

// Service is a provider and its MCP server.
type Service struct {
	provider *httptest.Server
	server   *httptest.Server
	options  Options

	mu   sync.Mutex
	down bool
	// entraName is empty unless the provider acts like Microsoft Entra.
	entraName string
	clients   map[string]client
	codes     map[string]*consent
	access    map[string]*consent
	refresh   map[string]*consent
	secrets   []string
	counts    Counts
}

// Counts say what a service has done.
type Counts struct {
	Registrations, Refreshes, Revocations int
	// Replays are refresh tokens that came again after they were spent.
	Replays int
	// Calls are the accounts that tools have run as, each with its tool.
	Calls []string
}

type client struct{ secret, redirectURL string }

// consent is what an account has allowed a client.
type consent struct {
	account, client, redirectURL, challenge string
	scopes                                  []string
	refreshToken                            string
	ended                                   bool
}

// New returns a service that ends with the test.
func New(t *testing.T, options Options) *Service {
	s := &Service{
		options: options, clients: map[string]client{ClientID: {secret: ClientSecret}}, secrets: []string{ClientSecret},
		codes: map[string]*consent{}, access: map[string]*consent{}, refresh: map[string]*consent{},
	}
	serverRoutes, providerRoutes := s.serverRoutes(), http.NewServeMux()
	s.server = httptest.NewUnstartedServer(serverRoutes)
	if s.provider = s.server; options.Legacy {
		providerRoutes = serverRoutes
	} else {
		s.provider = httptest.NewUnstartedServer(providerRoutes)
	}
	s.addProviderRoutes(providerRoutes)
	for _, server := range slices.Compact([]*httptest.Server{s.provider, s.server}) {
		server.Start()
		t.Cleanup(func() {
			server.CloseClientConnections()
			server.Close()
		})
	}
	return s
}

// URL is the MCP server's.
func (s *Service) URL() string { return s.server.URL + "/mcp" }

// Issuer is the provider's, and the base of /authorize, /token, /register and /revoke.
func (s *Service) Issuer() string { return s.provider.URL }

func (s *Service) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// SetDown makes the token and revocation endpoints fail, or work again.
func (s *Service) SetDown(down bool) { s.locked(func() { s.down = down }) }

// ActLikeEntra makes the provider know the server by another name than its URL. As Microsoft Entra
// does, it then takes that name or no resource at all, and needs the scopes with a refresh.
func (s *Service) ActLikeEntra(name string) { s.locked(func() { s.entraName = name }) }

const entraMismatch = "AADSTS9010010: the resource does not match the scopes."

func (s *Service) takesResource(params url.Values) bool {
	return params.Get("resource") == cmp.Or(s.entraName, s.URL()) || s.entraName != "" && !params.Has("resource")
}

// Counts returns them as they are now.
func (s *Service) Counts() (counts Counts) {
	s.locked(func() { counts = s.counts })
	return counts
}

// Secrets returns every token, verifier and client secret so far.
func (s *Service) Secrets() (secrets []string) {
	s.locked(func() { secrets = slices.Clone(s.secrets) })
	return secrets
}

// ExpireTokens ends all access tokens, whatever was said of their lifetime.
func (s *Service) ExpireTokens() { s.locked(func() { clear(s.access) }) }

// Withdraw ends what an account has allowed, as its owner can at the provider.
func (s *Service) Withdraw(account string) {
	s.locked(func() {
		for _, c := range s.refresh {
			c.ended = c.ended || c.account == account
		}
	})
}

// ForgetClients ends all registrations.
func (s *Service) ForgetClients() { s.locked(func() { clear(s.clients) }) }

func (s *Service) addProviderRoutes(routes *http.ServeMux) {
	handle := func(pattern string, handler http.HandlerFunc) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.locked(func() { handler(w, r) }) })
	}
	handle("GET /authorize", s.authorize)
	handle("POST /token", s.asClient(s.token))
	handle("POST /revoke", s.asClient(s.revoke))
	if !s.options.NoRegistration {
		handle("POST /register", s.register)
	}
	if s.options.OpenID {
		handle("GET /.well-known/openid-configuration", s.describe)
	} else if !s.options.Legacy {
		handle("GET /.well-known/oauth-authorization-server", s.describe)
	}
}

func answer(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has left
}

// refuse echoes the request, as a careless provider does.
func refuse(w http.ResponseWriter, r *http.Request, status int, code string) {
	answer(w, status, map[string]any{"error": code, "error_description": "you sent " + r.Form.Encode()})
}

func (s *Service) newSecret() string {
	s.secrets = append(s.secrets, "secret-"+rand.Text())
	return s.secrets[len(s.secrets)-1]
}

func (s *Service) describe(w http.ResponseWriter, _ *http.Request) {
	at := s.Issuer()
	metadata := map[string]any{
		"issuer": at, "authorization_endpoint": at + "/authorize", "token_endpoint": at + "/token", "revocation_endpoint": at + "/revoke",
		"code_challenge_methods_supported": []string{"S256"}, "token_endpoint_auth_methods_supported": []string{"client_secret_basic", "client_secret_post"},
		"authorization_response_iss_parameter_supported": true,
	}
	if !s.options.NoRegistration {
		metadata["registration_endpoint"] = at + "/register"
	}
	for key, value := range s.options.Metadata {
		metadata[key] = value
	}
	answer(w, http.StatusOK, metadata)
}

func (s *Service) register(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		RedirectURLs []string `json:"redirect_uris"`
		AuthMethod   string   `json:"token_endpoint_auth_method"`
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || len(asked.RedirectURLs) != 1 {
		refuse(w, r, http.StatusBadRequest, "invalid_client_metadata")
		return
	}
	id, made := rand.Text(), client{redirectURL: asked.RedirectURLs[0]}
	if asked.AuthMethod != "none" {
		made.secret = s.newSecret()
	}
	s.clients[id] = made
	s.counts.Registrations++
	answer(w, http.StatusCreated, map[string]any{"client_id": id, "client_secret": made.secret, "redirect_uris": asked.RedirectURLs})
}

// authorize has whoever is named by the parameter "account" consent. Without one it is declined.
func (s *Service) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	known, found := s.clients[query.Get("client_id")]
	if !found || known.redirectURL != "" && known.redirectURL != query.Get("redirect_uri") || query.Get("response_type") != "code" ||
		query.Get("code_challenge_method") != "S256" || s.entraName == "" && !s.takesResource(query) || query.Get("state") == "" {
		http.Error(w, "this request is not valid", http.StatusBadRequest)
		return
	}
	back := url.Values{"state": {query.Get("state")}, "iss": {s.Issuer()}, "error": {"access_denied"}}
	if !s.takesResource(query) {
		back.Set("error", "invalid_target")
		back.Set("error_description", entraMismatch)
	} else if account := cmp.Or(query.Get("account"), s.options.SignedIn); account != "" {
		back.Del("error")
		back.Set("code", rand.Text())
		s.codes[back.Get("code")] = &consent{
			account: account, client: query.Get("client_id"), redirectURL: query.Get("redirect_uri"), challenge: query.Get("code_challenge"),
			scopes: strings.Fields(query.Get("scope")),
		}
	}
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (s *Service) asClient(handle func(http.ResponseWriter, *http.Request, string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, secret := r.PostFormValue("client_id"), r.PostFormValue("client_secret")
		if user, password, inHeader := r.BasicAuth(); inHeader {
			id, secret = user, password
		}
		switch known, found := s.clients[id]; {
		case s.down:
			refuse(w, r, http.StatusServiceUnavailable, "invalid_grant")
		case !found || known.secret != secret:
			refuse(w, r, http.StatusUnauthorized, "invalid_client")
		default:
			handle(w, r, id)
		}
	}
}

func (s *Service) token(w http.ResponseWriter, r *http.Request, clientID string) {
	switch form := r.PostForm; {
	case s.entraName == "":
	case !s.takesResource(form):
		answer(w, http.StatusBadRequest, map[string]any{"error": "invalid_target", "error_description": entraMismatch})
		return
	case form.Has("refresh_token") && !form.Has("scope"):
		answer(w, http.StatusBadRequest, map[string]any{"error": "invalid_request", "error_description": "AADSTS90009: the application asks for a token for itself."})
		return
	}
	var granted *consent
	switch form := r.PostForm; form.Get("grant_type") {
	case "authorization_code":
		c, verifier := s.codes[form.Get("code")], form.Get("code_verifier")
		delete(s.codes, form.Get("code"))
		if c != nil && c.challenge == oauth2.S256ChallengeFromVerifier(verifier) && c.redirectURL == form.Get("redirect_uri") {
			granted, s.secrets = c, append(s.secrets, verifier)
		}
	case "refresh_token":
		if granted = s.refresh[form.Get("refresh_token")]; granted != nil && granted.refreshToken != form.Get("refresh_token") {
			granted.ended = true // as if it had been stolen
			s.counts.Replays++
		}
		s.counts.Refreshes++
	}
	if granted == nil || granted.ended || granted.client != clientID || !s.takesResource(r.PostForm) {
		refuse(w, r, http.StatusBadRequest, "invalid_grant")
		return
	}
	access := s.newSecret()
	granted.refreshToken = s.newSecret()
	s.access[access], s.refresh[granted.refreshToken] = granted, granted
	answer(w, http.StatusOK, map[string]any{"access_token": access, "token_type": "Bearer", "refresh_token": granted.refreshToken, "expires_in": 3600})
}

func (s *Service) revoke(_ http.ResponseWriter, r *http.Request, clientID string) {
	if c := s.refresh[r.PostForm.Get("token")]; c != nil && c.client == clientID && !c.ended {
		c.ended = true
		s.counts.Revocations++
	}
}
