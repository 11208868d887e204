package doctor

import (
	"context"
	"fmt"

	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/tools/mcp/oauth"
	"parley/internal/config"
	"parley/internal/gateway"
	"parley/internal/store"
)

// oauthProvider finds a server's provider. It registers no client there.
func oauthProvider(ctx context.Context, cfg *config.Config, service oauth.Service) Report {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	subject, callback := "MCP server "+service.Name, cfg.BaseURL()+"/oauth/callback"
	provider, err := service.Discover(ctx)
	if err != nil {
		return Report{failure(subject, err.Error(), "check its url; docs/oauth.md has the keys for a provider that cannot be discovered")}
	}
	client := "Parley registers itself there"
	if service.ClientID != "" {
		client = "the client there has to allow the redirect " + callback
	}
	report := Report{ok(subject, "people sign in at "+provider.AuthorizationURL+", and "+client)}
	if cfg.Server.PublicURL == "" {
		report = append(report, warning(subject, "links lead to "+cfg.BaseURL()+", which other people's browsers may not reach", "set server.publicUrl"))
	}
	return report
}

// storedGrants says nothing unless some cannot be decrypted.
func storedGrants(ctx context.Context, cfg *config.Config) Report {
	settings := gateway.OAuth(cfg)
	if len(settings.Services) == 0 {
		return nil
	}
	grants, _ := stored(ctx, cfg, func(tx store.Tx) ([]state.Grant, error) { return tx.Grants().List("") }) // storage reports a broken database
	locked := 0
	for _, grant := range grants {
		if settings.StatusOf(grant) == setup.WrongKey {
			locked++
		}
	}
	if locked == 0 {
		return nil
	}
	return Report{warning("encryption key", fmt.Sprintf("it does not open %d of the %d stored connections", locked, len(grants)),
		"put the former key back, as encryptionKey or in "+cfg.KeyFile()+"; or have those people /connect again")}
}
