package slack

import "parley/channels"

const (
	publicAPI     = "https://slack.com"
	commandPrefix = "/parley "
)

// Platform describes Slack.
var Platform = channels.Descriptor{
	Name: channels.Slack, Title: "Slack", APIURL: publicAPI,
	Tokens: []channels.Token{
		{Name: "bot token", Key: "botToken", Variable: "SLACK_BOT_TOKEN", Flag: "slack-bot-token", Prefix: "xoxb-"},
		{Name: "app token", Key: "appToken", Variable: "SLACK_APP_TOKEN", Flag: "slack-app-token", Prefix: "xapp-"},
	},
	RoleKind: "group", HasEveryone: true,
	MatchKeys: []string{"teamId"},
	SetupSteps: "\n" + manifestYAML + `
  1. Open https://api.slack.com/apps, choose Create New App > From a manifest,
     and paste the YAML above.
  2. Under OAuth & Permissions, install the app and copy its bot token.
  3. Under Basic Information > App-Level Tokens, generate a token with the scope
     connections:write.`,
	CommandPrefix: commandPrefix, StartsThreads: true,
	Links: []channels.Link{{Pattern: `slack\.com/archives/(\w+)/p(\d+)(\d{6})`, Chat: "$1", MessageID: "$2.$3"}},
	Open: func(c channels.Connection, options channels.Options) (channels.Channel, error) {
		return New(Settings{BotToken: c.Tokens[0], AppToken: c.Tokens[1], APIURL: c.APIURL}, options)
	},
}
