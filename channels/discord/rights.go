package discord

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
	"parley/channels/internal/fresh"
)

const answersKept = 1024

var errUntold = errors.New("the answer from Discord leaves out what was asked for")

// audiences has what rights rest on. It asks even beside a connection, since no event tells of a member's change
// without a privileged intent.
type audiences struct {
	api      *rest
	channels fresh.Cache[guarded]
	roles    fresh.Cache[grants]   // by guild
	owners   fresh.Cache[string]   // by guild
	members  fresh.Cache[standing] // by memberPath
}

func newAudiences(api *rest) *audiences {
	return &audiences{
		api: api, channels: fresh.New[guarded](answersKept), roles: fresh.New[grants](answersKept),
		owners: fresh.New[string](answersKept), members: fresh.New[standing](answersKept),
	}
}

func (a *adapter) Rights(ctx context.Context, room channels.Room, userID string) (channels.Rights, error) {
	at, err := a.audiences.locate(ctx, room.Place.Chat, room.Place.Thread)
	if err != nil {
		return channels.Rights{}, err
	}
	rights, err := a.audiences.rights(ctx, at, userID)
	rights.Post = rights.Post && (at.thread.ID != "" || !at.room.isForum()) // which holds only threads
	return rights, err
}

func (u *audiences) rights(ctx context.Context, at location, userID string) (none channels.Rights, err error) {
	if at.room.GuildID == "" {
		theirs := slices.Contains(at.room.Recipients, identified{userID})
		return channels.Rights{Read: theirs, Post: theirs}, nil
	}
	who, err := u.member(ctx, at.room.GuildID, userID)
	if err != nil || who.User.ID == "" {
		return none, err
	}
	roles, err := u.grants(ctx, at.room.GuildID)
	if err != nil {
		return none, err
	}
	held, all := at.room.permissionsOf(who, roles), channels.Rights{Read: true, Post: true}
	rights := at.rights(held)
	if at.thread.isPrivateThread() && !held.has(discordgo.PermissionManageThreads) {
		err := u.api.get(ctx, channelPath(at.thread.ID)+"/thread-members/"+url.PathEscape(userID), nil)
		if isNobody(err) {
			rights = none
		} else if err != nil {
			return none, err
		}
	}
	if rights == all {
		return all, nil
	}
	if owner, err := u.owner(ctx, at.room.GuildID); err != nil {
		return none, err
	} else if owner == userID {
		return all, nil
	}
	return rights, nil
}

func isNobody(err error) bool {
	return hasCode(err, discordgo.ErrCodeUnknownMember, discordgo.ErrCodeUnknownUser)
}

func (u *audiences) member(ctx context.Context, guildID, userID string) (standing, error) {
	path := memberPath(guildID, userID)
	return u.members.Get(path, func() (who standing, err error) {
		if err = u.api.get(ctx, path, &who); isNobody(err) {
			return standing{}, nil
		} else if err == nil && who.User.ID != userID {
			err = errUntold
		}
		return who, err
	})
}

func (u *audiences) grants(ctx context.Context, guildID string) (grants, error) {
	return u.roles.Get(guildID, func() (grants, error) {
		var roles []struct {
			ID          string     `json:"id"`
			Permissions permission `json:"permissions,string"`
		}
		err := u.api.get(ctx, guildPath(guildID)+"/roles", &roles)
		all := grants{}
		for _, each := range roles {
			all[each.ID] = each.Permissions
		}
		if _, told := all[guildID]; err == nil && !told {
			err = errUntold
		}
		return all, err
	})
}

// owner is "" if Discord hides the guild, which can only cost its owner a right.
func (u *audiences) owner(ctx context.Context, guildID string) (string, error) {
	return u.owners.Get(guildID, func() (string, error) {
		var found struct {
			OwnerID string `json:"owner_id"`
		}
		if err := u.api.get(ctx, guildPath(guildID), &found); err != nil && !isHidden(err) {
			return "", err
		}
		return found.OwnerID, nil
	})
}

func (u *audiences) channel(ctx context.Context, id string) (guarded, error) {
	return u.channels.Get(id, func() (found guarded, err error) {
		if err = u.api.get(ctx, channelPath(id), &found); err == nil && found.ID != id {
			err = errUntold
		}
		return found, err
	})
}
