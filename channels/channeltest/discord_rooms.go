package channeltest

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"
	"unicode"
)

// Permissions on Discord, from its reference.
const (
	DiscordAdministrator = 1 << 3
	DiscordAddReactions  = 1 << 6
	DiscordView          = 1 << 10
	DiscordSend          = 1 << 11
	DiscordReadHistory   = 1 << 16
	DiscordManageThreads = 1 << 34
	DiscordSendInThreads = 1 << 38
	// DiscordUsual is what @everyone has at first. Its role's id is [DiscordGuild].
	DiscordUsual = DiscordAddReactions | DiscordView | DiscordSend | DiscordReadHistory | DiscordSendInThreads
)

// DiscordOwner owns the guild.
var DiscordOwner = Person{Number: 999, Name: "Owner"}

// DiscordOverwrite is a channel's own permissions for a role, or with Type 1 for a member.
type DiscordOverwrite struct {
	ID    string `json:"id"`
	Type  int    `json:"type"`
	Allow uint64 `json:"allow,string"`
	Deny  uint64 `json:"deny,string"`
}

// DiscordAccount is how a person belongs to the guild. The zero value is a member in good standing.
type DiscordAccount struct {
	Absent        bool
	TimedOutUntil time.Time
}

var discordUnknownMember = discordRefusal(http.StatusNotFound, 10007, "Unknown Member")

// NameRoom implements [Service].
func (d *Discord) NameRoom(room int, name string) {
	d.changeRoom(room, func(channel *discordChannel) { channel.Name = name })
}

// MakePrivate implements [Service].
func (d *Discord) MakePrivate(room int, members ...Person) {
	overwrites := []DiscordOverwrite{{ID: DiscordGuild, Deny: DiscordView}, {ID: DiscordBotID, Type: 1, Allow: DiscordView}}
	for _, member := range members {
		overwrites = append(overwrites, DiscordOverwrite{ID: d.UserID(member), Type: 1, Allow: DiscordView})
	}
	d.SetOverwrites(room, overwrites...)
}

// SetOverwrites replaces a room's own permissions.
func (d *Discord) SetOverwrites(room int, overwrites ...DiscordOverwrite) {
	d.changeRoom(room, func(channel *discordChannel) { channel.Overwrites = overwrites })
}

func (d *Discord) changeRoom(room int, change func(*discordChannel)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	channel := d.channels[d.RoomID(room)]
	change(&channel)
	d.channels[channel.ID] = channel
	d.dispatch("CHANNEL_UPDATE", channel)
}

// SetPermissions replaces those of a role that the guild has.
func (d *Discord) SetPermissions(roleID string, permissions uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	role := &d.roles[slices.IndexFunc(d.roles, func(role discordRole) bool { return role.ID == roleID })]
	role.Permissions = permissions
	d.dispatch("GUILD_ROLE_UPDATE", discordGuildRole{DiscordGuild, *role})
}

// SetAccount changes how a person belongs to the guild.
func (d *Discord) SetAccount(person Person, account DiscordAccount) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.accounts[d.UserID(person)] = account
}

// StartPrivateThread opens a thread for the bot and these people, and returns its id.
func (d *Discord) StartPrivateThread(room int, members ...Person) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	thread := discordChannel{
		ID: d.newID(), Type: discordPrivateThread, GuildID: DiscordGuild, ParentID: d.RoomID(room), Name: "a private thread", members: []string{DiscordBotID},
	}
	for _, member := range members {
		thread.members = append(thread.members, d.UserID(member))
	}
	d.channels[thread.ID] = thread
	d.dispatch("THREAD_CREATE", thread)
	return thread.ID
}

// Backdate implements [Service]. A connected bot learns that the channel has a last message, as it would on connecting.
func (d *Discord) Backdate(saying Saying, at time.Time) Said {
	d.mu.Lock()
	defer d.mu.Unlock()
	chat := cmp.Or(d.channels[saying.Thread].ParentID, d.chatOf(saying.From, saying.Room))
	if saying.Thread != "" && d.channels[saying.Thread].ID == "" {
		d.addThread(chat, saying.Thread, "a thread")
	}
	message := d.newMessage(cmp.Or(saying.Thread, chat), d.userOf(saying.From))
	d.backdated++
	message.ID, message.Timestamp = strconv.FormatUint(discordIDAt(at)+d.backdated, 10), at
	d.write(message, saying)
	channel, history := d.channels[message.ChannelID], append(d.history[message.ChannelID], message)
	slices.SortFunc(history, func(a, b *discordMessage) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	channel.LastMessageID = history[len(history)-1].ID
	d.channels[channel.ID], d.history[channel.ID] = channel, history
	if channel.isThread() {
		d.dispatch("THREAD_UPDATE", channel)
	} else if channel.GuildID != "" {
		d.dispatch("CHANNEL_UPDATE", channel)
	}
	return Said{Chat: chat, ID: message.ID}
}

// The methods below need d.mu to be held.

func (d *Discord) roomRoutes(on func(string, func(discordCall) discordAnswer)) {
	on("GET /channels/{channel}/threads/archived/public", d.listArchived)
	on("PUT /channels/{channel}/messages/{id}/reactions/{emoji}/@me", d.react)
	on("GET /channels/{channel}/thread-members/{user}", func(call discordCall) discordAnswer {
		if !slices.Contains(d.channels[call.PathValue("channel")].members, call.PathValue("user")) {
			return discordUnknownMember
		}
		return discordAnswer{http.StatusOK, discordObject{call.PathValue("channel")}}
	})
}

// botPermissions are those before any channel's overwrites.
func (d *Discord) botPermissions() (held uint64) {
	for _, role := range d.roles {
		if role.ID == DiscordGuild || role.ID == DiscordBotRole {
			held |= role.Permissions
		}
	}
	return held
}

func (d *Discord) listArchived(call discordCall) discordAnswer {
	query := call.URL.Query()
	before, badBefore := time.Parse(time.RFC3339, cmp.Or(query.Get("before"), "9999-01-01T00:00:00Z"))
	limit, badLimit := strconv.Atoi(cmp.Or(query.Get("limit"), "50"))
	if cmp.Or(badBefore, badLimit) != nil || limit < 2 || limit > 100 {
		return d.malformed(call)
	}
	threads := []discordChannel{}
	for _, c := range d.channels {
		if c.Type == discordThread && c.ParentID == call.PathValue("channel") && c.Thread.Archived && c.Thread.ArchivedAt.Before(before) {
			threads = append(threads, c)
		}
	}
	slices.SortFunc(threads, func(a, b discordChannel) int { return b.Thread.ArchivedAt.Compare(a.Thread.ArchivedAt) })
	return discordAnswer{http.StatusOK, struct {
		Threads []discordChannel `json:"threads"`
		HasMore bool             `json:"has_more"`
	}{threads[:min(limit, len(threads))], len(threads) > limit}}
}

func (d *Discord) react(call discordCall) discordAnswer {
	channel, emoji := call.PathValue("channel"), call.PathValue("emoji")
	switch {
	case d.find(channel, call.PathValue("id")) == nil:
		return discordUnknownMessage
	case !unicode.Is(unicode.So, []rune(emoji)[0]):
		return discordRefusal(http.StatusBadRequest, 10014, "Unknown Emoji")
	case d.channels[channel].GuildID != "" && d.botPermissions()&(DiscordAddReactions|DiscordAdministrator) == 0:
		return discordNoPermission
	}
	chat, _ := d.placeOf(channel)
	d.addReaction(Reaction{Chat: chat, MessageID: call.PathValue("id"), Emoji: emoji}, false)
	return discordNoContent
}
