package slack

import (
	"cmp"
	"context"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	slackapi "github.com/slack-go/slack"
)

const (
	cacheSize = 4096
	nameLasts = time.Hour
	// A lookup that failed is not repeated for each message.
	failureLasts = time.Minute
)

// directory looks up what events leave out. It never fails: a message is worth more than its details.
type directory struct {
	api    webAPI
	report func(error)
	names  *lru.Cache[string, knownName]
	ours   *lru.Cache[messageRef, bool]
}

type knownName struct {
	name  string
	until time.Time
}

type messageRef struct{ chat, ts string }

func newDirectory(api webAPI, report func(error)) *directory {
	return &directory{api: api, report: report, names: newCache[string, knownName](), ours: newCache[messageRef, bool]()}
}

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](cacheSize) // it refuses only a size below one
	return cache
}

// name returns a person's display name, or "".
func (d *directory) name(ctx context.Context, userID string) string {
	return d.cached(ctx, "@"+userID, func() (string, error) {
		user, err := d.api.GetUserInfoContext(ctx, userID)
		if err != nil {
			return "", err
		}
		return cmp.Or(user.Profile.DisplayName, user.Profile.RealName, user.RealName, user.Name), nil
	})
}

// channelName returns "" for a private channel, whose name is no business of whoever can type its id.
func (d *directory) channelName(ctx context.Context, id string) string {
	return d.cached(ctx, "#"+id, func() (string, error) {
		channel, err := d.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: id})
		if err != nil || channel.IsPrivate {
			return "", err
		}
		return channel.Name, nil
	})
}

func (d *directory) groupHandle(ctx context.Context, id string) string {
	return d.cached(ctx, "!"+id, func() (string, error) {
		groups, err := d.api.GetUserGroupsContext(ctx)
		if i := slices.IndexFunc(groups, func(group slackapi.UserGroup) bool { return group.ID == id }); i >= 0 {
			return groups[i].Handle, nil
		}
		return "", err
	})
}

// cached lets an old name stand while Slack gives no newer one.
func (d *directory) cached(ctx context.Context, key string, lookUp func() (string, error)) string {
	known, _ := d.names.Get(key)
	if time.Now().Before(known.until) || ctx.Err() != nil {
		return known.name
	}
	if name, err := lookUp(); err != nil {
		d.report(err)
		known.until = time.Now().Add(failureLasts)
	} else {
		known = knownName{name: name, until: time.Now().Add(nameLasts)}
	}
	d.names.Add(key, known)
	return known.name
}

func (d *directory) noteRoot(chat, ts string, ours bool) { d.ours.Add(messageRef{chat, ts}, ours) }

// rootIsBy reports whether the bot wrote a thread's first message.
func (d *directory) rootIsBy(ctx context.Context, self bot, chat, ts string) bool {
	if ours, known := d.ours.Get(messageRef{chat, ts}); known {
		return ours
	}
	thread, err := d.api.Page(ctx, listing{chat: chat, thread: ts, size: 1})
	if err != nil {
		d.report(err)
		return false
	}
	ours := len(thread.posts) > 0 && thread.posts[0].TS == ts && self.wrote(thread.posts[0])
	d.noteRoot(chat, ts, ours)
	return ours
}

// complete fills in a file of which a message gives only the id, as in a channel shared between workspaces.
func (d *directory) complete(ctx context.Context, file sharedFile) sharedFile {
	if file.Access != "check_file_info" {
		return file
	}
	whole, err := d.api.File(ctx, file.ID)
	if err != nil {
		d.report(err)
		return file
	}
	return whole
}
