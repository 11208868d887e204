package discord

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

// Without a connection, each guild that is searched for a name takes two requests.
const guildsSearched = 10

var (
	roomLink = regexp.MustCompile(`/channels/(?:\d+|@me)/(\d+)(?:/(\d+))?`)
	// A shorter number is a name.
	roomID = regexp.MustCompile(`^(?:<?#|<@!?)?(\d{15,20})(?::(\d+))?>?$`)
)

// location is a room, and one of its threads or else the zero channel.
type location struct {
	room   guarded
	thread channel
}

func (a *adapter) Room(ctx context.Context, query channels.RoomQuery) (channels.Room, error) {
	text := strings.TrimSpace(query.Text)
	if link := roomLink.FindStringSubmatch(text); link != nil {
		room, err := a.room(ctx, link[1], "")
		if err == nil && link[2] != "" {
			room.MessageID, room.MessageTime = link[2], idTime(link[2])
		}
		return room, err
	}
	if id := roomID.FindStringSubmatch(text); id != nil {
		if _, err := a.audiences.channel(ctx, id[1]); id[2] == "" && hasCode(err, discordgo.ErrCodeUnknownChannel) {
			return a.directRoom(ctx, id[1])
		}
		return a.room(ctx, id[1], id[2])
	}
	id, err := a.channelNamed(ctx, strings.TrimPrefix(text, "#"), query.Space)
	if err != nil {
		return channels.Room{}, err
	}
	return a.room(ctx, id, "")
}

// directRoom returns the bot's DM with a person.
func (a *adapter) directRoom(ctx context.Context, userID string) (channels.Room, error) {
	id, err := a.directory.direct(ctx, userID)
	if isRejected(err) {
		return channels.Room{}, channels.ErrNoRoom
	} else if err != nil {
		return channels.Room{}, err
	}
	return a.room(ctx, id, "")
}

func (a *adapter) room(ctx context.Context, chat, thread string) (channels.Room, error) {
	at, err := a.audiences.locate(ctx, chat, thread)
	if err != nil {
		return channels.Room{}, err
	}
	room := channels.Room{
		Place: channels.Place{Account: a.account, Chat: at.room.ID, Thread: at.thread.ID, Direct: at.room.GuildID == ""},
		Space: at.room.GuildID, Name: at.room.Name, Visibility: channels.Personal, PrivateThread: at.thread.isPrivateThread(),
	}
	if room.Place.Direct {
		if len(at.room.Recipients) == 1 {
			room.With = at.room.Recipients[0].ID
		}
		return room, nil
	}
	roles, err := a.audiences.grants(ctx, room.Space)
	if err != nil {
		return channels.Room{}, err
	}
	if room.Visibility = channels.Private; at.room.isPublic(roles) {
		room.Visibility = channels.Public
	}
	return room, nil
}

// locate takes a thread's id for chat too. A thread never passes for one of another room.
func (u *audiences) locate(ctx context.Context, chat, thread string) (at location, err error) {
	found, err := u.channel(ctx, cmp.Or(thread, chat))
	if thread != "" && hasCode(err, discordgo.ErrCodeUnknownChannel) {
		// A thread that is yet to be opened on a message will be public. A private one that was deleted has no such message.
		found.channel = channel{ID: thread, Type: discordgo.ChannelTypeGuildPublicThread, ParentID: chat}
		err = u.api.get(ctx, messagePath(chat, thread), nil)
	}
	if at.room = found; err == nil && found.isThread() {
		at.thread = found.channel
		at.room, err = u.channel(ctx, found.ParentID)
	}
	misplaced := thread != "" && (at.thread.ID == "" || at.room.ID != chat)
	if isHidden(err) || err == nil && (misplaced || at.room.isCategory() || at.room.isThread()) {
		return location{}, channels.ErrNoRoom
	}
	return at, err
}

func (a *adapter) channelNamed(ctx context.Context, name, space string) (string, error) {
	var found []channel
	var err error
	if space != "" {
		found, err = a.namedIn(ctx, name, []string{space})
	}
	if err == nil && len(found) == 0 && a.sharding.Load() == nil {
		var all []string
		if all, err = a.guilds.ids(ctx); err == nil && (len(all) <= guildsSearched || a.guilds.liveOf(shard{}) != nil) {
			found, err = a.namedIn(ctx, name, slices.DeleteFunc(slices.Clone(all), func(id string) bool { return id == space }))
		}
	}
	if err != nil || len(found) != 1 {
		return "", cmp.Or(err, channels.ErrNoRoom)
	}
	return found[0].ID, nil
}

// namedIn prefers text channels, since a new server has a voice channel General beside its #general.
func (a *adapter) namedIn(ctx context.Context, name string, guildIDs []string) (found []channel, _ error) {
	for _, id := range guildIDs {
		all, err := a.guilds.channels(ctx, id)
		if err != nil && !isHidden(err) {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(all, func(c channel) bool {
			return c.isThread() || c.isCategory() || !strings.EqualFold(c.Name, name)
		})...)
	}
	if text := slices.DeleteFunc(slices.Clone(found), channel.isVoice); len(text) > 0 {
		return text, nil
	}
	return found, nil
}
