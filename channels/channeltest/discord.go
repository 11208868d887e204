package channeltest

import (
	"cmp"
	"fmt"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"parley/channels"
)

// Ids on the Discord double. As on the service, they are too long for a float64.
const (
	DiscordBotID   = "810000000000000001"
	DiscordBotRole = "810000000000000002"
	DiscordGuild   = "810000000000000003"
	// DiscordStaffRole is a role that everyone has at first.
	DiscordStaffRole = "810000000000000004"
	// DiscordForum is a forum channel, which exists from its first post on.
	DiscordForum = "810000000000000007"

	discordApplication = "810000000000000005"
	discordCategory    = "810000000000000006"
	discordToken       = "double.discord-bot-token"
	discordRooms       = 3
)

var discordBot = discordUser{ID: DiscordBotID, Username: "parley_bot", Bot: true}

// Discord is a double of Discord's gateway and REST API, with one guild at first. Like the service, it replays
// to a resumed session but not to a new one, and its history has no nonces.
type Discord struct {
	board
	front
	t       testing.TB
	server  *httptest.Server
	serving sync.WaitGroup // the server does not wait for websockets

	mu          sync.Mutex
	lastID      uint64
	revoked     bool
	app         DiscordApp
	guilds      []string
	channels    map[string]discordChannel
	history     map[string][]*discordMessage // by channel
	nonces      map[string]*discordMessage
	invocations map[string]*discordInvocation // by token
	commands    []channels.CommandInfo
	menusSet    int
	avatars     []string
	noThreads   map[string]bool // by room
	roles       []discordRole
	held        map[string][]string       // by user
	accounts    map[string]DiscordAccount // by user
	backdated   uint64
	files       map[string]discordFile
	signature   int // of the links that work

	sockets           map[*websocket.Conn]bool
	sessions          map[discordShard]*discordSession
	size              DiscordSize
	identified        map[int]time.Time // by bucket
	closestIdentifies time.Duration
	identifies        int
	closeCode         int
}

var _ Service = (*Discord)(nil)

// NewDiscord starts a double that stops with the test.
func NewDiscord(t testing.TB) *Discord {
	d := &Discord{
		t: t, channels: map[string]discordChannel{}, history: map[string][]*discordMessage{},
		nonces: map[string]*discordMessage{}, invocations: map[string]*discordInvocation{},
		noThreads: map[string]bool{}, sockets: map[*websocket.Conn]bool{},
		held: map[string][]string{}, accounts: map[string]DiscordAccount{}, files: map[string]discordFile{},
		guilds: []string{DiscordGuild}, sessions: map[discordShard]*discordSession{}, identified: map[int]time.Time{},
		roles: []discordRole{
			{ID: DiscordGuild, Name: "@everyone", Permissions: DiscordUsual},
			{ID: DiscordStaffRole, Name: "staff"},
			{ID: DiscordBotRole, Name: discordBot.Username, Tags: discordRoleTags{BotID: DiscordBotID}},
		},
	}
	for room := 1; room <= discordRooms; room++ {
		id := d.RoomID(room)
		d.channels[id] = discordChannel{ID: id, Type: discordText, GuildID: DiscordGuild, ParentID: discordCategory, Name: fmt.Sprint("room-", room)}
	}
	d.server = d.newServer(d.routes(), discordRateLimited.write)
	d.server.Start() // only now, since the handlers read d.server
	t.Cleanup(func() {
		d.server.Close()
		d.Disconnect()
		d.serving.Wait()
	})
	return d
}

// Platform returns [channels.Discord].
func (*Discord) Platform() channels.Platform { return channels.Discord }

// URL is the adapter's apiUrl setting.
func (d *Discord) URL() string { return d.server.URL }

// Tokens returns the bot token.
func (*Discord) Tokens() []string { return []string{discordToken} }

// UserID gives the id of a person.
func (*Discord) UserID(person Person) string { return fmt.Sprintf("82%016d", person.Number) }

// RoomID gives the id of a text channel.
func (*Discord) RoomID(room int) string { return fmt.Sprintf("83%016d", room) }

// DirectID gives the id of the bot's DM with a person.
func (d *Discord) DirectID(person Person) string { return discordDirectID(d.UserID(person)) }

func discordDirectID(userID string) string { return "84" + strings.TrimPrefix(userID, "82") }

// Unacknowledged is always 0: Discord takes no acknowledgements.
func (*Discord) Unacknowledged() int { return 0 }

// Say posts a message.
func (d *Discord) Say(saying Saying) Said {
	d.mu.Lock()
	defer d.mu.Unlock()
	chat := cmp.Or(d.channels[saying.Thread].ParentID, d.chatOf(saying.From, saying.Room))
	message := d.newMessage(cmp.Or(saying.Thread, chat), d.userOf(saying.From))
	d.write(message, saying)
	if original := saying.Forward; original != nil {
		snapshot := d.newMessage("", d.userOf(original.From))
		if d.write(snapshot, *original); original.File != "" {
			d.attach(snapshot, discordFile{name: original.File, content: original.Content})
		}
		message.Snapshots = []discordSnapshot{{snapshot.discordBody}}
		message.Reference = discordReference{Type: discordForward, MessageID: snapshot.ID, ChannelID: d.chatOf(original.From, original.Room)}
	}
	if saying.File != "" {
		d.attach(message, discordFile{name: saying.File, content: saying.Content})
	}
	if quoted := d.quote(message, saying.ReplyTo); quoted != nil && !slices.Contains(message.Mentions, quoted.Author) {
		message.Mentions = append(message.Mentions, quoted.Author) // a reply pings its target
	}
	d.publish(message, "")
	return Said{Chat: chat, ID: message.ID}
}

// Edit changes a message, as its author would.
func (d *Discord) Edit(said Said, now Saying) {
	d.withMessage(said, func(message *discordMessage) {
		d.write(message, now)
		message.EditedAt = time.Now()
		d.announce("MESSAGE_UPDATE", message, "")
	})
}

// Delete deletes a message, as its author or a moderator would.
func (d *Discord) Delete(said Said) { d.withMessage(said, d.remove) }

// Redeliver sends a message's event once more.
func (d *Discord) Redeliver(said Said) {
	d.withMessage(said, func(message *discordMessage) { d.announce("MESSAGE_CREATE", message, "") })
}

func (d *Discord) withMessage(said Said, act func(*discordMessage)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for channel := range d.history {
		if message := d.find(channel, said.ID); message != nil {
			act(message)
			return
		}
	}
	d.t.Errorf("discord: no message %s", said.ID)
}

// StartPost opens a post in [DiscordForum]. Its id is that of its thread and of its first message.
func (d *Discord) StartPost(title string, tags []string, saying Saying) Said {
	d.mu.Lock()
	defer d.mu.Unlock()
	forum := d.channels[DiscordForum]
	message := d.newMessage("", d.userOf(saying.From))
	thread := discordChannel{ID: message.ID, Type: discordThread, GuildID: DiscordGuild, ParentID: DiscordForum, Name: title, OwnerID: message.Author.ID}
	for _, name := range tags {
		tag := discordTag{ID: d.newID(), Name: name}
		forum.Tags, thread.AppliedTags = append(slices.Clip(forum.Tags), tag), append(thread.AppliedTags, tag.ID)
	}
	forum.Type, forum.ID, forum.GuildID, forum.Name = discordForum, DiscordForum, DiscordGuild, "help"
	d.channels[forum.ID], d.channels[thread.ID], message.ChannelID = forum, thread, thread.ID
	d.dispatch("CHANNEL_UPDATE", forum)
	d.dispatch("THREAD_CREATE", thread)
	d.write(message, saying)
	d.publish(message, "")
	return Said{Chat: DiscordForum, ID: message.ID}
}

// DeleteThread deletes a thread or a forum post. Its messages get no events of their own.
func (d *Discord) DeleteThread(id string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	thread := d.channels[id]
	delete(d.channels, id)
	delete(d.history, id)
	d.dispatch("THREAD_DELETE", discordChannel{ID: id, Type: thread.Type, GuildID: thread.GuildID, ParentID: thread.ParentID})
}

// StartThread opens a thread in a room, as a person would, and returns its id.
func (d *Discord) StartThread(room int) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.addThread(d.RoomID(room), d.newID(), "a thread").ID
}

// ThreadTitle returns the name of a thread, or "" if there is none of this id.
func (d *Discord) ThreadTitle(id string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.channels[id].Name
}

// RefuseThreads takes away the bot's permission to start threads in a room.
func (d *Discord) RefuseThreads(room int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.noThreads[d.RoomID(room)] = true
}

// ForgetNonces has the effect of some minutes passing: a repeated send makes a new message.
func (d *Discord) ForgetNonces() {
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.nonces)
}

// Avatars returns each avatar that the bot has set, as a data URL.
func (d *Discord) Avatars() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return append([]string(nil), d.avatars...)
}

// RevokeTokens makes the service refuse its token from now on, and disconnects.
func (d *Discord) RevokeTokens() {
	d.mu.Lock()
	d.revoked = true
	d.mu.Unlock()
	d.Disconnect()
}

// The methods below need d.mu to be held.

func (d *Discord) newID() string {
	d.lastID = max(d.lastID+1, discordIDAt(time.Now()))
	return strconv.FormatUint(d.lastID, 10)
}

func discordIDAt(moment time.Time) uint64 {
	const epoch, timeShift = 1420070400000, 22
	return uint64(moment.UnixMilli()-epoch) << timeShift
}

func (d *Discord) userOf(person Person) discordUser {
	return discordUser{ID: d.UserID(person), Username: strings.ToLower(person.Name), GlobalName: person.Name, Bot: person.Bot}
}

func (d *Discord) chatOf(person Person, room int) string {
	if room == 0 {
		return d.openDirect(d.UserID(person)).ID
	}
	return d.RoomID(room)
}

func (d *Discord) openDirect(userID string) discordChannel {
	id := discordDirectID(userID)
	if d.channels[id].ID == "" {
		d.channels[id] = discordChannel{ID: id, Type: discordDM, Recipients: []discordObject{{userID}}}
	}
	return d.channels[id]
}

func (d *Discord) addThread(room, id, name string) discordChannel {
	d.channels[id] = discordChannel{ID: id, Type: discordThread, GuildID: cmp.Or(d.channels[room].GuildID, DiscordGuild), ParentID: room, Name: name}
	d.dispatch("THREAD_CREATE", d.channels[id])
	return d.channels[id]
}

// placeOf returns a channel's chat and thread, as a [Post] has them.
func (d *Discord) placeOf(channel string) (chat, thread string) {
	if found := d.channels[channel]; found.isThread() {
		return found.ParentID, channel
	}
	return channel, ""
}

func (d *Discord) newMessage(channel string, author discordUser) *discordMessage {
	return &discordMessage{ID: d.newID(), ChannelID: channel, Author: author, Timestamp: time.Now(), discordBody: discordBody{Mentions: []discordUser{}}}
}

// write gives a message its text. Only an app can post an embed, so a person's card is a heading.
func (d *Discord) write(message *discordMessage, saying Saying) {
	message.Content, message.Mentions, message.Embeds = saying.Text, []discordUser{}, nil
	if other := saying.MentionOther; other != nil {
		message.mention(d.userOf(*other))
	}
	if saying.Mention {
		message.mention(discordBot)
	}
	switch {
	case saying.Novelty != "":
		message.Embeds = []discordEmbed{{Type: saying.Novelty}}
	case saying.Card != "" && message.Author.Bot: // a mention in an embed is not listed
		message.Embeds = []discordEmbed{{Type: "rich", Title: saying.Card, Description: message.Content}}
		message.Content, message.Mentions = "", []discordUser{}
	case saying.Card != "":
		message.Content = "# " + saying.Card + "\n" + message.Content
	}
}

func (d *Discord) remove(message *discordMessage) {
	channel := message.ChannelID
	d.history[channel] = slices.DeleteFunc(d.history[channel], func(m *discordMessage) bool { return m == message })
	d.removePost(message.ID)
	d.dispatch("MESSAGE_DELETE", struct {
		ID        string `json:"id"`
		ChannelID string `json:"channel_id"`
		GuildID   string `json:"guild_id,omitempty"`
	}{message.ID, channel, d.channels[channel].GuildID})
}

// served is a message as the bot gets it: with the message that it replies to as that is now, and
// without the content that takes the Message Content intent, if that is withheld.
func (d *Discord) served(message *discordMessage, withheld bool) discordMessage {
	readable := func(m discordMessage) discordMessage {
		if withheld && d.channels[m.ChannelID].GuildID != "" && m.Author != discordBot && !slices.Contains(m.Mentions, discordBot) {
			m.discordBody, m.Snapshots = discordBody{Mentions: m.Mentions}, nil
		}
		return m
	}
	shown := readable(*message)
	if shown.Type == discordReply {
		var quoted *discordMessage
		if found := d.find(shown.ChannelID, shown.Reference.MessageID); found != nil {
			quoted = new(readable(*found))
		}
		shown.Quoted = &quoted
	}
	return shown
}

func (d *Discord) find(channel, id string) *discordMessage {
	for _, message := range d.history[channel] {
		if message.ID == id {
			return message
		}
	}
	return nil
}

// quote makes message a reply, if its channel has a message of this id, and returns that message.
func (d *Discord) quote(message *discordMessage, id string) *discordMessage {
	quoted := d.find(message.ChannelID, id)
	if quoted != nil {
		message.Type, message.Reference = discordReply, discordReference{MessageID: id}
	}
	return quoted
}

func (d *Discord) publish(message *discordMessage, nonce string) {
	if d.channels[message.ChannelID].isThread() {
		message.Position = len(d.history[message.ChannelID])
	}
	d.history[message.ChannelID] = append(d.history[message.ChannelID], message)
	d.setArchived(message.ChannelID, false)
	if channel, exists := d.channels[message.ChannelID]; exists {
		channel.LastMessageID = message.ID
		d.channels[channel.ID] = channel
	}
	d.announce("MESSAGE_CREATE", message, nonce)
}

// announce sends a message with the fields that only its event has.
func (d *Discord) announce(kind string, message *discordMessage, nonce string) {
	guildID := d.channels[message.ChannelID].GuildID
	for _, session := range d.sessionsOf(guildID) {
		event := d.served(message, session.intents&discordContentIntent == 0)
		if event.Nonce, event.GuildID = nonce, guildID; guildID != "" {
			event.Member = &discordMember{Roles: d.rolesIn(guildID, message.Author.ID)}
		}
		d.dispatchTo(session, kind, event)
	}
}
