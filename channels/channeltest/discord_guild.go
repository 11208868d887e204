package channeltest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
)

// GiveRole gives a person a role, which is made if the guild lacks it.
func (d *Discord) GiveRole(person Person, roleID string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.ContainsFunc(d.roles, func(role discordRole) bool { return role.ID == roleID }) {
		role := discordRole{ID: roleID, Name: "role-" + roleID}
		d.roles = append(d.roles, role)
		d.dispatch("GUILD_ROLE_CREATE", discordGuildRole{DiscordGuild, role})
	}
	if held := d.rolesOf(d.UserID(person)); !slices.Contains(held, roleID) {
		d.held[d.UserID(person)] = append(held, roleID)
	}
}

// TakeRole takes a role from a person.
func (d *Discord) TakeRole(person Person, roleID string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.held[d.UserID(person)] = slices.DeleteFunc(d.rolesOf(d.UserID(person)), func(id string) bool { return id == roleID })
}

// Archive closes a thread, until someone writes in it or reopens it.
func (d *Discord) Archive(thread string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.setArchived(thread, true)
}

// The methods below need d.mu to be held.

func (d *Discord) rolesOf(userID string) []string {
	if held, changed := d.held[userID]; changed {
		return slices.Clone(held)
	}
	return []string{DiscordStaffRole}
}

func (d *Discord) rolesIn(guildID, userID string) []string {
	if guildID != DiscordGuild {
		return []string{}
	}
	return d.rolesOf(userID)
}

func (d *Discord) setArchived(id string, archived bool) {
	if thread := d.channels[id]; thread.Thread.Archived != archived {
		thread.Thread = discordThreadState{Archived: archived, ArchivedAt: time.Now()}
		d.channels[id] = thread
		d.dispatch("THREAD_UPDATE", thread)
	}
}

func (d *Discord) guild(guildID string) discordGuild {
	guild := discordGuild{ID: guildID, Roles: slices.Clone(d.roles), Threads: []discordChannel{}}
	if guildID != DiscordGuild {
		guild.Roles = []discordRole{{ID: guildID, Name: "@everyone", Permissions: DiscordUsual}}
	}
	for _, id := range slices.Sorted(maps.Keys(d.channels)) {
		switch channel := d.channels[id]; {
		case channel.GuildID != guildID:
		case channel.Type == discordText || channel.Type == discordForum:
			guild.Channels = append(guild.Channels, channel)
		case channel.isThread() && !channel.Thread.Archived:
			guild.Threads = append(guild.Threads, channel)
		}
	}
	return guild
}

// guildEvent is the guild as the gateway has it, where channels do not name their guild.
func (d *Discord) guildEvent(id string) discordGuild {
	guild := d.guild(id)
	for i := range guild.Channels {
		guild.Channels[i].GuildID = ""
	}
	return guild
}

func (d *Discord) guildRoutes(on func(string, func(discordCall) discordAnswer)) {
	on("GET /users/@me/guilds", func(discordCall) discordAnswer {
		var list []json.RawMessage
		for _, id := range d.guilds {
			list = append(list, fmt.Appendf(nil, `{"id":%q,"name":"The guild","permissions":"%d"}`, id, d.botPermissions()))
		}
		return discordAnswer{http.StatusOK, list}
	})
	asked := func(call discordCall) discordGuild { return d.guild(call.PathValue("guild")) }
	on("GET /guilds/{guild}", func(call discordCall) discordAnswer {
		return discordAnswer{http.StatusOK, discordGuild{ID: asked(call).ID, OwnerID: d.UserID(DiscordOwner), Roles: asked(call).Roles}}
	})
	on("GET /guilds/{guild}/roles", func(call discordCall) discordAnswer { return discordAnswer{http.StatusOK, asked(call).Roles} })
	on("GET /guilds/{guild}/channels", func(call discordCall) discordAnswer { return discordAnswer{http.StatusOK, asked(call).Channels} })
	on("GET /guilds/{guild}/threads/active", func(call discordCall) discordAnswer {
		return discordAnswer{http.StatusOK, discordGuild{Threads: asked(call).Threads}}
	})
	on("GET /guilds/{guild}/members/{user}", func(call discordCall) discordAnswer {
		id := call.PathValue("user")
		if d.accounts[id].Absent {
			return discordUnknownMember
		}
		return discordAnswer{http.StatusOK, discordMember{User: discordUser{ID: id}, Roles: d.rolesIn(call.PathValue("guild"), id), TimedOutUntil: d.accounts[id].TimedOutUntil}}
	})
}
