package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"parley/channels"
)

var (
	noMember    = regexp.MustCompile(`(?i)(user|member) not found|PARTICIPANT_ID_INVALID|USER_NOT_PARTICIPANT`)
	errNoStatus = errors.New("telegram getChatMember: the answer has no status that Parley knows")
)

// member is a person's standing in a group or channel.
type member struct {
	Status string `json:"status"`
	// IsMember and CanSend are those of someone who is restricted, and CanPost is that of a channel's administrator.
	IsMember bool `json:"is_member"`
	CanSend  bool `json:"can_send_messages"`
	CanPost  bool `json:"can_post_messages"`
}

// Rights covers all of a group's past, even if that is hidden from newcomers: Telegram does not tell when someone joined.
func (a *adapter) Rights(ctx context.Context, room channels.Room, userID string) (none channels.Rights, err error) {
	if !isGroup(room.Place.Chat) {
		theirs := room.Place.Chat == userID
		return channels.Rights{Read: theirs, Post: theirs}, nil
	}
	in, err := a.chat(ctx, room.Place.Chat)
	if err != nil || in.OfDirects {
		return none, err
	}
	who, err := a.member(ctx, room.Place.Chat, userID)
	if err != nil {
		return none, err
	}
	public, broadcast := in.visibility() == channels.Public, in.Type == "channel"
	membersPost := !broadcast && (in.Permissions == nil || in.Permissions.CanSend)
	switch who.Status {
	case "creator":
		return channels.Rights{Read: true, Post: true}, nil
	case "administrator":
		return channels.Rights{Read: true, Post: !broadcast || who.CanPost}, nil
	case "member":
		return channels.Rights{Read: true, Post: membersPost}, nil
	case "restricted":
		return channels.Rights{Read: who.IsMember || public, Post: who.IsMember && who.CanSend && membersPost}, nil
	case "left":
		return channels.Rights{Read: public}, nil
	case "kicked":
		return none, nil
	}
	return none, errNoStatus
}

// member is sure of an answer only where the bot is an administrator.
func (a *adapter) member(ctx context.Context, chatID, userID string) (member, error) {
	return a.members.Get(chatID+":"+userID, func() (who member, _ error) {
		result, err := a.api.call(ctx, "getChatMember", tgbotapi.Params{"chat_id": chatID, "user_id": userID}, requestTimeout)
		if says(err, noMember) {
			return member{Status: "left"}, nil
		} else if err != nil {
			return who, classify(err, false)
		}
		if json.Unmarshal(result, &who) != nil {
			return who, errNoStatus
		}
		return who, nil
	})
}
