// Package oauth speaks OAuth 2.1 to the provider of a remote MCP server, as the protocol's
// authorization rules ask. It stores nothing: its caller keeps each person's [Tokens], sealed by a [Vault].
package oauth

import (
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// Timeout bounds each request to a provider.
const Timeout = 15 * time.Second

// Settings take the place of what discovery and registration would find. All may be empty.
type Settings struct {
	ClientID, ClientSecret string
	Scopes                 []string
	// Issuer is the provider whose metadata is read.
	Issuer string
	// With both AuthorizationURL and TokenURL, no provider's metadata is read.
	AuthorizationURL, TokenURL     string
	RegistrationURL, RevocationURL string
	// Resource replaces the server's name for itself in a sign-in.
	Resource string
	// OmitResource sends none. Then the scopes say whom a token is for, so the server has no say in them.
	OmitResource bool
	// AuthorizationParams are added to the address at which a person consents.
	AuthorizationParams map[string]string
}

// Service is an MCP server that acts as the person who asks.
type Service struct {
	Name, URL string
	Settings
}

var errCleartext = errors.New("would carry secrets in the clear; only https will do, or http on this machine")

// CheckURL reports why no secret may be sent to an address.
func CheckURL(address string) error {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Host == "":
		return errors.New("is not a URL")
	case parsed.Scheme == "https", parsed.Scheme == "http" && isLoopback(address):
		return nil
	default:
		return errCleartext
	}
}

func isLoopback(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname()) // a name gives the zero address, which is not loopback
	return ip.IsLoopback() || strings.EqualFold(parsed.Hostname(), "localhost")
}

// checkNamed checks an address that the server or its provider has named. One that is elsewhere may
// not point the gateway at its own machine.
func (s Service) checkNamed(address string) error {
	if isLoopback(address) && !isLoopback(s.URL) && !isLoopback(s.Issuer) {
		return errors.New("is on the gateway's machine, and the server is not")
	}
	return CheckURL(address)
}

// discoveryClient follows the redirects that checkNamed allows.
func (s Service) discoveryClient() *http.Client {
	const maxRedirects = 5
	return &http.Client{Timeout: Timeout, Transport: http.DefaultTransport, CheckRedirect: func(r *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return errors.New("too many redirects")
		}
		return s.checkNamed(r.URL.String())
	}}
}

// secretClient follows no redirect, which would take a request's secrets along.
func secretClient() *http.Client {
	return &http.Client{Timeout: Timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}
