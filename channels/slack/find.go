package slack

import (
	"context"
	"slices"
	"strings"
	"time"

	"parley/channels"
)

const (
	// clockSkew is how far this machine's clock may be ahead of Slack's.
	clockSkew = 10 * time.Minute
	findPages = 10
)

func (a *adapter) Find(ctx context.Context, reply channels.Reply) (string, bool, error) {
	chat, err := a.chatOf(ctx, reply.To)
	if err != nil {
		return "", false, err
	}
	id, err := a.locate(ctx, chat, reply)
	if err == nil && id == "" && reply.File != nil {
		id, err = a.awaitShare(ctx, chat, reply)
	}
	switch {
	case err == nil:
		return id, id != "", nil
	case reply.To.Invocation != "" && hasCode(err, outsiderCodes...):
		// The bot can answer a command where it cannot read. Better twice than not at all.
		return "", false, nil
	}
	return "", false, a.classify("searching "+chat, err)
}

// awaitShare looks twice more for an upload, which Slack shows only some time after it has taken it.
func (a *adapter) awaitShare(ctx context.Context, chat string, reply channels.Reply) (string, error) {
	soon := a.timeouts.sharing / 5
	for _, wait := range []time.Duration{soon, a.timeouts.sharing - soon} {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return "", ctx.Err()
		}
		if id, err := a.locate(ctx, chat, reply); id != "" || err != nil {
			return id, err
		}
	}
	return "", nil
}

// locate looks wherever Send may have put the reply. One meant for a thread lands in the chat itself
// if the thread could not be opened, or its root is gone.
func (a *adapter) locate(ctx context.Context, chat string, reply channels.Reply) (string, error) {
	matches, err := a.matcher(ctx, reply)
	if err != nil {
		return "", err
	}
	oldest := timestamp(reply.Created.Add(-clockSkew))
	if reply.To.Thread != "" {
		id, err := a.search(ctx, listing{chat: chat, thread: reply.To.Thread, oldest: oldest}, matches)
		mayBeInChat := hasCode(err, "thread_not_found") || (err == nil && id == "" && reply.To.NewThread != "")
		if !mayBeInChat {
			return id, err
		}
	}
	return a.search(ctx, listing{chat: chat, oldest: oldest}, matches)
}

// matcher knows a post by its key, and a stream by its key's mark. An upload has neither, and is known
// by the file's id, or after a restart by its name and size.
func (a *adapter) matcher(ctx context.Context, reply channels.Reply) (func(post) bool, error) {
	self, err := a.knownSelf(ctx)
	if reply.File == nil {
		mark := markOf(reply.Key)
		return func(p post) bool {
			if p.Metadata.EventType == metadataType {
				return p.Metadata.EventPayload[metadataKey] == reply.Key
			}
			return self.wrote(p) && strings.Contains(p.Text+p.content().text, mark)
		}, err
	}
	isIt := func(file sharedFile) bool {
		return file.Title == reply.File.Name && file.Size == int64(len(reply.File.Content))
	}
	if id, known := a.uploads.Get(reply.Key); known {
		isIt = func(file sharedFile) bool { return file.ID == id }
	}
	return func(p post) bool { return self.wrote(p) && slices.ContainsFunc(p.Files, isIt) }, err
}

func (a *adapter) search(ctx context.Context, in listing, matches func(post) bool) (id string, err error) {
	err = in.walk(ctx, a.api.Page, findPages, func(posts []post) bool {
		if i := slices.IndexFunc(posts, matches); i >= 0 {
			id = posts[i].TS
		}
		return id == ""
	})
	return id, err
}
