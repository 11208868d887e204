package channeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
)

// The methods in this file need g.mu to be held.

// destination finds the chat and checks the topic. The answer is OK if both exist.
func (g *Telegram) destination(form url.Values) (telegramChat, telegramAnswer) {
	id, _ := strconv.ParseInt(form.Get("chat_id"), 10, 64) // any other name is not found
	chat, thread := telegramChat{ID: id, Type: "private"}, form.Get("message_thread_id")
	switch room := telegramRoomBase - id; {
	case form.Get("chat_id") == "":
		return chat, telegramMalformed("chat_id is empty")
	case room >= 1 && room <= telegramRooms:
		chat = g.room(int(room))
	case id <= 0:
		return chat, telegramNotFound("chat")
	}
	if thread == "1" {
		return chat, telegramMalformed("message thread not found: General takes no id")
	}
	if thread != "" && g.messages[Said{Chat: form.Get("chat_id"), ID: thread}].TopicCreated == nil {
		return chat, telegramNotFound("message thread")
	}
	return chat, telegramAnswer{OK: true, Result: true}
}

// sendChatAction shows the sign in a forum's General topic only if it is given the id 1.
func (g *Telegram) sendChatAction(form url.Values) telegramAnswer {
	if form.Get("action") != "typing" {
		return telegramMalformed("wrong parameter action in request")
	}
	general := form.Get("message_thread_id") == "1"
	if general {
		form.Del("message_thread_id")
	}
	chat, answer := g.destination(form)
	switch thread := form.Get("message_thread_id"); {
	case !answer.OK:
	case general && !chat.IsForum:
		return telegramMalformed("chat is not a forum")
	case general || thread != "" || !chat.IsForum:
		g.addTyping(form.Get("chat_id"), thread)
	}
	return answer
}

func (g *Telegram) sendMessageDraft(form url.Values) telegramAnswer {
	var text string
	if form.Get("text") != "" { // none shows a placeholder
		var err error
		if text, err = telegramShown(form.Get("text"), form.Get("parse_mode")); err != nil {
			return telegramMalformed(err.Error())
		}
	}
	if id, err := strconv.ParseInt(form.Get("draft_id"), 10, 64); err != nil || id == 0 {
		return telegramMalformed("RANDOM_ID_INVALID")
	}
	chat, answer := g.destination(form)
	switch {
	case !answer.OK:
	case chat.Type != "private":
		return telegramMalformed("TEXTDRAFT_PEER_INVALID")
	default:
		g.drafts = append(g.drafts, Draft{Chat: form.Get("chat_id"), Thread: form.Get("message_thread_id"), ID: form.Get("draft_id"), Text: text})
	}
	return answer
}

func (g *Telegram) sendMessage(form url.Values) telegramAnswer {
	text, err := telegramShown(form.Get("text"), form.Get("parse_mode"))
	if err != nil {
		return telegramMalformed(err.Error())
	}
	return g.publish(form, telegramMessage{Text: text}, Post{Text: text})
}

// publish completes a message and its post, which hold only their content so far.
func (g *Telegram) publish(form url.Values, message telegramMessage, post Post) telegramAnswer {
	chat, answer := g.destination(form)
	if !answer.OK {
		return answer
	}
	if post.ReplyTo, answer = g.quoted(form); !answer.OK {
		return answer
	}
	keyboard, err := telegramParseKeyboard(form.Get("reply_markup"))
	if err != nil {
		return telegramMalformed(err.Error())
	}
	mishap := g.takeMishap()
	if refusal, refused := telegramRefusals[mishap]; refused {
		return refusal
	}
	message.From, message.Chat, message.Keyboard = telegramBot, chat, keyboard
	post.Thread, post.Buttons = form.Get("message_thread_id"), keyboard.buttons()
	post.Pings = mentioned(telegramMention, form.Get("text"))
	g.situate(&message, post.Thread, post.ReplyTo)
	said := g.record(&message)
	post.Chat, post.ID = said.Chat, said.ID
	g.addPost(post)
	if mishap == AnswerLost {
		panic(http.ErrAbortHandler)
	}
	return telegramAnswer{OK: true, Result: message}
}

func (g *Telegram) editMessageText(form url.Values) telegramAnswer {
	text, err := telegramShown(form.Get("text"), form.Get("parse_mode"))
	if err != nil {
		return telegramMalformed(err.Error())
	}
	keyboard, err := telegramParseKeyboard(form.Get("reply_markup"))
	if err != nil {
		return telegramMalformed(err.Error())
	}
	said := Said{Chat: form.Get("chat_id"), ID: form.Get("message_id")}
	message, exists := g.messages[said]
	switch {
	case !exists:
		return telegramNotFound("message to edit")
	case message.From.ID != TelegramBotID || message.Text == "":
		return telegramMalformed("message can't be edited")
	case message.Text == text && reflect.DeepEqual(message.Keyboard, keyboard):
		return telegramRefused("message is not modified")
	}
	message.Text, message.Keyboard = text, keyboard
	g.messages[said] = message
	g.editPostIn(said.Chat, said.ID, func(post *Post) { post.Text, post.Buttons = text, keyboard.buttons() })
	return telegramAnswer{OK: true, Result: message}
}

func (g *Telegram) deleteMessage(form url.Values) telegramAnswer {
	said := Said{Chat: form.Get("chat_id"), ID: form.Get("message_id")}
	message, exists := g.messages[said]
	switch {
	case !exists:
		return telegramNotFound("message to delete")
	case message.From.ID != TelegramBotID:
		return telegramMalformed("message can't be deleted")
	}
	delete(g.messages, said)
	g.removePostIn(said.Chat, said.ID)
	return telegramAnswer{OK: true, Result: true}
}

var telegramRefusals = map[Mishap]telegramAnswer{
	RateLimited: {
		Code: http.StatusTooManyRequests, Description: "Too Many Requests: retry after 1",
		Parameters: telegramParameters{RetryAfter: 1},
	},
	RequestLost: {Code: http.StatusBadGateway, Description: "Bad Gateway"},
	Forbidden:   {Code: http.StatusForbidden, Description: "Forbidden: bot was kicked from the supergroup chat"},
}

// quoted returns the id of the message that a send replies to, or "" if it goes out as no reply.
func (g *Telegram) quoted(form url.Values) (string, telegramAnswer) {
	var reply struct {
		ID       int64 `json:"message_id"`
		Optional bool  `json:"allow_sending_without_reply"`
	}
	if !form.Has("reply_parameters") {
		return "", telegramAnswer{OK: true}
	}
	if err := json.Unmarshal([]byte(form.Get("reply_parameters")), &reply); err != nil {
		return "", telegramMalformed("can't parse reply parameters: " + err.Error())
	}
	said := Said{Chat: form.Get("chat_id"), ID: fmt.Sprint(reply.ID)}
	if _, exists := g.messages[said]; exists {
		return said.ID, telegramAnswer{OK: true}
	}
	if reply.Optional {
		return "", telegramAnswer{OK: true}
	}
	return "", telegramNotFound("message to be replied")
}
