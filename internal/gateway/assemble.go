package gateway

import (
	"fmt"
	"log/slog"
	"strings"

	"parley/agents/llm/openai"
	"parley/agents/router"
	"parley/agents/router/gate"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/channels"
	"parley/internal/config"
	"parley/internal/store"
)

// Assemble returns the gateway that a config describes, but for its accounts.
func (s Supplies) Assemble(cfg *config.Config, db *store.Store) (setup.Gateway, error) {
	gateway := setup.Gateway{
		Bindings: cfg.Bindings, Schedules: cfg.Schedules, Access: cfg.Access, Limits: cfg.Limits, Queue: cfg.Queue, Sessions: cfg.Sessions,
		Locale: cfg.Locale, Timezone: cfg.Timezone, Storage: s.Files, Store: db.ForRouter(), Secrets: secretsOf(cfg), Logger: s.Logger,
	}
	if base := strings.TrimRight(cfg.Server.PublicURL, "/"); base != "" {
		gateway.ArtifactsURL = base + "/artifacts/"
	}
	if cfg.TranscriptionModel != "" {
		endpoint, err := cfg.Catalog.Resolve(cfg.TranscriptionModel)
		if err != nil {
			return gateway, err
		}
		gateway.Transcriber = openai.NewTranscriber(endpoint)
	}
	for _, configured := range cfg.Agents {
		agent, err := s.newAgent(cfg, configured)
		if err != nil {
			return gateway, err
		}
		gateway.Agents.Configured = append(gateway.Agents.Configured, agent)
		if configured.Default {
			gateway.Agents.Default = configured.ID
		}
	}
	return gateway, nil
}

// connection is all that an adapter is made from. While it stays the same, so does the adapter.
type connection struct {
	id     channels.Account
	locale rules.Locale
	// tokens and roles are joined by spaces, which none of them has, so that connections compare.
	tokens, roles            string
	apiURL, proxy, avatarURL string
}

func bareConnection(account config.Account) connection {
	return connection{id: account.ID, tokens: strings.Join(account.Tokens, " "), apiURL: account.APIURL, proxy: account.Proxy}
}

func connectionOf(cfg *config.Config, account config.Account, gateway setup.Gateway) connection {
	c := bareConnection(account)
	c.locale, c.roles = gateway.Locale, strings.Join(gate.New(gateway).RolesOn(c.id.Platform), " ")
	if platform, _ := cfg.Platforms.Find(c.id.Platform); platform.SetsAvatar {
		c.avatarURL = gate.New(gateway).DefaultAgentOf(c.id).Identity().AvatarURL
	}
	return c
}

func (c connection) open(cfg *config.Config, avatar channels.AvatarRecord, logger *slog.Logger) (channels.Channel, error) {
	platform, _ := cfg.Platforms.Find(c.id.Platform) // the config has accounts on no other
	channel, err := platform.Open(
		channels.Connection{Tokens: strings.Fields(c.tokens), APIURL: c.apiURL, AvatarURL: c.avatarURL, AvatarRecord: avatar},
		channels.Options{AccountID: c.id.ID, Proxy: c.proxy, Commands: router.Commands(c.locale), Roles: strings.Fields(c.roles), Logger: logger})
	if err != nil {
		return nil, fmt.Errorf("account %s: %w", c.id, err)
	}
	return channel, nil
}
