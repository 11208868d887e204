// Package discord is the adapter for Discord: its gateway for what comes in, its REST API for what
// goes out.
package discord

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/url"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/channels"
	"parley/channels/dial"
)

const publicAPI = "https://discord.com"

// Settings are one bot's own settings.
type Settings struct {
	Token string
	// APIURL replaces https://discord.com.
	APIURL string
	// AvatarURL is the picture that the bot should have. If it is empty, the bot keeps its own.
	AvatarURL string
}

// adapter joins the parts. What they remember outlives a connection.
type adapter struct {
	*sender
	files     downloader
	history   *historian
	roles     *roles
	guilds    *guilds
	audiences *audiences
	account   channels.Account
	sharding  *sharding
	gateway   *gateway
	facts     *facts
	menu      *menu
	avatar    *avatar
	// drainTimeout is how long messages already read may take to be stored once a connection has ended.
	drainTimeout time.Duration
	logger       *slog.Logger
}

var _ interface {
	channels.Finder
	channels.Editor
	channels.Downloader
	channels.Historian
	channels.RoleReader
	channels.Directory
	channels.Archive
	channels.Reactor
	channels.Sharder
} = (*adapter)(nil)

// New returns the adapter for one bot, which has every ability that [channels] names. It does no I/O.
// The record may be nil if there is no AvatarURL.
func New(settings Settings, options channels.Options, record channels.AvatarRecord) (channels.Channel, error) {
	token := strings.TrimPrefix(strings.TrimSpace(settings.Token), "Bot ")
	base := strings.TrimRight(cmp.Or(settings.APIURL, publicAPI), "/")
	switch {
	case token == "":
		return nil, errors.New("discord: the bot token is empty")
	case !isWebURL(base):
		return nil, errors.New("discord: apiUrl is not a URL such as " + publicAPI)
	case settings.AvatarURL != "" && record == nil:
		return nil, errors.New("discord: an avatar needs a record to be noted in")
	}
	route, err := dial.New(options.Proxy)
	if err != nil {
		return nil, err
	}

	account := channels.Account{Platform: channels.Discord, ID: options.AccountID}
	logger := cmp.Or(options.Logger, slog.Default()).With("account", account.String())
	api := newREST(base, token, route)
	known := newDirectory(api, options.Roles)
	sharding := new(sharding)
	threads := newThreads(api, known, sharding, logger)
	guilds := newGuilds(api, known)
	roles := newRoles(api, guilds, sharding, logger)
	facts := &facts{account: account, api: api, directory: known, threads: threads, roles: roles}
	return &adapter{
		files:        downloader{api: api},
		history:      newHistorian(api, guilds, facts),
		roles:        roles,
		guilds:       guilds,
		audiences:    newAudiences(api),
		sender:       newSender(api, known, threads, newInvocations(api, sharding)),
		sharding:     sharding,
		account:      account,
		gateway:      newGateway(api, route, logger),
		facts:        facts,
		menu:         &menu{api: api, commands: options.Commands},
		avatar:       &avatar{api: api, route: route, url: settings.AvatarURL, record: record},
		drainTimeout: drainTimeout,
		logger:       logger,
	}, nil
}

func (a *adapter) Account() channels.Account { return a.account }

func (a *adapter) Download(ctx context.Context, attachment channels.Attachment) (io.ReadCloser, error) {
	return a.files.download(ctx, attachment)
}

func (a *adapter) Missed(ctx context.Context, place channels.Place, since time.Time, handler channels.Handler) error {
	return a.history.missed(ctx, a.gateway.shard, place, since, handler)
}

func (a *adapter) Earlier(ctx context.Context, thread channels.Place, beforeID string, limit int) ([]channels.Quote, error) {
	return a.history.earlier(ctx, thread, beforeID, limit)
}

func (a *adapter) Roles(ctx context.Context, userID string) ([]string, error) {
	return a.roles.current(ctx, userID)
}

func (a *adapter) Link(place channels.Place, space, messageID string) string {
	if place.Direct || space == "" {
		return ""
	} else if place.Thread == messageID { // a thread's own link leads to its first message, wherever that stands
		messageID = ""
	}
	return strings.TrimSuffix(publicAPI+"/channels/"+space+"/"+channelOf(place)+"/"+messageID, "/")
}

func (a *adapter) Limits() channels.Limits {
	perChannel := channels.Rate{Every: time.Second, Burst: 5}
	return channels.Limits{
		Markup:          channels.DiscordMarkdown,
		MaxLength:       longestMessage,
		MaxUpload:       largestUpload,
		TypingLasts:     10 * time.Second,
		DeliversOnce:    true,
		ThreadsAreChats: true,
		TellsOfThumbs:   true,
		DirectRate:      perChannel,
		RoomRate:        perChannel,
		// Burst and refill together stay within the 50 requests that a bot may make in any second.
		AccountRate: channels.Rate{Every: time.Second / 40, Burst: 10},
	}
}

func isWebURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}

// newCache returns a cache that is safe for concurrent use and starts no goroutine.
func newCache[Value any](size int) *lru.Cache[string, Value] {
	cache, _ := lru.New[string, Value](size) // it fails only for a size below 1
	return cache
}
