package telegram

import (
	"cmp"
	"encoding/json"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	"github.com/tidwall/gjson"

	"parley/channels"
)

// The library's Update predates topics, and fails as a whole when a field that we never read changes.
type update struct {
	ID      int64    `json:"update_id"`
	Message *message `json:"message"`
	Edit    *message `json:"edited_message"`
	Press   *press   `json:"callback_query"`
}

// decodeUpdate returns all that it could read, also with an error about a field of the wrong type.
func decodeUpdate(raw json.RawMessage) (update, error) {
	var u update
	err := json.Unmarshal(raw, &u)
	u.Message.keep(gjson.GetBytes(raw, "message"))
	u.Edit.keep(gjson.GetBytes(raw, "edited_message"))
	return u, err
}

type message struct {
	ID       int64 `json:"message_id"`
	Date     int64 `json:"date"`
	EditDate int64 `json:"edit_date"`
	Chat     chat  `json:"chat"`
	ThreadID int64 `json:"message_thread_id"`
	InTopic  bool  `json:"is_topic_message"`

	From             tgbotapi.User `json:"from"`
	SenderChat       *chat         `json:"sender_chat"`
	Signature        string        `json:"author_signature"`
	Forwarded        *origin       `json:"forward_origin"`
	AutomaticForward bool          `json:"is_automatic_forward"`

	ReplyTo        *message       `json:"reply_to_message"`
	ReplyElsewhere *externalReply `json:"external_reply"`
	ReplyToStory   *story         `json:"reply_to_story"`
	ReplyToTask    int64          `json:"reply_to_checklist_task_id"`
	ReplyToOption  string         `json:"reply_to_poll_option_id"`
	Excerpt        excerpt        `json:"quote"`

	Text            string   `json:"text"`
	Entities        []entity `json:"entities"`
	Caption         string   `json:"caption"`
	CaptionEntities []entity `json:"caption_entities"`
	Preview         link     `json:"link_preview_options"`
	Album           string   `json:"media_group_id"`
	Keyboard        keyboard `json:"reply_markup"`
	media

	TopicCreated *marker         `json:"forum_topic_created"`
	Joined       []tgbotapi.User `json:"new_chat_members"`
	MigratedTo   int64           `json:"migrate_to_chat_id"`
	MigratedFrom int64           `json:"migrate_from_chat_id"`

	// raw is for what no struct can hold: a rich message, and kinds that we do not know.
	raw gjson.Result
}

func (m *message) keep(raw gjson.Result) {
	if m == nil {
		return
	}
	m.raw = raw
	if m.ReplyTo != nil {
		m.ReplyTo.raw = raw.Get("reply_to_message")
	}
	if m.ReplyElsewhere != nil {
		m.ReplyElsewhere.raw = raw.Get("external_reply")
	}
}

type chat struct {
	ID        int64  `json:"id"`
	Type      string `json:"type"`
	Title     string `json:"title"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	UserName  string `json:"username"`
	IsForum   bool   `json:"is_forum"`
}

func (c chat) name() string {
	return cmp.Or(c.Title, joinPresent(" ", c.FirstName, c.LastName), c.UserName)
}

// origin is where a message first appeared: one of a person, a hidden person, a group and a channel.
type origin struct {
	User       tgbotapi.User `json:"sender_user"`
	HiddenName string        `json:"sender_user_name"`
	Group      chat          `json:"sender_chat"`
	Channel    chat          `json:"chat"`
	Signature  string        `json:"author_signature"`
}

func (o origin) author() channels.Sender {
	switch place := cmp.Or(o.Group, o.Channel); {
	case o.User.ID != 0:
		return person(o.User)
	case place.ID == 0:
		return channels.Sender{Name: o.HiddenName}
	default:
		return channels.Sender{ID: formatID(place.ID), Name: joinPresent(" in ", o.Signature, place.name())}
	}
}

// externalReply describes a replied-to message of another chat or topic. Its text is in the excerpt.
type externalReply struct {
	Origin origin `json:"origin"`
	message
}

// excerpt is the part of a message that the person who replies has picked out.
type excerpt struct {
	Text     string   `json:"text"`
	Entities []entity `json:"entities"`
}

type press struct {
	ID   string        `json:"id"`
	From tgbotapi.User `json:"from"`
	// Message carries the button. If it has been deleted, only its id and chat are left.
	Message *message `json:"message"`
	Data    string   `json:"data"`
}

// marker is an object of which only the presence matters.
type marker struct{}
