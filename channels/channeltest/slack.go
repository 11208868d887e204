package channeltest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/channels"
)

// The bot's ids on the Slack double.
const (
	SlackBotUser = "U0PARLEY"
	SlackBotID   = "B0PARLEY"
)

const (
	slackBotName  = "parley"
	slackTeam     = "T0TEAM"
	slackBotToken = "xoxb-double-bot"
	slackAppToken = "xapp-double-app"
)

// Slack is a double of the Web API and Socket Mode. A mention in a room arrives as both message and
// app_mention, the bot hears its own posts, and each new socket gets the unacknowledged events again.
type Slack struct {
	board
	front
	t       testing.TB
	server  *httptest.Server
	serving sync.WaitGroup // sockets and shares, which the server does not wait for

	mu        sync.Mutex
	app       *SlackApp // nil grants everything
	revoked   map[string]bool
	switchOff bool
	outsideOf map[string]bool
	names     map[string]string
	history   map[string][]slackMessage
	files     map[string]*slackStoredFile
	groups    map[string][]string
	actionIDs map[string]string // of the buttons posted, by their values
	shareLag  time.Duration
	sharing   int
	lastTS    int64
	serial    int
	responses map[string]*slackResponseURL
	calls     map[string][]url.Values
	stands    map[string]http.HandlerFunc
	sockets   []*slackSocket // newest last
	pending   []*slackEnvelope
	invoked   map[string]*slackEnvelope // by their lines
}

var _ Service = (*Slack)(nil)

// slackMessage is a message in history, and with the last two fields an event.
type slackMessage struct {
	Type       string         `json:"type"`
	Subtype    string         `json:"subtype,omitempty"`
	TS         string         `json:"ts"`
	ThreadTS   string         `json:"thread_ts,omitempty"`
	ParentUser string         `json:"parent_user_id,omitempty"`
	User       string         `json:"user,omitempty"`
	BotID      string         `json:"bot_id,omitempty"`
	Username   string         `json:"username,omitempty"`
	Text       string         `json:"text"`
	Files      []slackFile    `json:"files,omitempty"`
	Metadata   *slackMetadata `json:"metadata,omitempty"`
	// A root has these in history once it has replies.
	ReplyCount  int    `json:"reply_count,omitempty"`
	LatestReply string `json:"latest_reply,omitempty"`

	Channel     string `json:"channel,omitempty"`
	ChannelType string `json:"channel_type,omitempty"`
}

type slackMetadata struct {
	Type    string            `json:"event_type"`
	Payload map[string]string `json:"event_payload"`
}

// NewSlack starts a double that lasts as long as the test.
func NewSlack(t testing.TB) *Slack {
	s := &Slack{
		t: t, revoked: map[string]bool{}, outsideOf: map[string]bool{}, names: map[string]string{},
		history: map[string][]slackMessage{}, responses: map[string]*slackResponseURL{},
		calls: map[string][]url.Values{}, stands: map[string]http.HandlerFunc{}, invoked: map[string]*slackEnvelope{},
		files: map[string]*slackStoredFile{}, groups: map[string][]string{}, actionIDs: map[string]string{},
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/api/{method}", s.serveAPI)
	routes.HandleFunc("POST /commands/{secret}", s.serveResponseURL)
	routes.HandleFunc("GET /files-pri/{file}/{link}", s.serveFile)
	routes.HandleFunc("POST /upload/{file}/{secret}", s.serveUpload)
	routes.HandleFunc("GET /signin", serveSlackSignIn)
	routes.HandleFunc("GET /link", s.serveSocket)
	s.server = s.newServer(routes, slackRateLimited.write)
	s.server.Start() // only now, since the handlers read s.server
	t.Cleanup(func() {
		s.server.Close()
		s.Disconnect()
		s.serving.Wait()
	})
	return s
}

// Platform implements [Service].
func (s *Slack) Platform() channels.Platform { return channels.Slack }

// URL implements [Service].
func (s *Slack) URL() string { return s.server.URL }

// Tokens implements [Service].
func (s *Slack) Tokens() []string { return []string{slackBotToken, slackAppToken} }

// UserID implements [Service].
func (s *Slack) UserID(p Person) string { return fmt.Sprint("U0P", p.Number) }

// RoomID implements [Service].
func (s *Slack) RoomID(room int) string { return fmt.Sprint("C0R", room) }

// DirectID implements [Service].
func (s *Slack) DirectID(p Person) string { return slackDirectID(s.UserID(p)) }

func slackDirectID(user string) string { return "D" + strings.TrimPrefix(user, "U") }

var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Say implements [Service].
func (s *Slack) Say(saying Saying) Said {
	s.mu.Lock()
	defer s.mu.Unlock()
	chat := s.meet(saying.From, saying.Room)
	message := slackMessage{User: s.UserID(saying.From), Text: slackEscaper.Replace(saying.Text), ThreadTS: saying.Thread}
	if other := saying.MentionOther; other != nil {
		s.names[s.UserID(*other)] = other.Name
		message.Text = "<@" + s.UserID(*other) + "> " + message.Text
	}
	if saying.Mention {
		message.Text = "<@" + SlackBotUser + "> " + message.Text
	}
	if post, found := s.find(chat, saying.ReplyTo); found {
		message.ThreadTS = cmp.Or(post.ThreadTS, post.TS)
	}
	if saying.From.Bot {
		message.BotID = fmt.Sprint("B0P", saying.From.Number)
	}
	if saying.File != "" {
		message.Subtype, message.Files = "file_share", []slackFile{s.store(saying.File, saying.Content).slackFile}
	}
	message = s.record(chat, message)
	s.announce(chat, message)
	return Said{Chat: chat, ID: message.TS}
}

// StartThread implements [Service]. The bot is not told of the root.
func (s *Slack) StartThread(room int) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.record(s.RoomID(room), slackMessage{User: s.UserID(Person{}), Text: "a new thread"}).TS
}

// Redeliver implements [Service].
func (s *Slack) Redeliver(said Said) {
	s.mu.Lock()
	defer s.mu.Unlock()
	message, found := s.find(said.Chat, said.ID)
	if !found {
		s.t.Errorf("slack: there is no message %+v", said)
		return
	}
	s.announce(said.Chat, message)
}

// RevokeTokens implements [Service].
func (s *Slack) RevokeTokens() {
	s.mu.Lock()
	s.revoked[slackBotToken], s.revoked[slackAppToken] = true, true
	s.mu.Unlock()
	s.Disconnect()
}

// Uninstall revokes the bot token and says so on the socket, which stays open.
func (s *Slack) Uninstall() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revoked[slackBotToken] = true
	if s.subscribed("app_uninstalled") {
		s.pushEvent([]byte(`{"type":"app_uninstalled"}`))
	}
}

// Kick removes the bot from a room. Slash commands still reach it from there.
func (s *Slack) Kick(room int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outsideOf[s.RoomID(room)] = true
}

// The methods below expect s.mu to be held.

// meet makes a person known to users.info, and returns the chat in which they write.
func (s *Slack) meet(p Person, room int) string {
	s.names[s.UserID(p)] = p.Name
	if room == 0 {
		return s.DirectID(p)
	}
	return s.RoomID(room)
}

func (s *Slack) next() int {
	s.serial++
	return s.serial
}

func (s *Slack) indexOf(chat, ts string) int {
	return slices.IndexFunc(s.history[chat], func(message slackMessage) bool { return message.TS == ts })
}

func (s *Slack) find(chat, ts string) (slackMessage, bool) {
	if i := s.indexOf(chat, ts); i >= 0 {
		return s.history[chat][i], true
	}
	return slackMessage{}, false
}

func (s *Slack) record(chat string, message slackMessage) slackMessage {
	s.lastTS = max(s.lastTS+1, time.Now().UnixMicro())
	message.Type, message.TS = "message", fmt.Sprintf("%d.%06d", s.lastTS/1e6, s.lastTS%1e6)
	if i := s.indexOf(chat, message.ThreadTS); i >= 0 {
		root := &s.history[chat][i]
		root.ReplyCount, root.LatestReply = root.ReplyCount+1, message.TS
		message.ParentUser = root.User
	}
	s.history[chat] = append(s.history[chat], message)
	return message
}

func (s *Slack) announce(chat string, message slackMessage) {
	if s.outsideOf[chat] {
		return
	}
	direct, subscription := strings.HasPrefix(chat, "D"), "message.channels"
	message.Channel, message.ChannelType = chat, "channel"
	if direct {
		subscription, message.ChannelType = "message.im", "im"
	}
	if s.subscribed(subscription) {
		s.pushEvent(slackJSON(message))
	}
	if !direct && strings.Contains(message.Text, "<@"+SlackBotUser+">") && s.subscribed("app_mention") {
		message.Type, message.Subtype, message.ChannelType = "app_mention", "", ""
		s.pushEvent(slackJSON(message))
	}
}
