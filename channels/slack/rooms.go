package slack

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"parley/channels"
)

const (
	listSize, listPages = 999, 20

	errTooLong finalError = "the list is too long to read it all"
)

var (
	roomLink    = regexp.MustCompile(`(?:archives|/client/[TE]\w+)/([CDG][A-Z0-9]+)(?:/p(\d+)(\d{6}))?(?:\S*?[?&;]thread_ts=(\d+\.\d+))?`)
	roomMention = regexp.MustCompile(`^<[#@](\w+)(?:\|[^<>]*)?>$`)
	roomID      = regexp.MustCompile(`^([CDGUW][A-Z0-9]+)(?::(\d+\.\d+))?$`)
)

func (a *adapter) Room(ctx context.Context, query channels.RoomQuery) (channels.Room, error) {
	room, err := a.findRoom(ctx, strings.TrimSpace(query.Text))
	if err != nil && !errors.Is(err, channels.ErrNoRoom) {
		err = a.classify("looking up a room", err)
	}
	return room, err
}

func (a *adapter) findRoom(ctx context.Context, text string) (channels.Room, error) {
	if link := roomLink.FindStringSubmatch(text); link != nil {
		room, err := a.room(ctx, link[1], link[4])
		if err == nil && link[2] != "" {
			room.MessageID = link[2] + "." + link[3]
			room.MessageTime = timeOf(room.MessageID)
		}
		return room, err
	}
	text = strings.TrimPrefix(roomMention.ReplaceAllString(text, "$1"), "#")
	if id := roomID.FindStringSubmatch(text); id != nil {
		// A name in capitals, such as DEV, looks like an id.
		if room, err := a.room(ctx, id[1], id[2]); !errors.Is(err, channels.ErrNoRoom) {
			return room, err
		}
	}
	id, err := a.channelNamed(ctx, strings.ToLower(text))
	if err != nil {
		return channels.Room{}, err
	}
	return a.room(ctx, id, "")
}

// room takes a person's id for the bot's DM with them.
func (a *adapter) room(ctx context.Context, id, thread string) (channels.Room, error) {
	self, err := a.knownSelf(ctx)
	if err != nil {
		return channels.Room{}, err
	}
	var chat *slackapi.Channel
	if personID.MatchString(id) {
		chat, err = a.directWith(ctx, id)
	} else {
		chat, err = a.audiences.chat(ctx, id)
	}
	if hasCode(err, "channel_not_found", "user_not_found") {
		return channels.Room{}, channels.ErrNoRoom
	} else if err != nil {
		return channels.Room{}, err
	}
	room := channels.Room{
		Place: translator{a, self}.place(chat.ID, thread), Space: self.teamID, Visibility: visibility(chat, self.teamID),
		// The other workspaces of an Enterprise organisation are no more part of this one than a partner's.
		Shared: chat.IsExtShared || chat.IsPendingExtShared || len(chat.PendingShared) > 0 || chat.IsOrgShared && !chat.IsIM,
	}
	if chat.IsIM {
		room.With = chat.User
	} else if !chat.IsMpIM {
		room.Name = chat.Name
	}
	return room, nil
}

func visibility(chat *slackapi.Channel, team string) channels.Visibility {
	ours := cmp.Or(chat.ContextTeamID, team) == team || slices.Contains(chat.SharedTeamIDs, team) || slices.Contains(chat.InternalTeamIDs, team)
	switch {
	case chat.IsIM || chat.IsMpIM:
		return channels.Personal
	case chat.IsPrivate || chat.IsGroup || !ours:
		return channels.Private
	}
	return channels.Public
}

func (a *adapter) directWith(ctx context.Context, user string) (*slackapi.Channel, error) {
	return a.audiences.chats.Get(user, func() (*slackapi.Channel, error) {
		chat, _, _, err := a.api.OpenConversationContext(ctx, &slackapi.OpenConversationParameters{Users: []string{user}})
		if err != nil || chat == nil || chat.ID == "" {
			return nil, cmp.Or(err, errUntold)
		}
		chat.IsIM, chat.User = true, user // the answer has only the id
		return chat, nil
	})
}

// channelNamed looks among the bot's own channels, since it can neither read nor post in any other, and a
// workspace may have more than Slack's rate lets it list.
func (a *adapter) channelNamed(ctx context.Context, name string) (string, error) {
	// Private channels take a scope of their own, so they are asked for apart.
	for _, kind := range []string{"public_channel", "private_channel"} {
		ids, err := a.audiences.names.Get(kind, func() (map[string]string, error) { return a.channelsOf(ctx, kind) })
		if err != nil || ids[name] != "" {
			return ids[name], err
		}
	}
	return "", channels.ErrNoRoom
}

// channelsOf returns ids by name. A name that two channels share has none.
func (a *adapter) channelsOf(ctx context.Context, kind string) (map[string]string, error) {
	ids, ask := map[string]string{}, slackapi.GetConversationsForUserParameters{Types: []string{kind}, Limit: listSize}
	for range listPages {
		page, next, err := a.api.GetConversationsForUserContext(ctx, &ask)
		for _, chat := range page {
			if id, taken := ids[chat.Name]; taken && id != chat.ID {
				chat.ID = ""
			}
			ids[chat.Name] = chat.ID
		}
		if ask.Cursor = next; err != nil || next == "" {
			return ids, err
		}
	}
	return nil, errTooLong
}
