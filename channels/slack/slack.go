// Package slack connects a Slack app through Socket Mode and the Web API. The app is made from
// manifest.yaml in this folder.
package slack

import (
	"cmp"
	"errors"
	"log/slog"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/channels"
	"parley/channels/dial"
)

// Settings are one Slack app's tokens.
type Settings struct {
	// BotToken (xoxb-) calls the Web API.
	BotToken string
	// AppToken (xapp-) opens the socket.
	AppToken string
	// APIURL is https://slack.com if empty. Requests go to <APIURL>/api/<method>.
	APIURL string
}

type adapter struct {
	account  channels.Account
	settings Settings
	logger   *slog.Logger
	timeouts timeouts

	route    dial.Route
	endpoint string
	http     *httpClient
	api      webAPI
	files    *fileHost

	directory   *directory
	audiences   *audiences
	groups      *groups
	invocations *invocations
	streams     *streams
	// previewEdits is the share of chat.update that previews may use.
	previewEdits *quota
	// archiveReads is the share of the history methods that reading a room's past may use.
	archiveReads *quota
	sessions     *sessions
	// wantsEveryone says that the role [channels.Everyone] matters to the gateway.
	wantsEveryone bool
	// uploads has the file id that each reply's key was last given.
	uploads *lru.Cache[string, string]
	// identity is nil until Slack has said who the bot is.
	identity atomic.Pointer[bot]
	// activity is nil unless a socket is open.
	activity atomic.Pointer[threadActivity]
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
} = (*adapter)(nil)

// timeouts are how long the adapter waits for Slack.
type timeouts struct {
	// silence ends a socket. Slack pings several times within it.
	silence time.Duration
	// lookups is counted from an envelope's arrival, and leaves time to store the message within
	// the three seconds that Slack waits for an acknowledgement.
	lookups time.Duration
	// rateLimit is the pause after one that names none.
	rateLimit time.Duration
	// sharing is how long a complete upload may take to show, since Slack scans it first.
	sharing time.Duration
}

// New returns the adapter for one Slack app, which has every ability but [channels.Drafter]. It does no I/O.
func New(settings Settings, options channels.Options) (channels.Channel, error) {
	base := strings.TrimRight(cmp.Or(settings.APIURL, publicAPI), "/")
	parsed, err := url.Parse(base)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return nil, errors.New("apiUrl is not a URL such as https://slack.com")
	}
	route, err := dial.New(options.Proxy)
	if err != nil {
		return nil, err
	}
	transport := route.Transport()
	a := &adapter{
		account:       channels.Account{Platform: channels.Slack, ID: cmp.Or(options.AccountID, channels.DefaultAccount)},
		settings:      settings,
		timeouts:      timeouts{silence: 30 * time.Second, lookups: 2 * time.Second, rateLimit: 5 * time.Second, sharing: 10 * time.Second},
		route:         route,
		endpoint:      base + "/api/",
		http:          newHTTPClient(transport, requestTimeout),
		uploads:       newCache[string, string](),
		invocations:   newInvocations(),
		streams:       newStreams(),
		previewEdits:  newQuota(previewEditsPerMinute, quotaBurst),
		archiveReads:  newQuota(archivePerMinute, archiveBurst),
		wantsEveryone: slices.Contains(options.Roles, channels.Everyone),
	}
	a.logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler)).With("account", a.account.String())
	a.api = newClient(settings.BotToken, a.endpoint, a.http)
	a.files = &fileHost{apiURL: parsed, client: newClient(settings.BotToken, a.endpoint, newHTTPClient(transport, transferTimeout))}
	a.audiences = newAudiences(a.api)
	userGroups := slices.DeleteFunc(slices.Clone(options.Roles), func(role string) bool { return role == channels.Everyone })
	a.groups = newGroups(a.api, userGroups, func(group string, err error) {
		a.logger.Warn("a user group cannot be read, and counts as empty", "group", group, "error", a.explain(err))
	})
	a.sessions = newSessions(a.api, func(err error) {
		a.logger.Debug("the typing sign could not be ended", "error", a.explain(err))
	})
	a.directory = newDirectory(a.api, a.audiences, func(err error) {
		a.logger.Debug("lookup failed", "error", a.explain(err))
	})
	return a, nil
}

func (a *adapter) Account() channels.Account { return a.account }

func (a *adapter) Link(place channels.Place, _, messageID string) string {
	if place.Direct {
		return ""
	}
	link := publicAPI + "/archives/" + place.Chat
	if self := a.identity.Load(); self != nil && self.url != "" {
		link = self.url + "archives/" + place.Chat
	}
	if messageID = cmp.Or(messageID, place.Thread); messageID != "" {
		link += "/p" + strings.Replace(messageID, ".", "", 1)
	}
	if place.Thread != "" && place.Thread != messageID {
		link += "?thread_ts=" + place.Thread
	}
	return link
}

var personID = regexp.MustCompile(`^[UW][A-Z0-9]{2,}$`)

func (a *adapter) Limits() channels.Limits {
	// Slack takes a post a second in each conversation, with short bursts, and several hundred a
	// minute in a workspace.
	perChat := channels.Rate{Every: time.Second, Burst: 3}
	return channels.Limits{
		Markup:        channels.SlackMrkdwn,
		MaxLength:     4000,
		MaxUpload:     largestFile,
		MaxDownload:   largestFile,
		TypingLasts:   typingLasts,
		TellsOfThumbs: true,
		PersonID:      personID,
		CommandPrefix: commandPrefix,
		DirectRate:    perChat,
		RoomRate:      perChat,
		AccountRate:   channels.Rate{Every: 200 * time.Millisecond, Burst: 50},
	}
}
