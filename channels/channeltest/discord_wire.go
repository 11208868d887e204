package channeltest

import (
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"parley/channels"
)

const (
	discordText, discordDM, discordThread = 0, 1, 11 // channel types
	discordReply, discordCommandAnswer    = 19, 20   // message types
	discordRow, discordButton             = 1, 2     // component types
	discordPrimary, discordDanger         = 1, 4     // button styles
	discordForum                          = 15       // a channel type too
	discordPrivateThread                  = 12       // and another
	discordForward                        = 1        // a reference's type
	discordSuppressEmbeds                 = 1 << 2   // a message flag
)

type discordUser struct {
	ID         string `json:"id"`
	Username   string `json:"username"`
	GlobalName string `json:"global_name,omitempty"`
	Bot        bool   `json:"bot,omitempty"`
}

type discordMember struct {
	User          discordUser `json:"user,omitzero"`
	Roles         []string    `json:"roles"`
	TimedOutUntil time.Time   `json:"communication_disabled_until,omitzero"`
}

type discordChannel struct {
	ID       string `json:"id"`
	Type     int    `json:"type"`
	GuildID  string `json:"guild_id,omitempty"`
	ParentID string `json:"parent_id,omitempty"`
	Name     string `json:"name,omitempty"`

	LastMessageID string             `json:"last_message_id,omitempty"`
	Thread        discordThreadState `json:"thread_metadata,omitzero"`
	OwnerID       string             `json:"owner_id,omitempty"`
	Tags          []discordTag       `json:"available_tags,omitempty"`
	AppliedTags   []string           `json:"applied_tags,omitempty"`
	Overwrites    []DiscordOverwrite `json:"permission_overwrites,omitempty"`
	Recipients    []discordObject    `json:"recipients,omitempty"`
	// members are those of a private thread.
	members []string
}

func (c discordChannel) isThread() bool {
	return c.Type == discordThread || c.Type == discordPrivateThread
}

type discordTag struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type discordThreadState struct {
	Archived   bool      `json:"archived"`
	ArchivedAt time.Time `json:"archive_timestamp,omitzero"`
}

type discordRole struct {
	ID          string          `json:"id"`
	Name        string          `json:"name"`
	Tags        discordRoleTags `json:"tags,omitzero"`
	Permissions uint64          `json:"permissions,string"`
}

type discordGuildRole struct {
	GuildID string      `json:"guild_id"`
	Role    discordRole `json:"role"`
}

type discordRoleTags struct {
	BotID string `json:"bot_id"`
}

type discordGuild struct {
	ID       string           `json:"id"`
	OwnerID  string           `json:"owner_id,omitempty"`
	Roles    []discordRole    `json:"roles"`
	Channels []discordChannel `json:"channels"`
	Threads  []discordChannel `json:"threads"`
}

type discordObject struct {
	ID string `json:"id"`
}

type discordAttachment struct {
	ID          string `json:"id"`
	Filename    string `json:"filename"`
	ContentType string `json:"content_type"`
	Size        int    `json:"size"`
	URL         string `json:"url"`
}

// discordComponent is a row, or a button in one.
type discordComponent struct {
	Type       int                `json:"type"`
	Style      int                `json:"style,omitempty"`
	Label      string             `json:"label,omitempty"`
	CustomID   string             `json:"custom_id,omitempty"`
	Components []discordComponent `json:"components,omitempty"`
}

func (row discordComponent) valid() bool {
	taken := map[string]bool{}
	for _, button := range row.Components {
		styled := discordPrimary <= button.Style && button.Style <= discordDanger
		if button.Type != discordButton || !styled || !discordFits(button.Label, 1, 80) || !discordFits(button.CustomID, 1, 100) || taken[button.CustomID] {
			return false
		}
		taken[button.CustomID] = true
	}
	return row.Type == discordRow && 1 <= len(taken) && len(taken) <= 5
}

type discordReference struct {
	Type            int    `json:"type"`
	ChannelID       string `json:"channel_id,omitempty"`
	MessageID       string `json:"message_id"`
	FailIfNotExists *bool  `json:"fail_if_not_exists,omitempty"`
}

type discordEmbed struct {
	Type        string `json:"type"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
}

// discordBody is the part of a message that a forward copies.
type discordBody struct {
	Content     string              `json:"content"`
	Mentions    []discordUser       `json:"mentions"`
	Attachments []discordAttachment `json:"attachments,omitempty"`
	Embeds      []discordEmbed      `json:"embeds,omitempty"`
	Components  []discordComponent  `json:"components,omitempty"`
}

type discordSnapshot struct {
	Message discordBody `json:"message"`
}

type discordMessage struct {
	discordBody
	ID          string            `json:"id"`
	Type        int               `json:"type"`
	ChannelID   string            `json:"channel_id"`
	Author      discordUser       `json:"author"`
	Timestamp   time.Time         `json:"timestamp"`
	Reference   discordReference  `json:"message_reference,omitzero"`
	Snapshots   []discordSnapshot `json:"message_snapshots,omitempty"`
	Interaction discordObject     `json:"interaction_metadata,omitzero"`
	EditedAt    time.Time         `json:"edited_timestamp,omitzero"`
	Flags       int               `json:"flags"`
	Position    int               `json:"position,omitempty"`
	// Quoted points to nil, which is sent as null, if the message was deleted.
	Quoted **discordMessage `json:"referenced_message,omitempty"`

	GuildID string         `json:"guild_id,omitempty"`
	Member  *discordMember `json:"member,omitempty"`
	Nonce   string         `json:"nonce,omitempty"`
}

func (m *discordMessage) mention(user discordUser) {
	m.Content, m.Mentions = strings.TrimSpace("<@"+user.ID+"> "+m.Content), append(m.Mentions, user)
}

// visibleText leaves out the invisible operators that the text ends in.
func (m *discordMessage) visibleText() string {
	return strings.TrimRight(m.Content, "\u2061\u2062\u2063\u2064")
}

func (m *discordMessage) buttons() []channels.Button {
	var all []channels.Button
	for _, row := range m.Components {
		for _, button := range row.Components {
			all = append(all, channels.Button{
				Label: button.Label, Command: button.CustomID, Primary: button.Style == discordPrimary, Danger: button.Style == discordDanger,
			})
		}
	}
	return all
}

// discordDraft is the body of a post or an edit.
type discordDraft struct {
	Content         string           `json:"content"`
	Nonce           string           `json:"nonce"`
	EnforceNonce    bool             `json:"enforce_nonce"`
	Reference       discordReference `json:"message_reference"`
	AllowedMentions *struct {
		Parse []string `json:"parse"`
		Users []string `json:"users"`
		Roles []string `json:"roles"`
	} `json:"allowed_mentions"`
	Components []discordComponent `json:"components"`
	Flags      *int               `json:"flags"`

	file *discordFile
}

func (draft discordDraft) valid() bool {
	return (strings.TrimSpace(draft.Content) != "" || draft.file != nil) && discordFits(draft.Content, 0, 2000) &&
		discordFits(draft.Nonce, 0, 25) && !slices.ContainsFunc(draft.Components, func(row discordComponent) bool { return !row.valid() })
}

func (draft discordDraft) pingsAll() bool {
	mayPing := draft.AllowedMentions == nil || slices.Contains(draft.AllowedMentions.Parse, "everyone")
	return mayPing && (strings.Contains(draft.Content, "@everyone") || strings.Contains(draft.Content, "@here"))
}

// discordAnswer is a REST response.
type discordAnswer struct {
	status int
	body   any
}

type discordFailure struct {
	Code       int     `json:"code"`
	Message    string  `json:"message"`
	RetryAfter float64 `json:"retry_after,omitempty"`
}

func discordRefusal(status, code int, message string) discordAnswer {
	return discordAnswer{status, discordFailure{Code: code, Message: message}}
}

func discordFits(text string, shortest, longest int) bool {
	units := len(utf16.Encode([]rune(text)))
	return shortest <= units && units <= longest
}
