package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"

	slackapi "github.com/slack-go/slack"

	"parley/channels"
	"parley/channels/internal/fresh"
)

const roomsKept = 256

var errUntold = errors.New("the answer leaves out what was asked for")

// audiences has what rights rest on. Unlike the directory, it fails where Slack does not tell.
type audiences struct {
	api     webAPI
	chats   fresh.Cache[*slackapi.Channel] // a DM also by its person
	members fresh.Cache[[]string]
	names   fresh.Cache[map[string]string] // by the kind of channel
	people  fresh.Cache[person]
}

// person is what the adapter keeps of a user.
type person struct {
	name, language string
	// teams are the workspaces of which they are a full member.
	teams                []string
	active, admin, owner bool
}

func newAudiences(api webAPI) *audiences {
	return &audiences{
		api: api, chats: fresh.New[*slackapi.Channel](roomsKept), members: fresh.New[[]string](roomsKept),
		names: fresh.New[map[string]string](2), people: fresh.New[person](cacheSize),
	}
}

func (a *adapter) Rights(ctx context.Context, room channels.Room, userID string) (channels.Rights, error) {
	rights, err := a.rights(ctx, room, userID)
	if err != nil {
		return channels.Rights{}, a.classify("reading who is in "+room.Place.Chat, err)
	}
	return rights, nil
}

func (a *adapter) rights(ctx context.Context, room channels.Room, userID string) (none channels.Rights, err error) {
	if room.Place.Direct {
		return a.rightsInDirect(ctx, room, userID)
	}
	self, err := a.knownSelf(ctx)
	if err != nil {
		return none, err
	}
	chat, err := a.audiences.chat(ctx, room.Place.Chat)
	if err != nil {
		return none, err
	}
	who, err := a.audiences.person(ctx, userID)
	if err != nil || !who.active {
		return none, err
	}
	full := slices.Contains(who.teams, self.teamID)
	if !full || visibility(chat, self.teamID) != channels.Public {
		if members, err := a.audiences.membersOf(ctx, chat.ID); err != nil || !slices.Contains(members, userID) {
			return none, err
		}
	}
	return channels.Rights{Read: true, Post: !chat.IsArchived && !chat.IsReadOnly && who.among(posters(chat, room.Place), userID, full)}, nil
}

func (a *adapter) rightsInDirect(ctx context.Context, room channels.Room, userID string) (channels.Rights, error) {
	theirs := room.With == userID
	if room.With == "" {
		own, err := a.directWith(ctx, userID)
		if err != nil {
			return channels.Rights{}, err
		}
		theirs = own.ID == room.Place.Chat
	}
	return channels.Rights{Read: theirs, Post: theirs}, nil
}

func posters(chat *slackapi.Channel, place channels.Place) slackapi.RestrictedTo {
	switch {
	case chat.Properties == nil:
		return slackapi.RestrictedTo{}
	case place.Thread != "":
		return chat.Properties.ThreadsRestrictedTo
	}
	return chat.Properties.PostingRestrictedTo
}

// among counts nobody in a class that it does not know. "ra" is a regular account.
func (p person) among(allowed slackapi.RestrictedTo, id string, full bool) bool {
	return len(allowed.Type)+len(allowed.User) == 0 || slices.Contains(allowed.User, id) ||
		full && slices.ContainsFunc(allowed.Type, func(class string) bool {
			return class == "ra" || class == "admin" && p.admin || class == "owner" && p.owner
		})
}

func (u *audiences) chat(ctx context.Context, id string) (*slackapi.Channel, error) {
	return u.chats.Get(id, func() (*slackapi.Channel, error) {
		chat, err := u.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: id})
		if err != nil || chat.ID == "" {
			return nil, cmp.Or(err, errUntold)
		}
		return chat, nil
	})
}

func (u *audiences) membersOf(ctx context.Context, chat string) ([]string, error) {
	return u.members.Get(chat, func() (all []string, _ error) {
		ask := slackapi.GetUsersInConversationParameters{ChannelID: chat, Limit: listSize}
		for range listPages {
			page, next, err := u.api.GetUsersInConversationContext(ctx, &ask)
			if all, ask.Cursor = append(all, page...), next; err != nil || next == "" {
				return all, err
			}
		}
		return nil, errTooLong
	})
}

// person returns the zero person for an id that is nobody's.
func (u *audiences) person(ctx context.Context, id string) (person, error) {
	return u.people.Get(id, func() (person, error) {
		user, err := u.api.GetUserInfoContext(ctx, id)
		if hasCode(err, "user_not_found") {
			return person{}, nil
		} else if err != nil || user.ID == "" {
			return person{}, cmp.Or(err, errUntold)
		}
		who := person{
			name: cmp.Or(user.Profile.DisplayName, user.Profile.RealName, user.RealName, user.Name), language: user.Locale,
			active: !user.Deleted, admin: user.IsAdmin || user.IsOwner, owner: user.IsOwner,
		}
		isBot := user.IsBot || user.IsAppUser || id == slackbotID // which Slack does not mark as one
		if who.active && !isBot && !user.IsRestricted && !user.IsUltraRestricted && !user.IsStranger {
			who.teams = append(user.Enterprise.Teams, user.TeamID)
		}
		return who, nil
	})
}

// forget is for a chat whose members or settings may have changed.
func (u *audiences) forget(chat string) {
	u.chats.Forget(chat)
	u.members.Forget(chat)
}
