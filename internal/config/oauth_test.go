package config_test

import (
	"strings"
	"testing"

	"parley/agents/tools/mcp/oauth"
)

func remoteServer(keys string) string {
	return "mcpServers: {notes: {url: 'https://notes.invalid/mcp', " + keys + "}}"
}

func TestOAuthLoadsAsOtherClientsWriteIt(t *testing.T) {
	t.Parallel()
	client := &oauth.Settings{ClientID: "007", ClientSecret: "hush-hush", Scopes: []string{"a", "b"}}
	for keys, want := range map[string]*oauth.Settings{
		"oauth: true": {}, "oauth: {}": {}, "auth: oauth": {}, "oauth: {enabled: true}": {},
		"oauth: false": nil, "oauth: {enabled: false, clientId: x}": nil,
		"oauth: {clientId: 007, clientSecret: hush-hush, scopes: [a, b]}":                         client,
		"auth: oauth, oauth: {client_id: 007, client_secret: hush-hush, scope: a b}":              client,
		"auth: {CLIENT_ID: '007', CLIENT_SECRET: hush-hush, scopes: [a b]}":                       client,
		"oauth: {audiences: [api], authorizationParams: {access_type: offline}}":                  {AuthorizationParams: map[string]string{"audience": "api", "access_type": "offline"}},
		"oauth: {resource: 'api://notes/'}":                                                       {Resource: "api://notes/"},
		"oauth: {resource: 11111111-2222-3333-4444-555555555555}":                                 {Resource: "11111111-2222-3333-4444-555555555555"},
		"oauth: {resource: false, scope: a}":                                                      {OmitResource: true, Scopes: []string{"a"}},
		"oauth: {resource: '', scope: a}":                                                         {OmitResource: true, Scopes: []string{"a"}},
		"oauth: {resource: true}":                                                                 {},
		"oauth: {token_endpoint: 'https://id.invalid/t/'}":                                        {TokenURL: "https://id.invalid/t/"},
		"oauth: {authServerMetadataUrl: 'https://id.invalid/x/.well-known/openid-configuration'}": {Issuer: "https://id.invalid/x"},
	} {
		file := newFolder(t, remoteServer(keys))
		got := file.load(nil).MCPServers[0].OAuth
		if got != nil && len(got.Scopes) == 0 {
			got.Scopes = nil
		}
		if got != nil && len(got.AuthorizationParams) == 0 {
			got.AuthorizationParams = nil
		}
		equal(t, keys, got, want)
		const key = "an-encryption-key-of-some-length"
		shown := file.shown(vars{"PARLEY_ENCRYPTION_KEY": key})
		if strings.Contains(shown, "hush") || strings.Contains(shown, key) || want != nil && !strings.Contains(shown, "auth:") {
			t.Errorf("%s is shown as\n%s", keys, shown)
		}
	}
}

func TestOAuthMistakes(t *testing.T) {
	t.Parallel()
	wantOneEach(t, [][2]string{
		{remoteServer("oauth: maybe"), "1: mcpServers.notes.oauth: …write true"},
		{remoteServer("oauth: {clientSecret: x}"), "1: mcpServers.notes.oauth.clientId: is missing"},
		{remoteServer("oauth: {tokenUrl: 'http://id.invalid/t'}"), "1: mcpServers.notes.oauth.tokenUrl: …in the clear"},
		{remoteServer("oauth: {tokenUrl: 'https://id.invalid/t', authorizationUrl: 'https://id.invalid/a'}"), "1: …clientId: is missing"},
		{remoteServer("oauth: {authorizationParams: {state: x}}"), "1: …state: is set by Parley"},
		{remoteServer("oauth: {authorizationParams: {resource: x}}"), "1: …move it to mcpServers.notes.oauth.resource"},
		{remoteServer("oauth: {resource: none}"), "1: mcpServers.notes.oauth.resource: …false to send none"},
		{remoteServer("oauth: {resource: false}"), "1: mcpServers.notes.oauth.scopes: is missing"},
		{remoteServer("oauth: true, headers: {authorization: x}"), "1: …authorization: would be replaced"},
		{"mcpServers: {notes: {url: 'http://notes.invalid', oauth: true}}", "1: mcpServers.notes: …in the clear"},
		{remoteServer("oauth: true") + "\ndatabase: {backend: postgres, postgresUrl: 'postgres://db.invalid/p'}", "…encryptionKey: is missing"},
		{"encryptionKey: short", "1: encryptionKey: is too short"},
	})
	wantLines(t, newFolder(t, remoteServer("oauth: {callbackPort: 8080}")).warnings(), "config.yaml:1: …callbackPort: has no effect")
}
