package discord

import (
	"regexp"

	"parley/channels"
)

// Platform describes Discord.
var Platform = channels.Descriptor{
	Name: channels.Discord, Title: "Discord", APIURL: publicAPI,
	Tokens:    []channels.Token{{Name: "bot token", Key: "token", Variable: "DISCORD_BOT_TOKEN", Flag: "discord-token"}},
	MatchKeys: []string{"guildId", "roles"},
	SetupSteps: `  1. Open https://discord.com/developers/applications and press New Application.
  2. Under Bot, switch on Message Content Intent and save.
  3. On the same page, press Reset Token and copy the token. Once that is
     checked, you get the link that invites the bot to your server.`,
	StartsThreads: true, SetsAvatar: true,
	ParseLink: func(link string) (chat, messageID string) {
		if match := messageLink.FindStringSubmatch(link); match != nil {
			return "", match[1] // the link's channel may be a thread, and not the chat
		}
		return "", ""
	},
	Open: func(c channels.Connection, options channels.Options) (channels.Channel, error) {
		return New(Settings{Token: c.Tokens[0], APIURL: c.APIURL, AvatarURL: c.AvatarURL}, options, c.AvatarRecord)
	},
}

var messageLink = regexp.MustCompile(`discord(?:app)?\.com/channels/[^/]+/\d+/(\d+)`)
