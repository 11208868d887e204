package channeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// telegramSetup is what has been changed of a room.
type telegramSetup struct {
	title, username string
	// closed says that whoever has no status is no member.
	closed   bool
	statuses map[string]string // by user
}

// These are some of the emoji that the Bot API lists, spelled as it does.
var telegramReactions = strings.Fields("❤ 👍 👎 🔥 👏 🤔 🎉 🙏 👌 💯 👀 🤝 ⚡")

// NameRoom implements [Service].
func (g *Telegram) NameRoom(room int, name string) {
	g.changeRoom(room, func(setup *telegramSetup) { setup.title = name })
}

// MakePrivate implements [Service]. Until then a group has no username either, but everyone is in it.
func (g *Telegram) MakePrivate(room int, members ...Person) {
	g.changeRoom(room, func(setup *telegramSetup) {
		setup.username, setup.closed, setup.statuses = "", true, map[string]string{}
	})
	for _, member := range members {
		g.SetStatus(member, room, "member")
	}
}

// MakePublic gives a group a username.
func (g *Telegram) MakePublic(room int, username string) {
	g.changeRoom(room, func(setup *telegramSetup) { setup.username = username })
}

// SetStatus gives a person one such as "administrator", "left" or "kicked". One who is "restricted" may only read.
func (g *Telegram) SetStatus(person Person, room int, status string) {
	g.changeRoom(room, func(setup *telegramSetup) {
		if setup.statuses == nil {
			setup.statuses = map[string]string{}
		}
		setup.statuses[g.UserID(person)] = status
	})
}

func (g *Telegram) changeRoom(room int, change func(*telegramSetup)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	setup := g.setups[room]
	change(&setup)
	g.setups[room] = setup
}

// Backdate implements [Service]. A bot can react to such a message, but has no way to read it.
func (g *Telegram) Backdate(saying Saying, at time.Time) Said {
	g.mu.Lock()
	defer g.mu.Unlock()
	message := g.compose(saying)
	said := g.record(&message)
	message.Date = at.Unix()
	g.messages[said] = message
	return said
}

// The methods below need g.mu to be held.

func (g *Telegram) room(room int) telegramChat {
	chat, setup := telegramRoom(room), g.setups[room]
	chat.Title, chat.Username = cmp.Or(setup.title, chat.Title), setup.username
	return chat
}

func (g *Telegram) user(person Person) telegramUser {
	user := telegramPerson(person)
	user.Language = g.languageOf(g.UserID(person))
	return user
}

func (g *Telegram) getChat(form url.Values) telegramAnswer {
	for room, setup := range g.setups {
		if setup.username != "" && strings.EqualFold("@"+setup.username, form.Get("chat_id")) {
			form.Set("chat_id", g.RoomID(room))
		}
	}
	chat, answer := g.destination(form)
	if answer.OK {
		answer.Result = chat
	}
	return answer
}

func (g *Telegram) getChatMember(form url.Values) telegramAnswer {
	chat, answer := g.destination(form)
	if !answer.OK {
		return answer
	}
	setup, usual := g.setups[int(telegramRoomBase-chat.ID)], "member"
	if setup.closed {
		usual = "left"
	}
	status, limits := cmp.Or(setup.statuses[form.Get("user_id")], usual), ""
	if status == "restricted" {
		limits = `,"is_member":true,"can_send_messages":false`
	}
	answer.Result = json.RawMessage(fmt.Sprintf(`{"status":%q,"user":{"id":%s}%s}`, status, form.Get("user_id"), limits))
	return answer
}

func (g *Telegram) setMessageReaction(form url.Values) telegramAnswer {
	var chosen []struct{ Type, Emoji string }
	if json.Unmarshal([]byte(form.Get("reaction")), &chosen) != nil || len(chosen) != 1 || chosen[0].Type != "emoji" {
		return telegramMalformed("reaction is not a list of one emoji")
	}
	said := Said{Chat: form.Get("chat_id"), ID: form.Get("message_id")}
	if _, exists := g.messages[said]; !exists {
		return telegramNotFound("message to react")
	} else if !slices.Contains(telegramReactions, chosen[0].Emoji) {
		return telegramRefused("REACTION_INVALID")
	}
	g.addReaction(Reaction{Chat: said.Chat, MessageID: said.ID, Emoji: chosen[0].Emoji}, true)
	return telegramAnswer{OK: true, Result: true}
}
