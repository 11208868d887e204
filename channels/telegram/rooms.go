package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	"golang.org/x/sync/errgroup"

	"parley/channels"
)

const (
	answersKept = 1024
	// A group that has not been heard from lately takes a request to learn its name.
	groupsSearched, searchesAtOnce = 100, 4
)

var (
	roomLink = regexp.MustCompile(`\bt\.me/(?:c/(\d+)|(?:s/)?(\w{4,}))(?:/(\d+))??(?:/(\d+))?/?(?:[?#\s)>]|$)`)
	roomID   = regexp.MustCompile(`^(-?\d+|@\w+)(?::(\d+))?$`)
	noChat   = regexp.MustCompile(`(?i)chat not found|upgraded to a supergroup`)
)

// fullChat is a chat as getChat describes it.
type fullChat struct {
	chat
	// OfDirects marks the chat that holds a channel's DMs, one in each topic.
	OfDirects   bool `json:"is_direct_messages"`
	Permissions *struct {
		CanSend bool `json:"can_send_messages"`
	} `json:"permissions"`
}

func (c fullChat) visibility() channels.Visibility {
	switch {
	case c.Type == "private" || c.OfDirects:
		return channels.Personal
	case c.UserName == "":
		return channels.Private
	}
	return channels.Public
}

func (a *adapter) Room(ctx context.Context, query channels.RoomQuery) (channels.Room, error) {
	text := strings.TrimSpace(query.Text)
	if link := roomLink.FindStringSubmatch(text); link != nil {
		id := "@" + link[2]
		if link[1] != "" {
			id = "-100" + link[1]
		}
		room, err := a.room(ctx, id, link[3])
		room.MessageID = link[4]
		return room, err
	}
	if id := roomID.FindStringSubmatch(text); id != nil {
		return a.room(ctx, id[1], id[2])
	}
	id, err := a.groupNamed(ctx, text, query.Known)
	if err != nil {
		return channels.Room{}, err
	}
	return a.room(ctx, id, "")
}

// room takes an id or an @username.
func (a *adapter) room(ctx context.Context, id, topic string) (channels.Room, error) {
	found, err := a.chat(ctx, id)
	if err != nil {
		return channels.Room{}, err
	}
	room := channels.Room{
		Place: channels.Place{Account: a.account, Chat: formatID(found.ID), Direct: found.Type == "private"},
		Name:  found.Title, Visibility: found.visibility(),
	}
	if topic != generalTopic {
		room.Place.Thread = topic
	}
	if room.Place.Direct {
		room.With = room.Place.Chat
	}
	return room, nil
}

func (a *adapter) chat(ctx context.Context, id string) (fullChat, error) {
	return a.chats.Get(id, func() (found fullChat, _ error) {
		result, err := a.api.call(ctx, "getChat", tgbotapi.Params{"chat_id": id}, requestTimeout)
		if isHidden(err) {
			return found, channels.ErrNoRoom
		} else if err != nil {
			return found, classify(err, false)
		}
		if json.Unmarshal(result, &found) != nil || found.ID == 0 || found.Type == "" {
			return found, fmt.Errorf("telegram getChat: the answer does not describe the chat %s", id)
		}
		return found, nil
	})
}

// isHidden says that a chat does not exist, or that the bot has been put out of it.
func isHidden(err error) bool {
	failure, ok := errors.AsType[*callError](err)
	return says(err, noChat) || ok && failure.fromTelegram && failure.status == http.StatusForbidden
}

func (a *adapter) groupNamed(ctx context.Context, name string, known []string) (string, error) {
	ids := slices.DeleteFunc(slices.Clone(known), func(id string) bool { return !isGroup(id) })
	ids = slices.Compact(slices.Sorted(slices.Values(ids[:min(len(ids), groupsSearched)])))
	searches, ctx := errgroup.WithContext(ctx)
	searches.SetLimit(searchesAtOnce)
	for i, id := range ids {
		searches.Go(func() error {
			found, err := a.groups.get(ctx, id)
			if !found.isCalled(name) && !found.isCalled(strings.TrimPrefix(name, "#")) {
				ids[i] = ""
			}
			return err
		})
	}
	err := classify(searches.Wait(), false)
	if ids = slices.DeleteFunc(ids, func(id string) bool { return id == "" }); err != nil || len(ids) != 1 {
		return "", cmp.Or(err, channels.ErrNoRoom)
	}
	return ids[0], nil
}

func (c chat) isCalled(name string) bool {
	return name != "" && (strings.EqualFold(c.Title, name) || strings.EqualFold(c.UserName, name))
}
