package telegram

import (
	"regexp"

	"parley/channels"
)

// Platform describes Telegram.
var Platform = channels.Descriptor{
	Name: channels.Telegram, Title: "Telegram", APIURL: defaultAPIURL,
	Tokens: []channels.Token{{Name: "bot token", Key: "botToken", Variable: "TELEGRAM_BOT_TOKEN", Flag: "telegram-token"}},
	SetupSteps: `  1. Open https://t.me/BotFather and send /newbot. Give a name, then a user
     name that ends in "bot".
  2. For groups, send /setprivacy, pick the bot and choose Disable.
  3. Copy the token that BotFather showed.`,
	MissedHint: "check the bot's privacy mode",
	ParseLink:  parseLink,
	Open: func(c channels.Connection, options channels.Options) (channels.Channel, error) {
		return New(Settings{BotToken: c.Tokens[0], APIURL: c.APIURL}, options)
	},
}

var messageLink = regexp.MustCompile(`t\.me/(?:c/(\d+)|\w+)/(?:\d+/)?(\d+)`)

// parseLink gives no chat for a public group, whose links have its name and not its id.
func parseLink(link string) (chat, messageID string) {
	switch match := messageLink.FindStringSubmatch(link); {
	case match == nil:
		return "", ""
	case match[1] == "":
		return "", match[2]
	default:
		return "-100" + match[1], match[2]
	}
}
