package slack

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack/slackevents"

	"parley/channels"
)

// event holds what the adapter reads of any event.
type event struct {
	post
	Type     slackevents.EventsAPIType    `json:"type"`
	Channel  string                       `json:"channel"`
	Group    string                       `json:"subteam_id"`
	Reaction string                       `json:"reaction"`
	Item     struct{ Channel, TS string } `json:"item"`
	// These tell of a change or a deletion.
	Now       post   `json:"message"`
	Previous  post   `json:"previous_message"`
	DeletedTS string `json:"deleted_ts"`
}

type callback struct {
	TeamID string `json:"team_id"`
	Event  event  `json:"event"`
}

// eventReaders has every event that the adapter reads. A test holds manifest.yaml to it.
var eventReaders = map[slackevents.EventsAPIType]func(*listener, context.Context, callback, func()){
	slackevents.Message:               (*listener).takePost,
	slackevents.AppMention:            (*listener).takePost,
	slackevents.ReactionAdded:         (*listener).takeReaction,
	slackevents.ReactionRemoved:       (*listener).takeReaction,
	slackevents.MemberJoinedChannel:   (*listener).takeJoin,
	slackevents.SubteamMembersChanged: (*listener).takeGroupChange,
	slackevents.TokensRevoked:         (*listener).takeRevocation,
	slackevents.AppUninstalled:        (*listener).takeRevocation,
}

func (l *listener) takeEvent(ctx context.Context, payload json.RawMessage, acknowledge func()) {
	var c callback
	err := ignoreTypeError(json.Unmarshal(payload, &c))
	if read, known := eventReaders[c.Event.Type]; known && err == nil {
		read(l, ctx, c, acknowledge)
		return
	}
	l.logger.Debug("event skipped", "type", c.Event.Type, "error", err)
	acknowledge()
}

// takeRevocation finds out whether it was our bot token that ended. The socket would stay open
// without it, since it runs on the app token.
func (l *listener) takeRevocation(ctx context.Context, _ callback, acknowledge func()) {
	acknowledge()
	_, err := l.identify(ctx)
	if fatal, ok := errors.AsType[*channels.FatalError](err); ok {
		l.fail(fatal)
	}
}

func (l *listener) takeGroupChange(_ context.Context, c callback, acknowledge func()) {
	l.groups.forget(c.Event.Group)
	acknowledge()
}

func (l *listener) takeReaction(ctx context.Context, c callback, acknowledge func()) {
	e := c.Event
	name, _, _ := strings.Cut(e.Reaction, "::") // and its skin tone
	thumb := channels.Thumb{Up: name == "+1" || name == "thumbsup", Removed: e.Type == slackevents.ReactionRemoved}
	if !thumb.Up && name != "-1" && name != "thumbsdown" {
		acknowledge()
		return
	}
	l.takeNotice(ctx, c, e.Item.Channel, channels.Message{ID: e.Item.TS, Thumb: &thumb}, acknowledge)
}

func (l *listener) takeJoin(ctx context.Context, c callback, acknowledge func()) {
	l.audiences.forget(c.Event.Channel)
	l.takeNotice(ctx, c, c.Event.Channel, channels.Message{ID: "joined:" + c.Event.User, Joined: true}, acknowledge)
}

func (l *listener) takeNotice(ctx context.Context, c callback, chat string, notice channels.Message, acknowledge func()) {
	if chat == "" || c.Event.User == "" || l.self.is(c.Event.User) {
		acknowledge()
		return
	}
	notice.BotID, notice.Place, notice.Space, notice.Time, notice.Sender.ID = l.self.userID, l.place(chat, ""), c.TeamID, time.Now(), c.Event.User
	l.deliver(ctx, chat, func(context.Context) channels.Message { return notice }, acknowledge)
}

func (l *listener) takePost(ctx context.Context, c callback, acknowledge func()) {
	e := c.Event
	if strings.HasPrefix(e.Subtype, "channel_") || strings.HasPrefix(e.Subtype, "group_") { // someone left, it was made private, or the like
		l.audiences.forget(e.Channel)
	}
	p, isNews := e.post, true
	if e.Subtype == "message_changed" {
		p, isNews = e.change()
	}
	switch gone := e.deleted(); {
	case e.Channel == "", l.self.wrote(e.Previous):
		acknowledge()
	case gone != "":
		l.deliver(ctx, e.Channel, func(context.Context) channels.Message {
			place := l.place(e.Channel, e.Previous.thread())
			return channels.Message{ID: gone, BotID: l.self.userID, Place: place, Space: c.TeamID, Time: time.Now(), Deleted: true}
		}, acknowledge)
	case p.isJoin(): // all that an app gets whose manifest lacks member_joined_channel
		l.takeJoin(ctx, c, acknowledge)
	case !isNews, !p.written():
		acknowledge()
	case l.self.wrote(p):
		if p.thread() == "" {
			l.directory.noteRoot(e.Channel, p.TS, true)
		}
		acknowledge()
	default:
		l.activity.Load().forget(e.Channel, p.thread())
		l.deliver(ctx, e.Channel, func(ctx context.Context) channels.Message {
			return l.message(ctx, c.TeamID, e.Channel, p)
		}, acknowledge)
	}
}

// deleted returns the id of the message that is gone, or "". A thread's root leaves a tombstone.
func (e event) deleted() string {
	if e.Now.Subtype == "tombstone" {
		return e.Now.TS
	}
	return e.DeletedTS
}

// change returns a changed message as it is now. It is no news if only its count of replies or the
// like has changed.
func (e event) change() (now post, isNews bool) {
	if now = e.Now; e.Previous.TS == "" || now.Edited != e.Previous.Edited {
		return now, true
	}
	is, was := now.content(), e.Previous.content()
	// Slack does not mark an app's new blocks, or a deleted file, as an edit.
	if is.text != was.text || slices.ContainsFunc(e.Previous.Files, func(file sharedFile) bool { return !now.holds(file) && e.Previous.holds(file) }) {
		now.Edited.TS = e.TS
		return now, true
	}
	return now, !slices.Equal(is.forwards, was.forwards)
}
