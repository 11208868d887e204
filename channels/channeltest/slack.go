package channeltest

import (
	"bytes"
	"encoding/json"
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
	slackRooms    = 3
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
	streaming bool
	retired   bool            // assistant.threads.setStatus
	working   map[string]bool // the threads whose agent session is processing
	outsideOf map[string]bool
	names     map[string]string
	bots      map[string]bool
	accounts  map[string]SlackAccount
	rooms     map[string]*slackRoom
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

// slackMessage is a message in history, and with the fields from Channel on an event.
type slackMessage struct {
	Type        string          `json:"type"`
	Subtype     string          `json:"subtype,omitempty"`
	TS          string          `json:"ts"`
	ThreadTS    string          `json:"thread_ts,omitempty"`
	ParentUser  string          `json:"parent_user_id,omitempty"`
	User        string          `json:"user,omitempty"`
	BotID       string          `json:"bot_id,omitempty"`
	Username    string          `json:"username,omitempty"`
	Text        string          `json:"text"`
	Files       []slackFile     `json:"files,omitempty"`
	Metadata    *slackMetadata  `json:"metadata,omitempty"`
	Blocks      json.RawMessage `json:"blocks,omitempty"`
	Attachments []slackShare    `json:"attachments,omitempty"`
	Edited      slackEdited     `json:"edited,omitzero"`
	Hidden      bool            `json:"hidden,omitempty"`
	// A root has these in history once it has replies.
	ReplyCount  int    `json:"reply_count,omitempty"`
	LatestReply string `json:"latest_reply,omitempty"`

	Channel     string        `json:"channel,omitempty"`
	ChannelType string        `json:"channel_type,omitempty"`
	Message     *slackMessage `json:"message,omitempty"`
	Previous    *slackMessage `json:"previous_message,omitempty"`
	DeletedTS   string        `json:"deleted_ts,omitempty"`

	streaming bool
}

type slackEdited struct {
	User string `json:"user"`
	TS   string `json:"ts"`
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
		files: map[string]*slackStoredFile{}, groups: map[string][]string{}, actionIDs: map[string]string{}, working: map[string]bool{},
		bots: map[string]bool{}, accounts: map[string]SlackAccount{}, rooms: map[string]*slackRoom{},
	}
	for room := 1; room <= slackRooms; room++ {
		s.rooms[s.RoomID(room)] = &slackRoom{name: fmt.Sprint("room-", room), members: []string{SlackBotUser}}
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
	s.names[s.UserID(p)], s.bots[s.UserID(p)] = p.Name, p.Bot
	if room == 0 {
		return s.DirectID(p)
	}
	if in := s.rooms[s.RoomID(room)]; in != nil && !in.private {
		in.admit(s.UserID(p))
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

func (s *Slack) nextTS() string {
	s.lastTS = max(s.lastTS+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.lastTS/1e6, s.lastTS%1e6)
}

func (s *Slack) record(chat string, message slackMessage) slackMessage {
	message.TS = s.nextTS()
	return s.keep(chat, message)
}

func (s *Slack) keep(chat string, message slackMessage) slackMessage {
	message.Type = "message"
	if i := s.indexOf(chat, message.ThreadTS); i >= 0 {
		root := &s.history[chat][i]
		root.ReplyCount, root.LatestReply = root.ReplyCount+1, max(root.LatestReply, message.TS)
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
	} else if s.kindOf(chat) == "private_channel" {
		subscription, message.ChannelType = "message.groups", "group"
	}
	if s.subscribed(subscription) {
		s.pushEvent(slackJSON(message))
	}
	if message.Message != nil {
		message = *message.Message
	}
	mentioned := strings.Contains(message.Text, "<@"+SlackBotUser+">") || bytes.Contains(message.Blocks, []byte(SlackBotUser))
	if !direct && mentioned && s.subscribed("app_mention") {
		message.Type, message.Subtype, message.Channel, message.ChannelType = "app_mention", "", chat, ""
		s.pushEvent(slackJSON(message))
	}
}

// replace changes a message in history, and says so.
func (s *Slack) replace(chat string, now slackMessage) {
	kept := &s.history[chat][s.indexOf(chat, now.TS)]
	previous := *kept
	*kept = now
	s.announce(chat, slackMessage{Type: "message", Subtype: "message_changed", Hidden: true, TS: s.nextTS(), Message: &now, Previous: &previous})
}

// remove deletes a message, and says so. A root with replies leaves a tombstone.
func (s *Slack) remove(chat string, gone slackMessage) {
	if gone.ReplyCount > 0 {
		s.replace(chat, slackMessage{
			Type: "message", Subtype: "tombstone", Hidden: true, TS: gone.TS, User: "USLACKBOT", Text: "This message was deleted.",
			ReplyCount: gone.ReplyCount, LatestReply: gone.LatestReply,
		})
		return
	}
	if root := s.indexOf(chat, gone.ThreadTS); root >= 0 {
		s.history[chat][root].ReplyCount--
	}
	i := s.indexOf(chat, gone.TS)
	s.history[chat] = slices.Delete(s.history[chat], i, i+1)
	s.announce(chat, slackMessage{Type: "message", Subtype: "message_deleted", Hidden: true, TS: s.nextTS(), DeletedTS: gone.TS, Previous: &gone})
}
