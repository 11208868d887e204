package discord

import (
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

// permission is a set of Discord's permission bits.
type permission uint64

const (
	everything permission = 1<<64 - 1
	// A member who is timed out keeps only these.
	reading permission = discordgo.PermissionViewChannel | discordgo.PermissionReadMessageHistory
)

func (p permission) has(wanted permission) bool { return p&wanted == wanted }

// guarded is a channel with what decides who may use it.
type guarded struct {
	channel
	Overwrites []overwrite  `json:"permission_overwrites"`
	Recipients []identified `json:"recipients"`
}

type overwrite struct {
	ID    string                            `json:"id"`
	Type  discordgo.PermissionOverwriteType `json:"type"`
	Allow permission                        `json:"allow,string"`
	Deny  permission                        `json:"deny,string"`
}

// grants are a guild's permissions by role. The id of @everyone is the guild's.
type grants map[string]permission

// standing is a person's in a guild. It is empty for someone who is not there.
type standing struct {
	User          identified `json:"user"`
	Roles         []string   `json:"roles"`
	TimedOutUntil time.Time  `json:"communication_disabled_until"`
	// Pending says that they have yet to accept the server's rules.
	Pending bool `json:"pending"`
}

// toRead includes Connect where the chat belongs to a voice channel.
func (c guarded) toRead() permission {
	if c.isVoice() {
		return reading | discordgo.PermissionVoiceConnect
	}
	return reading
}

func (c guarded) isPublic(roles grants) bool {
	return c.permissionsOf(standing{}, roles).has(c.toRead()) &&
		!slices.ContainsFunc(c.Overwrites, func(o overwrite) bool { return o.Deny&c.toRead() != 0 })
}

// permissionsOf applies the overwrites in Discord's order: that of @everyone, all the roles' as one, and the member's.
func (c guarded) permissionsOf(who standing, roles grants) permission {
	held := roles[c.GuildID]
	for _, id := range who.Roles {
		held |= roles[id]
	}
	if held.has(discordgo.PermissionAdministrator) {
		return everything
	}
	var everyone, ofRoles, own overwrite
	for _, o := range c.Overwrites {
		switch isRole := o.Type == discordgo.PermissionOverwriteTypeRole; {
		case o.ID == c.GuildID:
			everyone = o
		case isRole && slices.Contains(who.Roles, o.ID):
			ofRoles.Allow, ofRoles.Deny = ofRoles.Allow|o.Allow, ofRoles.Deny|o.Deny
		case !isRole && o.ID == who.User.ID:
			own = o
		}
	}
	for _, o := range []overwrite{everyone, ofRoles, own} {
		held = held&^o.Deny | o.Allow
	}
	if who.Pending || time.Now().Before(who.TimedOutUntil) {
		held &= c.toRead()
	}
	return held
}

// rights leaves aside whether a private thread has let the person in.
func (at location) rights(held permission) channels.Rights {
	toPost := at.room.toRead() &^ discordgo.PermissionReadMessageHistory
	switch {
	case at.thread.ID == "":
		toPost |= discordgo.PermissionSendMessages
	case at.thread.Thread.Locked:
		toPost |= discordgo.PermissionSendMessagesInThreads | discordgo.PermissionManageThreads
	default:
		toPost |= discordgo.PermissionSendMessagesInThreads
	}
	return channels.Rights{Read: held.has(at.room.toRead()), Post: held.has(toPost)}
}
