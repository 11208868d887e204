package slack

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"parley/channels"
)

const (
	// Slack announces a change of members, so this only bounds the harm of an announcement that is lost.
	membersLast = time.Minute
	// outageLasts is short, since people lack their rights meanwhile.
	outageLasts = 5 * time.Second
	// Slack allows about twenty lookups a minute. Anyone can write a mention, and must not use up
	// those that ranks depend on.
	mentionLookupEvery, mentionLookupBurst = 15 * time.Second, 4
	mentionedGroupsKept                    = 128
)

// groups knows the members of user groups. One that cannot be read has none.
type groups struct {
	api    webAPI
	report func(group string, err error)
	// roles are the groups that matter to the gateway.
	roles          []string
	rosters        *lru.Cache[string, *roster]
	mentionLookups *rate.Limiter
}

// roster is what is known of one group.
type roster struct {
	last atomic.Pointer[membership]
	// asking is held during a request, so that the messages of many chats share one.
	asking *semaphore.Weighted
}

// membership is the outcome of one lookup.
type membership struct {
	members []string
	err     error
	until   time.Time
}

func newGroups(api webAPI, roles []string, report func(string, error)) *groups {
	rosters, _ := lru.New[string, *roster](len(roles) + mentionedGroupsKept) // it refuses only a size below one
	return &groups{
		api: api, report: report, roles: slices.Clone(roles), rosters: rosters,
		mentionLookups: rate.NewLimiter(rate.Every(mentionLookupEvery), mentionLookupBurst),
	}
}

func (a *adapter) Roles(ctx context.Context, userID string) ([]string, error) {
	held, err := a.groups.rolesOf(ctx, userID)
	if err != nil {
		return nil, a.classify("reading user groups", err)
	}
	everyone, err := a.everyoneRole(ctx, userID)
	if err != nil {
		return nil, a.classify("reading who is a full member", err)
	}
	return append(held, everyone...), nil
}

// everyoneRole returns [channels.Everyone] for a full member of the bot's workspace, if that role matters.
func (a *adapter) everyoneRole(ctx context.Context, user string) ([]string, error) {
	if !a.wantsEveryone || user == "" {
		return nil, nil
	}
	self, err := a.knownSelf(ctx)
	if err != nil {
		return nil, err
	}
	if who, err := a.audiences.person(ctx, user); err != nil || !slices.Contains(who.teams, self.teamID) {
		return nil, err
	}
	return []string{channels.Everyone}, nil
}

// rolesOf returns the roles that a person is known to hold, even beside an error.
func (g *groups) rolesOf(ctx context.Context, user string) (held []string, err error) {
	if user == "" {
		return nil, nil
	}
	members, failures := make([][]string, len(g.roles)), make([]error, len(g.roles))
	var lookups sync.WaitGroup
	for i, group := range g.roles {
		lookups.Go(func() { members[i], failures[i] = g.members(ctx, group) })
	}
	lookups.Wait()
	for i, group := range g.roles {
		if slices.Contains(members[i], user) {
			held = append(held, group)
		}
	}
	return held, cmp.Or(failures...)
}

func (g *groups) mentionReaches(ctx context.Context, group, user string) bool {
	members, _ := g.members(ctx, group)
	return slices.Contains(members, user)
}

// forget also discards the result of a lookup that is under way.
func (g *groups) forget(group string) { g.rosters.Remove(group) }

func (g *groups) members(ctx context.Context, group string) ([]string, error) {
	r := g.rosterOf(group)
	if known := r.last.Load(); known.current() {
		return known.members, known.err
	}
	if err := r.asking.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.asking.Release(1)
	if known := r.last.Load(); known.current() || !slices.Contains(g.roles, group) && !g.mentionLookups.Allow() {
		return known.members, known.err
	}
	members, err := g.api.GetUserGroupMembersContext(ctx, group)
	if err != nil {
		g.report(group, err)
	}
	learned := newMembership(members, err)
	if err == nil || ctx.Err() == nil { // or else the next caller may have more time
		r.last.Store(learned)
	}
	return learned.members, learned.err
}

func (g *groups) rosterOf(group string) *roster {
	if r, known := g.rosters.Get(group); known {
		return r
	}
	fresh := &roster{asking: semaphore.NewWeighted(1)}
	fresh.last.Store(&membership{})
	earlier, _, _ := g.rosters.PeekOrAdd(group, fresh)
	return cmp.Or(earlier, fresh)
}

func newMembership(members []string, err error) *membership {
	lasts := membersLast
	switch refused := cmp.Or(refusal(err), &channels.SendError{Refusal: channels.Unavailable}); {
	case hasCode(err, "no_such_subteam"):
		err = nil // one wrong id must not hide a person's other roles
	case err != nil && refused.Refusal == channels.Unavailable:
		lasts = cmp.Or(refused.RetryAfter, outageLasts)
	}
	return &membership{members: members, err: err, until: time.Now().Add(lasts)}
}

func (m *membership) current() bool { return time.Now().Before(m.until) }
