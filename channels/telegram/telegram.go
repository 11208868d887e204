// Package telegram is the adapter for Telegram's Bot API, which it reads by long polling.
package telegram

import (
	"cmp"
	"log/slog"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"parley/channels"
	"parley/channels/internal/fresh"
)

// Settings are one bot's.
type Settings struct {
	BotToken string
	// APIURL is the Bot API server. Empty means Telegram's own.
	APIURL string
}

type adapter struct {
	account channels.Account
	api     *api
	menu    *menu
	people  directory
	groups  groups
	pastes  pastes
	logger  *slog.Logger
	// chats and members are what rights rest on.
	chats   fresh.Cache[fullChat]
	members fresh.Cache[member]

	privacyWarning sync.Once
	// contested says that the last poll was refused because something else takes the bot's updates.
	contested atomic.Bool
}

var _ interface {
	channels.Editor
	channels.Drafter
	channels.Downloader
	channels.Directory
	channels.Reactor
} = (*adapter)(nil)

// New returns the adapter for one bot. It does no I/O.
// It cannot look for a reply whose delivery is in doubt, since a bot cannot read a chat's history.
func New(settings Settings, options channels.Options) (channels.Channel, error) {
	api, err := newAPI(settings, options.Proxy)
	if err != nil {
		return nil, err
	}
	account := channels.Account{Platform: channels.Telegram, ID: options.AccountID}
	logger := cmp.Or(options.Logger, slog.New(slog.DiscardHandler)).With("account", account.String())
	return &adapter{
		account: account, api: api, logger: logger, people: newDirectory(), groups: newGroups(api), pastes: newPastes(options.Commands),
		chats: fresh.New[fullChat](answersKept), members: fresh.New[member](answersKept),
		menu: &menu{api: api, logger: logger, entries: menuEntries(options.Commands)},
	}, nil
}

func (a *adapter) Account() channels.Account { return a.account }

// Limits allows no bursts: a burst on top of the full rate would pass what Telegram permits.
// Link knows only supergroups, since no other chat has links to its messages.
func (a *adapter) Link(place channels.Place, _, messageID string) string {
	if id, isSupergroup := strings.CutPrefix(place.Chat, "-100"); isSupergroup && messageID != "" {
		return "https://t.me/" + path.Join("c", id, place.Thread, messageID)
	}
	return ""
}

func (a *adapter) Limits() channels.Limits {
	return channels.Limits{
		Markup:      channels.TelegramHTML,
		MaxLength:   4096,
		MaxUpload:   largestUpload,
		MaxDownload: largestDownload,
		TypingLasts: 5 * time.Second,

		ThreadsAreTopics: true,

		DirectRate:  channels.Rate{Every: time.Second, Burst: 1},
		RoomRate:    channels.Rate{Every: time.Minute / 20, Burst: 1},
		AccountRate: channels.Rate{Every: time.Second / 30, Burst: 1},
	}
}
