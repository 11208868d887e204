package channeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/channels"
)

// The bot that a [Telegram] double serves.
const (
	TelegramBotID   = 4200
	TelegramBotName = "demo_bot"

	telegramToken = "4200:double-telegram-token"
	// The ids of rooms count down from here, as those of supergroups do.
	telegramRoomBase = -1001234567000
	telegramRooms    = 3
	// Each chat numbers its own messages. The ids up to here are left for topics that a test names.
	telegramIDsReserved = 100
)

var telegramBot = telegramUser{ID: TelegramBotID, IsBot: true, FirstName: "Demo", Username: TelegramBotName}

// Telegram is a double of the Bot API. An update stays until a poll names a higher offset.
type Telegram struct {
	board
	front
	t       testing.TB
	url     string
	updates telegramQueue
	token   string

	mu             sync.Mutex
	messages       map[Said]telegramMessage
	sentIn         map[int64]int64       // the number of messages in each chat
	setups         map[int]telegramSetup // by room
	files          map[string][]byte
	presses        map[string]bool // whether each has been answered
	menus          map[string][]channels.CommandInfo
	intercepts     map[string]http.HandlerFunc
	revoked        bool
	privacyMode    bool
	webhook        string
	allowedUpdates []string // empty means all
	drafts         []Draft
}

var _ Service = (*Telegram)(nil)

// NewTelegram starts a double that lasts as long as the test.
func NewTelegram(t testing.TB) *Telegram { return NewTelegramWithToken(t, telegramToken) }

// NewTelegramWithToken is for a config with several bots, each of which needs its own.
func NewTelegramWithToken(t testing.TB, token string) *Telegram {
	g := &Telegram{
		token: token, t: t, messages: map[Said]telegramMessage{}, sentIn: map[int64]int64{}, setups: map[int]telegramSetup{},
		files: map[string][]byte{}, presses: map[string]bool{}, intercepts: map[string]http.HandlerFunc{},
	}
	server := g.newServer(http.HandlerFunc(g.serve), telegramRefusals[RateLimited].write)
	server.Start()
	g.url = server.URL
	t.Cleanup(func() {
		g.updates.close()
		server.CloseClientConnections()
		server.Close()
	})
	return g
}

// Platform is Telegram.
func (g *Telegram) Platform() channels.Platform { return channels.Telegram }

// URL is the adapter's apiUrl setting.
func (g *Telegram) URL() string { return g.url }

// Tokens holds the bot token.
func (g *Telegram) Tokens() []string { return []string{g.token} }

// UserID is the person's number.
func (g *Telegram) UserID(person Person) string { return strconv.Itoa(person.Number) }

// DirectID is the same as the person's id.
func (g *Telegram) DirectID(person Person) string { return g.UserID(person) }

// RoomID is the id of a supergroup with topics.
func (g *Telegram) RoomID(room int) string { return fmt.Sprint(telegramRoom(room).ID) }

// Say posts a message. A numeric Thread that is not open yet is opened.
func (g *Telegram) Say(saying Saying) Said {
	g.mu.Lock()
	defer g.mu.Unlock()
	message := g.compose(saying)
	said := g.record(&message)
	g.deliver("message", message)
	return said
}

// compose needs g.mu to be held.
func (g *Telegram) compose(saying Saying) telegramMessage {
	from := g.user(saying.From)
	message := telegramMessage{From: from, Chat: telegramChat{ID: from.ID, Type: "private"}}
	if saying.Room != 0 {
		message.Chat = g.room(saying.Room)
	}
	if saying.Thread != "" {
		g.ensureTopic(message.Chat, saying.Thread)
	}
	g.situate(&message, saying.Thread, saying.ReplyTo)
	if saying.Forward != nil {
		saying = *saying.Forward
		message.Origin = &telegramOrigin{Type: "user", Date: time.Now().Add(-time.Hour).Unix(), User: telegramPerson(saying.From)}
	}
	if saying.File != "" {
		g.attach(&message, saying.File, saying.Content)
	}
	message.novelty = saying.Novelty
	message.setWords(saying)
	return message
}

// Edit changes the words of a message. Its file stays.
func (g *Telegram) Edit(said Said, now Saying) {
	g.mu.Lock()
	defer g.mu.Unlock()
	message, ok := g.messages[said]
	if !ok || message.Origin != nil {
		g.t.Errorf("telegram: there is no message %+v that can be edited", said)
		return
	}
	message.setWords(now)
	message.EditDate = time.Now().Unix()
	g.messages[said] = message
	g.deliver("edited_message", message)
}

// Delete removes a message, of which no bot is told.
func (g *Telegram) Delete(said Said) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.messages, said)
	g.removePostIn(said.Chat, said.ID)
}

// Drafts returns each showing of a draft, oldest first.
func (g *Telegram) Drafts() []Draft {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.drafts)
}

// RefuseDrafts makes the double answer as a server that is older than sendMessageDraft.
func (g *Telegram) RefuseDrafts() {
	g.Intercept("sendMessageDraft", func(w http.ResponseWriter, _ *http.Request) {
		telegramAnswer{Code: http.StatusNotFound, Description: "Not Found: method not found"}.write(w)
	})
}

// Invoke picks a command from the menu, which in a room adds the bot's name to it.
func (g *Telegram) Invoke(from Person, room int, line string) {
	name, args, _ := strings.Cut(line, " ")
	if room != 0 {
		name += "@" + TelegramBotName
	}
	g.Say(Saying{From: from, Room: room, Text: strings.TrimSpace("/" + name + " " + args)})
}

// StartThread opens a topic, of which the bot hears through a service message.
func (g *Telegram) StartThread(room int) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	root := telegramTopicRoot(g.room(room))
	said := g.record(&root)
	root.ThreadID = root.ID
	g.messages[said] = root
	g.deliver("message", root)
	return said.ID
}

// Redeliver delivers a message once more, in a new update.
func (g *Telegram) Redeliver(said Said) {
	g.mu.Lock()
	defer g.mu.Unlock()
	message, ok := g.messages[said]
	if !ok {
		g.t.Errorf("telegram: there is no message %+v to redeliver", said)
		return
	}
	g.deliver("message", message)
}

// Push queues an update as written: kind is its field, such as "edited_message", and content is JSON.
func (g *Telegram) Push(kind, content string) {
	if !json.Valid([]byte(content)) {
		g.t.Errorf("telegram: not JSON: %s", content)
		return
	}
	g.updates.push(kind, json.RawMessage(content))
}

// Unacknowledged counts the updates that a poll with no offset would get.
func (g *Telegram) Unacknowledged() int { return g.updates.length() }

// Forget does nothing: Telegram keeps updates for a day.
func (g *Telegram) Forget() {}

// Connected reports whether a long poll is waiting.
func (g *Telegram) Connected() bool { return g.updates.polling() }

// Disconnect drops the connection of the waiting poll, or else of the next one.
func (g *Telegram) Disconnect() { g.updates.cut() }

// RevokeTokens makes the service answer 401 from now on, and disconnects.
func (g *Telegram) RevokeTokens() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.revoked = true
	g.updates.cut()
}

// ReportPrivacyMode makes getMe say that the bot cannot read all group messages.
func (g *Telegram) ReportPrivacyMode() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.privacyMode = true
}

// Menu returns the commands that the bot has set. Telegram knows nothing of their arguments.
func (g *Telegram) Menu() []channels.CommandInfo { return g.MenuIn("") }

// MenuIn returns those that it has set for one chat alone.
func (g *Telegram) MenuIn(chat string) []channels.CommandInfo {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.menus[chat])
}

// Intercept lets handler answer a method, such as "getUpdates", in the double's place. Nil ends that.
// The method "file" stands for every download.
func (g *Telegram) Intercept(method string, handler http.HandlerFunc) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.intercepts[method] = handler
}

// The methods below need g.mu to be held.

func (g *Telegram) ensureTopic(chat telegramChat, thread string) {
	said := Said{Chat: fmt.Sprint(chat.ID), ID: thread}
	if _, exists := g.messages[said]; exists {
		return
	}
	id, err := strconv.ParseInt(thread, 10, 64)
	if err != nil {
		g.t.Errorf("telegram: %q is no topic id", thread)
	}
	root := telegramTopicRoot(chat)
	root.ID, root.ThreadID = id, id
	g.messages[said] = root
	g.sentIn[chat.ID] = max(g.sentIn[chat.ID], id-telegramIDsReserved)
}

// situate sets the thread fields as Telegram does: a topic's messages reply to its root unless they
// reply to something else, and a chain of replies in a group has a thread id without being a topic.
func (g *Telegram) situate(message *telegramMessage, thread, replyTo string) {
	chat := fmt.Sprint(message.Chat.ID)
	parent, ok := g.messages[Said{Chat: chat, ID: replyTo}]
	if !ok {
		if parent, ok = g.messages[Said{Chat: chat, ID: thread}]; !ok {
			return
		}
	}
	parent.ReplyTo = nil
	message.ReplyTo, message.IsTopic, message.ThreadID = &parent, parent.IsTopic, parent.ThreadID
	if message.ThreadID == 0 && message.Chat.Type != "private" {
		message.ThreadID = parent.ID
	}
}

func (g *Telegram) record(message *telegramMessage) Said {
	g.sentIn[message.Chat.ID]++
	message.ID, message.Date = telegramIDsReserved+g.sentIn[message.Chat.ID], time.Now().Unix()
	said := Said{Chat: fmt.Sprint(message.Chat.ID), ID: fmt.Sprint(message.ID)}
	g.messages[said] = *message
	return said
}

func (g *Telegram) deliver(kind string, payload any) {
	content, err := json.Marshal(payload)
	if err != nil {
		g.t.Errorf("telegram: %v", err)
	}
	if len(g.allowedUpdates) == 0 || slices.Contains(g.allowedUpdates, kind) {
		g.updates.push(kind, content)
	}
}
