package slack

import (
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
	api       webAPI
	audiences *audiences
	report    func(error)
	names     *lru.Cache[string, knownName]
	ours      *lru.Cache[messageRef, bool]
}

type knownName struct {
	name, language string
	private        bool
	until          time.Time
}

type messageRef struct{ chat, ts string }

func newDirectory(api webAPI, audiences *audiences, report func(error)) *directory {
	return &directory{api: api, audiences: audiences, report: report, names: newCache[string, knownName](), ours: newCache[messageRef, bool]()}
}

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](cacheSize) // it refuses only a size below one
	return cache
}

// person returns a person's display name and language, or none.
func (d *directory) person(ctx context.Context, userID string) knownName {
	return d.cached(ctx, "@"+userID, func() (knownName, error) {
		who, err := d.audiences.person(ctx, userID)
		return knownName{name: who.name, language: who.language}, err
	})
}

// channel has no name for a group DM, whose name is made of its people's.
func (d *directory) channel(ctx context.Context, id string) knownName {
	return d.cached(ctx, "#"+id, func() (knownName, error) {
		channel, err := d.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: id})
		if err != nil || channel.IsMpIM {
			return knownName{}, err
		}
		return knownName{name: channel.Name, private: channel.IsPrivate}, nil
	})
}

// channelName returns "" for a private channel, whose name is no business of whoever can type its id.
func (d *directory) channelName(ctx context.Context, id string) string {
	if known := d.channel(ctx, id); !known.private {
		return known.name
	}
	return ""
}

func (d *directory) groupHandle(ctx context.Context, id string) string {
	return d.cached(ctx, "!"+id, func() (knownName, error) {
		groups, err := d.api.GetUserGroupsContext(ctx)
		if i := slices.IndexFunc(groups, func(group slackapi.UserGroup) bool { return group.ID == id }); i >= 0 {
			return knownName{name: groups[i].Handle}, nil
		}
		return knownName{}, err
	}).name
}

// cached lets an old name stand while Slack gives no newer one.
func (d *directory) cached(ctx context.Context, key string, lookUp func() (knownName, error)) knownName {
	known, _ := d.names.Get(key)
	if time.Now().Before(known.until) || ctx.Err() != nil {
		return known
	}
	if found, err := lookUp(); err != nil {
		d.report(err)
		known.until = time.Now().Add(failureLasts)
	} else {
		known = found
		known.until = time.Now().Add(nameLasts)
	}
	d.names.Add(key, known)
	return known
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
