package telegram

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"parley/channels"
	"parley/channels/internal/emoji"
)

// reactions are all that the Bot API takes.
const reactions = "❤ 👍 👎 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 ❤\u200d🔥 🌚 🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾 💋 " +
	"🖕 😈 😴 😭 🤓 👻 👨\u200d💻 👀 🎃 🙈 😇 😨 🤝 ✍ 🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷\u200d♂ 🤷 🤷\u200d♀ 😡"

var reactionRefused = regexp.MustCompile(`REACTION_INVALID`)

// React replaces the bot's earlier reaction, since a bot may have only one on a message.
func (a *adapter) React(ctx context.Context, place channels.Place, messageID, reaction string) error {
	glyph := emoji.Bare(emoji.Glyph(reaction))
	if !slices.Contains(strings.Fields(reactions), glyph) {
		return rejected(fmt.Errorf("there is no reaction %.40q on Telegram: use one of %s", reaction, reactions))
	}
	params := tgbotapi.Params{"chat_id": place.Chat, "message_id": messageID, "reaction": `[{"type":"emoji","emoji":"` + glyph + `"}]`}
	_, err := a.api.call(ctx, "setMessageReaction", params, requestTimeout)
	if says(err, reactionRefused) {
		return rejected(fmt.Errorf("this chat does not allow the reaction %s: use another, such as 👍, or words", glyph))
	}
	return classifyChange(err, false)
}
