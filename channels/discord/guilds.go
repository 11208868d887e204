package discord

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	guildPage = 200
	// Without a connection nothing announces a change, so what was asked for holds only this long.
	guildAnswerLasts = time.Minute
)

// guilds answers questions about the bot's guilds: for free from a connection's overview, or else
// by asking.
type guilds struct {
	api         *rest
	directory   *directory
	listed      atomic.Pointer[guildList]
	rolesReadAt *lru.Cache[string, time.Time]

	mu sync.Mutex
	// live has only the shards that are connected here, since an overview that misses events would hide messages.
	live map[shard]*overview
}

type guildList struct {
	ids []string
	at  time.Time
}

func newGuilds(api *rest, known *directory) *guilds {
	return &guilds{api: api, directory: known, rolesReadAt: newCache[time.Time](rememberedGuilds), live: map[shard]*overview{}}
}

// setLive takes nil for a shard whose connection has ended.
func (g *guilds) setLive(s shard, view *overview) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.live[s] = view; view == nil {
		delete(g.live, s)
	}
}

func (g *guilds) liveOf(s shard) *overview {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.live[s]
}

// overviewOf returns a shard's once its guilds have had their time to arrive, or else an empty one.
func (g *guilds) overviewOf(ctx context.Context, s shard) *overview {
	live := g.liveOf(s)
	if live == nil {
		return newOverview(nil)
	}
	live.awaitUntil(ctx, live.deadline)
	return live
}

// overview returns that of a guild's shard.
func (g *guilds) overview(ctx context.Context, guildID string) *overview {
	var home shard
	g.mu.Lock()
	for s := range g.live {
		if s.has(guildID) {
			home = s
		}
	}
	g.mu.Unlock()
	return g.overviewOf(ctx, home)
}

// ids is for a bot without shards. One with shards is in too many guilds to list.
func (g *guilds) ids(ctx context.Context) ([]string, error) {
	if live := g.liveOf(shard{}); live != nil {
		return live.guildIDs(), nil
	}
	if list := g.listed.Load(); list != nil && time.Since(list.at) < guildAnswerLasts {
		return list.ids, nil
	}
	var ids []string
	for after := "0"; len(ids) < rememberedGuilds; after = ids[len(ids)-1] {
		var page []identified
		if err := g.api.get(ctx, fmt.Sprintf("/users/@me/guilds?after=%s&limit=%d", url.QueryEscape(after), guildPage), &page); err != nil {
			return nil, err
		}
		for _, each := range page {
			ids = append(ids, each.ID)
		}
		if len(page) < guildPage {
			break
		}
	}
	g.listed.Store(&guildList{ids: ids, at: time.Now()})
	return ids, nil
}

// learnRoles sees to it that the directory knows a guild's roles.
func (g *guilds) learnRoles(ctx context.Context, guildID string) error {
	if at, _ := g.rolesReadAt.Get(guildID); g.overview(ctx, guildID).hasArrived(guildID) || time.Since(at) < guildAnswerLasts {
		return nil
	}
	if _, err := g.directory.bot(ctx); err != nil { // the bot's own role is known by its id
		return err
	}
	found := guild{ID: guildID}
	if err := g.api.get(ctx, guildPath(guildID)+"/roles", &found.Roles); err != nil && !isHidden(err) {
		return err
	}
	g.directory.addGuild(found)
	g.rolesReadAt.Add(guildID, time.Now())
	return nil
}

// channels returns a guild's channels and then its active threads, with their last messages as of now.
func (g *guilds) channels(ctx context.Context, guildID string) ([]channel, error) {
	all, known := g.overview(ctx, guildID).channels(guildID)
	if !known {
		var found guild
		if err := g.api.get(ctx, guildPath(guildID)+"/threads/active", &found); err != nil {
			return nil, err
		}
		if err := g.api.get(ctx, guildPath(guildID)+"/channels", &found.Channels); err != nil {
			return nil, err
		}
		found.ID = guildID
		g.directory.addGuild(found)
		all = found.all()
	}
	slices.SortFunc(all, roomsFirst)
	return all, nil
}

func roomsFirst(a, b channel) int {
	switch {
	case a.isThread() == b.isThread():
		return compareIDs(a.ID, b.ID)
	case a.isThread():
		return 1
	default:
		return -1
	}
}

func guildPath(id string) string { return "/guilds/" + url.PathEscape(id) }
