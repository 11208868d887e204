package config

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"parley/agents/tools/mcp"
	"parley/agents/tools/mcp/oauth"
)

const shortestEncryptionKey = 24

// An oauthEntry has a server's keys for OAuth as the various MCP clients spell them.
type oauthEntry struct {
	Enabled                *bool
	ClientID, ClientSecret string
	Scopes, Scope          []string
	// Resource is a name, or "true" or "false".
	Resource string

	Issuer, AuthServerMetadataURL           string
	AuthorizationURL, AuthorizationEndpoint string
	TokenURL, TokenEndpoint                 string
	RegistrationURL, RegistrationEndpoint   string
	RevocationURL, RevocationEndpoint       string
	AuthorizationParams                     map[string]string
	Audiences                               []string

	// A program on a person's own machine has these. The gateway's callback follows from its address.
	RedirectURL, RedirectUri, CallbackPort string //nolint:revive // RedirectURI would make the key redirectURI
}

func parseOAuthSwitch(v scalar) (tree, error) {
	on, err := parseBool(v)
	if err != nil && !strings.EqualFold(v.text, "oauth") {
		return nil, fmt.Errorf("%s is not allowed; write true, or {clientId: ...}", v.quoted)
	}
	return tree{"enabled": on || err != nil}, nil
}

func parseEncryptionKey(v scalar) (string, error) {
	if len(v.text) < shortestEncryptionKey {
		return "", fmt.Errorf("is too short; write at least %d random characters, such as `openssl rand -base64 32` prints", shortestEncryptionKey)
	}
	return v.text, nil
}

func parseEndpoint(v scalar) (string, error) {
	if err := oauth.CheckURL(v.text); err != nil {
		return "", fmt.Errorf("%s %w", v.quoted, err)
	}
	return v.text, nil
}

// parseResource takes a URI, or the id by which Microsoft Entra knows an application.
func parseResource(v scalar) (string, error) {
	if on, err := parseBool(v); err == nil {
		return strconv.FormatBool(on), nil
	}
	isID := len(v.text) == 36 && strings.Count(v.text, "-") == 4
	if address, err := url.Parse(v.text); !isID && (err != nil || !address.IsAbs() || strings.ContainsAny(v.text, " #")) {
		return "", fmt.Errorf("%s is not a resource; write a URI such as api://notes, or false to send none", v.quoted)
	}
	return v.text, nil
}

// oauthOf returns nil for a server that does not act as the person who asks.
func (r *resolver) oauthOf(path string, server mcpEntry) *oauth.Settings {
	entry := cmp.Or(server.Oauth, server.Auth)
	if entry == nil || entry.Enabled != nil && !*entry.Enabled {
		return nil
	}
	entry.Enabled = new(true) // or Show would leave out an empty one
	if path = join(path, "oauth"); server.Oauth == nil {
		path = join(parent(path), "auth")
	}
	settings := &oauth.Settings{
		ClientID: entry.ClientID, ClientSecret: entry.ClientSecret, Issuer: cmp.Or(entry.Issuer, issuerOf(entry.AuthServerMetadataURL)),
		Scopes:           strings.Fields(strings.Join(slices.Concat(entry.Scopes, entry.Scope), " ")),
		AuthorizationURL: cmp.Or(entry.AuthorizationURL, entry.AuthorizationEndpoint), TokenURL: cmp.Or(entry.TokenURL, entry.TokenEndpoint),
		RegistrationURL: cmp.Or(entry.RegistrationURL, entry.RegistrationEndpoint), RevocationURL: cmp.Or(entry.RevocationURL, entry.RevocationEndpoint),
		AuthorizationParams: map[string]string{},
	}
	if entry.Resource == "" && r.written(join(path, "resource")) {
		entry.Resource = "false"
	}
	if settings.OmitResource = entry.Resource == "false"; !settings.OmitResource && entry.Resource != "true" {
		settings.Resource = entry.Resource
	}
	if len(entry.Audiences) > 0 {
		settings.AuthorizationParams["audience"] = strings.Join(entry.Audiences, " ")
	}
	maps.Copy(settings.AuthorizationParams, entry.AuthorizationParams)
	for _, name := range oauth.OwnParams() {
		if _, set := settings.AuthorizationParams[name]; set && name == "resource" {
			r.fail(join(join(path, "authorizationParams"), name), "goes with every request for a token too; move it to %s", join(path, name))
		} else if set {
			r.fail(join(join(path, "authorizationParams"), name), "is set by Parley itself; remove it")
		}
	}
	for _, key := range []string{"redirectUrl", "redirectUri", "callbackPort"} {
		if r.written(join(path, key)) {
			r.warn(join(path, key), "has no effect; tell the provider to send people back to /oauth/callback under server.publicUrl")
		}
	}
	switch {
	case r.refusedWithin(path):
	case settings.OmitResource && len(settings.Scopes) == 0:
		r.fail(join(path, "scopes"), "is missing; it is required when no resource is sent, so list this server's scopes")
	case settings.ClientSecret != "" && settings.ClientID == "":
		r.fail(join(path, "clientId"), "is missing; set the clientId that goes with this clientSecret")
	case settings.AuthorizationURL != "" && settings.TokenURL != "" && settings.ClientID == "" && settings.RegistrationURL == "":
		r.fail(join(path, "clientId"), "is missing; when authorizationUrl and tokenUrl are both set, Parley needs a clientId or a registrationUrl")
	}
	return settings
}

// issuerOf returns the provider whose metadata is at that address.
func issuerOf(metadataURL string) string {
	return strings.NewReplacer("/.well-known/oauth-authorization-server", "", "/.well-known/openid-configuration", "").Replace(metadataURL)
}

// checkOAuth checks what a server with OAuth needs besides those keys.
func (r *resolver) checkOAuth(path string, server mcp.Settings) {
	if server.OAuth == nil || server.URL == "" || r.refusedWithin(path) {
		return
	}
	if err := oauth.CheckURL(server.URL); err != nil {
		r.fail(path, "with oauth its url %v", err)
	}
	for name := range server.Headers {
		if strings.EqualFold(name, "Authorization") {
			r.fail(join(join(path, "headers"), name), "would be replaced by each person's token; remove it, or oauth")
		}
	}
	if r.doc.EncryptionKey == "" && cmp.Or(r.doc.Checkpointer.Type, r.doc.Database.Backend) == "postgres" {
		r.fail("encryptionKey", "is missing; with postgres all nodes need the same key for the tokens of %s, so set it or PARLEY_ENCRYPTION_KEY", path)
	}
	if public := r.doc.Server.PublicURL; public != "" && oauth.CheckURL(public) != nil {
		r.warn(path, "server.publicUrl is not https, so its links can be read on the way, and most providers will refuse it")
	}
}

// KeyFile holds the encryption key unless that is configured.
func (c *Config) KeyFile() string { return filepath.Join(c.StateDir, "encryption-key") }

// BaseURL returns where a browser reaches the gateway, without a slash at its end.
func (c *Config) BaseURL() string {
	host, port, _ := net.SplitHostPort(cmp.Or(c.Bound, c.Server.Listen)) // it has been checked
	if ip, _ := netip.ParseAddr(host); host == "" || ip.IsUnspecified() {
		host = "127.0.0.1"
	}
	return cmp.Or(strings.TrimRight(c.Server.PublicURL, "/"), "http://"+net.JoinHostPort(host, port))
}
