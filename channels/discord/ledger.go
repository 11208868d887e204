package discord

import (
	"cmp"

	lru "github.com/hashicorp/golang-lru/v2"
)

const rememberedPosts = 10_000

// ledger knows of each recent message of the bot's what its id does not tell.
type ledger struct {
	keys, channels *lru.Cache[string, string] // by message id
}

func newLedger() ledger {
	return ledger{keys: newCache[string](rememberedPosts), channels: newCache[string](rememberedPosts)}
}

func (l ledger) note(id, key string) {
	if id != "" && key != "" {
		l.keys.Add(id, key)
	}
}

func (l ledger) has(id string) bool { return l.keys.Contains(id) || l.channels.Contains(id) }

func (l ledger) keyOf(post message) string {
	key, _ := l.keys.Get(post.ID)
	return cmp.Or(string(post.Nonce), key)
}

func (l ledger) noteChannel(id, channelID string) {
	if id != "" {
		l.channels.Add(id, channelID)
	}
}

func (l ledger) channelOf(id string) string {
	channelID, _ := l.channels.Get(id)
	return channelID
}
