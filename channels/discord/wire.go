package discord

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/bwmarrin/discordgo"
)

// These types stand in for the library's, which lack the nonce and a role's tags, and decode a
// message with a newer kind of component as an empty one.

type user struct {
	ID         string `json:"id"`
	Username   string `json:"username"`
	GlobalName string `json:"global_name"`
	Bot        bool   `json:"bot"`
	System     bool   `json:"system"`
	// Member comes with the users that a message mentions.
	Member nickname `json:"member"`
}

type nickname struct {
	Nick string `json:"nick"`
}

func (u user) displayName() string { return cmp.Or(u.Member.Nick, u.GlobalName, u.Username) }

type member struct {
	User  user     `json:"user"`
	Nick  string   `json:"nick"`
	Roles []string `json:"roles"`
}

type role struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Tags struct {
		BotID string `json:"bot_id"`
	} `json:"tags"`
}

type guildRole struct {
	GuildID string `json:"guild_id"`
	Role    role   `json:"role"`
}

type channel struct {
	ID   string                `json:"id"`
	Type discordgo.ChannelType `json:"type"`
	Name string                `json:"name"`
	// ParentID is a thread's room, but a room's category.
	ParentID string `json:"parent_id"`
	GuildID  string `json:"guild_id"`
	// LastMessageID is as of the moment when Discord sent the channel.
	LastMessageID string `json:"last_message_id"`
	Thread        struct {
		Archived   bool   `json:"archived"`
		ArchivedAt string `json:"archive_timestamp"`
		Locked     bool   `json:"locked"`
	} `json:"thread_metadata"`
	OwnerID string `json:"owner_id"`
	// Tags are those that a forum offers, and AppliedTags the ids of those on a post.
	Tags []struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	} `json:"available_tags"`
	AppliedTags []string `json:"applied_tags"`
}

// The library does not know this kind of forum.
const mediaChannel discordgo.ChannelType = 16

func (c channel) isCategory() bool { return c.Type == discordgo.ChannelTypeGuildCategory }

// hasMessageAfter is false for a forum, whose "last message" is its newest thread.
func (c channel) hasMessageAfter(id uint64) bool {
	return !c.isForum() && idNumber(c.LastMessageID) > id
}

func (c channel) isForum() bool {
	return c.Type == discordgo.ChannelTypeGuildForum || c.Type == mediaChannel
}

// label is empty for a DM, and for a channel that is not known.
func (c channel) label() string {
	if c.Name == "" {
		return ""
	}
	return "#" + c.Name
}

func (c channel) isThread() bool {
	return c.Type == discordgo.ChannelTypeGuildPublicThread || c.Type == discordgo.ChannelTypeGuildPrivateThread ||
		c.Type == discordgo.ChannelTypeGuildNewsThread
}

func (c channel) isPrivateThread() bool { return c.Type == discordgo.ChannelTypeGuildPrivateThread }

func (c channel) isVoice() bool {
	return c.Type == discordgo.ChannelTypeGuildVoice || c.Type == discordgo.ChannelTypeGuildStageVoice
}

func (c channel) holdsThreads() bool {
	return c.Type == discordgo.ChannelTypeGuildText || c.Type == discordgo.ChannelTypeGuildNews
}

type guild struct {
	ID       string    `json:"id"`
	Roles    []role    `json:"roles"`
	Channels []channel `json:"channels"`
	Threads  []channel `json:"threads"`
	// Unavailable says that the guild has an outage.
	Unavailable bool `json:"unavailable"`
}

// all returns the channels and threads with the guild's id, which Discord leaves out here.
func (g guild) all() []channel {
	all := slices.Concat(g.Channels, g.Threads)
	for i := range all {
		all[i].GuildID = g.ID
	}
	return all
}

// threadList has the active threads of channels that the bot has just been let into, or a page of archived ones.
type threadList struct {
	Threads []channel `json:"threads"`
	HasMore bool      `json:"has_more"`
}

// readyEvent is the READY event.
type readyEvent struct {
	SessionID   string       `json:"session_id"`
	ResumeURL   string       `json:"resume_gateway_url"`
	User        user         `json:"user"`
	Application identified   `json:"application"`
	Guilds      []identified `json:"guilds"`
}

// identified is an object of which only the id matters.
type identified struct {
	ID string `json:"id"`
}

type message struct {
	body
	ID           string                `json:"id"`
	Type         discordgo.MessageType `json:"type"`
	ChannelID    string                `json:"channel_id"`
	GuildID      string                `json:"guild_id"`
	WebhookID    string                `json:"webhook_id"`
	Author       user                  `json:"author"`
	Member       *member               `json:"member"` // only in an event, as is GuildID
	MentionsAll  bool                  `json:"mention_everyone"`
	EditedAt     string                `json:"edited_timestamp"`
	MentionRoles []string              `json:"mention_roles"`
	Nonce        nonce                 `json:"nonce"`
	Reference    reference             `json:"message_reference"`
	// Quoted is absent if Discord did not look the message up, and null if it was deleted.
	Quoted      json.RawMessage `json:"referenced_message"`
	Interaction identified      `json:"interaction_metadata"`
	// Invoked is the command that an app answers.
	Invoked struct {
		Name string `json:"name"`
		User user   `json:"user"`
	} `json:"interaction"`
	Flags discordgo.MessageFlags `json:"flags"`
	// Position is about how many messages precede it in its thread.
	Position  int `json:"position"`
	Forwarded []struct {
		Message body `json:"message"`
	} `json:"message_snapshots"`
}

// UnmarshalJSON leaves out a field of an unexpected shape, and keeps the others.
func (m *message) UnmarshalJSON(data []byte) error {
	type plain message
	err := json.Unmarshal(data, (*plain)(m))
	if _, odd := errors.AsType[*json.UnmarshalTypeError](err); odd {
		return nil
	}
	return err
}

type reference struct {
	ChannelID       string `json:"channel_id,omitempty"`
	MessageID       string `json:"message_id"`
	FailIfNotExists bool   `json:"fail_if_not_exists"`
}

// nonce is a string or a number, as the message's author chose.
type nonce string

func (n *nonce) UnmarshalJSON(data []byte) error {
	if text := string(data); text != "null" {
		*n = nonce(strings.Trim(text, `"`))
	}
	return nil
}

type interaction struct {
	ID            string                    `json:"id"`
	Type          discordgo.InteractionType `json:"type"`
	Token         string                    `json:"token"`
	ApplicationID string                    `json:"application_id"`
	GuildID       string                    `json:"guild_id"`
	ChannelID     string                    `json:"channel_id"`
	Channel       channel                   `json:"channel"`
	Locale        string                    `json:"locale"`
	// Member is set in a guild, User in a DM.
	Member *member `json:"member"`
	User   user    `json:"user"`
	Data   struct {
		CustomID string `json:"custom_id"`
		Name     string `json:"name"`
		Options  []struct {
			Value json.RawMessage `json:"value"`
		} `json:"options"`
	} `json:"data"`
}

// An id holds the milliseconds since this moment, above its lowest 22 bits.
const (
	idEpoch     = 1420070400000
	idTimeShift = 22
)

func idNumber(id string) uint64 {
	number, _ := strconv.ParseUint(id, 10, 64) // what is no id sorts first
	return number
}

func compareIDs(a, b string) int { return cmp.Compare(idNumber(a), idNumber(b)) }

func idTime(id string) time.Time { return time.UnixMilli(int64(idNumber(id)>>idTimeShift) + idEpoch) }

// idBefore is below the id of everything made at or after the moment.
func idBefore(moment time.Time) uint64 {
	return uint64(max(moment.UnixMilli()-idEpoch, 1))<<idTimeShift - 1
}

// clip shortens text to limit UTF-16 units.
func clip(text string, limit int) string {
	for offset, letter := range text {
		if limit -= utf16.RuneLen(letter); limit < 0 {
			return text[:offset]
		}
	}
	return text
}
