package telegram

import "parley/channels"

// Platform describes Telegram.
var Platform = channels.Descriptor{
	Name: channels.Telegram, Title: "Telegram", APIURL: defaultAPIURL,
	Tokens: []channels.Token{{Name: "bot token", Key: "botToken", Variable: "TELEGRAM_BOT_TOKEN", Flag: "telegram-token"}},
	SetupSteps: `  1. Open https://t.me/BotFather and send /newbot. Give a name, then a user
     name that ends in "bot".
  2. For groups, send /setprivacy, pick the bot and choose Disable.
  3. Copy the token that BotFather showed.`,
	Links: []channels.Link{
		{Pattern: `t\.me/c/(\d+)/(?:\d+/)?(\d+)`, Chat: "-100$1", MessageID: "$2"},
		{Pattern: `t\.me/\w+/(?:\d+/)?(\d+)`, MessageID: "$1"}, // a public group's has its name, and not its id
	},
	Open: func(c channels.Connection, options channels.Options) (channels.Channel, error) {
		return New(Settings{BotToken: c.Tokens[0], APIURL: c.APIURL}, options)
	},
}
