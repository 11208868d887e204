package channeltest

import (
	"maps"
	"net/http"
	"slices"
)

// DiscordApp is how a bot's application is set up. The zero value is a sound one.
type DiscordApp struct {
	WithoutMessageContent bool
	InteractionsURL       string
}

// Configure changes the application. A session with an intent that it then lacks is ended.
func (d *Discord) Configure(app DiscordApp) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.app = app
	for shard, session := range d.sessions {
		if app.WithoutMessageContent && session.intents&discordContentIntent != 0 {
			session.close(discordIntentRefused)
			delete(d.sessions, shard)
		}
	}
}

func (d *Discord) getApplication(discordCall) discordAnswer {
	const commandBadge, messageContent = 1 << 23, 1 << 19
	flags := commandBadge | messageContent
	if d.app.WithoutMessageContent {
		flags = commandBadge
	}
	return discordAnswer{http.StatusOK, struct {
		ID              string `json:"id"`
		Flags           int    `json:"flags"`
		InteractionsURL string `json:"interactions_endpoint_url,omitempty"`
	}{discordApplication, flags, d.app.InteractionsURL}}
}

// ReportWebhook makes getWebhookInfo name this address; "" is none.
func (g *Telegram) ReportWebhook(address string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.webhook = address
}

func (g *Telegram) getWebhookInfo() telegramAnswer {
	return telegramAnswer{OK: true, Result: struct {
		URL string `json:"url"`
	}{g.webhook}}
}

// grantedScopes is what Slack lists in a header of each answer.
func (s *Slack) grantedScopes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.app != nil {
		return s.app.Scopes
	}
	all := slices.Concat(slices.Collect(maps.Values(slackMethodScopes))...)
	all = slices.AppendSeq(all, maps.Values(slackReadScopes))
	return append(all, "app_mentions:read", "chat:write.customize", "commands", "reactions:read")
}
