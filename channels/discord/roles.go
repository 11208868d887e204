package discord

import (
	"cmp"
	"context"
	"log/slog"
	"net/url"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/channels/internal/fresh"
)

const (
	rememberedMembers = 10_000
	membershipLasts   = 30 * time.Second
	// A message waits this long for its sender's roles, and then goes on with those that are known.
	rolesWithin = 2 * time.Second
)

// roles tells which of the roles that matter a person holds, in whichever guild.
type roles struct {
	api      *rest
	guilds   *guilds
	sharding *sharding
	// surveyed keeps a role that no shard has from being sought at each message.
	surveyed fresh.Cache[struct{}]
	wanted   []string
	logger   *slog.Logger
	now      func() time.Time
	members  *lru.Cache[string, membership] // by memberPath
}

// membership is empty for someone who is not in the guild.
type membership struct {
	nick  string
	roles []string
	at    time.Time
}

func newRoles(api *rest, guilds *guilds, sharding *sharding, logger *slog.Logger) *roles {
	return &roles{
		api: api, guilds: guilds, wanted: guilds.directory.wantedRoles, logger: logger,
		sharding: sharding, surveyed: fresh.New[struct{}](1), now: time.Now, members: newCache[membership](rememberedMembers),
	}
}

// current asks Discord each time, because it decides what is done in a person's absence.
func (r *roles) current(ctx context.Context, userID string) ([]string, error) {
	held, err := r.held(ctx, userID, "", 0)
	if err != nil {
		return nil, err
	}
	return held, nil
}

// ofSender returns the nickname and roles of someone who wrote in a guild, or in a DM if guildID is
// empty. Only an event tells of their membership; history does not.
func (r *roles) ofSender(ctx context.Context, userID, guildID string, told *member) (nick string, held []string) {
	ctx, cancel := context.WithTimeout(ctx, rolesWithin)
	defer cancel()
	var here membership
	var except string
	if told != nil {
		here, except = r.note(guildID, userID, *told), guildID
	}
	elsewhere, err := r.held(ctx, userID, except, membershipLasts)
	if err != nil {
		r.logger.Warn("a person's roles could not be read; their message counts without them", "user", userID, "error", err)
	}
	if told == nil {
		here.nick = r.recall(guildID, userID).nick
	}
	return here.nick, r.relevant(slices.Concat(here.roles, elsewhere))
}

// held looks in every guild but one. Along with an error it returns what the other guilds have told.
func (r *roles) held(ctx context.Context, userID, exceptGuild string, maxAge time.Duration) ([]string, error) {
	homes, failure := r.homes(ctx)
	var all []string
	for _, guildID := range homes {
		if guildID != exceptGuild {
			found, err := r.lookUp(ctx, guildID, userID, maxAge)
			all, failure = append(all, found.roles...), cmp.Or(failure, err)
		}
	}
	return r.relevant(all), failure
}

// homes returns the guilds that may have a role that matters.
func (r *roles) homes(ctx context.Context) ([]string, error) {
	if homes, all := r.guilds.directory.homes(); all {
		return homes, nil
	}
	if all := r.sharding.Load(); all != nil {
		_, failure := r.surveyed.Get("", func() (struct{}, error) { return struct{}{}, r.readSurveys(ctx, all) })
		homes, _ := r.guilds.directory.homes()
		return homes, failure
	}
	ids, failure := r.guilds.ids(ctx)
	if len(ids) == 1 {
		return ids, nil
	}
	for _, id := range ids {
		failure = cmp.Or(failure, r.guilds.learnRoles(ctx, id))
	}
	homes, _ := r.guilds.directory.homes()
	return homes, failure
}

func (r *roles) lookUp(ctx context.Context, guildID, userID string, maxAge time.Duration) (membership, error) {
	if known := r.recall(guildID, userID); r.now().Sub(known.at) < maxAge {
		return known, nil
	}
	var found member
	if err := r.api.get(ctx, memberPath(guildID, userID), &found); err != nil && !isHidden(err) {
		return membership{}, err
	}
	return r.note(guildID, userID, found), nil
}

func (r *roles) note(guildID, userID string, found member) membership {
	known := membership{nick: found.Nick, roles: r.relevant(found.Roles), at: r.now()}
	if len(r.wanted) > 0 {
		r.members.Add(memberPath(guildID, userID), known)
	}
	return known
}

func (r *roles) recall(guildID, userID string) membership {
	known, _ := r.members.Get(memberPath(guildID, userID))
	return known
}

func (r *roles) relevant(held []string) []string {
	var kept []string
	for _, id := range r.wanted {
		if slices.Contains(held, id) {
			kept = append(kept, id)
		}
	}
	return kept
}

func memberPath(guildID, userID string) string {
	return guildPath(guildID) + "/members/" + url.PathEscape(userID)
}
