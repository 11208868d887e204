package telegram

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	mostKnownGroups = 10000
	// A group can be renamed, and its topics turned on and off.
	groupKnownFor = 10 * time.Minute
)

// groups knows what groups are called, and which have topics. Each message tells, but another process may be the
// one that listens. No right rests on it.
type groups struct {
	api   *api
	known *lru.Cache[string, group]
}

type group struct {
	chat
	seen time.Time
}

func newGroups(api *api) groups {
	known, _ := lru.New[string, group](mostKnownGroups) // fails only for a size below 1
	return groups{api: api, known: known}
}

func (g groups) note(chatID string, told chat) {
	if isGroup(chatID) {
		g.known.Add(chatID, group{chat: told, seen: time.Now()})
	}
}

// get returns the zero chat for one that is no group of the bot's.
func (g groups) get(ctx context.Context, chatID string) (found chat, _ error) {
	if known, _ := g.known.Get(chatID); !isGroup(chatID) || time.Since(known.seen) < groupKnownFor {
		return known.chat, nil
	}
	result, err := g.api.call(ctx, "getChat", tgbotapi.Params{"chat_id": chatID}, requestTimeout)
	if err == nil {
		err = json.Unmarshal(result, &found)
	}
	if err != nil && !isHidden(err) {
		return chat{}, err
	}
	g.note(chatID, found)
	return found, nil
}

func isGroup(chatID string) bool { return strings.HasPrefix(chatID, "-") }
