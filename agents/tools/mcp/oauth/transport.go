package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

var (
	// ErrNoToken says that the server has not acted on a request.
	ErrNoToken = errors.New("there is no token that the server accepts")
	// ErrUnauthorized is an [ErrNoToken] that lasts until the person connects the service again.
	ErrUnauthorized = fmt.Errorf("%w: the service has to be connected", ErrNoToken)
)

// TokenSource has one person's tokens for one service.
type TokenSource interface {
	// Token returns an access token other than refused, or [ErrUnauthorized], or an [ErrNoToken] that may pass.
	Token(ctx context.Context, refused string) (string, error)
	// Want notes scopes to ask for when the person next connects.
	Want(ctx context.Context, scopes []string) error
}

// Transport returns one that signs requests to the service's server with a person's token, renews a
// token that the server refuses, and masks any that it echoes.
func (s Service) Transport(next http.RoundTripper, tokens TokenSource) http.RoundTripper {
	return &transport{next: next, service: s, tokens: tokens}
}

type transport struct {
	next    http.RoundTripper
	service Service
	tokens  TokenSource

	mu sync.Mutex
	// sent are the latest tokens, any of which the server may remember.
	sent []string
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer func() { _ = request.Body.Close() }() // each attempt reads a copy
	}
	server, err := url.Parse(t.service.URL)
	if err != nil || request.URL.Scheme != server.Scheme || !strings.EqualFold(request.URL.Host, server.Host) {
		return nil, errors.New("the server points to another host, which a token is not sent to")
	}
	ctx, refused := request.Context(), ""
	for range 2 {
		token, err := t.tokens.Token(ctx, refused)
		if err != nil {
			return nil, err
		}
		response, err := t.send(request, token)
		if err != nil {
			return nil, err
		}
		challenge := bearerChallenge(response)
		lacksScope := response.StatusCode == http.StatusForbidden && challenge["error"] == "insufficient_scope"
		if response.StatusCode != http.StatusUnauthorized && !lacksScope {
			return response, nil
		}
		_ = response.Body.Close() // its status says all
		if lacksScope {
			return nil, t.want(ctx, strings.Fields(challenge["scope"]))
		}
		refused = token
	}
	return nil, ErrUnauthorized
}

// want returns the error of a request that needs more scopes.
func (t *transport) want(ctx context.Context, scopes []string) error {
	for _, scope := range scopes {
		if t.service.OmitResource && !slices.Contains(t.service.Scopes, scope) {
			return fmt.Errorf("%w: it wants the scope %.200q, which an admin has to add to oauth.scopes", ErrNoToken, scope)
		}
	}
	return errors.Join(ErrUnauthorized, t.tokens.Want(ctx, scopes))
}

func (t *transport) send(request *http.Request, token string) (response *http.Response, err error) {
	signed := request.Clone(request.Context())
	signed.Header.Set("Authorization", "Bearer "+token)
	if request.GetBody != nil {
		if signed.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	t.remember(token)
	if response, err = t.next.RoundTrip(signed); err != nil {
		return nil, err
	}
	response.Body, response.ContentLength = masked(response.Body, t.latest), -1
	return response, nil
}

func (t *transport) remember(token string) {
	const kept = 4
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.sent, token) {
		t.sent = append([]string{token}, t.sent[:min(len(t.sent), kept-1)]...)
	}
}

func (t *transport) latest() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sent
}
