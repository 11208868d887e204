package telegram

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	lru "github.com/hashicorp/golang-lru/v2"

	"parley/channels"
)

const (
	mostKnownGroups = 10000
	// Topics can be turned on and off.
	forumKnownFor = 10 * time.Minute
)

// Typing names a forum's General topic, which a send must not. Without its id the sign does not show there.
func (a *adapter) Typing(ctx context.Context, to channels.Address) error {
	to = withoutNewThread(to)
	if to.Thread == "" && a.forums.has(ctx, chatOf(to)) {
		to.Thread = generalTopic
	}
	params := tgbotapi.Params{"chat_id": chatOf(to), "action": tgbotapi.ChatTyping}
	params.AddNonEmpty("message_thread_id", to.Thread)
	_, err := a.api.call(ctx, "sendChatAction", params, requestTimeout)
	return classify(err, false)
}

// forums knows which groups have topics. Each message tells, but another process may be the one that listens.
type forums struct {
	api    *api
	groups *lru.Cache[string, group]
}

type group struct {
	isForum bool
	seen    time.Time
}

func newForums(api *api) forums {
	groups, _ := lru.New[string, group](mostKnownGroups) // fails only for a size below 1
	return forums{api: api, groups: groups}
}

func (f forums) note(chatID string, isForum bool) {
	if isGroup(chatID) {
		f.groups.Add(chatID, group{isForum: isForum, seen: time.Now()})
	}
}

// has reports false if Telegram does not say.
func (f forums) has(ctx context.Context, chatID string) bool {
	if known, _ := f.groups.Get(chatID); !isGroup(chatID) || time.Since(known.seen) < forumKnownFor {
		return known.isForum
	}
	var found chat
	result, err := f.api.call(ctx, "getChat", tgbotapi.Params{"chat_id": chatID}, requestTimeout)
	if err == nil && json.Unmarshal(result, &found) == nil {
		f.note(chatID, found.IsForum)
	}
	return found.IsForum
}

func isGroup(chatID string) bool { return strings.HasPrefix(chatID, "-") }
