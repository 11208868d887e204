package channeltest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

type telegramUser struct {
	ID        int64  `json:"id"`
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	Username  string `json:"username,omitempty"`
	Language  string `json:"language_code,omitempty"`
	ReadsAll  *bool  `json:"can_read_all_group_messages,omitempty"`
}

type telegramChat struct {
	ID       int64  `json:"id"`
	Type     string `json:"type"`
	Title    string `json:"title,omitempty"`
	Username string `json:"username,omitempty"`
	IsForum  bool   `json:"is_forum,omitempty"`
}

type telegramMessage struct {
	ID              int64             `json:"message_id"`
	ThreadID        int64             `json:"message_thread_id,omitempty"`
	IsTopic         bool              `json:"is_topic_message,omitempty"`
	From            telegramUser      `json:"from"`
	Chat            telegramChat      `json:"chat"`
	Date            int64             `json:"date"`
	ReplyTo         *telegramMessage  `json:"reply_to_message,omitempty"`
	Text            string            `json:"text,omitempty"`
	Entities        []telegramEntity  `json:"entities,omitempty"`
	Caption         string            `json:"caption,omitempty"`
	CaptionEntities []telegramEntity  `json:"caption_entities,omitempty"`
	Document        *telegramFile     `json:"document,omitempty"`
	Photo           []telegramFile    `json:"photo,omitempty"`
	Voice           *telegramFile     `json:"voice,omitempty"`
	Keyboard        *telegramKeyboard `json:"reply_markup,omitempty"`
	TopicCreated    *telegramTopic    `json:"forum_topic_created,omitempty"`
	EditDate        int64             `json:"edit_date,omitempty"`
	Origin          *telegramOrigin   `json:"forward_origin,omitempty"`
	Rich            *telegramRich     `json:"rich_message,omitempty"`
	// novelty names a field that the Bot API does not have yet.
	novelty string
}

func (m telegramMessage) MarshalJSON() ([]byte, error) {
	type fields telegramMessage
	object, err := json.Marshal(fields(m))
	if err != nil || m.novelty == "" {
		return object, err
	}
	return fmt.Appendf(object[:len(object)-1], `,%q:{"id":"1"}}`, m.novelty), nil
}

// setWords makes them the caption of whatever else the message holds.
func (m *telegramMessage) setWords(saying Saying) {
	text, entities := telegramText(saying)
	m.Text, m.Entities, m.Rich = "", nil, nil
	switch {
	case m.Document != nil || m.Photo != nil || m.Voice != nil || m.novelty != "":
		m.Caption, m.CaptionEntities = text, entities
	case saying.Card != "":
		m.Rich = &telegramRich{Blocks: []telegramRichNode{
			{Type: "heading", Size: 2, Text: saying.Card}, {Type: "paragraph", Text: telegramRichText(text, entities)},
		}}
	default:
		m.Text, m.Entities = text, entities
	}
}

type telegramOrigin struct {
	Type string       `json:"type"`
	Date int64        `json:"date"`
	User telegramUser `json:"sender_user"`
}

type telegramRich struct {
	Blocks []telegramRichNode `json:"blocks"`
}

// telegramRichNode is a block, or a span of text in one.
type telegramRichNode struct {
	Type     string        `json:"type"`
	Text     any           `json:"text"` // a string, or a list of strings and spans
	Size     int           `json:"size,omitempty"`
	Username string        `json:"username,omitempty"`
	Command  string        `json:"bot_command,omitempty"`
	User     *telegramUser `json:"user,omitempty"`
}

func telegramRichText(text string, entities []telegramEntity) (spans []any) {
	slices.SortFunc(entities, func(a, b telegramEntity) int { return a.Offset - b.Offset })
	units, done := utf16.Encode([]rune(text)), 0
	for _, entity := range entities {
		covered := string(utf16.Decode(units[entity.Offset:][:entity.Length]))
		span := telegramRichNode{Type: entity.Type, Text: covered, User: entity.User}
		switch entity.Type {
		case "mention":
			span.Username = covered[1:]
		case "bot_command":
			span.Command = covered[1:]
		}
		spans = append(spans, string(utf16.Decode(units[done:entity.Offset])), span)
		done = entity.Offset + entity.Length
	}
	return append(spans, string(utf16.Decode(units[done:])))
}

type telegramEntity struct {
	Type   string        `json:"type"`
	Offset int           `json:"offset"`
	Length int           `json:"length"`
	User   *telegramUser `json:"user,omitempty"`
}

type telegramFile struct {
	ID        string `json:"file_id"`
	UniqueID  string `json:"file_unique_id"`
	Size      int    `json:"file_size"`
	Name      string `json:"file_name,omitempty"`
	MediaType string `json:"mime_type,omitempty"`
	Width     int    `json:"width,omitempty"`
	Height    int    `json:"height,omitempty"`
	Path      string `json:"file_path,omitempty"`
}

type telegramKeyboard struct {
	Rows [][]telegramButton `json:"inline_keyboard"`
}

type telegramButton struct {
	Text  string `json:"text"`
	Data  string `json:"callback_data"`
	Style string `json:"style,omitempty"`
}

type telegramPress struct {
	ID       string          `json:"id"`
	From     telegramUser    `json:"from"`
	Message  telegramMessage `json:"message"`
	Instance string          `json:"chat_instance"`
	Data     string          `json:"data"`
}

type telegramTopic struct {
	Name      string `json:"name"`
	IconColor int    `json:"icon_color"`
}

// telegramAnswer is the envelope of every answer.
type telegramAnswer struct {
	OK          bool               `json:"ok"`
	Result      any                `json:"result,omitempty"`
	Code        int                `json:"error_code,omitempty"`
	Description string             `json:"description,omitempty"`
	Parameters  telegramParameters `json:"parameters,omitzero"`
	// malformed marks a refusal that no correct client earns, and so fails the test.
	malformed bool
}

type telegramParameters struct {
	RetryAfter int `json:"retry_after"`
}

func telegramPerson(person Person) telegramUser {
	return telegramUser{ID: int64(person.Number), IsBot: person.Bot, FirstName: person.Name}
}

func telegramRoom(room int) telegramChat {
	return telegramChat{ID: telegramRoomBase - int64(room), Type: "supergroup", Title: fmt.Sprint("Room ", room), IsForum: true}
}

func telegramTopicRoot(chat telegramChat) telegramMessage {
	return telegramMessage{
		From: telegramUser{ID: 999, FirstName: "Owner"}, Chat: chat, Date: time.Now().Unix(),
		IsTopic: true, TopicCreated: &telegramTopic{Name: "Topic", IconColor: 0x6FB9F0},
	}
}

// telegramText mentions a person by name, as Telegram does for one who has no user name.
func telegramText(saying Saying) (string, []telegramEntity) {
	var lead string
	var named []telegramEntity
	if saying.Mention {
		lead = "@" + TelegramBotName + " "
	}
	if other := saying.MentionOther; other != nil {
		named = []telegramEntity{{
			Type: "text_mention", Offset: telegramUnits(lead), Length: telegramUnits(other.Name), User: new(telegramPerson(*other)),
		}}
		lead += other.Name + " "
	}
	text := saying.Text
	if lead != "" {
		text = strings.TrimSpace(lead + text)
	}
	return text, append(telegramEntities(text), named...)
}

var telegramEntityPattern = regexp.MustCompile(`\B(?:/\w+(?:@\w+)?|@\w+)`)

func telegramEntities(text string) (entities []telegramEntity) {
	for _, span := range telegramEntityPattern.FindAllStringIndex(text, -1) {
		entity := telegramEntity{Type: "mention", Offset: telegramUnits(text[:span[0]]), Length: span[1] - span[0]}
		if text[span[0]] == '/' {
			entity.Type = "bot_command"
		}
		entities = append(entities, entity)
	}
	return entities
}

func telegramUnits(text string) int { return len(utf16.Encode([]rune(text))) }
