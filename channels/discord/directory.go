package discord

import (
	"context"
	"math"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	rememberedChannels = 20_000
	rememberedRoles    = 20_000
	rememberedMessages = 10_000
	// One connection serves at most 2,500 guilds.
	rememberedGuilds = 4096
)

// directory knows the bot, and the channels and roles around it.
type directory struct {
	api  *rest
	self atomic.Pointer[user]
	// readsContent says that the latest session has the Message Content intent.
	readsContent atomic.Bool
	channels     *lru.Cache[string, channel]
	directs      *lru.Cache[string, string] // by user
	roleNames    *lru.Cache[string, string]
	botRoles     *lru.Cache[string, string] // by guild
	heard        *lru.Cache[string, string] // the channel, by message
	// wantedRoles are those that matter to the gateway, and roleHomes has the guild of each.
	wantedRoles []string
	roleHomes   *lru.Cache[string, string]
}

func newDirectory(api *rest, wantedRoles []string) *directory {
	return &directory{
		api:         api,
		channels:    newCache[channel](rememberedChannels),
		directs:     newCache[string](rememberedChannels),
		roleNames:   newCache[string](rememberedRoles),
		botRoles:    newCache[string](math.MaxInt), // it could not be asked for in time
		heard:       newCache[string](rememberedMessages),
		wantedRoles: slices.Compact(slices.Sorted(slices.Values(wantedRoles))),
		roleHomes:   newCache[string](len(wantedRoles) + 1),
	}
}

func (d *directory) setBot(self user) { d.self.Store(&self) }

// bot returns the bot's user, and asks for it if no connection has told it yet.
func (d *directory) bot(ctx context.Context) (user, error) {
	if self := d.self.Load(); self != nil {
		return *self, nil
	}
	var self user
	if err := d.api.get(ctx, "/users/@me", &self); err != nil {
		return user{}, err
	}
	d.setBot(self)
	return self, nil
}

func (d *directory) addGuild(event guild) {
	for _, each := range event.all() {
		d.addChannel(each)
	}
	for _, each := range event.Roles {
		d.addRole(guildRole{GuildID: event.ID, Role: each})
	}
}

func (d *directory) addChannel(known channel) {
	if known.ID != "" && (known.ParentID != "" || !known.isThread()) {
		d.channels.Add(known.ID, known)
	}
}

func (d *directory) addRole(event guildRole) {
	d.roleNames.Add(event.Role.ID, event.Role.Name)
	if slices.Contains(d.wantedRoles, event.Role.ID) {
		d.roleHomes.Add(event.Role.ID, event.GuildID)
	}
	if self := d.self.Load(); self != nil && event.Role.Tags.BotID == self.ID {
		d.botRoles.Add(event.GuildID, event.Role.ID)
	}
}

// homes returns the guilds that are known to have the roles that matter, and whether each role's is known.
func (d *directory) homes() (guildIDs []string, all bool) {
	guildIDs = d.roleHomes.Values()
	all = len(guildIDs) == len(d.wantedRoles)
	slices.Sort(guildIDs)
	return slices.Compact(guildIDs), all
}

func (d *directory) channel(ctx context.Context, id string) (channel, error) {
	found, known := d.channels.Get(id)
	if known {
		return found, nil
	}
	if err := d.api.get(ctx, channelPath(id), &found); err != nil {
		return channel{}, err
	}
	d.addChannel(found)
	return found, nil
}

// direct returns the id of the bot's DM with a person. Opening it again is harmless.
func (d *directory) direct(ctx context.Context, userID string) (string, error) {
	if id, known := d.directs.Get(userID); known {
		return id, nil
	}
	recipient := struct {
		ID string `json:"recipient_id"`
	}{userID}
	var opened identified
	if err := d.api.do(ctx, request{method: http.MethodPost, path: "/users/@me/channels", body: recipient, answer: &opened}); err != nil {
		return "", err
	}
	d.directs.Add(userID, opened.ID)
	return opened.ID, nil
}

func channelPath(id string) string { return "/channels/" + url.PathEscape(id) }

func messagePath(channelID, id string) string {
	return channelPath(channelID) + "/messages/" + url.PathEscape(id)
}
