package discord

import "parley/channels"

// Platform describes Discord.
var Platform = channels.Descriptor{
	Name: channels.Discord, Title: "Discord", APIURL: publicAPI,
	Tokens:    []channels.Token{{Name: "bot token", Key: "token", Variable: "DISCORD_BOT_TOKEN", Flag: "discord-token"}},
	RoleKind:  "role",
	MatchKeys: []string{"guildId", "roles"},
	SetupSteps: `  1. Open https://discord.com/developers/applications and press New Application.
  2. Under Bot, switch on Message Content Intent and save.
  3. On the same page, press Reset Token and copy the token. Once that is
     checked, you get the link that invites the bot to your server.`,
	StartsThreads: true, SetsAvatar: true,
	Links: []channels.Link{{Pattern: `discord(?:app)?\.com/channels/[^/]+/\d+/(\d+)`, MessageID: "$1"}},
	Open: func(c channels.Connection, options channels.Options) (channels.Channel, error) {
		return New(Settings{Token: c.Tokens[0], APIURL: c.APIURL, AvatarURL: c.AvatarURL}, options, c.AvatarRecord)
	},
}
