package telegram

import (
	"context"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"parley/channels"
)

// Typing names a forum's General topic, which a send must not. Without its id the sign does not show there.
func (a *adapter) Typing(ctx context.Context, to channels.Address) error {
	to = withoutNewThread(to)
	if to.Thread == "" {
		if found, _ := a.groups.get(ctx, chatOf(to)); found.IsForum { // where Telegram does not say, it is none
			to.Thread = generalTopic
		}
	}
	params := tgbotapi.Params{"chat_id": chatOf(to), "action": tgbotapi.ChatTyping}
	params.AddNonEmpty("message_thread_id", to.Thread)
	_, err := a.api.call(ctx, "sendChatAction", params, requestTimeout)
	return classify(err, false)
}
